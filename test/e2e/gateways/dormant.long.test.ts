import { afterAll, expect, test } from '@jest/globals';
import { describeOnEachStore, newMachine } from '../../support/end-to-end.js';
import { Receiver } from '../../support/receiver.js';
import { eventually } from './eventually.js';

const hook = await Receiver.start();
afterAll(() => hook.close());

describeOnEachStore('projects that a start does not load', (site) => {
  test('still send retries, lapse leases, repeat answers, and are counted, rebuilt and verified', async () => {
    const [machine, store] = [newMachine(), await site.newStore()];
    let server = await machine.serve(store);
    const quiet = await server.project();
    const [noisy, leased] = [await server.project(), await server.project({ leaseSeconds: 6 })];
    await Promise.all([server.project(), server.project()].map(async (other) => (await other).file()));
    const filer = quiet.owner.with({ 'idempotency-key': 'once' });
    const filed = await filer.call('save_issue', { title: 'A needle' });

    hook.answer = (response) => response.writeHead(429, { 'retry-after': '8' }).end();
    await noisy.owner.call('add_channel', { url: hook.url, kinds: ['question'] });
    const identifier = await noisy.file();
    await noisy.agent('a').call('next_issue');
    await noisy.agent('a').call('ask_person', { identifier, question: 'With tax?' });
    await eventually(async () => (await noisy.owner.call('list_channels')).channels[0].state === 'failing');
    await leased.file();
    await leased.agent('a').call('next_issue');
    await server.stop();

    hook.answer = (response) => response.end();
    const retry = hook.request(hook.requests.length + 1);
    server = await machine.serve(store);
    expect((await retry).json.data.text).toBe('With tax?');
    await eventually(
      async () => (await server.metric(`dibs_open_issues.project="${leased.prefix}",standing="claimed"`)) === 0,
    );
    await machine.json(['rebuild']);
    await machine.json(['audit', 'verify']);
    expect(await server.metric(`dibs_open_issues.project="${quiet.prefix}",standing="ready"`)).toBe(1);
    expect(await server.metric(`dibs_view_lag_events.project="${quiet.prefix}"`)).toBe(0);
    expect(await server.metric('dibs_loaded_projects')).toBe(2);

    await server.stop('SIGKILL');
    server = await machine.serve(store);
    expect(await filer.at(server).call('save_issue', { title: 'A needle' })).toEqual(filed);
    expect((await quiet.owner.at(server).call('list_issues', { query: 'needle' })).total).toBe(1);
    await server.stop();
  });
});
