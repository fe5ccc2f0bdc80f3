import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { DatabaseSync } from '@photostructure/sqlite';
import pg from 'pg';
import { savePreviewSettings } from '#agent/home/preview-settings';
import { describeWithPostgres, runSql } from '../../../../test/support/postgres.js';
import { scratchFolder } from '../../../../test/support/scratch.js';
import { dropAbandonedCopies, makeCopy } from './copies.js';
import { PasswordMask } from './password-mask.js';
import { parseTemplate, socketOf } from './template.js';
import { superviseWithDatabase } from './with-database.js';

const home = (process.env.DIBS_HOME = scratchFolder());
const { signal } = new AbortController();
const place = { checkout: scratchFolder(), identifier: 'ACME-1', scratch: scratchFolder() };
const copyOf = (template) => makeCopy({ ...place, template, signal });

test.each([
  ['db/dev.db', '/shop/db/dev.db', '/my copy/dev.db'],
  ['file:./dev.db?connection_limit=1', '/shop/dev.db', 'file:/my copy/dev.db?connection_limit=1'],
  ['file:///my%20data/dev.db', '/my data/dev.db', 'file:///my%20copy/dev.db'],
  ['sqlite3:db/dev.db', '/shop/db/dev.db', 'sqlite3:/my copy/dev.db'],
  ['sqlite://dev.db', '/shop/dev.db', 'sqlite:///my copy/dev.db'],
  ['sqlite:///dev.db', '/shop/dev.db', 'sqlite:////my copy/dev.db'],
  ['sqlite+aiosqlite:////data/dev.db', '/data/dev.db', 'sqlite+aiosqlite:////my copy/dev.db'],
])('the copy of %s is named in the same form', (setting, file, url) => {
  const template = parseTemplate(setting, '/shop');
  expect([template.file, template.urlOf('/my copy/dev.db')]).toEqual([file, url]);
});

test.each([
  'mysql://me:s3cret@db/shop',
  'postgres://me:s3cret@db',
  'postgres://me:s3cret@db/a?dbname=b',
  'postgres://me:s3cret/x@db/a',
])('%s is refused without its password', (setting) => {
  expect(() => parseTemplate(setting, '/')).toThrow(/^The database setting (?!.*s3cret)/);
});

test('a password is hidden wherever the output is cut, and an everyday word only where it is the password', () => {
  const text = 'at postgres://me:p%40ssw0rd@db, with p@ssw0rd. p@';
  for (let cut = 0; cut < text.length; cut++) {
    const mask = new PasswordMask('postgres://me:p%40ssw0rd@db/shop');
    const shown = mask.next(text.slice(0, cut)) + mask.next(text.slice(cut)) + mask.rest();
    expect(shown).toBe('at postgres://me:[masked]@db, with [masked]. p@');
  }
  expect(new PasswordMask('postgres://me:test@db/shop').hide('3 tests on //me:test@db')).toBe(
    '3 tests on //me:[masked]@db',
  );
});

describe('a SQLite file', () => {
  test('is copied with what its write-ahead log holds, and without what is not committed', async () => {
    const db = new DatabaseSync(join(place.checkout, 'busy.db'));
    db.exec(`PRAGMA journal_mode = WAL; CREATE TABLE items AS SELECT 'tea' AS name; BEGIN; DELETE FROM items`);
    const copy = await copyOf('busy.db');
    expect(new DatabaseSync(copy.url).prepare('SELECT name FROM items').get().name).toBe('tea');
    await copy.drop();
    expect(existsSync(copy.url)).toBe(false);

    db.close();
    await (await copyOf('busy.db')).drop();
    expect([readdirSync(place.checkout), readdirSync(place.scratch)]).toEqual([['busy.db'], []]);
  });

  test("that is no database keeps a command from starting, as this machine's trouble", async () => {
    writeFileSync(join(home, 'notes.txt'), 'These are no tables.');
    await savePreviewSettings(place.checkout, { database: join(home, 'notes.txt') });
    let output = '';
    const exit = await superviseWithDatabase(
      { command: 'echo ran', signal, onOutput: (text) => (output += text) },
      place,
    );
    expect([exit, output]).toEqual([{ fault: 'command-missing' }, expect.stringContaining('not a database')]);
  });
});

describeWithPostgres('a PostgreSQL template', (cluster) => {
  let template;
  const databases = async () => (await runSql(template, 'SELECT datname FROM pg_database')).map((row) => row.datname);
  beforeAll(async () => {
    template = await cluster.createDatabase();
    await runSql(template, `CREATE TABLE items (id serial, name text); INSERT INTO items (name) VALUES ('tea')`);
  });

  test('is copied while someone is connected to it, who stays so', async () => {
    const user = new pg.Client(template);
    await user.connect();
    const copy = await copyOf(`${template}?schema=public`);
    expect(await runSql(copy.url, `INSERT INTO items (name) VALUES ('jam') RETURNING id`)).toEqual([{ id: 2 }]);
    expect((await user.query('SELECT name FROM items')).rows).toEqual([{ name: 'tea' }]);
    await user.end();
    await copy.drop();
  });

  test('has its copy dropped once the server is back, and no database that only looks like a copy', async () => {
    await runSql(template, 'CREATE DATABASE dibs_acme_1_0123456789abcdef');
    const before = await databases();
    const copy = await copyOf(template);
    await dropAbandonedCopies();
    await cluster.stop();
    await copy.drop();
    await cluster.start();
    expect(await databases()).toHaveLength(before.length + 1);
    await dropAbandonedCopies();
    expect(await databases()).toEqual(before);
  });

  test('that is missing, or has another password, is named, and leaves no receipt', async () => {
    await expect(copyOf(`${template}_typo`)).rejects.toThrow(/has no database "dibs_1_typo"/);
    await expect(copyOf(template.replace('@', 'x@'))).rejects.toThrow(/password authentication failed/);
    expect(readdirSync(join(home, 'databases'))).toEqual([]);
  });
});

test.each([
  ['postgres:///shop?host=/tmp', {}, '/tmp/.s.PGSQL.5432'],
  ['postgres://me:pw@/shop?host=%2Frun%2Fpostgresql&port=5433', {}, '/run/postgresql/.s.PGSQL.5433'],
  ['postgresql://me@%2Ftmp:5434/shop', {}, '/tmp/.s.PGSQL.5434'],
  ['postgres:///shop', { PGHOST: '/tmp', PGPORT: '5435' }, '/tmp/.s.PGSQL.5435'],
  ['postgres://localhost/shop', { PGHOST: '/tmp' }, undefined],
  ['/tmp/shop.db?host=/tmp', {}, undefined],
])('a sandbox is shown the socket of %s, and not its folder', (setting, env, socket) => {
  expect(socketOf(setting, env)).toBe(socket);
});
