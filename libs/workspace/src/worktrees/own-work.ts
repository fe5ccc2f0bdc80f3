import type { Base } from '../repository/base.js';
import type { Repository } from '../repository/repository.js';
import { baseUndone, foreignCommits, privateBranch } from './objections/commits.js';
import { privateFiles, skippedFilters, stashedWork, stashTakenIn } from './objections/files.js';
import type { Objection } from './objections/objection.js';
import { badPointers } from './objections/pointers.js';
import { findIssueWork } from './ownership.js';

/**
 * Judges the commits themselves, since a worker may have made them without `commitWork`. `madeOn` is the branch of a
 * holder who did not use the issue's.
 */
export async function objectionTo(
  repository: Repository,
  { identifier, commit, madeOn }: { identifier: string; commit: string; madeOn?: string },
  base: Base,
): Promise<Objection | undefined> {
  const { worktrees, branches } = await findIssueWork(repository, identifier);
  const worktree = worktrees.find(({ gitDir }) => gitDir);
  const work = { repository, identifier, commit, base, worktree, branch: madeOn ?? branches[0]?.name };
  for (const check of [
    foreignCommits,
    privateBranch,
    privateFiles,
    skippedFilters,
    stashTakenIn,
    badPointers,
    baseUndone,
    stashedWork,
  ]) {
    const objection = await check(work);
    if (objection) return objection;
  }
  return undefined;
}
