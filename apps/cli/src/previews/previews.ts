import { setTimeout as pause } from 'node:timers/promises';
import { isClosed } from '#agent/claims/worktree-reports';
import type { ProjectOptions } from '#agent/connection';
import { currentFolder, findBinding } from '#agent/home/bindings';
import { PreviewRecord } from '#agent/previews/records';
import { requireStartCommand, startPreview } from '#agent/previews/start';
import { Refusal } from '#contract/refusal';
import { shareRepository } from '#contract/repositories';
import { stopPreviews, sweepPreviews } from '#runner/previews/cleanup';
import { requireRepository } from '#workspace/repository/repository';
import { issueOfFolder, requireIdentifier } from '#workspace/worktrees/issue-names';
import { issueInHand } from '../claims/issue-worktree.js';
import { terminalContext } from '../claims/terminal-context.js';
import { type OutputOptions, printNotice, printResult } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { commitToPreview } from './commit.js';

interface Listed {
  identifier: string;
  state: 'starting' | 'running' | 'failed';
  url: string | null;
  commit: string;
  checkout: string;
  log: string;
  error: string | null;
}

export async function start(
  named: string | undefined,
  options: OutputOptions & ProjectOptions & { commit?: string },
): Promise<void> {
  if (process.platform === 'win32') throw new Refusal('INVALID', 'Previews need a POSIX shell. Run this in WSL.');
  const repository = await requireRepository(currentFolder());
  requireStartCommand(repository);
  const context = { ...(await terminalContext(options, named)), repository };
  const { issue } = await context.client.call('get_issue', { identifier: await issueInHand(context, named) });
  const { identifier, branch, status } = issue;
  if (isClosed(status))
    throw new Refusal('NOT_ELIGIBLE', `${identifier} is ${status}. Only an open issue has a preview.`);
  if (!shareRepository(context.client.options.repository, issue.repository))
    throw new Refusal('NOT_ELIGIBLE', `${identifier} belongs to the repository ${issue.repository}. Preview it there.`);

  const commit = await commitToPreview(context, issue, options.commit);
  const record = await startPreview(context, { identifier, branch, commit });
  const slow = setTimeout(() => printNotice(`Starting the preview of ${identifier}. Log: ${record.log}`), 1500);
  const warnings = await untilRunning(record).finally(() => clearTimeout(slow));
  const preview = listed(record);
  printResult(
    options,
    { ...preview, warnings },
    () => `${identifier} runs at ${preview.url} (commit ${commit.slice(0, 12)}).\nLog: ${record.log}`,
  );
}

/** Resolves to its host's warnings. */
async function untilRunning(record: PreviewRecord): Promise<string[]> {
  const name = `The preview of ${record.order.identifier}`;
  for (; ; await pause(50)) {
    // In this order, since a host says why it failed and then ends.
    const { isAlive, status } = record;
    if (status.state === 'failed')
      throw new Refusal('UNAVAILABLE', `${name} failed. ${status.error}\nLog: ${record.log}`);
    if (!isAlive)
      throw new Refusal('UNAVAILABLE', `${name} was stopped before it answered. See \`dibs preview list\`.`);
    if (status.state === 'running') return status.warnings;
  }
}

export async function list(options: OutputOptions): Promise<void> {
  await sweepPreviews();
  const previews = PreviewRecord.all().map(listed);
  const rows = previews.map(({ identifier, state, url, commit, log }) => [
    identifier,
    state,
    url ?? '',
    commit.slice(0, 12),
    log,
  ]);
  const failures = previews.flatMap(({ identifier, error }) => (error ? `${identifier}: ${error}` : []));
  printResult(options, { previews }, () =>
    previews.length === 0
      ? 'No preview runs on this machine.'
      : [table(['ISSUE', 'STATE', 'ADDRESS', 'COMMIT', 'LOG'], rows), ...failures].join('\n\n'),
  );
}

export async function stop(named: string | undefined, options: OutputOptions & { all?: boolean }): Promise<void> {
  if (options.all && named !== undefined) throw new Refusal('INVALID', 'Give an issue or --all, not both.');
  const records = options.all ? PreviewRecord.all() : await previewsMeant(named);
  await stopPreviews(records);
  const stopped = [...new Set(records.map(({ order }) => order.identifier))];
  printResult(options, { stopped }, () =>
    stopped.length > 0 ? `Stopped the preview of ${stopped.join(', ')}.` : 'There was no preview to stop.',
  );
}

/** It asks no server, so that previews can be stopped without one. */
async function previewsMeant(named: string | undefined): Promise<PreviewRecord[]> {
  const repository = await requireRepository(currentFolder());
  if (named !== undefined) return PreviewRecord.of(repository, requireIdentifier(named).identifier);
  const records = PreviewRecord.of(repository);
  const prefix = findBinding()?.project ?? records[0]?.order.source.project;
  return prefix ? PreviewRecord.of(repository, await issueOfFolder(currentFolder(), prefix)) : [];
}

function listed({ order, status, log }: PreviewRecord): Listed {
  return {
    identifier: order.identifier,
    state: status.state,
    url: status.state === 'running' ? status.url : null,
    commit: order.commit,
    checkout: order.repository.mainCheckout,
    log,
    error: status.state === 'failed' ? status.error : null,
  };
}
