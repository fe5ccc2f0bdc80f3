import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import {
  commit,
  git,
  issue,
  localRepository,
  open,
  read,
  refusal,
  repositoryWithSubmodule,
  write,
} from '../testing/sandbox.js';
import { rewritingFiles } from './checkout.js';
import { removeWorktree } from './cleanup.js';
import { commitWork } from './commit.js';
import { trashOf } from './link.js';
import { inspectWorktrees } from './inspect.js';
import { describeLeftovers } from './leftovers.js';
import { recognizeBranches } from './ownership.js';
import { planWorktree } from './plan.js';

const files = { 'a.txt': 'whole\n', 'b.txt': 'b\n', 'c/d.txt': 'd\n' };

function staleLock(folder: string, name: string) {
  write(folder, { [name]: '' });
  utimesSync(join(folder, name), 1, 1);
}

/** What a kill in the middle of `git worktree add` leaves. */
async function halfMade() {
  const repository = await localRepository(files);
  const path = `${repository.root}-acme-1`;
  git(repository.root, 'worktree', 'add', '--no-checkout', '-b', 'acme-1/fix', path);
  const gitDir = git(path, 'rev-parse', '--absolute-git-dir');
  write(gitDir, { locked: 'initializing\n' });
  staleLock(gitDir, 'index.lock');
  write(path, { 'a.txt': 'wh', 'b.txt': 'b\n' });
  await recognizeBranches(repository, 'ACME', async () => 'acme-1/fix');
  return { repository, path, gitDir };
}

describe('after a kill', () => {
  test('a half-made worktree is no change, cannot be committed, and is finished', async () => {
    const { repository, path } = await halfMade();
    expect(await inspectWorktrees(repository, 'ACME')).toMatchObject([{ dirty: false, changedFiles: [] }]);
    await expect(commitWork(path, 'acme-1/fix', 'Save')).rejects.toMatchObject({ code: 'CONFLICT' });
    expect((await planWorktree(repository, issue(1))).command).toContain('dibs worktree ACME-1');
    expect((await open(repository, 1)).warnings).toEqual([expect.stringMatching(/half-made.*Moved "a.txt"/)]);
    expect([git(path, 'status', '--porcelain'), read(path, 'c/d.txt')]).toEqual(['', 'd\n']);
    expect(git(path, 'worktree', 'list')).not.toContain('locked');
  });

  test("a closed issue's half-made worktree is removed", async () => {
    const { repository, path } = await halfMade();
    expect(await removeWorktree(repository, 'ACME-1')).toMatchObject({ leftovers: { movedAside: ['a.txt'] } });
    expect(existsSync(path)).toBe(false);
  });

  test('a worktree that never got its HEAD is made again, past a stale lock on its branch', async () => {
    const { repository, path, gitDir } = await halfMade();
    for (const file of ['a.txt', 'b.txt']) rmSync(join(path, file));
    write(gitDir, { commondir: '', HEAD: `${'0'.repeat(40)}\n` });
    staleLock(repository.commonDir, 'refs/heads/acme-1/fix.lock');
    await open(repository, 1);
    write(path, { 'new.txt': '' });
    expect((await commitWork(path, 'acme-1/fix', 'Save')).added).toEqual(['new.txt']);
  });

  test('a checkout that fails part of the way, inside the main checkout, is done again', async () => {
    const repository = await localRepository({ ...files, '.gitattributes': 'b.txt filter=flaky' });
    write(repository.commonDir, { 'info/exclude': '/nested\n*.env\n' });
    write(repository.root, { '.worktreeinclude': '*.env', 'top.env': 'top' });
    for (const [key, value] of Object.entries({ smudge: 'false', clean: 'cat', required: 'true' }))
      git(repository.root, 'config', `filter.flaky.${key}`, value);
    const nested = (number: number) => ({ path: join(repository.root, 'nested', `acme-${number}`) });
    await expect(open(repository, 1, nested(1))).rejects.toMatchObject(refusal('CONFLICT', /flaky/));
    write(trashOf(nested(1).path), { 'inner.env': '' });
    git(repository.root, 'config', 'filter.flaky.smudge', 'cat');
    for (const { path } of await Promise.all([1, 2].map((number) => open(repository, number, nested(number)))))
      expect([git(path, 'status', '--porcelain', '--ignored'), read(path, 'b.txt')]).toEqual(['!! top.env', 'b\n']);
  });

  test('a merge that was cut short is undone, not committed', async () => {
    const repository = await localRepository(files);
    const { path, gitDir } = await open(repository, 1);
    const killed = rewritingFiles(gitDir, async () => {
      rmSync(join(path, 'b.txt'));
      throw new Error('killed');
    });
    await expect(killed).rejects.toThrow();
    await expect(commitWork(path, 'acme-1/fix', 'Save')).rejects.toMatchObject(refusal('CONFLICT', /not fully/));
    await open(repository, 1);
    expect(read(path, 'b.txt')).toBe('b\n');
  });

  test.each(['removed', 'made again'])('a half-removed worktree is %s', async (ending) => {
    const repository = await localRepository(files);
    const { path } = await open(repository, 1);
    renameSync(path, trashOf(path));
    rmSync(join(trashOf(path), 'b.txt'));
    staleLock(repository.commonDir, 'packed-refs.lock');
    await (ending === 'removed' ? removeWorktree(repository, 'ACME-1') : open(repository, 1));
    expect([existsSync(trashOf(path)), existsSync(join(path, 'b.txt'))]).toEqual([false, ending !== 'removed']);
  });
});

