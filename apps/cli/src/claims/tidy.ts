import { describeCleanup } from '#agent/claims/cleanup';
import { isClosed, reportWorktrees, statusOf } from '#agent/claims/worktree-reports';
import type { ProjectOptions } from '#agent/connection';
import { currentFolder } from '#agent/home/bindings';
import { closeMerged } from '#runner/landing/close';
import { sweepPreviews } from '#runner/previews/cleanup';
import { fetchRemote } from '#workspace/repository/base';
import { requireRepository } from '#workspace/repository/repository';
import { removeWorktree } from '#workspace/worktrees/cleanup';
import { discardWarmWorktrees } from '#workspace/worktrees/warm';
import { type OutputOptions, printResult, printWarnings } from '../terminal/output.js';
import { progressReporter } from '../terminal/progress.js';
import { statusInWords } from '../terminal/status-words.js';
import { terminalContext } from './terminal-context.js';

export async function tidy(options: OutputOptions & ProjectOptions & { prune?: boolean }): Promise<void> {
  const repository = await requireRepository(currentFolder());
  await sweepPreviews();
  const context = await terminalContext(options);
  const offline = await fetchRemote(repository);
  if (offline) printWarnings([offline]);
  const closed = await closeMerged(context.client, repository);
  const reports = await reportWorktrees(context);
  const progress = progressReporter();
  const worktrees: object[] = [];
  const lines = closed.map((identifier) => `${identifier}: its work is in the base, so it is done.`);
  for (const { identifier } of reports) {
    const status = await statusOf(context, identifier);
    const cleanup = isClosed(status)
      ? await removeWorktree(repository, identifier, { dryRun: !options.prune })
      : undefined;
    const cause = status ? `it is still open (${statusInWords({ status })})` : `${context.project} has no such issue`;
    worktrees.push({
      status: status ?? null,
      ...(cleanup ?? { identifier, outcome: 'kept', reasons: [{ code: 'open', message: cause }] }),
    });
    if (cleanup?.outcome !== 'absent')
      lines.push(cleanup ? describeCleanup(cleanup) : `${identifier}: kept, because ${cause}.`);
    progress('Worktrees', worktrees.length, reports.length);
  }
  for (const path of options.prune ? await discardWarmWorktrees(repository) : [])
    lines.push(`Removed ${path}, which the next landing makes again.`);
  printResult(options, { worktrees, closed }, () => lines.join('\n') || 'No issue has a worktree or a branch here.');
}
