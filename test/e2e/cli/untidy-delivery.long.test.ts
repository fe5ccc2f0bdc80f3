import { expect, test } from '@jest/globals';
import { deliverFlags, deliveringShop } from './testing/delivering.js';
import { Developer } from './testing/developer.js';

const developer = new Developer();

test("done does not take another issue's work past its review, or its canceling", async () => {
  const shop = await deliveringShop(developer, { settings: { mergeApproval: 'person' } });
  const [first, second] = [await shop.file(), await shop.file()];
  const below = await shop.json(['claim', first]);
  const commit = developer.commit(below.path, { first: '' });
  await shop.json(['review', first]);
  const { path } = await shop.json(['claim', second]);
  developer.git(path, 'merge', commit);
  developer.commit(path, { second: '' });
  expect((await shop.run(['done'], path)).stderr).toMatch(new RegExp(`work of ${first}.*awaits its review`));

  await shop.owner('save_issue', { identifier: first, status: 'canceled', note: 'No' });
  const { stderr } = await shop.run(['review'], path);
  developer.git(path, .../is canceled.* run git (rebase --onto \S+ \w+)/.exec(stderr)[1].split(' '));
  expect((await shop.run(['done'], path)).stdout).toContain('awaits landing');
  expect(developer.git(path, 'ls-files')).toBe('README.md\nsecond');
});

test('a bind that cannot land where it is asked to binds nothing', async () => {
  const cwd = developer.repository('fork', { remote: true });
  developer.git(cwd, 'remote', 'add', 'fork', `${cwd}.git`);
  developer.git(cwd, 'config', 'remote.pushDefault', 'fork');
  const bind = (...more) => developer.run(['bind', '--yes', '--project', 'FORK', ...deliverFlags(), ...more], { cwd });
  expect((await bind()).stderr).toContain('--base origin/trunk');
  expect((await bind('--base', 'origin/trunk')).stdout).toContain('to the new project FORK');
});