describe('removing', () => {
  test('moves aside small ignored files that are nowhere else, and names the large ones', async () => {
    const repository = await localRepository({ '.gitignore': '*.env\nmodules/\nnotes/\n', 'src/a.txt': '' });
    write(repository.root, { 'same.env': 'same', 'edited.env': 'before' });
    const { path } = await open(repository, 1);
    write(path, { 'same.env': 'same', 'edited.env': 'after!', 'src/.env': 'only here', 'notes/plan': '' });
    write(path, Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`modules/${index}`, ''])));
    git(join(path, 'src'), 'init');
    const { outcome, leftovers } = await removeWorktree(repository, 'ACME-1');
    expect([outcome, leftovers!.movedAside.sort(), leftovers!.deleted]).toEqual([
      'removed',
      ['edited.env', 'notes/plan', 'src/.env', 'src/.git'],
      ['modules'],
    ]);
    expect(read(leftovers!.folder!, 'src/.env')).toBe('only here');
    expect(describeLeftovers(leftovers!)).toMatch(/"src\/.env".*"modules"/);
  });

  test('takes a checked-out submodule with it, unless that has work of its own', async () => {
    const { repository } = await repositoryWithSubmodule();
    const { path } = await open(repository, 1);
    const lib = join(path, 'lib');
    expect(read(lib, 'lib.txt')).toBe('one\n');
    git(lib, 'switch', '-c', 'idea');
    commit(lib, { 'idea.txt': '' });
    git(lib, 'switch', '--detach', 'HEAD~');
    expect((await removeWorktree(repository, 'ACME-1')).reasons).toMatchObject([{ code: 'unmerged' }]);
    git(lib, 'branch', '-D', 'idea');
    mkdirSync(join(lib, 'empty'));
    expect((await removeWorktree(repository, 'ACME-1')).outcome).toBe('removed');
    expect(readdirSync(join(repository.root, 'lib'))).toContain('lib.txt');
  });
});

test("the user's post-checkout hook runs once in a new worktree", async () => {
  const repository = await localRepository();
  write(repository.commonDir, { 'hooks/post-checkout': '#!/bin/sh\ncat a.txt >> seen\n' }, 0o755);
  await open(repository, 1);
  expect(read((await open(repository, 1)).path, 'seen')).toBe('a\n');
});
