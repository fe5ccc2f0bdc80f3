import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Kysely, sql } from 'kysely';
import type { SnapshotLabel, SnapshotStore, StoredSnapshot } from '#domain/project/snapshot';
import type { Tables } from './database.js';

/** A row without bytes closes a snapshot, and its `part` is the number of those before it. */
type SnapshotTables = { dibs_snapshots: SnapshotLabel & { id: string; part: number; bytes: Buffer | null } };

const partsPerQuery = 16;

/** Snapshots in the views' database. No transaction spans parts, so saving one holds up nothing else. */
export class SqlSnapshots implements SnapshotStore {
  private readonly db: Kysely<SnapshotTables>;

  constructor(db: Kysely<Tables>) {
    this.db = db as unknown as Kysely<SnapshotTables>;
  }

  async newest(log: string, format: string): Promise<StoredSnapshot | undefined> {
    await this.ensureTable();
    const closing = await this.db
      .selectFrom('dibs_snapshots')
      .select(['id', 'part', 'position', 'hash'])
      .where('log', '=', log)
      .where('format', '=', format)
      .where('bytes', 'is', null)
      .orderBy('position', 'desc')
      .executeTakeFirst();
    if (!closing) return undefined;
    const { id, part, position, hash } = closing;
    return { log, format, position: Number(position), hash, parts: () => this.partsOf(id, part) };
  }

  async save(label: SnapshotLabel, parts: AsyncIterable<Uint8Array>): Promise<void> {
    await this.ensureTable();
    const id = randomUUID();
    let part = 0;
    const insert = (bytes: Buffer | null): Promise<unknown> =>
      this.db
        .insertInto('dibs_snapshots')
        .values({ ...label, id, part: part++, bytes })
        .execute();
    for await (const bytes of parts) await insert(Buffer.from(bytes));
    await insert(null);

    // Only older ones: a later one may be another gateway's, and still under way.
    const older = await this.db
      .selectFrom('dibs_snapshots')
      .select(['id', 'part'])
      .where('log', '=', label.log)
      .where('position', '<', label.position)
      .orderBy('part', 'desc')
      .execute();
    for (const row of older) {
      await this.db.deleteFrom('dibs_snapshots').where('id', '=', row.id).where('part', '=', row.part).execute();
      await nextTurn();
    }
  }

  /** Deletes the snapshots of one log, or of all. The next start replays the log. */
  async drop(log?: string): Promise<void> {
    await this.ensureTable();
    const all = this.db.deleteFrom('dibs_snapshots');
    await (log === undefined ? all : all.where('log', '=', log)).execute();
  }

  private async *partsOf(id: string, count: number): AsyncGenerator<Uint8Array> {
    for (let start = 0; start < count; start += partsPerQuery) {
      const end = Math.min(count, start + partsPerQuery);
      const rows = await this.db
        .selectFrom('dibs_snapshots')
        .select('bytes')
        .where('id', '=', id)
        .where('part', '>=', start)
        .where('part', '<', end)
        .orderBy('part')
        .execute();
      if (rows.length < end - start) throw new Error('a part of it is missing');
      for (const { bytes } of rows) yield bytes!;
    }
  }

  /** At every use, because the views' database may be emptied at any time. The types suit both kinds of database. */
  private async ensureTable(): Promise<void> {
    const create = sql`CREATE TABLE IF NOT EXISTS dibs_snapshots (
      id text, part integer, log text NOT NULL, format text NOT NULL, position bigint NOT NULL, hash text NOT NULL,
      bytes bytea, PRIMARY KEY (id, part))`;
    // Of two gateways that make it at once, PostgreSQL refuses one.
    await create.execute(this.db).catch(() => create.execute(this.db));
  }
}
