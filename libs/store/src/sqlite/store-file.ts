import { constants, copyFileSync, existsSync, renameSync, statfsSync } from 'node:fs';
import { OutcomeUnknown, StoreUnavailable } from '../port.js';
import { sqliteCodeOf, type SqliteConnection } from './connection.js';
import { HeldFiles } from './held-files.js';

/** SQLite's default: a commit that leaves this many pages in the write-ahead log copies them to the database. */
const checkpointPages = 1000;
const lowSpaceBytes = 1 << 20;

/** Commits to the event store's file, for as long as it is the file that the next start will read. */
export class StoreFile {
  private readonly files: HeldFiles;
  private hasFailed = false;
  private hasLostWal = false;

  constructor(readonly db: SqliteConnection) {
    this.files = new HeldFiles(db.file);
  }

  /** Whether only a write can tell that the next one will work. */
  get mayBeFull(): boolean {
    const { bavail, bsize } = statfsSync(this.files.realPath);
    return this.hasFailed || bavail * bsize < lowSpaceBytes;
  }

  /** Throws StoreUnavailable when nothing was written, and OutcomeUnknown if the files changed during the commit. */
  commit<Result>(work: () => Result): Result {
    this.requireIntact();
    let result: Result;
    try {
      result = this.db.transaction(work);
    } catch (error) {
      this.noteOwnWrite();
      const code = sqliteCodeOf(error);
      if (code === undefined) throw error;
      this.hasFailed = true;
      const message = `The event store cannot be written (${(error as Error).message}). Free space on the server's disk`;
      throw new StoreUnavailable(message, { cause: { file: this.db.file, code } });
    }
    if (!this.noteOwnWrite()) throw new OutcomeUnknown(`${this.db.file} was replaced during a write`);
    this.hasFailed = false;
    return result;
  }

  requireIntact(): void {
    if (this.isIntact()) return;
    throw new StoreUnavailable(
      "The event store's files were moved, deleted or changed under the running server, so it takes no writes. " +
        'If there is no other copy, run `dibs export` now. Then restart the server',
      { cause: { file: this.db.file, ...this.files.look() } },
    );
  }

  /** It also saves the commits of a write-ahead log that has lost its name, which a crash would lose. */
  isIntact(): boolean {
    const { database, wal } = this.files.look();
    if (database === 'same' && wal === 'gone' && !this.hasLostWal) this.saveLostWal();
    return database === 'same' && wal === 'same' && !this.hasLostWal;
  }

  /** A usual close merges the write-ahead log and deletes it, which would damage files that were put in our place. */
  close(): void {
    if (!this.db.isOpen) return;
    const { database, wal } = this.files.look();
    if (database === 'same' && wal !== 'overwritten') {
      if (wal === 'gone') this.setForeignWalAside();
      return this.db.close();
    }
    // SQLite leaves both files alone only once the database's name leads to another file.
    if (database !== 'gone') {
      const { realPath } = this.files;
      copyFileSync(realPath, `${realPath}.closing`, constants.COPYFILE_FICLONE);
      renameSync(`${realPath}.closing`, realPath);
    }
    this.db.abandon();
  }

  private saveLostWal(): void {
    this.hasLostWal = true;
    this.setForeignWalAside();
    this.db.exec('PRAGMA wal_checkpoint');
    this.files.noteOwnWrite();
  }

  /** The next start would apply it to a database to which it does not belong. */
  private setForeignWalAside(): void {
    const { walPath } = this.files;
    if (existsSync(walPath)) renameSync(walPath, `${walPath}.foreign`);
  }

  /** False if our own transaction does not explain what has changed. */
  private noteOwnWrite(): boolean {
    const { database, wal } = this.files.look();
    if (database === 'gone' || wal === 'gone') return false;
    if (database === 'overwritten' && !this.hasCheckpointed()) return false;
    this.files.noteOwnWrite();
    return true;
  }

  private hasCheckpointed(): boolean {
    return this.db.first<{ log: number }>('PRAGMA wal_checkpoint(NOOP)')!.log >= checkpointPages;
  }
}
