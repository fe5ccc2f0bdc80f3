import type { LogHead } from '#contract/operations/audit';
import { Refusal } from '#contract/refusal';
import { Chain } from '#domain/audit/chain';
import { notedHead } from '#domain/audit/verifier';
import { chainHash, sha256 } from '#engine/hashing';
import type { EventStore, StoredEvent } from '#store/port';
import { markRestore, unfinishedRestore } from '#store/restore-marks';
import { DamagedExport, readExport } from './export-file.js';

const eventsPerAppend = 1000;
const bytesPerAppend = 4 * 1024 * 1024;

export interface CheckedExport {
  path: string;
  heads: LogHead[];
  largestEventBytes: number;
}

/** Reads the whole file, so that damage is found before anything is written. */
export async function checkExport(path: string, onEvent: (heads: LogHead[]) => void): Promise<CheckedExport> {
  const checked: CheckedExport = { path, heads: [], largestEventBytes: 0 };
  for await (const { event } of eventsIn(path, (heads) => (checked.heads = heads))) {
    checked.largestEventBytes = Math.max(checked.largestEventBytes, Buffer.byteLength(event.json));
    onEvent(checked.heads);
  }
  return checked;
}

/** Takes an empty store, or one that holds a part of this same export. From here on, no gateway starts on it. */
export async function beginRestore(store: EventStore, checked: CheckedExport): Promise<void> {
  if (checked.largestEventBytes > store.maxAppendBytes) {
    throw new Refusal(
      'TOO_LARGE',
      `${checked.path} has an event of ${checked.largestEventBytes} bytes, and this store takes up to ` +
        `${store.maxAppendBytes}. Restore into SQLite or PostgreSQL.`,
    );
  }
  const unfinished = await unfinishedRestore(store);
  if (unfinished === sourceOf(checked.heads)) return;
  if ((await store.logs()).length === 0) return markRestore(store, 'Started', sourceOf(checked.heads));
  const cause = unfinished === undefined ? 'is not empty' : 'holds an unfinished restore of another export';
  throw new Refusal(
    'CONFLICT',
    `That store ${cause}, and nothing was changed. Name an empty one with --store, or set another DIBS_HOME.`,
  );
}

/** Appends what the store does not hold yet. */
export async function copyEvents(
  store: EventStore,
  { path, heads }: CheckedExport,
  onEvent: () => void,
): Promise<void> {
  const held = new Map<string, number>();
  for (const { log } of heads) held.set(log, await store.head(log));
  const maxBytes = Math.min(bytesPerAppend, store.maxAppendBytes);
  let batch = { log: '', events: [] as StoredEvent[], bytes: 0, follows: '' };
  const requireUnchanged = (now: LogHead[]): void => {
    if (sourceOf(now) !== sourceOf(heads)) throw new DamagedExport(path, 'it changed while it was being read');
  };

  for await (const { log, event, follows } of eventsIn(path, requireUnchanged)) {
    onEvent();
    if (event.position <= held.get(log)!) continue;
    const bytes = Buffer.byteLength(event.json);
    if (log !== batch.log || batch.events.length === eventsPerAppend || batch.bytes + bytes > maxBytes) {
      if (batch.events.length > 0) await store.append(batch.log, batch.events, batch.follows);
      batch = { log, events: [], bytes: 0, follows };
    }
    batch.events.push(event);
    batch.bytes += bytes;
  }
  if (batch.events.length > 0) await store.append(batch.log, batch.events, batch.follows);
}

/** Lets gateways in, once the store is seen to end where the export does. */
export async function finishRestore(store: EventStore, { heads }: CheckedExport): Promise<void> {
  for (const { log, position, hash } of heads) {
    const [last] = await store.readAt(log, [position]);
    if ((last?.hash ?? '') !== hash || (await store.head(log)) !== position) {
      throw new Refusal(
        'CONFLICT',
        `Something else wrote to ${log} during the restore. Stop every gateway on that store, and restore into an empty one.`,
      );
    }
  }
  await markRestore(store, 'Finished', sourceOf(heads));
}

/** A head's hash covers its whole log, so this tells any two exports apart that differ. */
const sourceOf = (heads: LogHead[]): string => sha256(heads.map(notedHead).join());

async function* eventsIn(
  path: string,
  onHeads: (heads: LogHead[]) => void,
): AsyncGenerator<{ log: string; event: StoredEvent; follows: string }> {
  let chain = new Chain('', chainHash);
  for await (const part of readExport(path)) {
    if ('heads' in part) onHeads(part.heads);
    if ('start' in part) chain = new Chain(part.start.log, chainHash);
    if (!('link' in part)) continue;
    const follows = chain.head.hash;
    const event = chain.add(part.link);
    const { log } = chain.head;
    if (typeof event === 'string') throw new DamagedExport(path, `event ${chain.head.position + 1} of ${log} ${event}`);
    yield {
      log,
      follows,
      event: { position: event.position, stream: event.stream, revision: event.revision, ...part.link },
    };
  }
}
