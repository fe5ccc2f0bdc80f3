import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, jest, test } from '@jest/globals';
import { commit, git, localRepository, write } from '../testing/sandbox.js';
import { whileRefsStand } from './ref-cache.js';
import { longestTickMs } from './stamps.js';

afterEach(() => void jest.restoreAllMocks());

async function countingAsks() {
  const repository = await localRepository();
  let asks = 0;
  return {
    ...repository,
    ask: (during = () => {}) => whileRefsStand(repository, 'any', 'worktrees', async () => (during(), ++asks)),
  };
}

test('git is asked again after each change to a branch, a worktree or the configuration, and only then', async () => {
  const { root, ask } = await countingAsks();
  const worktree = `${root}-other`;
  const changes = [
    () => commit(root, { 'a.txt': 'b\n' }),
    () => git(root, 'branch', 'acme-1/deep/name', 'HEAD~'),
    () => git(root, 'branch', '--force', 'acme-1/deep/name', 'HEAD'),
    () => git(root, 'pack-refs', '--all'),
    () => git(root, 'branch', '-D', 'acme-1/deep/name'),
    () => git(root, 'remote', 'add', 'origin', root),
    () => git(root, 'fetch', 'origin'),
    () => git(root, 'worktree', 'add', '--detach', worktree),
    () => commit(worktree, { 'a.txt': 'c\n' }),
    () => git(root, 'worktree', 'lock', worktree),
    () => git(root, 'worktree', 'unlock', worktree),
    () => git(root, 'worktree', 'move', worktree, `${worktree}2`),
    () => git(root, 'worktree', 'remove', `${worktree}2`),
    () => git(root, 'checkout', '--detach'),
  ];
  let now = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => now);
  await ask();
  for (const [index, change] of changes.entries()) {
    change();
    expect(await ask()).toBe(index + 2);
    // From here on the files' stamps are trusted, so the next change must show in those.
    now += longestTickMs + 1;
    expect(await ask()).toBe(index + 2);
  }
  write(root, { 'a.txt': 'edited\n' });
  expect(await ask()).toBe(changes.length + 1);
});

test('an answer is not kept if a branch moved while git gave it', async () => {
  const { root, ask } = await countingAsks();
  await ask(() => void git(root, 'branch', 'passing'));
  git(root, 'branch', '-D', 'passing');
  expect(await ask()).toBe(2);
});

test('nothing is kept where git stores its refs in tables', async () => {
  const { commonDir, ask } = await countingAsks();
  mkdirSync(join(commonDir, 'reftable'));
  expect([await ask(), await ask()]).toEqual([1, 2]);
});

test('an answer about one file outlasts a commit, and not a change to that file', async () => {
  const repository = await localRepository();
  let asks = 0;
  const ask = () => whileRefsStand(repository, 'any', ['config'], async () => ++asks);
  await ask();
  commit(repository.root, { 'a.txt': 'b\n' });
  expect(await ask()).toBe(1);
  git(repository.root, 'config', 'dibs.base', 'main');
  expect(await ask()).toBe(2);
});
