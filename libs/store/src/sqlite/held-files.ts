import { type BigIntStats, realpathSync, statSync } from 'node:fs';

/** A file that is `gone` was deleted, moved or replaced, so its name no longer leads to what is open. */
export type FileState = 'same' | 'gone' | 'overwritten';

type Mark = BigIntStats | undefined;

/**
 * Tells whether something else has changed an open database or its write-ahead log. SQLite would not notice, and would
 * go on committing to files that nobody will read. It never opens them: closing one again would drop SQLite's lock.
 */
export class HeldFiles {
  readonly realPath: string;
  readonly walPath: string;
  private database: Mark;
  private wal: Mark;

  constructor(private readonly path: string) {
    this.realPath = realpathSync(path);
    this.walPath = `${this.realPath}-wal`;
    this.noteOwnWrite();
  }

  look(): { database: FileState; wal: FileState } {
    return { database: stateOf(this.database, markOf(this.path)), wal: stateOf(this.wal, markOf(this.walPath)) };
  }

  noteOwnWrite(): void {
    this.database = markOf(this.path);
    this.wal = markOf(this.walPath);
  }
}

function markOf(path: string): Mark {
  try {
    return statSync(path, { bigint: true });
  } catch {
    // Whatever hides it from us hides it from the next start too.
    return undefined;
  }
}

function stateOf(noted: Mark, now: Mark): FileState {
  if (now?.ino !== noted?.ino || now?.dev !== noted?.dev) return 'gone';
  // Windows may record the time of a write long after it.
  const isSameTime = process.platform === 'win32' || now?.mtimeNs === noted?.mtimeNs;
  return isSameTime && now?.size === noted?.size ? 'same' : 'overwritten';
}
