import { type Cleanup, type CleanupOptions, removeWorktree } from '#workspace/worktrees/cleanup';
import { describeLeftovers } from '#workspace/worktrees/leftovers';
import type { RepositoryContext } from './context.js';
import { orNothing, reportWorktrees } from './worktree-reports.js';

/** For an issue that is closed. Undefined where this machine has nothing of it. */
export async function cleanUpAfter(
  context: RepositoryContext,
  identifier: string,
  options?: CleanupOptions,
): Promise<Cleanup | undefined> {
  return (await cleanUpAfterEach(context, [identifier], options))[0];
}

export async function cleanUpAfterEach(
  context: RepositoryContext,
  identifiers: string[],
  options?: CleanupOptions,
): Promise<Cleanup[]> {
  if (!context.repository || identifiers.length === 0) return [];
  // Once the branch is gone, nothing could tell the server that it was merged.
  if (!(await orNothing(reportWorktrees(context, identifiers)))) return [];
  const cleanups: Cleanup[] = [];
  for (const identifier of identifiers) {
    const cleanup = await orNothing(removeWorktree(context.repository, identifier, options));
    if (cleanup && cleanup.outcome !== 'absent') cleanups.push(cleanup);
  }
  return cleanups;
}

export function describeCleanup({ identifier, outcome, paths, branches, reasons, leftovers }: Cleanup): string {
  const rest = leftovers ? `\n  ${describeLeftovers(leftovers)}` : '';
  const what = [...paths, ...branches.map((branch) => `the branch ${branch}`)].join(' and ');
  if (outcome === 'kept')
    return [`${identifier}: kept ${what}.`, ...reasons.map(({ message }) => `  ${message}`)].join('\n') + rest;
  return outcome === 'removed'
    ? `${identifier}: removed ${what}.${rest}`
    : `${identifier}: merged, so --prune would remove ${what}.`;
}
