import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { findBase } from '../repository/base.js';
import { commit, git, localRepository, open, read, repositoryWithSubmodule, write } from '../testing/sandbox.js';
import { removeWorktree } from './cleanup.js';
import { commitWork } from './commit.js';
import { mergeInto } from './merge.js';
import { objectionTo } from './own-work.js';

test('checkouts follow a merge that moves, removes or adds a submodule', async () => {
  const { repository, library } = await repositoryWithSubmodule();
  const { path } = await open(repository, 1);
  const merge = async (...change: string[]) => {
    git(repository.root, ...change);
    expect((await mergeInto(path, commit(repository.root, {}), 'Merge')).ok).toBe(true);
    expect(git(path, 'status', '--porcelain')).toBe('');
    return ['lib', 'moved', 'added'].filter((name) => existsSync(join(path, name, 'lib.txt')));
  };
  expect(await merge('mv', 'lib', 'moved')).toEqual(['moved']);
  expect(await merge('rm', 'moved')).toEqual([]);
  expect(await merge('submodule', 'add', library, 'added')).toEqual(['added']);
});

test('a removed submodule keeps a file that only its checkout has', async () => {
  const { repository } = await repositoryWithSubmodule();
  const { path } = await open(repository, 1);
  write(path, { 'lib/notes': 'mine' });
  git(repository.root, 'rm', 'lib');
  await mergeInto(path, commit(repository.root, {}), 'Merge');
  expect(read(path, 'lib/notes')).toBe('mine');
});

test("a submodule that the user's checkout does not have yet is checked out", async () => {
  const { repository } = await repositoryWithSubmodule();
  git(repository.root, 'switch', '-c', 'older');
  git(repository.root, 'rm', 'lib');
  commit(repository.root, {});
  expect(read((await open(repository, 1)).path, 'lib/lib.txt')).toBe('one\n');
});

test('a commit in a nested submodule must be pushed too', async () => {
  const { repository, library, upgrade } = await repositoryWithSubmodule();
  git(library, 'submodule', 'add', (await localRepository()).root, 'inner');
  upgrade();
  const { path } = await open(repository, 1);
  const [lib, inner] = [join(path, 'lib'), join(path, 'lib/inner')];
  commit(inner, { 'new.txt': '' });
  commit(lib, {});
  git(lib, 'push', 'origin', 'HEAD:refs/heads/topic');
  await expect(commitWork(path, 'acme-1/fix', 'Save')).rejects.toThrow(/"inner" at a commit that its remote lacks/);
  const work = { identifier: 'ACME-1', commit: commit(path, {}) };
  const base = await findBase(repository);
  expect(await objectionTo(repository, work, base)).toMatchObject({ reason: 'work-left-behind' });
  git(inner, 'push', 'origin', 'HEAD:refs/heads/topic');
  expect(await objectionTo(repository, work, base)).toBeUndefined();
});

test.each([['update'], ['deinit', '--force', 'lib']])(
  'cleanup keeps a commit that git submodule %s left behind',
  async (...command) => {
    const { repository } = await repositoryWithSubmodule();
    const { path } = await open(repository, 1);
    git(join(path, 'lib'), 'switch', '--detach');
    commit(join(path, 'lib'), { 'idea.txt': 'idea' });
    git(path, 'submodule', ...command);
    const { outcome, leftovers } = await removeWorktree(repository, 'ACME-1');
    expect(outcome).toBe('removed');
    expect(git(join(leftovers!.folder!, leftovers!.movedAside[0]!), 'show', 'dibs-kept:idea.txt')).toBe('idea');
  },
);
