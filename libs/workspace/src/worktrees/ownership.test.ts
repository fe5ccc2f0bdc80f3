import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { commit, git, localRepository, open, refusal, scratchFolder, team, write } from '../testing/sandbox.js';
import { removeWorktree } from './cleanup.js';
import { commitWork } from './commit.js';
import { confirmMerges, inspectWorktrees } from './inspect.js';
import { recognizeBranches } from './ownership.js';
import { baseOfIssue } from './issue-record.js';
import { noteGrant } from './start.js';

test("the user's branch acme-1, in the main checkout, is neither adopted nor in the way", async () => {
  const repository = await localRepository();
  git(repository.root, 'switch', '-c', 'acme-1');
  const mine = commit(repository.root, { 'diary.txt': '' });
  const { path, branch, source } = await open(repository, 1);
  expect([branch, source, existsSync(join(path, 'diary.txt'))]).toEqual(['dibs/acme-1/fix', 'base', false]);
  expect((await open(repository, 1)).path).toBe(path);
  expect(await removeWorktree(repository, 'ACME-1')).toMatchObject({ outcome: 'removed', branches: [branch] });
  expect(git(repository.root, 'rev-parse', 'acme-1')).toBe(mine);
});

test('look-alike branches, here, on the remote or in a worktree, are not adopted, reported or deleted', async () => {
  const { clone, teammate } = await team();
  git(teammate, 'switch', '-c', 'acme-1/experiment');
  commit(teammate, { 'experiment.txt': '' });
  git(teammate, 'push', 'origin', 'HEAD');
  const repository = await clone();
  const spike = join(scratchFolder(), 'spike');
  git(repository.root, 'branch', 'acme-1/my-notes');
  git(repository.root, 'worktree', 'add', '-b', 'acme-1/spike', spike);
  await recognizeBranches(repository, 'ACME', async () => 'acme-1/fix');
  expect(await inspectWorktrees(repository, 'ACME')).toEqual([]);
  const { path, ...opened } = await open(repository, 1);
  expect(opened).toMatchObject({ branch: 'acme-1/fix', source: 'base' });
  expect(await removeWorktree(repository, 'ACME-1')).toMatchObject({ paths: [path], branches: ['acme-1/fix'] });
});

test("the issue's branch in a user's own checkout is refused, lent only to a person, and never committed", async () => {
  const repository = await localRepository();
  git(repository.root, 'switch', '-c', 'acme-1/fix');
  await expect(open(repository, 1, { mayBorrow: true })).rejects.toMatchObject(refusal('CONFLICT', /your own/));
  git(repository.root, 'switch', 'main');
  const own = join(scratchFolder(), 'mine-acme-1');
  git(repository.root, 'worktree', 'add', own, 'acme-1/fix');
  expect((await open(repository, 1, { mayBorrow: true })).path).toBe(own);
  await expect(open(repository, 1)).rejects.toMatchObject(refusal('CONFLICT', /your own checkout/));
  await expect(commitWork(own, 'acme-1/fix', 'Save')).rejects.toMatchObject({ code: 'CONFLICT' });
  expect((await removeWorktree(repository, 'ACME-1')).reasons).toMatchObject([{ code: 'own-checkout' }]);
});

test("a user's worktree at the sibling path, or one left by an earlier project, is in the way", async () => {
  const repository = await localRepository();
  git(repository.root, 'worktree', 'add', '--detach', `${repository.root}-acme-1`);
  await open(repository, 2, { branch: 'acme-2/of-another-project' });
  for (const number of [1, 2])
    await expect(open(repository, number)).rejects.toMatchObject(refusal('CONFLICT', /Move it away/));
  expect((await removeWorktree(repository, 'ACME-1')).outcome).toBe('absent');
});

