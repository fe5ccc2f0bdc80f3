import type { Grant } from '#contract/results';
import { findBase } from '#workspace/repository/base';
import { isMerged } from '#workspace/repository/merged';
import type { Repository } from '#workspace/repository/repository';

/** Git is asked first, since the server knows only what was last reported. */
export async function unmergedBlockerWarnings(repository: Repository, grant: Grant, ref?: string): Promise<string[]> {
  const finished = grant.closedBlockers.filter(({ outcome }) => outcome === 'done');
  if (finished.length === 0) return [];
  const base = await findBase(repository, ref);
  const warnings: string[] = [];
  for (const { identifier, branch, unmerged, commit } of finished) {
    // A branch of that name may be an empty one, so it counts only where no commit was handed over.
    const refs = commit ? [commit] : [`refs/heads/${branch}`, `refs/remotes/${base.remote ?? 'origin'}/${branch}`];
    let merged: boolean | undefined;
    for (const ref of refs) merged ??= await isMerged(repository, ref, base);
    if (merged ?? !unmerged) continue;
    warnings.push(
      `The blocker ${identifier} is done, but its branch ${branch} is not yet in ${base.name}. Merge it if ${grant.issue.identifier} builds on it.`,
    );
  }
  return warnings;
}
