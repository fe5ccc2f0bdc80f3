import { beforeAll, expect, test } from '@jest/globals';
import { Developer, eventually } from './testing/developer.js';
import { relayed } from './testing/relayed.js';
import { expectProxyToWaitWell } from './testing/waiting-proxy.js';

const developer = new Developer();
beforeAll(() =>
  developer.write(developer.home, { 'runner.json': JSON.stringify({ version: 1, machine: { freeMemoryMb: 0 } }) }),
);

test('the proxy waits with one request, and no cancellation, exit or broken connection leaves a claim behind', () =>
  expectProxyToWaitWell(developer));

test('an idle runner, and a lander behind another, each wait with one request', async () => {
  const shop = await developer.bound();
  const { env, count } = await relayed(developer, shop, 'runner');
  const start = (args) => developer.spawn([...args, '--verify', 'true'], { cwd: shop.root, env });
  const requestsWhileIdle = async (operations) => {
    const before = operations.map(count);
    expect(await shop.owner('wait_for_work', { waitSeconds: 2.5, labels: ['none'] })).toEqual({ isOffered: false });
    return operations.map((operation, index) => count(operation) - before[index]);
  };

  const runner = start(['run', '--worker', 'touch work']);
  // Its first sweep ends the first wait.
  await eventually(() => count('next_batch') > 1 && count('wait_for_work') > 0);
  expect(await requestsWhileIdle(['next_batch'])).toEqual([0]);
  const identifier = await shop.file();
  await eventually(async () => (await shop.issue(identifier)).issue.waitingFor === 'landing');
  runner.child.kill('SIGTERM');
  await runner.exited;

  const rival = developer.owner(shop.prefix).with({ 'dibs-machine': 'elsewhere' });
  const { landingToken } = await rival.call('start_landing');
  const lander = start(['land']);
  // The first call only learns how the queue stands.
  await eventually(() => count('wait_for_landings') > 1);
  expect(await requestsWhileIdle(['start_landing', 'list_landings', 'wait_for_landings'])).toEqual([0, 0, 0]);
  await rival.call('end_landing', { landingToken });
  expect([(await lander.exited).code, (await shop.issue(identifier)).issue.status]).toEqual([0, 'done']);
});
