import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { mergeQueues } from './testing/merge-queue.js';

const mergeQueue = mergeQueues();

test('a pre-push hook that forbids every push to the base blames no work, and a person is told', async () => {
  const shop = await mergeQueue();
  const before = shop.atHome('rev-parse', 'trunk');
  const [a, b] = [await shop.handOver({ a: '' }), await shop.handOver({ b: '' })];
  shop.hook(join(shop.root, '.git'), 'pre-push', '! grep -q " refs/heads/trunk "');
  expect((await shop.land()).outcomes).toEqual({ [a.identifier]: 'base-protected', [b.identifier]: 'base-protected' });
  expect([shop.atHome('rev-parse', 'trunk'), shop.lines('runs').length]).toEqual([before, 1]);
  const told = { message: expect.stringContaining('pre-push hook') };
  expect((await shop.owner.call('inbox')).stuck).toMatchObject([told, told]);

  shop.hook(join(shop.root, '.git'), 'pre-push', 'test ! -e a');
  expect((await shop.land()).outcomes).toEqual({ [a.identifier]: 'landing-failed', [b.identifier]: 'landed' });
  expect([shop.filesInBase(), shop.untested()]).toEqual([['b'], []]);
});

test("a canceled issue's work does not land under an issue that was built on it", async () => {
  const shop = await mergeQueue();
  const { developer, root } = shop;
  const canceled = await shop.handOver({ unwanted: '' });
  const agent = shop.agent('author');
  const { identifier, branch } = (await agent.call('claim_issue', { identifier: await shop.file() })).issue;
  developer.git(root, 'switch', '--create', branch, canceled.commit);
  const commit = developer.commit(root, { wanted: '' });
  developer.git(root, 'switch', 'trunk');
  await agent.call('save_issue', { identifier, status: 'done', commit });
  await shop.owner.call('save_issue', { identifier: canceled.identifier, status: 'canceled', note: 'No' });

  expect((await shop.land()).outcomes).toEqual({ [identifier]: 'foreign-work' });
  expect(shop.filesInBase()).toEqual([]);
});

test('an agent with no proxy that forgets to commit, and sends its HEAD, gets the issue back', async () => {
  const shop = await mergeQueue();
  const agent = shop.agent('author');
  const identifier = await shop.file();
  const env = { ...process.env, GIT_COMMITTER_DATE: '2020-01-01T00:00:00Z', GIT_CONFIG_GLOBAL: '/dev/null' };
  const who = ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.com'];
  execFileSync('git', [...who, 'commit', '--allow-empty', '-m', 'Old'], { cwd: shop.root, env });
  shop.developer.git(shop.root, 'push');
  await agent.call('claim_issue', { identifier });
  await agent.call('save_issue', { identifier, status: 'done', commit: shop.atHome('rev-parse', 'trunk') });
  expect((await shop.land()).outcomes).toEqual({ [identifier]: 'work-left-behind' });
  expect(await shop.statusOf({ identifier })).toBe('todo');
});
