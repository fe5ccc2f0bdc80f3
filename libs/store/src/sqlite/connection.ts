import { resolve } from 'node:path';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';

const maxCachedStatements = 200;
const cacheKibibytes = 16_000;

/** The primary result codes that Dibs tells apart. */
export const sqliteCodes = { error: 1, busy: 5, corrupt: 11, notADatabase: 26 };

/** SQLite's primary result code, or undefined for an error that is not SQLite's. */
export function sqliteCodeOf(error: unknown): number | undefined {
  const { errcode } = error as { errcode?: number };
  return errcode === undefined ? undefined : errcode & 0xff;
}

/** One open SQLite file, for the event store and the views. It is the only module that knows the driver. */
export class SqliteConnection {
  private readonly db: DatabaseSyncInstance;
  /** The driver frees a statement, and what was bound to it, only when it is collected as garbage. So they are reused. */
  private readonly statements = new Map<string, StatementSyncInstance>();

  constructor(
    readonly file: string,
    busyTimeoutMs = 5000,
  ) {
    // The driver would read a relative path that starts with "file:" as a URI.
    this.db = new DatabaseSync(resolve(file), { timeout: busyTimeoutMs });
  }

  get isOpen(): boolean {
    return this.db.isOpen;
  }

  get inTransaction(): boolean {
    return this.db.isTransaction;
  }

  /** Runs one or more statements that take no parameters. */
  exec(sql: string): void {
    this.db.exec(sql);
  }

  useWriteAheadLog(synchronous: 'FULL' | 'NORMAL'): void {
    this.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = ${synchronous}; PRAGMA cache_size = -${cacheKibibytes}`);
  }

  returnsRows(sql: string): boolean {
    return this.statement(sql).columns().length > 0;
  }

  run(sql: string, parameters: readonly unknown[] = []): { changes: number; lastInsertRowid: number | bigint } {
    return this.statement(sql).run(...bindable(parameters));
  }

  all<Row>(sql: string, parameters: readonly unknown[] = []): Row[] {
    return this.statement(sql).all(...bindable(parameters)) as Row[];
  }

  first<Row>(sql: string, parameters: readonly unknown[] = []): Row | undefined {
    return this.statement(sql).get(...bindable(parameters)) as Row | undefined;
  }

  iterate<Row>(sql: string, parameters: readonly unknown[] = []): IterableIterator<Row> {
    return this.statement(sql).iterate(...bindable(parameters)) as IterableIterator<Row>;
  }

  /** The one number that a query selects, or 0 if it selects nothing or NULL. */
  number(sql: string, parameters: readonly unknown[] = []): number {
    return Number(Object.values(this.first<object>(sql, parameters) ?? {})[0] ?? 0);
  }

  /** Commits all of the work, or none if it throws. */
  transaction<Result>(work: () => Result): Result {
    this.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } finally {
      // After some errors, such as a full disk, SQLite has already rolled back.
      if (this.inTransaction) this.exec('ROLLBACK');
    }
  }

  /**
   * The driver's own close leaves the file locked, and its write-ahead log unmerged, until every statement has been
   * collected as garbage. Leaving WAL mode does both now. Entering it again only marks the file.
   */
  close(): void {
    if (!this.db.isOpen) return;
    try {
      this.exec('PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE');
      this.exec('PRAGMA locking_mode = NORMAL; PRAGMA journal_mode = WAL');
    } catch (error) {
      // Another connection has the file open, or the disk is full. The log stays, and the next open reads it.
      if (sqliteCodeOf(error) === undefined) throw error;
    } finally {
      this.abandon();
    }
  }

  /** Closes a file that turned out to be unusable, without writing to it. */
  abandon(): void {
    this.statements.clear();
    this.db.close();
  }

  private statement(sql: string): StatementSyncInstance {
    let statement = this.statements.get(sql);
    if (statement) return statement;
    if (this.statements.size >= maxCachedStatements) this.statements.clear();
    statement = this.db.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}

/** The driver would end a text at its first NUL, so that is replaced, as it is for PostgreSQL. JSON never holds one. */
function bindable(parameters: readonly unknown[]): unknown[] {
  return parameters.map((value) => (typeof value === 'string' ? value.replaceAll('\0', '\uFFFD') : value));
}
