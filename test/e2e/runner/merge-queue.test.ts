import { expect, test } from '@jest/globals';
import { mergeQueues } from './testing/merge-queue.js';

const mergeQueue = mergeQueues();

test("agents' work lands in batches, and what cannot goes back with its evidence", async () => {
  const shop = await mergeQueue({ settings: { requireVerify: true } });
  const first = await shop.handOver({ shared: 'first\n' });
  const bad = await shop.handOver({ broken: '' });
  const clashing = await shop.handOver({ shared: 'second\n' });
  const last = await shop.handOver({ last: '' });
  shop.git('branch', '--move', first.branch, 'my-own-name');
  const dependent = await shop.file({ blockedBy: [last.identifier] });
  shop.git('switch', last.branch);
  shop.developer.commit(shop.root, { afterthought: '' });
  shop.git('switch', 'trunk');

  const { code, outcomes } = await shop.land();
  expect([code, ...[first, bad, clashing, last].map(({ identifier }) => outcomes[identifier])]).toEqual([
    1,
    'landed',
    'landing-failed',
    'merge-conflict',
    'landed',
  ]);
  expect([shop.filesInBase(), shop.untested()]).toEqual([['last', 'shared'], []]);
  expect((await shop.issue(dependent)).ready).toBe(true);
  expect(await shop.issue(bad.identifier)).toMatchObject({
    issue: { status: 'todo' },
    feedback: [{ kind: 'check', text: expect.stringContaining('broken is here') }],
  });
  expect((await shop.issue(clashing.identifier)).feedback).toMatchObject([
    { kind: 'landing', text: expect.stringMatching(/conflicts with origin\/trunk\.\s+shared$/) },
  ]);
  expect((await shop.owner.call('list_landings')).lander).toBeNull();
}, 120_000);
