import { type ChildProcess, execFile } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { StoreRefused, StoreUnavailable } from '#store/port';
import { SqliteConnection } from '#store/sqlite/connection';
import { HeldFiles } from '#store/sqlite/held-files';
import { type Query, ReaderThread } from './reader-thread.js';
import { isDamage, isSound, isUnreadable } from './sqlite-integrity.js';
import { schema, viewsVersion } from './sqlite-schema.js';

/** A larger file would hold up the start, and is checked by another process. */
const maxBytesCheckedAtOnce = 16 << 20;
/** A smaller file is read sooner than a thread starts. */
const maxBytesScannedAtOnce = 2 << 20;

interface Opened {
  db: SqliteConnection;
  files: HeldFiles;
  /** As it was at the opening. It changes when another connection commits. */
  dataVersion: number;
  reader?: ReaderThread;
}

/** Views hold nothing that the log does not, so a damaged file, or one of an older version, is made again. */
export class ViewsFile {
  /** Hears that the file was deleted while in use, and of the damage, if that was why. */
  onDiscard: (damage?: Error) => void = () => {};
  private opened: Opened | undefined;
  private checker: ChildProcess | undefined;
  private isClosed = false;

  constructor(private readonly path: string) {
    try {
      this.open();
    } catch (error) {
      // Anything else, such as a full disk, must not stop the queue, and is met again at the first use.
      if (error instanceof StoreRefused) throw error;
    }
  }

  /** Throws StoreUnavailable if the file turns out to be damaged. It is empty after that. */
  use<Result>(work: (db: SqliteConnection) => Result): Result {
    const opened = this.opened ?? this.open();
    try {
      if (wasOverwritten(opened)) throw this.discardDamaged('another program wrote to it');
      return work(opened.db);
    } catch (error) {
      throw isDamage(error) ? this.discardDamaged((error as Error).message) : error;
    } finally {
      // Files that have lost their names serve on. Those in their place may be another server's.
      if (this.opened && !isGone(opened)) opened.files.noteOwnWrite();
    }
  }

  /** Like `use`, for a query that may take long. */
  async scan(query: Query): Promise<unknown[]> {
    const bytes = this.use((db) => db.number('PRAGMA page_count') * db.number('PRAGMA page_size'));
    const opened = this.opened!;
    if (bytes <= maxBytesScannedAtOnce || isGone(opened)) return this.use((db) => db.all(query.sql, query.parameters));
    if (!opened.reader || opened.reader.hasEnded) opened.reader = new ReaderThread(this.path);
    const outcome = await opened.reader.all(query).catch((error: Error) => error);
    // The thread may have read the damaged file, or the empty one that took its place.
    if (this.opened !== opened && !this.isClosed)
      throw new StoreUnavailable('The views are being made again from the log');
    if (Array.isArray(outcome)) return outcome;
    throw isDamage(outcome) && !this.isClosed ? this.discardDamaged(outcome.message) : outcome;
  }

  /** Deletes the file. The next use makes an empty one. */
  discard(damage?: Error): void {
    this.checker?.kill();
    void this.opened?.reader?.end();
    this.opened?.db.abandon();
    this.opened = undefined;
    remove(this.path);
    this.onDiscard(damage);
  }

  async close(): Promise<void> {
    const { opened } = this;
    this.isClosed = true;
    this.opened = undefined;
    this.checker?.kill();
    if (opened?.reader) await opened.reader.end();
    if (opened && isGone(opened)) opened.db.abandon();
    else opened?.db.close();
  }

  private discardDamaged(cause: string): Error {
    const damage = new StoreUnavailable(`The views were damaged (${cause}), and are being made again from the log`);
    this.discard(damage);
    return damage;
  }

  private open(): Opened {
    if (this.isClosed) throw new StoreUnavailable('The views are closed');
    const { path } = this;
    let db = new SqliteConnection(path);
    const isLarge = (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > maxBytesCheckedAtOnce;
    if (isOutdated(db, path) || (!isLarge && !isSound(db))) {
      db.abandon();
      remove(path);
      db = new SqliteConnection(path);
    } else if (isLarge) this.checkAside();
    db.useWriteAheadLog('NORMAL');
    if (db.number('PRAGMA user_version') === 0) db.transaction(() => db.exec(schema));
    const dataVersion = db.number('PRAGMA data_version');
    return (this.opened = { db, dataVersion, files: new HeldFiles(path) });
  }

  private checkAside(): void {
    const program = fileURLToPath(new URL('./sqlite-integrity-main.js', import.meta.url));
    const checker = execFile(process.execPath, [program, this.path], { windowsHide: true }, (_error, verdict) => {
      if (verdict === 'damaged' && !checker.killed && !this.isClosed) this.discardDamaged('its check failed');
    });
    this.checker = checker;
  }
}

function isGone({ files }: Opened): boolean {
  return Object.values(files.look()).includes('gone');
}

/**
 * By anything but SQLite. Bytes that were zeroed in the middle of a page may raise no error, and give wrong rows.
 * Once another connection has committed, such as a second gateway's, a change of the files tells nothing.
 */
function wasOverwritten({ db, files, dataVersion }: Opened): boolean {
  const states = Object.values(files.look());
  if (states.includes('gone') || !states.includes('overwritten')) return false;
  const isOnlyWriter = (): boolean => db.number('PRAGMA data_version') === dataVersion;
  // Taking the lock waits for a commit that is under way.
  return isOnlyWriter() && (db.inTransaction || db.transaction(isOnlyWriter));
}

function remove(path: string): void {
  for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
}

function isOutdated(db: SqliteConnection, file: string): boolean {
  try {
    const version = db.number('PRAGMA user_version');
    const tables = db.all<{ name: string }>('SELECT name FROM sqlite_schema').map(({ name }) => name);
    if (tables.length > 0 && !tables.includes('view_positions'))
      throw new StoreRefused(`${file} holds something other than views. Name another file with --read-store.`);
    if (version <= viewsVersion) return tables.length > 0 && version < viewsVersion;
    throw new StoreRefused(
      `${file} has views format ${version}; this Dibs reads up to ${viewsVersion}. ` +
        'Upgrade Dibs, or delete that file, which is made again from the log.',
    );
  } catch (error) {
    if (isUnreadable(error)) return true;
    db.abandon();
    throw error;
  }
}
