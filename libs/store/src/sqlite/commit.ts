import { StoreUnavailable } from '../port.js';
import { sqliteCodeOf, type SqliteConnection } from './connection.js';

/** Runs a transaction on the event store's file. Throws StoreUnavailable when SQLite turns it down. */
export function commit<Result>(db: SqliteConnection, work: () => Result): Result {
  try {
    return db.transaction(work);
  } catch (error) {
    const code = sqliteCodeOf(error);
    if (code === undefined) throw error;
    const message = `The event store cannot be written (${(error as Error).message}). Free space on the server's disk`;
    throw new StoreUnavailable(message, { cause: { file: db.file, code } });
  }
}
