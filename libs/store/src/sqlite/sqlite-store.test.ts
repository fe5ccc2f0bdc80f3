import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchFolder } from '../../../../test/support/scratch.js';
import { describeEventStore } from '../testing/conformance.js';
import { SqliteConnection } from './connection.js';
import { SqliteStore } from './sqlite-store.js';

const scratchFile = () => join(scratchFolder(), 'events.db');

describeEventStore('SQLite', async () => {
  const file = scratchFile();
  return async () => new SqliteStore(file);
});

test('a store of a newer format is refused', () => {
  const file = scratchFile();
  const db = new SqliteConnection(file);
  db.exec('PRAGMA user_version = 2');
  db.close();
  expect(() => new SqliteStore(file)).toThrow(/format 2.*Upgrade Dibs/);
});

test('a file that is no database is refused by name', () => {
  const file = scratchFile();
  writeFileSync(file, 'not a database, but long enough to have a header');
  expect(() => new SqliteStore(file)).toThrow(`Cannot open ${file}`);
});
