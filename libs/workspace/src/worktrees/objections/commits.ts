import { quoted } from '#contract/refusal';
import { somePaths } from '../../files.js';
import { fields, git, revisions, tryGit } from '../../repository/git.js';
import { isMerged } from '../../repository/merged.js';
import { isAncestor, type Repository, resolveCommit } from '../../repository/repository.js';
import { readIssueRecord } from '../issue-record.js';
import { privateBranchTakenIn } from '../other-branches.js';
import { readWorktreeRecord } from '../record.js';
import { undoneBaseChanges } from '../undone.js';
import type { Objection, Work } from './objection.js';

const maxEarlierBases = 1000;

/** Commits that the branch has from a base which no longer has them: a force-pushed one, or another branch. */
export async function foreignCommits({
  repository,
  identifier,
  commit,
  base,
  branch,
  worktree,
}: Work): Promise<Objection | undefined> {
  const { mainCheckout } = repository;
  const earlier = [...(readIssueRecord(repository, identifier)?.baseCommits ?? [])];
  if (base.remote) {
    const reflog = ['rev-list', '--walk-reflogs', `--max-count=${maxEarlierBases}`, `refs/remotes/${base.name}`, '--'];
    earlier.push(...fields((await tryGit(mainCheckout, reflog)).stdout, '\n'));
    const unpushed = await resolveCommit(mainCheckout, `refs/heads/${base.branch}`);
    if (unpushed && !(await isAncestor(mainCheckout, commit, unpushed))) earlier.push(unpushed);
  }
  // Only the clone that began the work knows which commit it began at.
  if (!branch) earlier.push(...(await otherRemoteBranches(repository, identifier, commit)));
  // A branch that was stacked on another may land once that one has, even as a squash.
  const start = readWorktreeRecord(worktree?.gitDir)?.startCommit;
  if (start && !(await isMerged(repository, start, base))) earlier.push(start);

  const commitsBeyond = (others: string[]): Promise<string[]> =>
    revisions(mainCheckout, [commit, ...others.map((other) => `^${other}`)], '--topo-order');
  const own = new Set(await commitsBeyond([base.commit, ...earlier]));
  const newest = (await commitsBeyond([base.commit])).find((one) => !own.has(one))?.slice(0, 12);
  if (!newest) return undefined;
  const cause = `Its branch carries commits up to ${newest} that are not this issue's, and that ${base.name} does not have.`;
  const next = `If it was begun for another base, name that with --base. To move it, run git rebase --onto ${base.name} ${newest} in its worktree`;
  return { reason: 'foreign-work', message: `${cause} ${next}.` };
}

/** The tips of those that are neither named for the issue nor hold its work. */
async function otherRemoteBranches(
  { mainCheckout }: Repository,
  identifier: string,
  commit: string,
): Promise<string[]> {
  const query = ['for-each-ref', '--format=%(objectname) %(refname)', `--no-contains=${commit}`, 'refs/remotes'];
  const lines = fields(await git(mainCheckout, query), '\n');
  return lines.filter((line) => !line.includes(`/${identifier.toLowerCase()}/`)).map((line) => line.split(' ')[0]!);
}

export async function privateBranch(work: Work): Promise<Objection | undefined> {
  const { baseCommits = [], received } = readIssueRecord(work.repository, work.identifier) ?? {};
  const start = readWorktreeRecord(work.worktree?.gitDir)?.startCommit;
  const name = await privateBranchTakenIn(work, [...baseCommits, received ?? [], start ?? []].flat());
  if (!name) return undefined;
  const cause = `Its branch carries commits of your local branch ${quoted(name)}, which no remote has.`;
  const next = 'Take them out of it. If they are meant to land, push or delete that branch';
  return { reason: 'foreign-work', message: `${cause} ${next}.` };
}

export async function baseUndone({ repository, identifier, commit, base }: Work): Promise<Objection | undefined> {
  const began = readIssueRecord(repository, identifier)?.baseCommits ?? [];
  const undone = await undoneBaseChanges(repository, commit, base, began);
  if (!undone) return undefined;
  const cause = `In taking in ${base.name}, commit ${undone.by.slice(0, 12)} undid its changes to ${somePaths(undone.files)}.`;
  const next = `Commit those files as ${undone.takenIn.slice(0, 12)} has them. If undoing is meant, do it in a commit after that`;
  return { reason: 'foreign-work', message: `${cause} ${next}.` };
}
