import { sqliteCodeOf, sqliteCodes, type SqliteConnection } from '#store/sqlite/connection';

export function isDamage(error: unknown): boolean {
  const code = sqliteCodeOf(error);
  return code === sqliteCodes.corrupt || code === sqliteCodes.notADatabase;
}

/** For a statement that is known to be right: a damaged header or search index can give the general error too. */
export function isUnreadable(error: unknown): boolean {
  return isDamage(error) || sqliteCodeOf(error) === sqliteCodes.error;
}

/** Reads the whole file, and holds each index against its table. */
export function isSound(db: SqliteConnection): boolean {
  try {
    return db.first<{ integrity_check: string }>('PRAGMA integrity_check(1)')?.integrity_check === 'ok';
  } catch (error) {
    if (isUnreadable(error)) return false;
    throw error;
  }
}
