import { spawn } from 'node:child_process';
import { closeSync, cpSync, openSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { truncateSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { SqliteConnection } from '#store/sqlite/connection';
import { eventually } from '../../libs/store/src/testing/conformance.js';
import { newMachine } from '../support/end-to-end.js';
import { describeWithPostgres, runSql } from '../support/postgres.js';

const becomes = (server, status) =>
  eventually(async () => expect((await fetch(`${server.url}/readyz`)).status).toBe(status));

function overwrite(file, start, bytes) {
  const handle = openSync(file, 'r+');
  writeSync(handle, bytes, 0, bytes.length, start);
  closeSync(handle);
}

test('damaged views are made again, and a replaced data folder takes no writes', async () => {
  const machine = newMachine();
  const views = join(machine.home, 'events.db.views');
  let server = await machine.serve();
  const project = await server.project();
  await project.file({ title: 'Findable' });
  const found = async () => (await project.owner.at(server).call('list_issues', { query: 'findable' })).total;
  expect(await found()).toBe(1);
  for (const damage of [
    () => overwrite(`${views}-wal`, 5000, Buffer.alloc(statSync(`${views}-wal`).size - 5000)),
    () => truncateSync(`${views}-wal`, 0),
    () => writeFileSync(views, 'garbage'.repeat(1000)),
  ]) {
    const before = statSync(views).ino;
    damage();
    expect(await found()).toBe(1);
    expect(statSync(views).ino).not.toBe(before);
  }

  // Too large to be checked before the start, and damaged where no query looks.
  await server.stop();
  const db = new SqliteConnection(views);
  db.exec('CREATE TABLE ballast AS SELECT zeroblob(20000000)');
  db.close();
  overwrite(views, 10_000_000, Buffer.alloc(10_000, 0xff));
  server = await machine.serve();
  await eventually(() => expect(statSync(views).size).toBeLessThan(1_000_000));
  expect(await found()).toBe(1);

  await server.stop();
  overwrite(views, 4096, Buffer.alloc(40_000));
  server = await machine.serve();
  expect(await found()).toBe(1);
  await project.owner.at(server).call('rebuild_views');
  await becomes(server, 200);

  cpSync(machine.home, `${machine.home}.copy`, { recursive: true });
  renameSync(machine.home, `${machine.home}.old`);
  renameSync(`${machine.home}.copy`, machine.home);
  expect(await project.owner.at(server).refusal('save_issue', { title: 'Lost' })).toMatchObject({
    status: 503,
    message: expect.stringMatching(/moved, deleted or changed.*Nothing was stored/),
  });
  await becomes(server, 503);
  expect((await machine.run(['doctor'])).stdout).toMatch(/server +FAILED .* is not ready/);
  expect([await found(), (await server.stop()).code]).toEqual([1, 0]);
});

describeWithPostgres('two gateways from one DIBS_HOME', (cluster) => {
  test('work in a published database, outlive a lost commit, and are each found', async () => {
    const [machine, url] = [newMachine(), await cluster.createDatabase()];
    await runSql(url, 'CREATE PUBLICATION everything FOR ALL TABLES');
    const one = await machine.serve(['--store', url]);
    const two = await machine.serve(['--store', url]);
    const { owner, file, prefix } = await one.project();
    await file({ title: 'Kept' });
    const identifier = await file({ title: 'Lost', body: 'Lost text' });
    await owner.call('get_issue', { identifier });
    await owner.call('list_issues');
    const keyless = `SELECT relname FROM pg_class c JOIN pg_publication_tables ON tablename = relname
      WHERE relreplident <> 'f' AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)`;
    expect(await runSql(url, keyless)).toEqual([]);

    one.child.kill('SIGSTOP');
    await runSql(url, `DELETE FROM dibs_events WHERE stream = 'issue-${identifier}'`);
    await owner.at(two).call('save_issue', { title: 'In its place', body: 'Other text' });
    one.child.kill('SIGCONT');
    expect(await file({ title: 'After' })).toBe(`${prefix}-3`);
    expect((await owner.call('get_issue', { identifier })).issue.body).toBe('Other text');
    expect((await owner.call('list_issues', { query: 'lost' })).total).toBe(0);
    expect((await owner.call('audit_verify')).problems).toEqual([]);

    await runSql(url, 'ALTER TABLE log_entries ADD CONSTRAINT stuck CHECK (false) NOT VALID');
    await file();
    await becomes(one, 503);
    await runSql(url, 'ALTER TABLE log_entries DROP CONSTRAINT stuck');
    await becomes(one, 200);

    const third = await machine.serve(['--store', url]);
    await one.stop('SIGKILL');
    expect((await machine.json(['project', 'list'])).projects).toHaveLength(1);
    const { stdout } = await machine.run(['stop']);
    expect(stdout.match(/http\S+\d/g).sort()).toEqual([two.url, third.url].sort());
  });
});

test('without start times, `dibs stop` ends the server, and nothing that has taken its pid', async () => {
  const machine = newMachine();
  // As on a system that has neither /proc nor ps.
  const blind = `data:text/javascript,Object.defineProperty(process, 'platform', { value: 'aix' })`;
  const stop = () => machine.json(['stop'], { nodeArgs: ['--import', blind], env: { PATH: machine.folder } });
  const server = await machine.serve();
  const path = join(machine.home, 'server.json');
  const record = { ...JSON.parse(readFileSync(path, 'utf8')), started: 'unknown' };
  const bystander = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
  try {
    for (const stale of [{ instance: 'an earlier one' }, { instance: undefined }]) {
      writeFileSync(path, JSON.stringify({ ...record, pid: bystander.pid, ...stale }));
      expect(await stop()).toEqual({ stopped: false });
    }
    writeFileSync(path, JSON.stringify(record));
    expect([await stop(), (await server.exited).code, bystander.signalCode]).toEqual([{ stopped: true }, 0, null]);
    expect(readdirSync(machine.home).filter((name) => name.startsWith('server'))).toEqual([]);
  } finally {
    bystander.kill();
  }
});
