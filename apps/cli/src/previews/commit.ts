import { landingOf } from '#agent/delivery/landings';
import type { PreviewContext } from '#agent/previews/start';
import { quoted, Refusal } from '#contract/refusal';
import type { Issue } from '#contract/results';
import { fetchRemote } from '#workspace/repository/base';
import { reachCommit } from '#workspace/repository/fetch';
import { isAncestor, listBranches, type Repository, resolveRef } from '#workspace/repository/repository';
import { uncommittedChanges } from '#workspace/worktrees/changes';
import { requireBranchOf } from '#workspace/worktrees/issue-names';
import { branchNamesFor, findIssueWork } from '#workspace/worktrees/ownership';
import { printWarnings } from '../terminal/output.js';

/** The named commit, or the one that would land, or the newest of the issue's branch, here or on a remote. */
export async function commitToPreview(
  { client, repository }: PreviewContext,
  issue: Issue,
  ref?: string,
): Promise<string> {
  const { identifier, branch } = issue;
  if (ref !== undefined) {
    const named = await resolveRef(repository, ref);
    if (named) return named;
    throw new Refusal('NOT_FOUND', `${quoted(ref)} names no commit here. Give a branch, a tag or a commit.`);
  }
  const landing = issue.waitingFor === 'landing' ? await landingOf(client, identifier) : undefined;
  if (landing) {
    if (await reachCommit(repository, landing.commit)) return (await resolveRef(repository, landing.commit))!;
    const next = `Push ${branch} from ${landing.machine ?? "its author's machine"}`;
    throw new Refusal(
      'NOT_FOUND',
      `The commit that ${identifier} handed over is neither here nor on a remote. ${next}.`,
    );
  }
  const commit = await newestOfBranch(repository, issue);
  if (commit) return commit;
  const next = 'Push it from the machine that has it, or give --commit';
  throw new Refusal('NOT_FOUND', `${identifier} has no branch ${branch}, here or on a remote. ${next}.`);
}

async function newestOfBranch(repository: Repository, { identifier, branch }: Issue): Promise<string | undefined> {
  requireBranchOf(identifier, branch);
  const offline = await fetchRemote(repository, { identifier });
  if (offline) printWarnings([offline]);
  const { worktrees, branches, handedOver } = await findIssueWork(repository, identifier);
  const worktree = worktrees.find(({ gitDir }) => gitDir);
  if (worktree && (await uncommittedChanges(worktree.path)).files.length > 0)
    printWarnings([`${worktree.path} has uncommitted changes. A preview shows only what is committed.`]);

  const all = await listBranches(repository);
  const names = branchNamesFor(branch);
  const local = branches[0]?.commit ?? names.map((name) => all.get(`refs/heads/${name}`)).find(Boolean) ?? handedOver;
  const [, pushed] = [...all].find(([ref]) => names.includes(ref.replace(/^refs\/remotes\/[^/]+\//, ''))) ?? [];
  if (!local || !pushed) return local ?? pushed;
  return (await isAncestor(repository.mainCheckout, local, pushed)) ? pushed : local;
}
