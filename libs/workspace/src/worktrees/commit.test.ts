import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { commit, git, localRepository, open, refusal, repositoryWithSubmodule, write } from '../testing/sandbox.js';
import { commitWork } from './commit.js';

const save = (path: string) => commitWork(path, 'acme-1/fix', '# Save');
const conflictingMerge = (path: string) => expect(() => git(path, 'merge', 'main')).toThrow();

async function expectRefused(path: string, obstacle: string, paths: string[]) {
  const before = git(path, 'rev-parse', 'HEAD');
  await expect(save(path)).rejects.toMatchObject({ obstacle, paths, message: expect.stringContaining(paths[0] ?? '') });
  expect(git(path, 'rev-parse', 'HEAD')).toBe(before);
}

test('all is committed without hooks, and the new files are named', async () => {
  const repository = await localRepository({ 'a.txt': 'a', 'gone.txt': 'x' });
  write(repository.commonDir, { 'hooks/pre-commit': '#!/bin/sh\nexit 1\n' }, 0o755);
  const { path } = await open(repository, 1);
  write(path, { 'a.txt': 'edit', ':new/-b.txt': 'x' });
  rmSync(join(path, 'gone.txt'));
  const saved = await save(path);
  expect(saved).toEqual({ commit: git(path, 'rev-parse', 'HEAD'), added: [':new/-b.txt'] });
  expect([git(path, 'status', '--porcelain'), git(path, 'log', '-1', '--format=%s')]).toEqual(['', '# Save']);
  expect(await save(path)).toEqual({ commit: saved.commit, added: [] });
});

test('nothing is committed off the branch, in the main checkout, or through a broken link', async () => {
  const repository = await localRepository({ '.gitignore': 'nested/\n' });
  const { path } = await open(repository, 1, { path: join(repository.root, 'nested', 'acme-1') });
  git(path, 'switch', '--detach');
  await expectRefused(path, 'off-branch', []);
  git(repository.root, 'switch', 'acme-1/fix');
  write(repository.root, { 'private.txt': '' });
  rmSync(join(path, '.git'));
  for (const folder of [repository.root, path])
    await expect(save(folder)).rejects.toMatchObject(refusal('CONFLICT', /no linked worktree/));
  expect(git(repository.root, 'status', '--porcelain')).toBe('?? private.txt');
});

test('a sparse checkout deletes nothing outside its cone, and takes new files there', async () => {
  const repository = await localRepository({ 'in/a': '', 'out/b': '' });
  git(repository.root, 'sparse-checkout', 'set', 'in');
  const { path } = await open(repository, 1);
  write(path, { 'out/c': '' });
  await save(path);
  expect(git(path, 'ls-tree', '-r', '--name-only', 'HEAD')).toBe('in/a\nout/b\nout/c');
});

test('conflicts stay open until they are settled, with markers or without', async () => {
  const repository = await localRepository({ binary: '\0', deleted: 'a', staged: 'a\n', text: 'a\n' });
  const { path } = await open(repository, 1);
  commit(path, { binary: '\0ours', deleted: 'ours', staged: 'ours\n', text: 'ours\n' });
  rmSync(join(repository.root, 'deleted'));
  commit(repository.root, { binary: '\0theirs', staged: 'theirs\n', text: 'theirs\n', other: '' });
  conflictingMerge(path);
  git(path, 'add', 'staged');
  await expectRefused(path, 'conflicts', ['text', 'staged', 'binary', 'deleted']);
  write(path, { binary: '\0both', staged: 'both\n', text: 'ours\n' });
  rmSync(join(path, 'deleted'));
  expect((await save(path)).added).toEqual([]);
  expect(git(path, 'rev-parse', 'HEAD^2')).toBe(git(path, 'rev-parse', 'main'));
});

describe('work that would stay behind is refused by name', () => {
  const nest = (path: string) => {
    mkdirSync(join(path, 'app'));
    git(join(path, 'app'), 'init');
    write(path, { 'app/main.js': '' });
  };
  test.each<[string, string, (path: string) => unknown]>([
    ['a nested repository', 'app', (path) => (nest(path), commit(join(path, 'app'), {}))],
    ['one with no commit', 'app', nest],
    ['one whose pointer is committed', 'app', (path) => (nest(path), commit(join(path, 'app'), {}), commit(path, {}))],
    [
      'an edit that git overlooks',
      'a.txt',
      (path) => (git(path, 'update-index', '--assume-unchanged', 'a.txt'), write(path, { 'a.txt': 'edit' })),
    ],
    [
      'a deletion that git overlooks',
      'a.txt',
      (path) => (git(path, 'update-index', '--assume-unchanged', 'a.txt'), rmSync(join(path, 'a.txt'))),
    ],
    ['a secret while git-crypt is locked', 'x.key', (path) => write(path, { 'x.key': 'secret' })],
  ])('%s', async (_, name, arrange) => {
    const { path } = await open(await localRepository({ 'a.txt': '', '.gitattributes': '*.key filter=git-crypt' }), 1);
    arrange(path);
    await expectRefused(path, 'left-behind', [name]);
  });

  test('the commits that a cherry-pick has not reached', async () => {
    const repository = await localRepository();
    const { path } = await open(repository, 1);
    commit(path, { 'a.txt': 'ours\n' });
    commit(repository.root, { 'a.txt': 'theirs\n' });
    commit(repository.root, { 'b.txt': '' });
    expect(() => git(path, 'cherry-pick', '..main')).toThrow();
    write(path, { 'a.txt': 'both\n' });
    await expectRefused(path, 'left-behind', []);
  });

  test('in a submodule: edits, commits that its remote lacks, and files where it is not checked out', async () => {
    const { path } = await open((await repositoryWithSubmodule()).repository, 1);
    const lib = join(path, 'lib');
    git(path, 'submodule', 'update');
    write(lib, { 'new.txt': '' });
    await expectRefused(path, 'left-behind', ['lib']);
    const pointer = commit(lib, {});
    await expectRefused(path, 'left-behind', ['lib']);
    git(lib, 'push', 'origin', 'HEAD:refs/heads/topic');
    await save(path);
    expect(git(path, 'rev-parse', 'HEAD:lib')).toBe(pointer);
    rmSync(join(lib, '.git'));
    await expectRefused(path, 'left-behind', ['lib']);
  });
});

test("a submodule that lags behind a merge does not revert the base's upgrade, but a downgrade is work", async () => {
  const { repository, upgrade } = await repositoryWithSubmodule();
  const { path } = await open(repository, 1);
  const old = git(path, 'rev-parse', 'HEAD:lib');
  commit(path, { 'a.txt': 'ours\n' });
  git(path, 'submodule', 'update');
  const pointer = upgrade({ 'a.txt': 'theirs\n' });
  conflictingMerge(path);
  write(path, { 'a.txt': 'both\n' });
  await save(path);
  await save(path);
  expect(git(path, 'rev-parse', 'HEAD:lib')).toBe(pointer);

  git(path, 'submodule', 'update');
  git(join(path, 'lib'), 'checkout', old);
  await save(path);
  expect(git(path, 'rev-parse', 'HEAD:lib')).toBe(old);
});