test('a worktree that version 0.1 made counts, under any slug', async () => {
  const repository = await localRepository();
  const path = `${repository.root}-acme-1`;
  git(repository.root, 'worktree', 'add', '-b', 'acme-1/old-title', path);
  const record = JSON.stringify({ version: 1, ports: { first: 20_000, last: 20_019 }, setupDone: true });
  write(git(path, 'rev-parse', '--absolute-git-dir'), { 'dibs/worktree.json': record });
  expect(await inspectWorktrees(repository, 'ACME')).toMatchObject([{ identifier: 'ACME-1' }]);
  expect(await open(repository, 1)).toMatchObject({ path, branch: 'acme-1/old-title', ports: { first: 20_000 } });
  expect((await removeWorktree(repository, 'ACME-1')).outcome).toBe('removed');
});

test("a worktree whose link leads to another's git folder is not used", async () => {
  const repository = await localRepository();
  const [one, two] = await Promise.all([open(repository, 1), open(repository, 2)]);
  write(one.path, { '.git': `gitdir: ${two.gitDir}\n` });
  await expect(open(repository, 1)).rejects.toMatchObject(refusal('CONFLICT', /lost its link/));
});

describe('a handed-over commit', () => {
  const review = (repository, handedOver: string) => {
    const issue = { identifier: 'ACME-1', status: 'review' };
    noteGrant(repository, { issue, handedOver: { commit: handedOver, machine: 'laptop' }, checkpoint: null });
    return open(repository, 1);
  };

  test('is out of reach and not merged, until it is pushed under any name', async () => {
    const { clone, teammate, remote } = await team();
    const repository = await clone('--single-branch');
    git(teammate, 'switch', '-c', 'my-name');
    const first = commit(teammate, { 'work.txt': 'one' });
    expect((await review(repository, first)).warnings).toEqual([expect.stringMatching(/out of reach.*on laptop/)]);
    expect(await inspectWorktrees(repository, 'ACME')).toMatchObject([{ merged: false, commit: first }]);

    git(teammate, 'push', 'origin', 'my-name');
    const { path, warnings } = await open(repository, 1);
    expect([git(path, 'rev-parse', 'HEAD'), warnings]).toEqual([first, []]);

    git(teammate, 'commit', '--amend', '-m', 'Second round');
    git(teammate, 'push', '--force', 'origin', 'my-name');
    const second = git(teammate, 'rev-parse', 'HEAD');
    await review(repository, second);
    expect(git(path, 'rev-parse', 'HEAD')).toBe(second);

    const asked = [{ identifier: 'ACME-1', commit: second }];
    expect(await confirmMerges(repository, [], asked)).toEqual([]);
    git(remote, 'branch', '--force', 'main', first);
    git(repository.root, 'fetch');
    expect(await confirmMerges(repository, [], asked)).toMatchObject([{ merged: true, commit: second }]);
  });

  test("is what a reviewer gets, and not the branch's later tip", async () => {
    const { clone, teammate } = await team();
    git(teammate, 'switch', '-c', 'acme-1/fix');
    const handedOver = commit(teammate, { 'work.txt': '' });
    commit(teammate, { 'later.txt': '' });
    git(teammate, 'push', 'origin', 'HEAD');
    expect(git((await review(await clone(), handedOver)).path, 'rev-parse', 'HEAD')).toBe(handedOver);
  });

  test("is only named to a resumer if it is on a user's private branch", async () => {
    const repository = await localRepository();
    git(repository.root, 'switch', '-c', 'private');
    const checkpoint = { commit: commit(repository.root, { 'diary.txt': '' }) };
    noteGrant(repository, { issue: { identifier: 'ACME-1', status: 'doing' }, checkpoint });
    expect(await open(repository, 1)).toMatchObject({ source: 'base', warnings: [expect.stringMatching(/not on/)] });
  });
});

test("an issue of a project that was made anew does not get its namesake's base", async () => {
  const repository = await localRepository();
  git(repository.root, 'branch', 'release');
  await open({ ...repository, chosenBase: 'release' }, 1);
  const baseAfterGrant = async (branch: string) => {
    noteGrant(repository, { issue: { identifier: 'ACME-1', status: 'doing', branch } });
    return (await baseOfIssue(repository, 'ACME-1')).name;
  };
  expect([await baseAfterGrant('acme-1/fix'), await baseAfterGrant('acme-1/other')]).toEqual(['release', 'main']);
});
