import { parseIdentifier } from '#contract/vocabulary';
import type { Base } from '../repository/base.js';
import { fields, git, revisions } from '../repository/git.js';
import { listBranches, shortRef } from '../repository/repository.js';
import { readIssueRecord, recordedIssues } from './issue-record.js';
import type { Work } from './objections/objection.js';
import { madeCommit, reflogCommits } from './reflogs.js';

const madeOrRebased = new RegExp(String.raw`${madeCommit.source}|\(finish\): `);

async function branchesWith(folder: string, commits: string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const filters = commits.slice(0, 500).map((commit) => `--contains=${commit}`);
  return fields(await git(folder, ['for-each-ref', '--format=%(refname)', ...filters, 'refs/heads']), '\n');
}

/**
 * A local branch of the user's, some of whose commits the work has taken in although no remote has them.
 * `accepted` are commits that the work may build on. A branch that only copies the issue's commits is none.
 */
export async function privateBranchTakenIn(work: Work, accepted: string[]): Promise<string | undefined> {
  const { repository, commit, base, branch, worktree } = work;
  const { mainCheckout } = repository;
  const range = [commit, ...[base.commit, ...accepted].map((other) => `^${other}`)];
  const own = new Set([
    ...(branch ? await reflogCommits(mainCheckout, `refs/heads/${branch}`, madeCommit) : []),
    ...(worktree ? await reflogCommits(worktree.path, 'HEAD', madeCommit) : []),
  ]);
  const unpushed = (await revisions(mainCheckout, range, '--not', '--remotes')).filter((one) => !own.has(one));
  if (unpushed.length === 0) return undefined;

  const stacked = new Set(await revisions(mainCheckout, [...(await otherIssueBranches(work)), `^${base.commit}`]));
  const suspects = unpushed.filter((one) => !stacked.has(one));
  const mainLine = new Set(await revisions(mainCheckout, range, '--first-parent'));
  const mergedIn = suspects.filter((one) => !mainLine.has(one));
  const holders = (await branchesWith(mainCheckout, suspects)).filter((ref) => shortRef(ref) !== branch);
  // After a fast-forward or a rebase, only the other branch's reflog shows whose the commits are.
  for (const ref of holders) {
    const madeThere = await reflogCommits(mainCheckout, ref, madeOrRebased);
    if (madeThere.some((one) => suspects.includes(one))) return shortRef(ref);
  }
  const sources = (await branchesWith(mainCheckout, mergedIn)).map(shortRef);
  const copies = (
    await branchesWith(
      mainCheckout,
      [...own].filter((one) => mainLine.has(one)),
    )
  ).map(shortRef);
  return sources.find((name) => name !== branch && !copies.includes(name));
}

/** The branches that the work may be stacked on. One that has all of the work is stacked on it instead. */
async function otherIssueBranches({ repository, identifier, commit }: Work): Promise<string[]> {
  const others =
    readIssueRecord(repository, identifier)?.dependsOn ??
    recordedIssues(repository, parseIdentifier(identifier)!.prefix).filter((one) => one !== identifier);
  const refs = others.map((other) => `refs/heads/${readIssueRecord(repository, other)?.branch ?? ''}`);
  const present = await listBranches(repository);
  const above = await branchesWith(repository.mainCheckout, [commit]);
  const isBelow = (ref: string): boolean => !above.includes(ref) || present.get(ref) === commit;
  return refs.filter((ref) => present.has(ref) && isBelow(ref));
}

/** The branches with commits that were made in a worktree, and that neither its HEAD nor the base has. */
export async function sideBranches(path: string, base: Base): Promise<string[]> {
  const made = await reflogCommits(path, 'HEAD', madeCommit);
  if (made.length === 0) return [];
  const apart = new Set(await revisions(path, [...made, '^HEAD', `^${base.commit}`]));
  const refs = await branchesWith(
    path,
    made.filter((commit) => apart.has(commit)),
  );
  return refs.map(shortRef);
}
