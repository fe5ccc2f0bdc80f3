import { existsSync, lstatSync } from 'node:fs';
import { type ReadPage, writeExport } from '#backup/write-export';
import type { LogHead } from '#contract/operations/audit';
import { Refusal } from '#contract/refusal';
import { eventCount, headLines } from '../audit/heads.js';
import { type OutputOptions, printNotice, printResult } from '../terminal/output.js';
import { progressReporter } from '../terminal/progress.js';
import { serverUnlessStore, type StoreOptions, withStore } from './stores.js';

export interface ExportOptions extends OutputOptions, StoreOptions {
  force?: boolean;
}

const retryMs = 10_000;

export async function runExport(file: string, options: ExportOptions): Promise<void> {
  if (!options.force && existsSync(file))
    throw new Refusal('CONFLICT', `${file} exists. Name another file, or add --force to replace it.`);
  // Renaming over a device, such as /dev/stdout, would replace it.
  if (file === '-' || lstatSync(file, { throwIfNoEntry: false })?.isFile() === false)
    throw new Refusal('INVALID', `${file} is not a plain file. Name one, such as dibs-backup.jsonl.`);
  const client = serverUnlessStore(options);
  if (client) {
    const { heads } = await client.call('export_heads', {});
    const patient = client.with({ retryMs });
    const read: ReadPage = async (log, after) => (await patient.call('export_events', { log, after })).events;
    return exportTo(file, heads, read, options);
  }
  const { headsOf } = await import('#backup/stored-logs');
  await withStore(options, async (store) =>
    exportTo(file, await headsOf(store), (log, after) => store.read(log, after, 1000), options),
  );
}

async function exportTo(file: string, heads: LogHead[], read: ReadPage, options: ExportOptions): Promise<void> {
  const report = progressReporter();
  const events = eventCount(heads);
  await writeExport(file, heads, read, (done) => report('events', done, events));
  printResult(options, { file, events, heads }, () => `Exported ${events} events to ${file}.\n${headLines(heads)}`);
  if (!options.json) printNotice('It holds every text and the hashes of all keys. Keep it private.');
}
