import type { ClosedBlocker, Grant } from '#contract/results';
import { type Base, findBase } from '#workspace/repository/base';
import { isMerged } from '#workspace/repository/merged';
import { isPushed, type Repository, resolveRef } from '#workspace/repository/repository';
import { shellWords } from '#workspace/shell-words';
import { deliversByLanding } from '../delivery/landings.js';
import type { RepositoryContext } from './context.js';

/** Git is asked first, since the server knows only what was last reported. */
export async function unmergedBlockerWarnings(
  context: RepositoryContext,
  grant: Grant,
  ref?: string,
): Promise<string[]> {
  const repository = context.repository!;
  const finished = grant.closedBlockers.filter((one) => one.outcome === 'done' && one.repository === undefined);
  if (finished.length === 0) return [];
  const base = await findBase(repository, ref);
  const warnings: string[] = [];
  for (const blocker of finished) {
    const { branch, unmerged, commit } = blocker;
    // A branch of that name may be an empty one, so it counts only where no commit was handed over.
    const refs = commit ? [commit] : [`refs/heads/${branch}`, `refs/remotes/${base.remote ?? 'origin'}/${branch}`];
    let merged: boolean | undefined;
    let work: string | undefined;
    for (const ref of refs) {
      work ??= await resolveRef(repository, ref);
      merged ??= work === undefined ? undefined : await isMerged(repository, work, base);
    }
    if (merged ?? !unmerged) continue;
    if (!unmerged && commit && base.remote && (await deliversByLanding(context.client))) {
      const update = `${shellWords(['git', 'fetch', base.remote])} && ${shellWords(['git', 'merge', base.name])}`;
      const lack = `The blocker ${blocker.identifier} has landed, but ${base.name} as last fetched lacks it.`;
      warnings.push(`${lack} Before you build on it, run this in the worktree: ${update}`);
      continue;
    }
    const cause = `The blocker ${blocker.identifier} is done, but its branch ${branch} is not yet in ${base.name}.`;
    warnings.push(`${cause} ${await howToGet(repository, { ...blocker, work, base }, grant.issue.identifier)}`);
  }
  return warnings;
}

/** `work` is the blocker's commit, if this clone has it. */
async function howToGet(
  repository: Repository,
  { branch, commit, work, base }: ClosedBlocker & { work?: string; base: Base },
  dependent: string,
): Promise<string> {
  const merge = shellWords(['git', 'merge', work?.slice(0, 12) ?? commit ?? 'FETCH_HEAD']);
  const get = work || !base.remote ? merge : `${shellWords(['git', 'fetch', base.remote, branch])} && ${merge}`;
  const isOutOfReach = !work || (base.remote !== undefined && !(await isPushed(repository.mainCheckout, work)));
  const onBase = [
    ...(base.branch ? [shellWords(['git', 'switch', base.branch])] : []),
    ...(base.remote ? ['git pull'] : []),
    get,
    ...(base.remote ? [shellWords(['git', 'push', base.remote, base.branch!])] : []),
  ];
  return [
    isOutOfReach &&
      (work ? 'Only this machine has it.' : 'This clone lacks it, so its author may have to push it first.'),
    `If ${dependent} builds on it, run this in its worktree: ${get}`,
    `Dibs will not merge it into ${base.name}. A person must, in their own checkout: ${onBase.join(' && ')}`,
  ]
    .filter(Boolean)
    .join('\n');
}
