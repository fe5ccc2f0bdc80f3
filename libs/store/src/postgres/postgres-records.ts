import type { RecordStore, VersionedRecord } from '../port.js';
import type { PostgresDatabase } from './database.js';
import { literal } from './literals.js';
import { migrate } from './migrate.js';

/** Add steps; never change one that was released. */
const steps = ['CREATE TABLE dibs_records (key text COLLATE "C" PRIMARY KEY, version bigint NOT NULL, value text)'];

/** A part of its own, so that a Dibs that does not know it still opens the events. */
export const migrateRecords = (database: PostgresDatabase): Promise<void> => migrate(database, 'records', steps);

export class PostgresRecords implements RecordStore {
  constructor(private readonly database: PostgresDatabase) {}

  async read(key: string): Promise<VersionedRecord> {
    const select = 'SELECT version, value FROM dibs_records WHERE key = $1';
    return (await this.database.query<VersionedRecord>(select, [key]))[0] ?? { version: 0, value: null };
  }

  async write(key: string, expectedVersion: number, value: string | null): Promise<boolean> {
    const change =
      expectedVersion === 0
        ? `INSERT INTO dibs_records VALUES (${literal(key)}, 1, ${literal(value)}) ON CONFLICT DO NOTHING`
        : `UPDATE dibs_records SET version = version + 1, value = ${literal(value)}
           WHERE key = ${literal(key)} AND version = ${literal(expectedVersion)}`;
    const written = await this.database.commit(
      `SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
       ${change} RETURNING version`,
    );
    return written.length > 0;
  }
}
