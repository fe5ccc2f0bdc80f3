import type { RecordStore, VersionedRecord } from '../port.js';
import type { StoreFile } from './store-file.js';

/** It needs no new format, because a Dibs that does not know this table leaves it alone. */
export const recordsSchema = `
  CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, version INTEGER NOT NULL, value TEXT) STRICT`;

export class SqliteRecords implements RecordStore {
  constructor(private readonly file: StoreFile) {}

  async read(key: string): Promise<VersionedRecord> {
    const stored = this.file.db.first<VersionedRecord>('SELECT version, value FROM records WHERE key = ?', [key]);
    return { version: 0, value: null, ...stored };
  }

  async write(key: string, expectedVersion: number, value: string | null): Promise<boolean> {
    return this.file.commit(() => {
      if (this.file.db.number('SELECT version FROM records WHERE key = ?', [key]) !== expectedVersion) return false;
      this.file.db.run('REPLACE INTO records VALUES (?, ?, ?)', [key, expectedVersion + 1, value]);
      return true;
    });
  }
}
