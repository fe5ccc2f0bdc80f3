import { renameSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from '@jest/globals';
import { commit, git, scratchFolder, team } from '../testing/sandbox.js';
import { pushCommit } from './push.js';

test.each(['url', 'pushurl'])('a worktree pushes to a remote whose %s is a relative path', async (key) => {
  const { remote, clone } = await team();
  const repository = await clone();
  const moved = join(scratchFolder(), 'a=b 100%.git');
  renameSync(remote, moved);
  git(repository.root, 'config', `remote.origin.${key}`, relative(repository.root, moved));
  const from = join(repository.root, '.dibs', 'worktrees', 'one');
  git(repository.root, 'worktree', 'add', '--detach', from);
  const made = commit(from, { 'b.txt': 'b' });

  const push = { from, hooksPath: scratchFolder(), remote: 'origin', branch: 'one', commit: made, timeoutMs: 30_000 };
  expect(await pushCommit(repository, push)).toEqual({ result: 'pushed', output: '' });
  expect(git(moved, 'rev-parse', 'one')).toBe(made);
});
