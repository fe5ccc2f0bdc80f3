import { randomBytes } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import {
  AppendConflict,
  type EventStore,
  type Head,
  outageGapMs,
  type Pulse,
  type RecordStore,
  type StoredEvent,
  StoreRefused,
} from '../port.js';
import { sqliteCodeOf, sqliteCodes, SqliteConnection } from './connection.js';
import { recordsSchema, SqliteRecords } from './sqlite-records.js';
import { StoreFile } from './store-file.js';

const storeVersion = 1;
const lockWaitMs = 250;
/** SQLite reads on the gateway's own thread, so this bounds how long a read holds up others. */
const maxPageCharacters = 1_000_000;
const trialKey = 'trial-write';
/** More than a usual commit takes, so that the last free pages do not pass for room. */
const trialBytes = 128 * 1024;
const columns = 'position, stream, revision, json, hash';
const insertOne = `INSERT INTO events (log, ${columns}) VALUES (?, ?, ?, ?, ?, ?)`;
/** An append cannot be cut into slices, and a statement costs about as much as its row. */
const rowsPerInsert = 50;
const insertMany = insertOne + ', (?, ?, ?, ?, ?, ?)'.repeat(rowsPerInsert - 1);

const schema = `
  CREATE TABLE events (
    log TEXT NOT NULL,
    position INTEGER NOT NULL,
    stream TEXT NOT NULL,
    revision INTEGER NOT NULL,
    json TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (log, position),
    UNIQUE (log, stream, revision)
  ) STRICT;
  PRAGMA user_version = ${storeVersion};`;

/** The embedded event store: one file, held by one process. */
export class SqliteStore implements EventStore {
  readonly exclusive = true;
  readonly maxAppendBytes = 32 * 1024 * 1024;
  readonly records: RecordStore;
  private readonly db: SqliteConnection;
  private readonly file: StoreFile;
  private lastPulse: Pulse = { now: 0, resumedAt: 0 };

  constructor(file: string) {
    this.db = openExclusively(file);
    this.file = new StoreFile(this.db);
    this.records = new SqliteRecords(this.file);
  }

  async append(log: string, events: readonly StoredEvent[], follows: string): Promise<void> {
    this.file.commit(() => this.insertAll(log, events, follows));
  }

  async head(log: string): Promise<number> {
    return this.db.number('SELECT max(position) FROM events WHERE log = ?', [log]);
  }

  async headWithHash(log: string): Promise<Head> {
    return this.headOf(log);
  }

  async heads(logs: readonly string[]): Promise<Head[]> {
    return logs.map((log) => this.headOf(log));
  }

  async read(log: string, afterPosition: number, limit: number): Promise<StoredEvent[]> {
    return this.page('log = ? AND position > ? ORDER BY position LIMIT ?', log, afterPosition, limit);
  }

  async readAt(log: string, positions: readonly number[]): Promise<StoredEvent[]> {
    const select = `SELECT ${columns} FROM events WHERE log = ? AND position = ?`;
    const events: StoredEvent[] = [];
    let characters = 0;
    for (const position of positions) {
      if (characters > maxPageCharacters) characters = await setImmediate(0);
      const event = this.db.first<StoredEvent>(select, [log, position]);
      if (event) events.push(event);
      characters += event?.json.length ?? 0;
    }
    return events;
  }

  async readStream(log: string, stream: string, afterRevision: number, limit: number): Promise<StoredEvent[]> {
    return this.page(
      'log = ? AND stream = ? AND revision > ? ORDER BY revision LIMIT ?',
      log,
      stream,
      afterRevision,
      limit,
    );
  }

  async logs(): Promise<string[]> {
    return this.db.all<{ log: string }>('SELECT DISTINCT log FROM events ORDER BY log').map(({ log }) => log);
  }

  watch(): void {
    // No other process can append.
  }

  async checkWritable(): Promise<void> {
    this.file.requireIntact();
    if (!this.file.mayBeFull) return;
    const value = JSON.stringify(randomBytes(trialBytes / 2).toString('hex'));
    await this.records.write(trialKey, (await this.records.read(trialKey)).version, value);
  }

  async pulse(): Promise<Pulse> {
    // So that an idle server notices too.
    this.file.isIntact();
    const now = Date.now();
    const resumedAt = now - this.lastPulse.now > outageGapMs ? now : this.lastPulse.resumedAt;
    this.lastPulse = { now, resumedAt };
    return this.lastPulse;
  }

  async close(): Promise<void> {
    this.file.close();
  }

  private insertAll(log: string, events: readonly StoredEvent[], follows: string): void {
    const last = this.headOf(log);
    let head = last.position;
    if (head > 0 && events[0]?.position === head + 1 && last.hash !== follows)
      throw new AppendConflict(log, head, head);
    const revisions = new Map<string, number>();
    for (const { position, stream, revision } of events) {
      if (position !== head + 1) throw new AppendConflict(log, position - 1, head);
      const current = revisions.get(stream) ?? this.revisionOf(log, stream);
      if (revision !== current + 1) throw new AppendConflict(stream, revision - 1, current);
      head = position;
      revisions.set(stream, revision);
    }
    for (let next = 0; next < events.length;) {
      const isMany = events.length - next >= rowsPerInsert;
      const values: unknown[] = [];
      for (const { position, stream, revision, json, hash } of events.slice(next, (next += isMany ? rowsPerInsert : 1)))
        values.push(log, position, stream, revision, json, hash);
      this.db.run(isMany ? insertMany : insertOne, values);
    }
  }

  private headOf(log: string): Head {
    const select = 'SELECT position, hash FROM events WHERE log = ? ORDER BY position DESC LIMIT 1';
    return { position: 0, hash: '', ...this.db.first<Head>(select, [log]) };
  }

  private revisionOf(log: string, stream: string): number {
    return this.db.number('SELECT max(revision) FROM events WHERE log = ? AND stream = ?', [log, stream]);
  }

  private page(where: string, ...parameters: unknown[]): StoredEvent[] {
    const rows = this.db.iterate<StoredEvent>(`SELECT ${columns} FROM events WHERE ${where}`, parameters);
    const events: StoredEvent[] = [];
    let characters = 0;
    for (const event of rows) {
      events.push(event);
      characters += event.json.length;
      if (characters > maxPageCharacters) break;
    }
    return events;
  }
}

/** The operating system drops SQLite's lock when its process dies, so a crash leaves no stale lock behind. */
function openExclusively(file: string): SqliteConnection {
  let db: SqliteConnection | undefined;
  try {
    db = new SqliteConnection(file, lockWaitMs);
    db.exec('PRAGMA locking_mode = EXCLUSIVE');
    db.useWriteAheadLog('FULL');
    // On macOS a plain fsync stops at the drive's cache.
    db.exec('PRAGMA fullfsync = ON');
    db.exec('BEGIN EXCLUSIVE');
    const version = db.number('PRAGMA user_version');
    if (version > storeVersion) {
      throw new StoreRefused(
        `${file} has store format ${version}; this Dibs reads up to ${storeVersion}. Upgrade Dibs.`,
      );
    }
    if (version === 0) db.exec(schema);
    db.exec(recordsSchema);
    db.exec('COMMIT');
    return db;
  } catch (error) {
    db?.abandon();
    if (error instanceof StoreRefused) throw error;
    if (sqliteCodeOf(error) === sqliteCodes.busy) {
      throw new StoreRefused(`Another Dibs server is using ${file}. Use that one, stop it, or set another DIBS_HOME.`);
    }
    throw new StoreRefused(
      `Cannot open ${file}: ${(error as Error).message}. Check the path, its rights and the free space.`,
    );
  }
}
