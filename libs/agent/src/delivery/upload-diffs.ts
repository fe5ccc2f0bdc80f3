import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import type { IssueSummary } from '#contract/results';
import { askGit } from '#workspace/repository/git';
import { type Repository, resolveCommit } from '#workspace/repository/repository';
import { baseOfIssue } from '#workspace/worktrees/issue-record';

type Finished = Pick<IssueSummary, 'identifier' | 'status' | 'waitingFor'>;

/** For all of a call's issues together, since an agent waits for the answer. */
const patienceMs = 10_000;
const compareMs = 3000;

/** Uploads the diff of each issue that the caller has just handed over. It never fails, and resolves to warnings. */
export async function uploadDiffs(
  { client, repository }: { client: DibsClient; repository?: Repository },
  issues: Finished[],
): Promise<string[]> {
  const waiting = issues.filter(({ status, waitingFor }) => status === 'review' || waitingFor === 'landing');
  if (!repository || waiting.length === 0) return [];
  const signal = AbortSignal.timeout(patienceMs);
  const warnings: string[] = [];
  for (const { identifier } of waiting) {
    try {
      await uploadDiff(client, repository, identifier, signal);
    } catch (error) {
      // An older gateway has no such operation, and work may have moved on already.
      if (error instanceof Refusal && (isUnknownOperation(error) || error.code === 'NOT_ELIGIBLE')) continue;
      const cause = signal.aborted ? 'It took too long.' : (error as Error).message.slice(0, 200);
      warnings.push(`${identifier} is handed over, but the Dash will not show its diff. ${cause}`);
    }
  }
  return warnings;
}

function isUnknownOperation({ code, message }: Refusal): boolean {
  return code === 'NOT_FOUND' && message.startsWith('There is no operation');
}

async function uploadDiff(
  client: DibsClient,
  repository: Repository,
  identifier: string,
  signal: AbortSignal,
): Promise<void> {
  const { mainCheckout } = repository;
  const { handover } = await client.call('get_handover', { identifier }, signal);
  if (!handover?.isOwn || handover.commit === null) return;
  const [commit, isWanted] = await Promise.all([
    resolveCommit(mainCheckout, handover.commit),
    askGit(mainCheckout, ['config', '--type=bool', '--default=true', 'dibs.uploadDiffs']),
  ]);
  if (!commit || isWanted !== 'true') return;
  const { readDiff } = await import('#workspace/diffs/read-diff');
  const diff = await readDiff(mainCheckout, commit, await baseOfIssue(repository, identifier), { signal, compareMs });
  await client.call('upload_diff', { ...diff, identifier, commit: handover.commit }, signal);
}
