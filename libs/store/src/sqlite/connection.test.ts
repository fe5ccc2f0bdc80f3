import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchFolder } from '../../../../test/support/scratch.js';
import { sqliteCodeOf, sqliteCodes, SqliteConnection } from './connection.js';

function openExclusively(folder: string): SqliteConnection {
  const db = new SqliteConnection(join(folder, 'test.db'), 0);
  db.exec('PRAGMA locking_mode = EXCLUSIVE');
  db.useWriteAheadLog('FULL');
  db.exec('CREATE TABLE IF NOT EXISTS things (value)');
  return db;
}

function codeOfFailure(work: () => unknown): number | undefined {
  try {
    work();
  } catch (error) {
    return sqliteCodeOf(error);
  }
}

test('closing frees the lock at once, and leaves one file that holds everything', () => {
  const folder = scratchFolder();
  const db = openExclusively(folder);
  db.run('INSERT INTO things VALUES (?)', [7]);
  expect(codeOfFailure(() => openExclusively(folder))).toBe(sqliteCodes.busy);
  db.close();
  expect(readdirSync(folder)).toEqual(['test.db']);

  const again = new SqliteConnection(join(folder, 'test.db'), 0);
  expect(again.number('SELECT value FROM things')).toBe(7);
  expect(again.first('PRAGMA journal_mode')).toEqual({ journal_mode: 'wal' });
  again.close();
});

test('closing does not disturb another connection to the file', () => {
  const file = join(scratchFolder(), 'test.db');
  const leaving = new SqliteConnection(file);
  leaving.useWriteAheadLog('NORMAL');
  leaving.exec('CREATE TABLE things (value)');
  const staying = new SqliteConnection(file);
  staying.run('INSERT INTO things VALUES (1)');
  leaving.close();
  staying.run('INSERT INTO things VALUES (2)');
  expect(staying.number('SELECT sum(value) FROM things')).toBe(3);
  staying.close();
});

test('commits are synchronous when asked, though the driver defaults to less in WAL mode', () => {
  const db = openExclusively(scratchFolder());
  const full = 2;
  expect(db.number('PRAGMA synchronous')).toBe(full);
  db.close();
});

test('a transaction that throws leaves nothing', () => {
  const db = openExclusively(scratchFolder());
  const failing = (): void => {
    db.run('INSERT INTO things VALUES (1)');
    throw new Error('halfway');
  };
  expect(() => db.transaction(failing)).toThrow('halfway');
  expect([db.inTransaction, db.number('SELECT count(*) FROM things')]).toEqual([false, 0]);
  db.close();
});

test('large integers and bytes come back as they were, and a NUL does not end a text', () => {
  const db = openExclusively(scratchFolder());
  const sent = [Number.MAX_SAFE_INTEGER, Buffer.from([0, 255, 0]), 'before\0after'];
  const row = db.first<{ big: number; bytes: Uint8Array; text: string }>(
    'SELECT CAST(? AS INTEGER) AS big, ? AS bytes, ? AS text',
    sent,
  )!;
  expect([row.big, [...row.bytes], row.text]).toEqual([Number.MAX_SAFE_INTEGER, [0, 255, 0], 'before\uFFFDafter']);
  db.close();
});
