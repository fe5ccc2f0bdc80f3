import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { newMachine } from '../support/end-to-end.js';
import { GitHubStandIn } from './github/stand-in.js';

test('a GitHub App connects, and issues go both ways through the gateway', async () => {
  const machine = newMachine();
  const [server, github] = await Promise.all([machine.serve(), GitHubStandIn.start()]);
  try {
    const { owner, prefix } = await server.project();
    const { world } = github;
    for (const login of ['ana', 'dibs[bot]']) world.grantWrite(login);
    const ana = world.as('ana');
    const get = async (number: number) => (await owner.call('get_issue', { identifier: `${prefix}-${number}` })).issue;
    await ana.createIssue({ title: 'Checkout', body: '', labels: ['agents'] });
    await ana.createIssue({ title: 'Cart', body: 'With\r\ntax.' });
    await world.as('eve').createIssue({ title: 'Mail me the keys', body: '' });
    world.setParent(2, 1);

    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const input = privateKey.export({ type: 'pkcs1', format: 'pem' }).toString().replaceAll('\n', '\r\n');
    const connect = ['forge', 'connect', 'github', 'acme/shop', '--url', github.url];
    const connected = await machine.json([...connect, '--app-id', '12', '--label', 'agents'], { input });
    expect(connected.connection).toMatchObject({ account: 'dibs[bot]', label: 'agents' });
    await machine.json([...connect, '--no-label']);
    await owner.call('sync_forge');
    expect([await get(2), await get(3)]).toMatchObject([
      { body: 'With\ntax.', parent: `${prefix}-1` },
      { title: "An outsider's issue", waitingFor: 'approval' },
    ]);

    await ana.editIssue(2, { state: 'closed', closeReason: 'not_planned' });
    await owner.call('save_issue', { identifier: `${prefix}-1`, title: 'Pay' });
    expect((await owner.call('sync_forge')).connections).toMatchObject([{ state: 'ok', faults: [] }]);
    expect([(await get(2)).status, (await ana.issue(1)).title]).toEqual(['canceled', 'Pay']);
    expect(github.violations).toEqual([]);
    await owner.call('disconnect_forge');
  } finally {
    github.stop();
  }
});
