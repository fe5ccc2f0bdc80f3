import {
  copyFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, jest, test } from '@jest/globals';
import { scratchFolder } from '../../../../test/support/scratch.js';
import { OutcomeUnknown, StoreUnavailable } from '../port.js';
import { describeEventStore, storedEvent } from '../testing/conformance.js';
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

describe('files that change under an open store', () => {
  /** Two events, and a copy of the folder from when there was one. */
  async function opened() {
    const [folder, copy] = ['data', 'copy'].map((name) => join(scratchFolder(), name));
    mkdirSync(folder);
    const file = join(folder, 'events.db');
    const store = new SqliteStore(file);
    const append = async (text = '') => {
      const { position, hash } = await store.headWithHash('log');
      await store.append('log', [storedEvent(position + 1, 'a', position + 1, text)], hash);
    };
    await append();
    cpSync(folder, copy, { recursive: true });
    await append();
    return { store, append, folder, copy, file, wal: `${file}-wal`, old: join(copy, 'events.db') };
  }

  const headIn = async (file) => {
    const store = new SqliteStore(file);
    return store.head('log').finally(() => store.close());
  };

  test.each([
    [
      'the folder is replaced',
      'left alone',
      ({ folder, copy }) => (renameSync(folder, `${folder}.old`), renameSync(copy, folder)),
    ],
    ['the folder is emptied', 'left alone', ({ file, wal }) => [file, wal].forEach((path) => rmSync(path))],
    [
      'both are overwritten',
      'left alone',
      ({ file, wal, old }) => (copyFileSync(old, file), copyFileSync(`${old}-wal`, wal)),
    ],
    ['the database is replaced', 'whole', ({ file, old }) => renameSync(old, file)],
    ['the write-ahead log is deleted', 'whole', ({ wal }) => rmSync(wal)],
    ['the write-ahead log is replaced', 'whole', ({ wal, old }) => renameSync(`${old}-wal`, wal)],
    ['the write-ahead log is overwritten', 'left alone', ({ wal, old }) => copyFileSync(`${old}-wal`, wal)],
    ['the write-ahead log is cut short', 'left alone', ({ wal }) => truncateSync(wal, 100)],
  ])('take no write when %s, and a stop or a crash does no further harm', async (_, outcome, change) => {
    const site = await opened();
    const { store, folder } = site;
    change(site);
    await expect(site.append()).rejects.toThrow(/moved, deleted or changed/);
    await expect(store.records.write('key', 0, '1')).rejects.toBeInstanceOf(StoreUnavailable);
    await expect(store.checkWritable()).rejects.toBeInstanceOf(StoreUnavailable);

    cpSync(folder, `${folder}.crashed`, { recursive: true });
    const contents = () => readdirSync(folder).map((name) => readFileSync(join(folder, name)).toString('base64'));
    const before = contents();
    await store.close();
    if (outcome === 'left alone') expect(contents().join() === before.join()).toBe(true);
    else expect(await headIn(join(`${folder}.crashed`, 'events.db'))).toBe(2);
  });

  test('leave the outcome of a write unknown if they change during it', async () => {
    const { store, append, file, old } = await opened();
    const transaction = store.db.transaction.bind(store.db);
    jest.spyOn(store.db, 'transaction').mockImplementationOnce((work) => (renameSync(old, file), transaction(work)));
    await expect(append()).rejects.toBeInstanceOf(OutcomeUnknown);
    await store.close();
  });

  test('take writes again once they are moved back, and through checkpoints', async () => {
    const { store, append, folder, file } = await opened();
    renameSync(folder, `${folder}.away`);
    await expect(append()).rejects.toBeInstanceOf(StoreUnavailable);
    renameSync(`${folder}.away`, folder);
    for (const size of [5_000_000, 1, 1]) await append('x'.repeat(size));
    await store.close();
    expect(await headIn(file)).toBe(5);
  });
});
