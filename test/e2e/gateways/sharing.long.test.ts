import { beforeAll, expect, test } from '@jest/globals';
import { withClockSkew } from '../../faults/fleet.js';
import { Api } from '../../support/dibs.js';
import { newMachine } from '../../support/end-to-end.js';
import { describeWithPostgres } from '../../support/postgres.js';
import { startTcpRelay } from '../../support/tcp-relay.js';
import { eventually } from './eventually.js';

describeWithPostgres('two gateways on one database, with clocks two minutes apart', (cluster) => {
  let one, two, databaseUrl;

  beforeAll(async () => {
    const machine = newMachine();
    databaseUrl = await cluster.createDatabase();
    const serve = (skewMs) => {
      const { nodeArgs, env } = withClockSkew(skewMs);
      return machine.serve([], { nodeArgs, env: { ...env, DIBS_STORE: databaseUrl, DIBS_LOG_LEVEL: 'debug' } });
    };
    [one, two] = await Promise.all([serve(-60_000), serve(60_000)]);
  });

  test('started together on an empty database, they make one owner with one key', async () => {
    expect((await new Api(two.url, one.ownerKey).call('list_keys')).keys).toHaveLength(1);
  });

  test('each issue goes to one of many racing agents, and its token works on either', async () => {
    const { agent, file } = await one.project();
    const filed = await Promise.all(Array.from({ length: 10 }, () => file()));
    const agents = Array.from({ length: 30 }, (_, index) => agent(`racer-${index}`).at(index % 2 ? one : two));
    const pulls = await Promise.all(agents.map((racer) => racer.call('next_issue')));
    expect(pulls.flatMap(({ issue }) => issue?.identifier ?? []).sort()).toEqual(filed.sort());

    const winner = pulls.findIndex(({ issue }) => issue);
    const { issue, claimToken } = pulls[winner];
    const elsewhere = agents[winner].at(winner % 2 ? two : one);
    const closed = await elsewhere.call('save_issue', { identifier: issue.identifier, status: 'done', claimToken });
    expect(closed.issue.status).toBe('done');
  });

  test('a caller reads its own writes on the other, from memory and from the SQL views', async () => {
    const { owner, file } = await one.project();
    for (let count = 1; count <= 5; count++) {
      const identifier = await file({ title: `Mend the gutter ${count}` });
      const [list, detail] = await Promise.all([
        owner.at(two).call('list_issues', { query: 'gutter' }),
        owner.at(two).call('get_issue', { identifier }),
      ]);
      expect([list.total, detail.issue.title]).toEqual([count, `Mend the gutter ${count}`]);
    }
  });

  test('a write sent to both is applied once, and gets the same token', async () => {
    const { agent, file, owner } = await one.project();
    await Promise.all([file(), file()]);
    const caller = agent('repeater').with({ 'idempotency-key': 'once' });
    const [first, second] = await Promise.all([one, two].map((server) => caller.at(server).call('next_issue')));
    expect(second).toEqual(first);
    expect((await owner.call('queue_status')).counts).toMatchObject({ claimed: 1, ready: 1 });
  });

  test('a pull that waits on one is served when the other closes its blocker', async () => {
    const { agent, file, owner } = await one.project();
    const blocker = await file({ work: false });
    const blocked = await file({ blockedBy: [blocker] });
    const waiting = two.logs(/pull waiting/);
    const pull = agent('waiter').at(two).call('next_issue', { waitSeconds: 50 });
    await waiting;
    await owner.call('save_issue', { identifier: blocker, status: 'done' });
    expect((await pull).issue.identifier).toBe(blocked);
  });

  test('a key revoked on one is refused by the other a second later', async () => {
    const { agent, owner } = await one.project();
    const caller = agent('revoked').at(two);
    await owner.call('revoke_key', { id: (await caller.call('whoami')).keyId });
    // The promise is itself a length of time. Waiting longer, on a busy machine, can only help.
    await new Promise((resolve) => setTimeout(resolve, 1000));
    expect(await caller.refusal('whoami')).toMatchObject({ code: 'UNAUTHORIZED' });
  });

  test("a lease from the slow gateway holds on the fast one, because it ends by the database's clock", async () => {
    const { agent, file } = await one.project({ leaseSeconds: 100 });
    const identifier = await file();
    const before = Date.now();
    const { claimExpiresAt } = await agent('holder').call('next_issue');
    expect(Date.parse(claimExpiresAt) - before).toBeGreaterThan(70_000);
    expect(await agent('rival').at(two).refusal('claim_issue', { identifier })).toMatchObject({
      code: 'ALREADY_CLAIMED',
    });
  });

  test('while one is frozen the other lapses its claim and goes on, and the thawed one knows', async () => {
    const { agent, file, owner } = await one.project({ leaseSeconds: 1 });
    const identifier = await file();
    const { claimToken } = await agent('first').call('next_issue');
    one.child.kill('SIGSTOP');
    try {
      await owner.at(two).call('change_settings', { leaseSeconds: 600 });
      expect(await agent('second').at(two).call('next_issue', { waitSeconds: 50 })).toMatchObject({ reclaimCount: 1 });
    } finally {
      one.child.kill('SIGCONT');
    }
    const late = await agent('first').refusal('checkpoint', { identifier, claimToken, note: 'late' });
    expect(late.code).toBe('CLAIM_LOST');
  });

  test('without its database a gateway is alive, unready and UNAVAILABLE; it recovers, and spares the leases', async () => {
    const relay = await startTcpRelay(await cluster.createDatabase());
    try {
      const server = await newMachine().serve(['--store', relay.url]);
      const statusOf = async (path) => (await fetch(`${server.url}/${path}`)).status;
      const { agent, file, owner } = await server.project({ leaseSeconds: 600 });
      const identifier = await file();
      const { claimExpiresAt } = await agent('holder').call('next_issue');
      // A third of the new lease is longer than the old one, so the grace shows without waiting for a lease to end.
      await owner.call('change_settings', { leaseSeconds: 6000 });

      relay.refuse();
      const outage = new Promise((resolve) => setTimeout(resolve, 3000));
      expect(await owner.refusal('save_issue', { title: 'Lost' })).toMatchObject({ status: 503, code: 'UNAVAILABLE' });
      await eventually(async () => (await statusOf('readyz')) === 503);
      expect(await statusOf('healthz')).toBe(200);
      await outage;
      relay.heal();

      await eventually(async () => (await statusOf('readyz')) === 200);
      const { claims } = await agent('holder').call('whoami');
      expect(claims).toMatchObject([{ identifier }]);
      expect(Date.parse(claims[0].claimExpiresAt)).toBeGreaterThan(Date.parse(claimExpiresAt) + 1_000_000);
      expect((await owner.call('list_issues')).total).toBe(1);
      await server.stop();
    } finally {
      await relay.close();
    }
  });
});
