import { hash } from 'node:crypto';
import { type EventStore, StoreRefused } from './port.js';

// No store can take a whole installation in one append. A restore therefore writes one mark to a log of its own
// before anything else, and a second when it is done.
const restoreLog = 'dibs-restore';
const marksVersion = 1;

/** What an unfinished restore said it was restoring, if there is one. */
export async function unfinishedRestore(store: EventStore): Promise<string | undefined> {
  const [started, finished] = await store.read(restoreLog, 0, 2);
  return started && !finished ? (JSON.parse(started.json) as { source: string }).source : undefined;
}

export async function requireWholeStore(store: EventStore): Promise<void> {
  if ((await unfinishedRestore(store)) === undefined) return;
  throw new StoreRefused(
    'A restore into this store has not finished, so it holds only a part of an installation. ' +
      'Wait for it, or run `dibs restore` again with the same file.',
  );
}

export async function markRestore(store: EventStore, step: 'Started' | 'Finished', source: string): Promise<void> {
  const position = step === 'Started' ? 1 : 2;
  const json = JSON.stringify({ v: marksVersion, type: `Restore${step}`, source, at: new Date().toISOString() });
  const mark = { position, stream: 'dibs-restore-steps', revision: position, json, hash: hash('sha256', json) };
  await store.append(restoreLog, [mark], (await store.headWithHash(restoreLog)).hash);
}
