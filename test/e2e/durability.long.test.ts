import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { SqliteConnection } from '#store/sqlite/connection';
import { eventsOf } from '../support/drain.js';
import { describeOnEachStore, newMachine } from '../support/end-to-end.js';

describeOnEachStore('a gateway that stops', (site) => {
  test('has every acknowledged write after kill -9 under load', async () => {
    const [machine, store] = [newMachine(), await site.newStore()];
    const server = await machine.serve(store);
    const project = await server.project();
    const acknowledged = [];
    const work = async (_, index) => {
      const agent = project.agent(`agent-${index}`);
      const noting = (identifier, type) =>
        acknowledged.push(`issue-${identifier} ${type}`) === 600 && server.child.kill('SIGKILL');
      for (;;) {
        noting(await project.file(), 'IssueCreated');
        const { identifier } = (await agent.call('next_issue')).issue;
        noting(identifier, 'IssueClaimed');
        await agent.call('save_issue', { identifier, status: 'done' });
        noting(identifier, 'IssueClosed');
      }
    };
    const ends = await Promise.allSettled(Array.from({ length: 16 }, work));
    expect([(await server.exited).signal, ends.filter(({ reason }) => reason.status)]).toEqual(['SIGKILL', []]);

    const owner = project.owner.at(await machine.serve(store));
    const { total } = await owner.call('list_issues');
    const events = await eventsOf(
      owner,
      Array.from({ length: total }, (_, index) => `${project.prefix}-${index + 1}`),
    );
    const stored = new Set(events.map(({ stream, type }) => `${stream} ${type}`));
    expect(acknowledged.filter((write) => !stored.has(write))).toEqual([]);
  });

  test('answers waiting pulls on SIGTERM, and keeps claims and idempotency keys over the restart', async () => {
    const [machine, store] = [newMachine(), await site.newStore()];
    const server = await machine.serve(store, { env: { DIBS_LOG_LEVEL: 'debug' } });
    const project = await server.project();
    const [identifier, holder] = [await project.file(), project.agent('holder').with({ 'idempotency-key': 'k' })];
    const grant = await holder.call('next_issue');
    const waiting = server.logs(/pull waiting/);
    const pull = project.agent('idle').call('next_issue', { waitSeconds: 50 });
    await waiting;
    expect([(await server.stop()).code, (await pull).issue]).toEqual([0, null]);

    const resumed = holder.at(await machine.serve(store));
    expect(await resumed.call('next_issue')).toEqual(grant);
    expect((await resumed.call('check_claim', { identifier })).youHold).toBe(true);
  });
});

test('time in which the gateway was stopped costs no lease', async () => {
  const machine = newMachine();
  const server = await machine.serve();
  const project = await server.project();
  const identifier = await project.file();
  const { claimToken } = await project.agent('holder').call('next_issue');
  await server.stop();

  const aDayLater = 'data:text/javascript,const now = Date.now; Date.now = () => now() + 86_400_000';
  const holder = project.agent('holder').at(await machine.serve([], { nodeArgs: ['--import', aDayLater] }));
  await holder.call('heartbeat', { identifier, claimToken });
  const [grace, renewal] = (await eventsOf(holder, [identifier])).slice(-2);
  expect([
    grace.data.afterOutage,
    Math.ceil((Date.parse(grace.data.expiresAt) - grace.at) / 60_000),
    renewal.type,
  ]).toEqual([true, 10, 'LeaseRenewed']);
});

test('a second server on the same data folder is refused, and the first goes on', async () => {
  const machine = newMachine();
  await machine.serve();
  expect(await machine.run(['serve', '--port', '0'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^dibs: Another Dibs server is using .*\n$/),
  });
  expect(await machine.json(['project', 'list'])).toEqual({ projects: [] });
});

(process.platform === 'linux' ? test : test.skip)(
  'a full disk refuses the write, loses nothing, and is no harm once there is room',
  async () => {
    const machine = newMachine();
    // No file may grow past 1 MiB.
    const server = await machine.serve([], { wrapper: ['prlimit', '--fsize=1048576:unlimited'] });
    const { owner, prefix } = await server.project();
    const write = () => owner.send('save_issue', { title: 'Bulky', body: 'x'.repeat(100_000) });
    let [stored, answer] = [0, await write()];
    for (; answer.status === 200 && stored < 100; answer = await write()) stored++;
    expect([answer.status, answer.body.error]).toEqual([
      503,
      { code: 'UNAVAILABLE', message: expect.stringMatching(/disk.*Nothing was stored/) },
    ]);
    expect((await owner.call('queue_status')).counts.ready).toBe(stored);
    expect((await fetch(`${server.url}/readyz`)).status).toBe(503);

    execFileSync('prlimit', ['--pid', String(server.child.pid), '--fsize=unlimited']);
    expect((await write()).body.issue.identifier).toBe(`${prefix}-${stored + 1}`);
    await server.stop('SIGKILL');
    expect((await owner.at(await machine.serve()).call('list_issues')).total).toBe(stored + 1);
  },
);

test('events are versioned and chained, damaged views are made again, and a newer event is refused', async () => {
  const machine = newMachine();
  const server = await machine.serve();
  const project = await server.project({ leaseSeconds: 60 });
  await project.file({ title: 'Findable' });
  await server.stop();
  for (const name of readdirSync(machine.home)) if (name.includes('.views')) rmSync(join(machine.home, name));
  writeFileSync(join(machine.home, 'events.db.views'), 'not a database, though long enough for a header');
  const restarted = await machine.serve();
  expect((await project.owner.at(restarted).call('list_issues', { query: 'findable' })).total).toBe(1);
  await restarted.stop();

  const db = new SqliteConnection(join(machine.home, 'events.db'));
  const log = `project-${project.prefix}`;
  const [first, second] = db.all('SELECT json, hash FROM events WHERE log = ? ORDER BY position', [log]);
  expect([JSON.parse(second.json).v, second.hash]).toEqual([
    1,
    createHash('sha256')
      .update(first.hash + second.json)
      .digest('hex'),
  ]);
  db.run("INSERT INTO events VALUES (?, 3, 'future', 1, ?, '')", [log, JSON.stringify({ v: 2, position: 3 })]);
  db.close();
  expect(await machine.run(['serve', '--port', '0'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/version 2.*Upgrade Dibs/),
  });
});

test('an owner who lost the keystore recovers on the machine of the server', async () => {
  const machine = newMachine();
  await (await machine.serve()).stop();
  rmSync(join(machine.home, 'keystore.json'));
  const locked = await machine.serve();
  expect((await machine.run(['member', 'list'])).stderr).toContain('--recover-owner');
  await locked.stop();
  await machine.serve(['--recover-owner']);
  expect((await machine.json(['member', 'list'])).members).toMatchObject([{ name: 'owner', role: 'owner' }]);
});

test('recovering the owner of another store leaves the key of the running server alone', async () => {
  const machine = newMachine();
  const { port } = await machine.serve();
  const other = `sqlite:${join(machine.folder, 'other.db')}`;
  const { code, stderr } = await machine.run(['serve', '--port', port, '--store', other, '--recover-owner']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('dibs stop')]);
  expect(await machine.json(['whoami'])).toMatchObject({ member: 'owner' });
});
