import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { startAgent } from './testing/agent.js';
import { deliveringShop } from './testing/delivering.js';
import { Developer, eventually } from './testing/developer.js';

const developer = new Developer();

test("an agent's done hands over only whole work, which lands after it has gone and starts the dependent", async () => {
  const shop = await deliveringShop(developer, { settings: { mergeMethod: 'squash' } });
  const identifier = await shop.file();
  const dependent = await shop.file({ blockedBy: [identifier] });
  const agent = await startAgent(developer, shop.root, { flags: ['--worktrees'] });
  const { worktree, branch } = await agent.call('next_issue');
  const refused = async (more, cause) =>
    expect(await agent.refusal('save_issue', { identifier, status: 'done', ...more })).toMatchObject({
      code: 'COMMIT_REQUIRED',
      message: expect.stringContaining(cause),
    });

  await refused({}, 'holds no work');
  developer.write(worktree, { 'cart.txt': 'A cart' });
  await refused({}, '"cart.txt"');
  const commit = developer.commit(worktree, {});
  await refused({ noChange: true }, 'cannot finish with no change');
  await refused({ commit: 'abcdef1' }, 'names no commit');
  await agent.call('checkpoint', { identifier, note: 'Nearly' });
  await eventually(() => shop.onRemote('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`) === commit);

  expect((await agent.call('save_issue', { identifier, status: 'done' })).issue.waitingFor).toBe('landing');
  await agent.kill();
  await shop.reaches(identifier, 'done');
  expect(shop.onRemote('show', 'trunk:cart.txt')).toBe('A cart');
  const next = await shop.json(['claim', dependent]);
  expect([readFileSync(join(next.path, 'cart.txt'), 'utf8'), next.warnings]).toEqual(['A cart', []]);
  await eventually(() => !existsSync(worktree));
});

test('a person hands over, is shown what waits, and approves only the commit that was shown', async () => {
  const shop = await deliveringShop(developer, { settings: { mergeApproval: 'person' } });
  const identifier = await shop.file();
  const { path } = await shop.json(['next']);
  const commit = developer.commit(path, { 'cart.txt': '' });
  developer.write(path, { 'draft.txt': '' });
  expect((await shop.run(['done'], path)).stderr).toMatch(/"draft.txt".*try again. \(COMMIT_REQUIRED\)/);
  rmSync(join(path, 'draft.txt'));
  expect((await shop.run(['done'], path)).stdout).toContain('awaits landing');

  // A second done would name the commit, which says that it has landed.
  expect((await shop.run(['done'], path)).stderr).toMatch(/--force .*NOT_ELIGIBLE/);
  expect((await shop.run(['status'])).stdout).toMatch(new RegExp(`${commit.slice(0, 12)} +needs approval`));
  expect((await shop.run(['approve', identifier, '--commit', 'abcdef1'])).stderr).toContain('CONFLICT');
  expect(await shop.run(['approve', identifier])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('cart.txt'),
  });
  await shop.reaches(identifier, 'done');
});
