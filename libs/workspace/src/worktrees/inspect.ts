import { createHash, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { limits } from '#contract/limits';
import { readRecord, rethrowBugs, writeRecord } from '../files.js';
import type { Base } from '../repository/base.js';
import { isMerged } from '../repository/merged.js';
import { type Repository, resolveCommit } from '../repository/repository.js';
import { operationInProgress, uncommittedChanges, withoutMergedIn } from './changes.js';
import { committedWork } from './committed-work.js';
import { baseOfIssue, readIssueRecord, updateIssueRecord } from './issue-record.js';
import { isHalfMade } from './half-made.js';
import { listIssueWork, type IssueWork } from './ownership.js';
import { readWorktreeRecord } from './record.js';
import type { WorktreeReport } from './report.js';

/** Tells this clone's reports from those of the member's others. It says nothing about the machine. */
export function checkoutId({ commonDir }: Repository): string {
  const file = join(commonDir, 'dibs', 'checkout.json');
  if (!readRecord(file)) writeRecord(file, { salt: randomUUID() });
  // A copy of the folder has the same salt.
  const { salt } = readRecord<{ salt: string }>(file)!;
  return createHash('sha256').update(`${salt} ${commonDir}`).digest('hex').slice(0, 16);
}

/** Leaves room in the request for everything but file names. */
const fileBudgetBytes = limits.requestBytes * 0.75;

/**
 * Reports each issue that has a worktree, a local branch or a handed-over commit here. Changes no ref or index, and fetches nothing.
 * One that git cannot read counts as dirty. With `only`, git runs in the worktrees of those issues alone.
 */
export async function inspectWorktrees(
  repository: Repository,
  prefix: string,
  only?: string[],
): Promise<WorktreeReport[]> {
  const reports: WorktreeReport[] = [];
  for (const work of await listIssueWork(repository, prefix)) {
    if (only && !only.includes(work.identifier)) continue;
    try {
      reports.push(await inspect(repository, work, await baseOfIssue(repository, work.identifier)));
    } catch (error) {
      rethrowBugs(error);
      reports.push({ identifier: work.identifier, dirty: true, changedFiles: [], merged: false });
    }
  }
  fitInOneRequest(reports);
  return reports;
}

/** Those of the handed-over commits that the server asked about which are in the base, as reports. */
export async function confirmMerges(
  repository: Repository,
  reports: WorktreeReport[],
  unconfirmed: { identifier: string; commit: string }[],
): Promise<{ identifier: string; commit: string; dirty: false; merged: true }[]> {
  const confirmed = [];
  for (const { identifier, commit } of unconfirmed) {
    // Someone who closed an issue before committing handed over a commit of the base, which proves nothing.
    const wasWork = readIssueRecord(repository, identifier)?.handedOver === commit;
    if (!wasWork && !reports.some((report) => report.identifier === identifier && report.merged)) continue;
    if (await isMerged(repository, commit, await baseOfIssue(repository, identifier)))
      confirmed.push({ identifier, commit, dirty: false as const, merged: true as const });
  }
  return confirmed;
}

/** Remembers what an author hands over, so that its merge is reported whatever becomes of its branch. */
export async function noteHandover(repository: Repository, identifier: string, commit: string): Promise<void> {
  const isAwaited = !(await isMerged(repository, commit, await baseOfIssue(repository, identifier)));
  updateIssueRecord(repository, identifier, { handedOver: isAwaited ? commit : undefined });
}

async function inspect(repository: Repository, work: IssueWork, base: Base): Promise<WorktreeReport> {
  const present = work.worktrees.flatMap(({ path, gitDir }) =>
    gitDir && !isHalfMade(gitDir) ? [{ path, gitDir }] : [],
  );
  const uncommitted = await Promise.all(present.map(({ path }) => uncommittedChanges(path)));
  const dirty =
    uncommitted.some(({ files }) => files.length > 0) || present.some(({ gitDir }) => operationInProgress(gitDir));
  const start = present.map(({ gitDir }) => readWorktreeRecord(gitDir)?.startCommit).find(Boolean);
  const { handedOver } = work;
  const reached = handedOver && (await resolveCommit(repository.mainCheckout, handedOver));
  const tips = [...new Set([reached, ...[...work.worktrees, ...work.branches].map(({ commit }) => commit)])].flatMap(
    (tip) => tip || [],
  );

  const committed = await committedWork(repository, { tips, base, start });
  const edited = await Promise.all(present.map((one, index) => withoutMergedIn(one, uncommitted[index]!.files)));
  const rewrittenAtMs = Math.max(0, ...present.map(({ gitDir }) => readWorktreeRecord(gitDir)?.rewrittenAtMs ?? 0));
  const activityAt = (timeMs: number): string | undefined =>
    timeMs > rewrittenAtMs ? new Date(timeMs).toISOString() : undefined;
  return {
    identifier: work.identifier,
    dirty,
    lastCommitAt: activityAt(committed.newestMs),
    lastChangeAt: activityAt(Math.max(0, ...uncommitted.map(({ changedAtMs }) => changedAtMs ?? 0))),
    changedFiles: [...new Set([committed.files, ...edited].flat())]
      .filter((file) => file.length <= limits.pathCharacters)
      .sort()
      .slice(0, limits.changedFiles),
    merged: !dirty && committed.isMerged && (!handedOver || reached !== undefined),
    commit: handedOver ?? tips[0],
  };
}

/** Short lists go first and whole, so that one unignored node_modules cannot crowd out the other issues. */
function fitInOneRequest(reports: WorktreeReport[]): void {
  let bytesLeft = fileBudgetBytes;
  for (const report of reports.toSorted((a, b) => a.changedFiles.length - b.changedFiles.length)) {
    report.changedFiles = report.changedFiles.filter(
      (file) => (bytesLeft -= Buffer.byteLength(JSON.stringify(file)) + 1) >= 0,
    );
  }
}
