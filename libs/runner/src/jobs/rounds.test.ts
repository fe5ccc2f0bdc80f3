import { expect, test } from '@jest/globals';
import { git, localRepository, open } from '../../../workspace/src/testing/sandbox.js';
import { Rounds } from './rounds.js';

test('no round begins in a worktree that is on another branch', async () => {
  const repository = await localRepository();
  const place = await open(repository, 1);
  git(place.path, 'switch', '-c', 'mine');
  const commands = { round: 0 };
  await expect(new Rounds({ repository }, commands, {}, {}, {}, place).work({})).rejects.toMatchObject({
    reason: 'off-branch',
    message: expect.stringMatching(/but on mine.*switch acme-1\/fix$/),
  });
  expect(commands.round).toBe(0);
});
