import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { newMachine } from '../../support/end-to-end.js';
import { startStandIn } from '../../support/eventstoredb/stand-in.js';
import { describeWithPostgres, runSql } from '../../support/postgres.js';
import { Receiver } from '../../support/receiver.js';
import { eventually } from './eventually.js';

describeWithPostgres('a reactor on two gateways', (cluster) => {
  let hook;
  beforeEach(async () => void (hook = await Receiver.start()));
  afterEach(() => hook.close());

  async function installation() {
    const [machine, url] = [newMachine(), await cluster.createDatabase()];
    const serve = (DIBS_SECRETS_KEY = 'k'.repeat(32)) => machine.serve(['--store', url], { env: { DIBS_SECRETS_KEY } });
    const one = await serve();
    const { owner } = await one.project();
    const { secret } = await owner.call('add_channel', { url: `${hook.url}/s3cr3t-path` });
    const hold = async (gateway, title) => {
      const { identifier } = (await owner.at(gateway).call('save_issue', { title })).issue;
      await owner.at(gateway).call('save_issue', { identifier, status: 'blocked', note: 'Later' });
    };
    return { url, serve, one, owner, secret, hold };
  }

  test('loses nothing to kill -9, in a delivery or just after a write, and repeats only what was under way', async () => {
    const { url, serve, one, secret, hold } = await installation();
    // The second request hangs, so the gateway that sent it is sure to hold the lease.
    hook.answer = (response) => hook.requests.length !== 2 && response.end();
    for (const title of ['a', 'b', 'c']) await hold(one, title);
    await hook.request(2);
    const two = await serve();
    await one.stop('SIGKILL');
    await hook.request(4);

    const three = await serve();
    await hold(two, 'd');
    await hook.request(5);
    const isIdle = "SELECT FROM dibs_records WHERE key LIKE 'reactor-%' AND value NOT LIKE '%lease%'";
    await eventually(async () => (await runSql(url, isIdle)).length > 0);
    await hold(two, 'e');
    await two.stop('SIGKILL');
    await hook.request(6);
    await hold(three, 'f');
    await hook.request(7);

    const titles = hook.requests.map(({ body, headers }) => new Webhook(secret).verify(body, headers).data.title);
    const ids = hook.requests.map(({ headers }) => headers['webhook-id']);
    expect([titles.join(''), new Set(ids).size, ids[1]]).toEqual(['abbcdef', 6, ids[2]]);
  });

  test("waits as long as it is asked to on every gateway, and an import's burst is one summary", async () => {
    const { url, serve, one, owner, hold } = await installation();
    const two = await serve();
    const times = [];
    hook.answer = (response) =>
      response.writeHead(times.push(Date.now()) === 1 ? 429 : 200, { 'retry-after': 4 }).end();
    await hold(one, 'a');
    await hook.request(1);
    for (const [part, gateway] of [one, two, one].entries()) {
      const row = (_, key) => ({ key: `${part}-${key}`, id: `${key}`, title: 'Old', status: 'blocked' });
      const issues = Array.from({ length: 200 }, row).map((one) => ({ ...one, priority: 'low', work: true }));
      await owner.at(gateway).call('import_issues', { importId: 'i', format: 'beads', issues });
    }
    expect((await hook.request(3)).json).toMatchObject({ type: 'summary', data: { counts: { held: 600 } } });
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(3900);

    expect(JSON.stringify(await runSql(url, 'SELECT * FROM dibs_records'))).not.toContain('s3cr3t');
    const { channels } = await owner.at(await serve('x'.repeat(32))).call('list_channels');
    expect(channels).toMatchObject([{ state: 'off', problem: expect.stringContaining('DIBS_SECRETS_KEY') }]);
  });

  test('on the EventStoreDB stand-in, a second gateway has the address that a killed one stored', async () => {
    const [standIn, machine] = [await startStandIn(), newMachine()];
    try {
      const env = { DIBS_STORE: standIn.url, DIBS_READ_STORE: await cluster.createDatabase() };
      const one = await machine.serve([], { env });
      const { owner, file } = await one.project();
      await owner.call('add_channel', { url: `${hook.url}/hook`, kinds: ['done'] });
      const identifier = await file();
      await owner.call('save_issue', { identifier, status: 'done' });
      await one.stop('SIGKILL');
      const two = await machine.serve([], { env });
      expect((await hook.request(1)).json).toMatchObject({ type: 'done', data: { identifier } });
      await two.stop();
    } finally {
      standIn.close();
    }
  });
});
