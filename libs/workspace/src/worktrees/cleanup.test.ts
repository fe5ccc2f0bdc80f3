import { chmodSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { clonedRepository, commit, git, localRepository, open, otherProcess, write } from '../testing/sandbox.js';
import { removeWorktree } from './cleanup.js';
import { occupy } from './occupancy.js';
import { recognizeBranches } from './ownership.js';

async function squashedIssue() {
  const repository = await localRepository({ 'a.txt': 'a\n', '.gitignore': 'build/\n' });
  const { path } = await open(repository, 1);
  commit(path, { 'b.txt': 'b\n' });
  git(repository.root, 'merge', '--squash', 'acme-1/fix');
  git(repository.root, 'commit', '-m', 'Squash');
  return {
    repository,
    path,
    branches: () => git(repository.root, 'branch', '--list', '--format=%(refname:short)', 'acme-*'),
  };
}

test('a merged, clean and free worktree goes, with its branch and no other', async () => {
  const { repository, path, branches } = await squashedIssue();
  git(repository.root, 'branch', 'acme-11/other');
  for (const folder of [path, repository.root]) write(folder, { 'build/output': '' });
  expect((await removeWorktree(repository, 'ACME-1', { dryRun: true })).outcome).toBe('removable');
  expect(existsSync(path)).toBe(true);
  expect(await removeWorktree(repository, 'acme-1')).toEqual({
    identifier: 'ACME-1',
    outcome: 'removed',
    paths: [path],
    branches: ['acme-1/fix'],
    reasons: [],
  });
  expect([existsSync(path), branches()]).toEqual([false, 'acme-11/other']);
  expect((await removeWorktree(repository, 'ACME-1')).outcome).toBe('absent');
});

test('a commit that was left on no branch is kept, and named', async () => {
  const { repository, path } = await squashedIssue();
  git(path, 'switch', '--detach');
  const stranded = commit(path, { 'c.txt': '' });
  git(path, 'switch', '-');
  const { outcome, leftovers } = await removeWorktree(repository, 'ACME-1');
  expect([outcome, git(repository.root, 'rev-parse', ...leftovers!.refs!)]).toEqual(['removed', stranded]);
});

test('a read-only folder goes too', async () => {
  const { repository, path } = await squashedIssue();
  for (const folder of [path, repository.root]) write(folder, { 'build/cache/module': '' });
  chmodSync(join(path, 'build/cache'), 0o555);
  expect((await removeWorktree(repository, 'ACME-1')).outcome).toBe('removed');
});

test('the merged branch of a deleted worktree goes', async () => {
  const { repository, path, branches } = await squashedIssue();
  rmSync(path, { recursive: true });
  expect((await removeWorktree(repository, 'ACME-1')).outcome).toBe('removed');
  expect(branches()).toBe('');
});

type Issue = Awaited<ReturnType<typeof squashedIssue>>;
const hide =
  (flag: string) =>
  ({ path }: Issue) => (git(path, 'update-index', flag, 'a.txt'), write(path, { 'a.txt': 'edit' }));

test.each<[string, string, (issue: Issue) => unknown]>([
  ['an edit', 'dirty', ({ path }) => write(path, { 'a.txt': 'edit' })],
  [
    'a new file that status is set to hide',
    'dirty',
    ({ path }) => (git(path, 'config', 'status.showUntrackedFiles', 'no'), write(path, { new: '' })),
  ],
  ['an assume-unchanged edit', 'dirty', hide('--assume-unchanged')],
  ['a skip-worktree edit', 'dirty', hide('--skip-worktree')],
  ['a later commit', 'unmerged', ({ path }) => commit(path, { 'c.txt': '' })],
  ['a detached commit', 'unmerged', ({ path }) => (git(path, 'switch', '--detach'), commit(path, { 'c.txt': '' }))],
  [
    'a commit on its branch, while detached',
    'unmerged',
    ({ path }) => (commit(path, { 'c.txt': '' }), git(path, 'switch', '--detach', 'main')),
  ],
  [
    'a stopped rebase',
    'in-progress',
    ({ path }) => git(path, '-c', 'sequence.editor=echo break >', 'rebase', '-i', 'main'),
  ],
  ['a lock', 'locked', ({ path }) => git(path, 'worktree', 'lock', path)],
  ['a lost link', 'git-refused', ({ path }) => rmSync(join(path, '.git'))],
  [
    'a damaged index',
    'git-refused',
    ({ path }) => write(git(path, 'rev-parse', '--absolute-git-dir'), { index: 'damaged' }),
  ],
  [
    'a worktree in an ignored folder',
    'occupied',
    ({ path }) => git(path, 'worktree', 'add', '--detach', 'build/inner'),
  ],
  [
    'a marked agent',
    'occupied',
    async ({ repository, path }) => occupy(repository, path, { pid: (await otherProcess()).pid, label: 'agent' }),
  ],
  ['an unmarked process', 'occupied', ({ path }) => otherProcess(path)],
])('%s keeps it: %s', async (_, code, arrange) => {
  const issue = await squashedIssue();
  await arrange(issue);
  expect(await removeWorktree(issue.repository, 'ACME-1', { leaving: true })).toMatchObject({
    outcome: 'kept',
    reasons: [{ code }],
  });
  expect([existsSync(join(issue.path, 'a.txt')), issue.branches()]).toEqual([true, 'acme-1/fix']);
});

test('the caller may stand in it only when leaving', async () => {
  const { repository, path } = await squashedIssue();
  const before = process.cwd();
  process.chdir(path);
  try {
    expect((await removeWorktree(repository, 'ACME-1')).reasons).toMatchObject([{ code: 'occupied' }]);
    expect((await removeWorktree(repository, 'ACME-1', { leaving: true })).outcome).toBe('removed');
  } finally {
    process.chdir(before);
  }
});

test('the main checkout stays', async () => {
  const repository = await localRepository();
  git(repository.root, 'switch', '-c', 'acme-1/fix');
  await recognizeBranches(repository, 'ACME', async () => 'acme-1/fix');
  expect(await removeWorktree(repository, 'ACME-1')).toMatchObject({
    outcome: 'kept',
    reasons: [{ code: 'main-checkout' }],
  });
});

test('with a remote, a merge counts once it is pushed', async () => {
  const { repository, origin } = await clonedRepository();
  commit((await open(repository, 1)).path, { 'b.txt': '' });
  git(repository.root, 'merge', 'acme-1/fix');
  expect((await removeWorktree(repository, 'ACME-1')).reasons[0]?.message).toMatch(
    /not in origin\/develop. Merge and push it/,
  );
  git(origin, 'switch', '--detach');
  git(repository.root, 'push');
  expect((await removeWorktree(repository, 'ACME-1')).outcome).toBe('removed');
});

test('a side branch with commits that did not land is named, and a backup is not', async () => {
  const { repository, path } = await squashedIssue();
  git(path, 'branch', 'backup');
  git(path, 'switch', '-c', 'side');
  commit(path, { 'c.txt': '' });
  git(path, 'switch', '-');
  expect((await removeWorktree(repository, 'ACME-1')).leftovers).toMatchObject({ sideBranches: ['side'] });
});

test('a worktree that was moved by hand keeps its link, and one that cannot be found is named', async () => {
  const { repository, path } = await squashedIssue();
  renameSync(path, `${path}-moved`);
  const { outcome, reasons } = await removeWorktree(repository, 'ACME-1');
  expect([outcome, reasons[0].message]).toEqual(['kept', expect.stringContaining('worktree repair')]);
  expect(git(`${path}-moved`, 'branch', '--show-current')).toBe('acme-1/fix');
  rmSync(`${path}-moved`, { recursive: true });
  expect(await removeWorktree(repository, 'ACME-1')).toMatchObject({
    outcome: 'removed',
    leftovers: { missing: path },
  });
});
