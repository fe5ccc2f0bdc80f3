import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { commit, git, localRepository, read, repositoryWithSubmodule, write } from '../testing/sandbox.js';
import { discardWarmWorktrees, inWarmWorktree } from './warm.js';

const setup = 'mkdir -p deps && cat needs.txt schema/* > deps/all';
const files = { '.gitignore': 'deps\nout\n.env\n', '.worktreeinclude': '.env\n', 'needs.txt': 'a', 'schema/one': '1' };
const shell = (cwd: string, command: string) => execFileSync('sh', ['-c', command], { cwd, env: process.env });

/** Prepares the worktree for the repository's newest commit, as a new lander would. */
function prepare(repository, command = setup) {
  return inWarmWorktree(repository, { commit: git(repository.root, 'rev-parse', 'HEAD') }, async (worktree) => {
    let ranSetup = false;
    await worktree.setUp(command, async () => (ranSetup = Boolean(shell(worktree.path, command))));
    return { ranSetup, path: worktree.path };
  });
}

async function warmed() {
  const repository = await localRepository({ ...files, 'src/main': 'old', 'src/é "x"': '' });
  write(repository.root, { '.env': 'mine' });
  return { repository, root: repository.root, path: (await prepare(repository)).path };
}

test('what the setup made stays, and all that the tests left goes', async () => {
  const { repository, root, path } = await warmed();
  expect(git(path, 'diff-files')).toBe('');
  shell(path, `mkdir out empty deps/cache; touch out/x stray "$(printf 'src/\\377')"; echo edit > needs.txt`);
  git(path, 'switch', '-c', 'made-by-a-test');
  const before = git(root, 'rev-parse', 'HEAD');
  commit(root, { 'src/main': 'new', 'src/more': '', top: '' });

  expect(await prepare(repository)).toEqual({ ranSetup: false, path });
  expect(git(path, 'status', '--porcelain', '--ignored')).toBe('!! .env\n!! deps/');
  expect([readdirSync(join(path, 'deps')), existsSync(join(path, 'empty'))]).toEqual([['all'], false]);
  expect([read(path, 'src/main'), git(root, 'rev-parse', 'made-by-a-test')]).toEqual(['new', before]);
  expect([await discardWarmWorktrees(repository), existsSync(path)]).toEqual([[path], false]);
});

test.each([
  ['a file that it read changes', ({ root }) => commit(root, { 'needs.txt': 'b' }), 'b1'],
  ['a folder that it listed gains a file', ({ root }) => commit(root, { 'schema/two': '2' }), 'a12'],
  ['a lock file appears', ({ root }) => commit(root, { 'web/yarn.lock': '' }), 'a1'],
  ['an included file changes', ({ root }) => write(root, { '.env': 'else' }), 'a1'],
  ['the tests changed what it made', ({ path }) => write(path, { 'deps/all': 'a9' }), 'a1'],
  ['the tests deleted what it made', ({ path }) => shell(path, 'rm -r deps'), 'a1'],
  ['the worktree is gone', ({ root, path }) => git(root, 'worktree', 'remove', '--force', path), 'a1'],
  ['a killed git left its lock', ({ path }) => shell(path, 'touch "$(git rev-parse --git-dir)/index.lock"'), 'a1'],
])('the setup runs again when %s', async (_, change, made) => {
  const shop = await warmed();
  change(shop);
  const { ranSetup, path } = await prepare(shop.repository);
  expect([ranSetup, read(path, 'deps/all'), read(path, '.env')]).toEqual([true, made, read(shop.root, '.env')]);
});

test('another setup starts from nothing, and one that edits tracked files runs each time', async () => {
  const { repository } = await warmed();
  const editing = 'echo b >> needs.txt';
  await prepare(repository, editing);
  const { ranSetup, path } = await prepare(repository, editing);
  expect([ranSetup, existsSync(join(path, 'deps')), read(path, 'needs.txt')]).toEqual([true, false, 'ab\n']);
});

test('a worktree with submodules is made anew', async () => {
  const { repository } = await repositoryWithSubmodule();
  write((await prepare(repository, 'true')).path, { 'lib/left': '' });
  const { ranSetup, path } = await prepare(repository, 'true');
  expect([ranSetup, readdirSync(join(path, 'lib')).sort()]).toEqual([true, ['.git', 'lib.txt']]);
});

test('a lander that never lets go of the worktree holds up no other', async () => {
  const { repository, path } = await warmed();
  await inWarmWorktree(repository, { commit: 'main' }, async () => {
    const spare = (await prepare(repository)).path;
    expect([await discardWarmWorktrees(repository), existsSync(path)]).toEqual([[spare], true]);
  });
});

test('npm ci runs again for a source file only where its scripts build that', async () => {
  const manifest = (scripts: object) => JSON.stringify({ name: 'shop', scripts });
  const lock = JSON.stringify({ name: 'shop', lockfileVersion: 3, packages: { '': { name: 'shop' } } });
  const repository = await localRepository({ 'package.json': manifest({}), 'package-lock.json': lock, 'src/a': '' });
  const runsAfter = async (changes: Record<string, string>) => {
    commit(repository.root, changes);
    return (await prepare(repository, 'npm ci --offline --no-audit --no-update-notifier')).ranSetup;
  };
  expect([await runsAfter({}), await runsAfter({ 'src/a': '1', 'src/b': '' })]).toEqual([true, false]);
  await runsAfter({ 'package.json': manifest({ prepare: 'cat src/a > built' }) });
  expect([await runsAfter({ 'src/b': '1' }), await runsAfter({ 'src/a': '2' })]).toEqual([false, true]);
}, 60_000);
