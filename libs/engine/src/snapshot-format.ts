import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { deserialize, serialize } from 'node:v8';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { IssueRecord, Packer, ProjectSnapshot } from '#domain/project/snapshot';
import { nextTurn, Pace } from './pauses.js';
import type { ReceiptPlace } from './receipts.js';

export interface Snapshot extends ProjectSnapshot {
  lists: ProjectSnapshot['lists'] & { receipts: ReceiptPlace[] };
}

/** Each part takes a few milliseconds to make. */
const itemsPerPart: Record<keyof Snapshot['lists'], number> = {
  issues: 1000,
  archive: 100,
  sources: 5000,
  revisions: 5000,
  letters: 4000,
  readMarks: 5000,
  receipts: 4000,
};

let format: string | undefined;

/**
 * The version of snapshots: a hash of the code that folds and stores them. Nobody has to remember to raise it, and
 * the price is one full replay after an upgrade.
 */
export function snapshotFormat(): string {
  const libs = ['contract', 'domain', 'engine'].map((lib) =>
    fileURLToPath(new URL(`../../${lib}/src`, import.meta.url)),
  );
  return (format ??= fingerprintOf(libs));
}

export function fingerprintOf(folders: string[]): string {
  const hash = createHash('sha256').update(process.versions.v8);
  for (const folder of folders) {
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => /\.[jt]s$/.test(name));
    for (const file of files.sort()) hash.update(readFileSync(join(folder, file)));
  }
  return hash.digest('hex').slice(0, 32);
}

// V8's serializer keeps what JSON would lose, such as a Set or Infinity, and gzip's checksum shows damage.
export const encode = (value: unknown): Uint8Array => gzipSync(serialize(value), { level: 1 });
export const decode = (bytes: Uint8Array): unknown => deserialize(gunzipSync(bytes));

export const packer: Packer = {
  // A copy, because zlib's result is a view that would keep a larger buffer alive.
  pack: (records) => new Uint8Array(encode(records)),
  unpack: (bytes) => decode(bytes) as IssueRecord[],
};

/** Lets the queue run between parts. */
export async function* partsOf({ lists, ...rest }: Snapshot): AsyncGenerator<Uint8Array> {
  yield encode({ ...rest, lists: Object.fromEntries(Object.keys(lists).map((name) => [name, []])) });
  for (const [name, items] of Object.entries(lists)) {
    const size = itemsPerPart[name as keyof typeof lists];
    for (let start = 0; start < items.length; start += size) {
      await nextTurn();
      yield encode([name, items.slice(start, start + size)]);
    }
  }
}

export async function snapshotFrom(parts: AsyncIterable<Uint8Array>): Promise<Snapshot> {
  let snapshot: Snapshot | undefined;
  const pace = new Pace();
  for await (const part of parts) {
    await pace.rest();
    if (!snapshot) snapshot = decode(part) as Snapshot;
    else {
      const [name, items] = decode(part) as [keyof Snapshot['lists'], never[]];
      snapshot.lists[name].push(...items);
    }
  }
  // As they come, blocks are views of their part, and one would keep all of it alive.
  for (const block of snapshot!.lists.archive) block.bytes = new Uint8Array(block.bytes);
  return snapshot!;
}
