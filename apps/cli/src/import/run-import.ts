import { connectToProject, type ProjectOptions } from '#agent/connection';
import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import type { Backlog } from '#importers/backlog';
import { readBacklog, type ReadOptions } from '#importers/read-backlog';
import { type OutputOptions, printNotice, printResultAlone } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { countExisting, emptyResult, type ImportResult, requireMembers, sendBacklog } from './send-backlog.js';

export interface ImportOptions extends OutputOptions, ProjectOptions, ReadOptions {
  dryRun?: boolean;
}

const linesShown = 20;

export async function runImport(path: string, options: ImportOptions): Promise<void> {
  if (options.dryRun) return dryRun(await readBacklog(path, options), options);
  const client = await connectToProject(options);
  const backlog = await readBacklog(path, options);
  const result = await sendBacklog(client, backlog);
  printProblems(result, options);
  printResultAlone(
    options,
    result,
    () => `Imported from ${backlog.format} into ${client.options.project!.toUpperCase()}: ${countsOf(result)}.`,
  );
}

async function dryRun(backlog: Backlog, options: ImportOptions): Promise<void> {
  const client = await reachableProject(options);
  if (client) await requireMembers(client, backlog);
  const { previewImport } = await import('./preview.js');
  const { warnings, ready, first } = previewImport(backlog, client?.options.project?.toUpperCase() ?? 'NEW');

  const existing = client ? await countExisting(client, backlog) : 0;
  const { format, mappings } = backlog;
  const counted = {
    ...emptyResult(backlog),
    created: backlog.issues.length - existing,
    existing,
    warnings: [...backlog.warnings, ...warnings],
  };
  const firstToDispatch = first.map(({ source, title, effectivePriority }) => ({
    id: source!.id,
    title,
    effectivePriority,
  }));
  printProblems(counted, options);
  printResultAlone(options, { ...counted, dryRun: true, format, mappings, ready, firstToDispatch }, () =>
    [
      `Dry run of a ${format} import; nothing was stored. It would give: ${countsOf(counted)}.`,
      ...(mappings.length > 0 ? ['', 'Mappings:', ...mappings.map((line) => `  ${line}`)] : []),
      '',
      `By this backlog alone, ${ready} would be ready${ready > 0 ? ', these first:' : '.'}`,
      ...(ready > 0
        ? [
            table(
              ['ID', 'PRIORITY', 'TITLE'],
              firstToDispatch.map((one) => [one.id, one.effectivePriority, one.title]),
            ),
          ]
        : []),
    ].join('\n'),
  );
}

/** A dry run needs no server: without one, it cannot tell what was imported before. */
async function reachableProject(options: ImportOptions): Promise<DibsClient | undefined> {
  try {
    const client = await connectToProject(options);
    await client.call('get_settings', {});
    return client;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    printNotice(`Counting every issue as new. ${error.message}`);
    return undefined;
  }
}

export function countsOf({ created, existing, skipped, warnings }: ImportResult): string {
  return `${created} created, ${existing} already there, ${skipped} skipped, ${warnings.length} warning${warnings.length === 1 ? '' : 's'}`;
}

function printProblems({ warnings, skippedRows, leftOut }: ImportResult, options: OutputOptions): void {
  if (options.json) return;
  for (const [label, lines] of [
    ['skipped', skippedRows],
    ['warning', warnings],
  ] as const) {
    for (const line of lines.slice(0, linesShown)) printNotice(`${label}: ${line}`);
    if (lines.length > linesShown)
      printNotice(`${label}: and ${lines.length - linesShown} more; --json lists them all`);
  }
  if (leftOut) printNotice(`not imported, though they have data: ${leftOut.join(', ')}`);
}
