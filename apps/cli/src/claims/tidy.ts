import { closeMerged } from '#runner/landing/close';
import { fetchRemote } from '#workspace/repository/base';
import { requireRepository } from '#workspace/repository/repository';
import { type Cleanup, type CleanupOptions, removeWorktree } from '#workspace/worktrees/cleanup';
import { describeLeftovers } from '#workspace/worktrees/leftovers';
import type { ProjectOptions } from '../connection.js';
import { currentFolder } from '../home/bindings.js';
import { type OutputOptions, printResult, printWarnings } from '../terminal/output.js';
import { progressReporter } from '../terminal/progress.js';
import { type Site, terminalSite } from './site.js';
import { isClosed, orNothing, reportWorktrees, statusOf } from './worktree-reports.js';

/** For an issue that is closed. Undefined where this machine has nothing of it. */
export async function cleanUpAfter(
  site: Site,
  identifier: string,
  options?: CleanupOptions,
): Promise<Cleanup | undefined> {
  if (!site.repository) return undefined;
  // Once the branch is gone, nothing could tell the server that it was merged.
  if (!(await orNothing(reportWorktrees(site)))) return undefined;
  const cleanup = await orNothing(removeWorktree(site.repository, identifier, options));
  return cleanup?.outcome === 'absent' ? undefined : cleanup;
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

export async function tidy(options: OutputOptions & ProjectOptions & { prune?: boolean }): Promise<void> {
  const repository = await requireRepository(currentFolder());
  const site = await terminalSite(options);
  const offline = await fetchRemote(repository);
  if (offline) printWarnings([offline]);
  const closed = await closeMerged(site.client, repository);
  const reports = await reportWorktrees(site);
  const progress = progressReporter();
  const worktrees: object[] = [];
  const lines = closed.map((identifier) => `${identifier}: its work is in the base, so it is done.`);
  for (const { identifier } of reports) {
    const status = await statusOf(site, identifier);
    const cleanup = isClosed(status)
      ? await removeWorktree(repository, identifier, { dryRun: !options.prune })
      : undefined;
    const cause = status ? `it is still open (${status})` : `${site.project} has no such issue`;
    worktrees.push({
      status: status ?? null,
      ...(cleanup ?? { identifier, outcome: 'kept', reasons: [{ code: 'open', message: cause }] }),
    });
    if (cleanup?.outcome !== 'absent')
      lines.push(cleanup ? describeCleanup(cleanup) : `${identifier}: kept, because ${cause}.`);
    progress('Worktrees', worktrees.length, reports.length);
  }
  printResult(options, { worktrees, closed }, () => lines.join('\n') || 'No issue has a worktree or a branch here.');
}
