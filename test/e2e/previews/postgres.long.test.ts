import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { hasEnded } from '../runner/testing/workshop.js';
import { describeWithPostgres, runSql } from '../../support/postgres.js';
import { eventually } from '../cli/testing/developer.js';
import { addColumn, previewer, visit, webShop } from './testing/shop.js';

const developer = previewer();

describeWithPostgres('previews on PostgreSQL', (cluster) => {
  let template, shop;
  const copies = async () =>
    (await runSql(template, `SELECT datname FROM pg_database WHERE datname LIKE 'dibs\\_t%'`)).map(
      (row) => row.datname,
    );
  const password = () => new URL(template).password;

  beforeAll(async () => {
    template = await cluster.createDatabase();
    await runSql(template, `CREATE TABLE items AS SELECT 'tea' AS name`);
    shop = await webShop(developer, ['--database', template], { delivery: 'land' });
  });

  test('two branches with clashing migrations answer at once, and leave nothing after a closing or a crash', async () => {
    const cents = await shop.migrating(addColumn('integer', 250));
    const words = await shop.migrating(addColumn('text', `'cheap'`));
    const [first, second] = await Promise.all([
      shop.json(['preview', cents.identifier]),
      shop.json(['preview'], words.path),
    ]);
    const [one, other] = await Promise.all([visit(first.url), visit(second.url)]);
    expect([one.items, other.items]).toEqual([[{ name: 'tea', price: 250 }], [{ name: 'tea', price: 'cheap' }]]);
    expect(await runSql(template, 'SELECT * FROM items')).toEqual([{ name: 'tea' }]);
    expect(await copies()).toHaveLength(2);
    expect([new URL(first.url).hostname, one.key]).toEqual(['127.0.0.1', undefined]);
    expect((await shop.run(['show', cents.identifier])).stdout).toContain(`preview   ${first.url}`);
    expect(readFileSync(first.log, 'utf8')).toContain('Using postgres://dibs:[masked]@');
    expect(developer.git(cents.path, 'status', '--porcelain', '--ignored')).toBe('');

    await shop.owner('save_issue', { identifier: cents.identifier, status: 'canceled', note: 'No', force: true });
    await eventually(() => !existsSync(first.log));
    expect([hasEnded(one.pid), existsSync(one.folder), (await copies()).length]).toEqual([true, false, 1]);

    const host = JSON.parse(readFileSync(join(second.log, '..', 'host.json'), 'utf8'));
    process.kill(host.pid, 'SIGKILL');
    await eventually(() => hasEnded(other.pid));
    expect(await shop.list()).toMatchObject([{ identifier: words.identifier, state: 'failed' }]);
    expect([existsSync(other.folder), await copies(), await shop.shown(words.identifier)]).toEqual([false, [], []]);
  });

  test('the worker, the tests and the landing each get a fresh database, whose password stays out of all records', async () => {
    const identifier = await shop.file();
    // The migration fails on a database that it has run on.
    const worker = `echo "${addColumn('integer', 1)}" > migration.sql && node app.mjs migrate`;
    const args = ['run', '--issue', identifier, '--land', '--worker', worker, '--verify', 'node app.mjs migrate'];
    expect((await shop.json(args)).issues).toMatchObject([{ outcome: 'landed' }]);
    expect([await copies(), readdirSync(join(developer.home, 'databases'))]).toEqual([[], []]);

    const outputs = JSON.stringify(await shop.owner('issue_history', { identifier }));
    expect(new Set(outputs.match(/dibs_t\d+_\d+_[0-9a-f]{16}/g)).size).toBe(3);
    const holders = execFileSync('grep', ['-rlF', password(), developer.home], { encoding: 'utf8' });
    expect(holders.trim()).toBe(join(developer.home, 'previews.json'));
  });
});
