import { AppendConflict, type EventStore, type Head, type Pulse, type RecordStore, type StoredEvent } from '../port.js';
import { AppendHints } from './append-hints.js';
import { defaultPatienceMs, PostgresDatabase } from './database.js';
import { chainSchemaSteps, eventSchemaSteps } from './event-schema.js';
import { literal } from './literals.js';
import { migrate } from './migrate.js';
import { migrateRecords, PostgresRecords } from './postgres-records.js';
import { migratePulse, notePulse } from './pulse.js';

const maxPageBytes = 8_000_000;
/** The slowest rate at which a large append still counts as under way. */
const minAppendBytesPerMs = 1000;
const columns = 'position, stream, revision, json, hash';

/** An append that is taken back. It does not wait for a standby: a session that does so outlives its connection. */
const trialAppend = `DO $$ BEGIN
  IF current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') <> 'local'
    AND NOT EXISTS (SELECT FROM pg_stat_replication) THEN
    RAISE 'commits wait for a synchronous standby, and none is connected';
  END IF;
  SET LOCAL synchronous_commit = off;
  BEGIN
    PERFORM dibs_append_after('', 'dibs-trial', '{1}', '{trial}', '{1}', ARRAY[repeat(' ', 1500)], '{trial}');
    RAISE SQLSTATE 'DB000';
  EXCEPTION WHEN SQLSTATE 'DB000' THEN NULL;
  END;
END $$`;

/** The event store that any number of gateways share. */
export class PostgresStore implements EventStore {
  readonly exclusive = false;
  readonly maxAppendBytes = 32 * 1024 * 1024;
  readonly records: RecordStore;
  private readonly hints: AppendHints;

  private constructor(private readonly database: PostgresDatabase) {
    this.hints = new AppendHints(database);
    this.records = new PostgresRecords(database);
  }

  static async open(url: string): Promise<PostgresStore> {
    const prepare = async (database: PostgresDatabase): Promise<void> => {
      await migrate(database, 'store', eventSchemaSteps);
      await migrate(database, 'chain', chainSchemaSteps);
      await migratePulse(database);
      await migrateRecords(database);
    };
    return new PostgresStore(await PostgresDatabase.open(url, prepare));
  }

  async append(log: string, events: readonly StoredEvent[], follows: string): Promise<void> {
    const numbers = (column: 'position' | 'revision'): string =>
      literal(`{${events.map((event) => event[column]).join()}}`);
    const texts = (column: 'stream' | 'json' | 'hash'): string =>
      `ARRAY[${events.map((event) => literal(event[column])).join()}]::text[]`;
    const batch = [numbers('position'), texts('stream'), numbers('revision'), texts('json'), texts('hash')].join();
    const [conflict] = await this.database.commit<{ subject: string; expected: number; actual: number }>(
      `SELECT * FROM dibs_append_after(${literal(follows)}, ${literal(log)}, ${batch})`,
      defaultPatienceMs + Math.floor(batch.length / minAppendBytesPerMs),
    );
    if (conflict) throw new AppendConflict(conflict.subject, conflict.expected, conflict.actual);
    this.hints.send(log, events.length);
  }

  async head(log: string): Promise<number> {
    return (await this.headWithHash(log)).position;
  }

  async headWithHash(log: string): Promise<Head> {
    const [last] = await this.database.query<Head>(
      'SELECT position, hash FROM dibs_events WHERE log = $1 ORDER BY position DESC LIMIT 1',
      [log],
    );
    return last ?? { position: 0, hash: '' };
  }

  async heads(logs: readonly string[]): Promise<Head[]> {
    const last = 'SELECT position, hash FROM dibs_events WHERE log = wanted.log ORDER BY position DESC LIMIT 1';
    return this.database.query(
      `SELECT coalesce(position, 0) AS position, coalesce(hash, '') AS hash
       FROM unnest($1::text[]) WITH ORDINALITY wanted (log, place) LEFT JOIN LATERAL (${last}) head ON true
       ORDER BY place`,
      [logs],
    );
  }

  async read(log: string, afterPosition: number, limit: number): Promise<StoredEvent[]> {
    // A range, because with LIMIT and stale statistics, as after an import, the server sorts the rest of the log.
    const next = '(SELECT min(position) FROM dibs_events WHERE log = $1 AND position > $2)';
    return this.page(`log = $1 AND position > $2 AND position < ${next} + $3`, [log, afterPosition, limit]);
  }

  async readAt(log: string, positions: readonly number[]): Promise<StoredEvent[]> {
    // One lookup each, because with ANY and stale statistics the server may scan the whole log.
    const one = `SELECT ${columns} FROM dibs_events WHERE log = $1 AND position = wanted LIMIT 1`;
    const select = `SELECT event.* FROM unnest($2::bigint[]) wanted, LATERAL (${one}) event`;
    return this.database.query(select, [log, [...new Set(positions)]]);
  }

  async readStream(log: string, stream: string, afterRevision: number, limit: number): Promise<StoredEvent[]> {
    const where = 'log = $1 AND stream = $2 AND revision > $3 ORDER BY revision LIMIT $4';
    return this.page(where, [log, stream, afterRevision, limit]);
  }

  async logs(): Promise<string[]> {
    // One step through the index for each log, where DISTINCT would read every event.
    const rows = await this.database.query<{ log: string }>(`
      WITH RECURSIVE logs AS (
        SELECT min(log) AS log FROM dibs_events
        UNION ALL
        SELECT (SELECT min(log) FROM dibs_events WHERE log > logs.log) FROM logs WHERE log IS NOT NULL
      )
      SELECT log FROM logs WHERE log IS NOT NULL ORDER BY log`);
    return rows.map(({ log }) => log);
  }

  watch(listener: (log: string) => void): void {
    this.hints.watch(listener);
  }

  async checkWritable(): Promise<void> {
    await this.database.query(trialAppend);
  }

  async pulse(): Promise<Pulse> {
    return notePulse(this.database);
  }

  async close(): Promise<void> {
    await this.hints.close();
    await this.database.close();
  }

  private page(where: string, values: unknown[]): Promise<StoredEvent[]> {
    return this.database.query(
      `SELECT ${columns} FROM (
         SELECT *, sum(octet_length(json)) OVER (ORDER BY position) - octet_length(json) AS bytes_before
         FROM (SELECT * FROM dibs_events WHERE ${where}) wanted
       ) page WHERE bytes_before < ${maxPageBytes} ORDER BY page.position`,
      values,
    );
  }
}
