import { git, withoutHooks } from '../repository/git.js';
import { type Repository, resolveCommit } from '../repository/repository.js';
import { operationInProgress } from './changes.js';
import { rewritingFiles } from './checkout.js';
import { readIssueRecord, updateIssueRecord } from './issue-record.js';
import { unsavedFiles } from './leftovers.js';
import { findIssueWork, type IssueWorktree } from './ownership.js';
import { followPointers } from './submodules.js';

// A reviewer may share the author's worktree, whose branch may have moved on. Leaving the branch loses none of that.

/** Checks out the commit that was handed over for review, if the worktree is elsewhere. Resolves to warnings. */
export async function showReviewedCommit(repository: Repository, identifier: string): Promise<string[]> {
  const { worktrees, handedOver } = await findIssueWork(repository, identifier);
  const worktree = worktrees.find(({ gitDir }) => gitDir);
  const commit = worktree && handedOver && (await resolveCommit(worktree.path, handedOver));
  if (!commit) return [];
  const name = `commit ${commit.slice(0, 12)}`;
  if (!(await isFree(worktree)) || (!worktree.branch && worktree.commit !== commit))
    return [`Only ${name} would land, and ${worktree.path} differs from it. Review it with git show or git diff.`];
  if (worktree.commit === commit) return [];
  updateIssueRecord(repository, identifier, { detachedAt: commit });
  await switchTo(worktree, '--detach', commit);
  return [`${worktree.path} is at ${name}, on no branch, until the review ends. Only that commit would land.`];
}

/** Puts the worktree back on its branch, unless someone has changed it since. */
export async function leaveReviewedCommit(repository: Repository, identifier: string): Promise<void> {
  const { detachedAt, branch } = readIssueRecord(repository, identifier) ?? {};
  if (!detachedAt || !branch) return;
  const worktree = (await findIssueWork(repository, identifier)).worktrees.find(({ gitDir }) => gitDir);
  if (worktree && !worktree.branch && worktree.commit === detachedAt) {
    if (!(await isFree(worktree))) return;
    await switchTo(worktree, '--no-guess', branch);
  }
  updateIssueRecord(repository, identifier, { detachedAt: undefined });
}

async function isFree({ path, gitDir, isDibs }: IssueWorktree): Promise<boolean> {
  return isDibs && !operationInProgress(gitDir!) && (await unsavedFiles(path)).length === 0;
}

function switchTo({ path, gitDir }: IssueWorktree, ...target: string[]): Promise<void> {
  return rewritingFiles(gitDir!, async () => {
    await git(path, [...withoutHooks, 'switch', '--quiet', '--no-recurse-submodules', ...target]);
    await followPointers(path);
  });
}
