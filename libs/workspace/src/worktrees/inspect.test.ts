import { rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { commit, emptyRepository, git, localRepository, open, write } from '../testing/sandbox.js';
import { inspectWorktrees } from './inspect.js';

test('a fresh worktree has no work of its own, and other branches are not reported', async () => {
  const repository = await localRepository();
  await open(repository, 1);
  for (const branch of ['other-1/fix', 'acme-1/my-notes', 'acme-3', 'acme-x/fix', 'acme-2-notes'])
    git(repository.root, 'branch', branch);
  commit(repository.root, { 'later.txt': '' });
  expect(await inspectWorktrees(repository, 'ACME')).toEqual([
    { identifier: 'ACME-1', dirty: false, changedFiles: [], merged: true, commit: expect.any(String) },
  ]);
  expect(await inspectWorktrees(await emptyRepository(), 'ACME')).toEqual([]);
});

test('changed files are those committed, staged, edited, deleted and new, under any name', async () => {
  const repository = await localRepository({
    'old.txt': 'old\n',
    'before.txt': 'b\n',
    'edit.txt': '',
    'gone/x.txt': 'x',
    '.gitignore': '*.log',
  });
  git(repository.root, 'config', 'status.showUntrackedFiles', 'no');
  const { path } = await open(repository, 1);
  git(path, 'mv', 'old.txt', 'new.txt');
  commit(path, { 'tab\t"é".txt': '' });
  git(path, 'mv', 'before.txt', 'after.txt');
  rmSync(join(path, 'gone'), { recursive: true });
  write(path, { 'edit.txt': 'edited', '-dir/line\nbreak 日本.txt': '', 'ignored.log': '' });
  commit(repository.root, { 'only-on-main.txt': '' });
  const [report] = await inspectWorktrees(repository, 'ACME');
  expect(report).toMatchObject({ dirty: true, merged: false });
  expect(report?.changedFiles).toEqual([
    '-dir/line\nbreak 日本.txt',
    'after.txt',
    'before.txt',
    'edit.txt',
    'gone/x.txt',
    'new.txt',
    'old.txt',
    'tab\t"é".txt',
  ]);
});

test('times come from its own commits and its changed files', async () => {
  const repository = await localRepository();
  const { path } = await open(repository, 1);
  process.env.GIT_COMMITTER_DATE = '2020-01-02T03:04:05Z';
  commit(path, { 'b.txt': '' });
  delete process.env.GIT_COMMITTER_DATE;
  // Only Linux allows a name that is not UTF-8.
  const draft = Buffer.concat([Buffer.from(`${path}/draft`), Buffer.from(process.platform === 'linux' ? [0xff] : [])]);
  writeFileSync(draft, '');
  utimesSync(draft, new Date('2021-01-01Z'), new Date('2021-01-01Z'));
  expect(await inspectWorktrees(repository, 'ACME')).toMatchObject([
    { lastCommitAt: '2020-01-02T03:04:05.000Z', lastChangeAt: '2021-01-01T00:00:00.000Z' },
  ]);
});

test("a branch stacked on another does not report the other's work as its own", async () => {
  const repository = await localRepository();
  commit((await open(repository, 1)).path, { 'one.txt': '' });
  write((await open(repository, 2, { base: 'acme-1/fix' })).path, { 'two.txt': '' });
  const [, second] = await inspectWorktrees(repository, 'ACME');
  expect(second).toMatchObject({ changedFiles: ['two.txt'], lastCommitAt: undefined, merged: false });
});

test('a leftover branch is reported until and after it is squashed', async () => {
  const repository = await localRepository();
  const { path } = await open(repository, 1);
  commit(path, { 'b.txt': 'b' });
  rmSync(path, { recursive: true });
  expect(await inspectWorktrees(repository, 'ACME')).toMatchObject([
    { dirty: false, changedFiles: ['b.txt'], merged: false },
  ]);
  commit(repository.root, { 'b.txt': 'b' }, 'Squash');
  expect(await inspectWorktrees(repository, 'ACME')).toEqual([
    { identifier: 'ACME-1', dirty: false, changedFiles: [], merged: true, commit: expect.any(String) },
  ]);
});

test('the index is left alone even when a refresh is due, and a damaged one counts as dirty', async () => {
  const repository = await localRepository();
  const { path } = await open(repository, 1);
  await open(repository, 2);
  const index = join(git(path, 'rev-parse', '--absolute-git-dir'), 'index');
  utimesSync(join(path, 'a.txt'), 1, 1);
  const { ino } = statSync(index);
  expect(await inspectWorktrees(repository, 'ACME')).toMatchObject([{ dirty: false }, { dirty: false }]);
  expect(statSync(index).ino).toBe(ino);
  writeFileSync(index, 'damaged');
  expect(await inspectWorktrees(repository, 'ACME')).toMatchObject([{ dirty: true, merged: false }, { dirty: false }]);
});

test("a flood of files fits in one request, and does not crowd out another issue's", async () => {
  const repository = await localRepository();
  const folder = Array(3).fill('d'.repeat(240)).join('/');
  write(
    (await open(repository, 1)).path,
    Object.fromEntries(Array.from({ length: 1500 }, (_, index) => [`${folder}/${index}`, ''])),
  );
  write((await open(repository, 2)).path, { 'small.txt': '' });
  const reports = await inspectWorktrees(repository, 'ACME');
  expect(JSON.stringify(reports).length).toBeLessThan(1024 * 1024);
  expect(reports[0]?.changedFiles.length).toBeGreaterThan(1000);
  expect(reports[1]?.changedFiles).toEqual(['small.txt']);
});
