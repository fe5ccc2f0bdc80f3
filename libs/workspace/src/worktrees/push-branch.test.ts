import { renameSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { isPushed } from '../repository/repository.js';
import { commit, git, issue, open, team, write } from '../testing/sandbox.js';
import { owePush, pushOwed } from './push-branch.js';
import { noteGrant } from './start.js';

const { identifier, branch } = issue(1);

async function working(...cloneOptions: string[]) {
  const { remote, teammate, clone } = await team();
  const repository = await clone(...cloneOptions);
  const { path } = await open(repository, 1);
  const retry = async () => (await pushOwed(repository, identifier, 30_000))?.result;
  const push = (made = git(path, 'rev-parse', 'HEAD')) => {
    owePush(repository, identifier, { branch, commit: made });
    return retry();
  };
  return { remote, teammate, repository, path, push, retry, onRemote: () => git(remote, 'rev-parse', branch) };
}

test('a rewritten branch replaces what this clone pushed, even if the remote has dropped it', async () => {
  const { remote, repository, path, push, onRemote } = await working('--single-branch');
  const first = commit(path, { 'b.txt': 'one' });
  expect([await push(), await isPushed(repository.root, first)]).toEqual(['pushed', true]);
  for (const message of ['Better', 'Best']) {
    git(path, 'commit', '--amend', '-m', message);
    expect([await push(), onRemote()]).toEqual(['pushed', git(path, 'rev-parse', 'HEAD')]);
    git(remote, 'branch', '-D', branch);
  }
});

test("someone else's commit is never overwritten, whether it was fetched or not", async () => {
  const { teammate, repository, path, push, onRemote } = await working();
  commit(path, { 'b.txt': 'one' });
  await push();
  git(teammate, 'fetch', 'origin');
  git(teammate, 'switch', branch);
  const theirs = commit(teammate, { 'c.txt': 'theirs' });
  git(teammate, 'push', 'origin', branch);

  git(path, 'commit', '--amend', '-m', 'Better');
  expect([await push(), onRemote()]).toEqual(['diverged', theirs]);
  git(repository.root, 'fetch');
  expect([await push(), onRemote()]).toEqual(['diverged', theirs]);
  git(path, 'merge', '--no-edit', `origin/${branch}`);
  expect(await push()).toBe('pushed');
});

test('a worktree that was left behind goes on from all that the next holder pushed', async () => {
  const { teammate, repository, path, push } = await working();
  commit(path, { 'b.txt': 'one' });
  await push();
  git(teammate, 'fetch', 'origin');
  git(teammate, 'switch', branch);
  const [checkpoint, last] = [commit(teammate, { 'b.txt': 'two' }), commit(teammate, { 'b.txt': 'three' })];
  git(teammate, 'push', 'origin', branch);
  noteGrant(repository, { issue: { identifier, branch, status: 'doing' }, checkpoint: { commit: checkpoint } });
  expect((await open(repository, 1)).warnings).toEqual([]);
  expect(git(path, 'rev-parse', 'HEAD')).toBe(last);
});

test('an earlier commit of the branch does not rewind the remote', async () => {
  const { path, push, onRemote } = await working();
  const [earlier, later] = [commit(path, { 'b.txt': 'one' }), commit(path, { 'b.txt': 'two' })];
  await push();
  expect([await push(earlier), onRemote()]).toEqual(['pushed', later]);
});

test('a push stays owed while the remote is away', async () => {
  const { remote, path, push, retry, onRemote } = await working();
  const made = commit(path, { 'b.txt': 'one' });
  renameSync(remote, `${remote}.away`);
  expect(await push()).toBe('away');
  renameSync(`${remote}.away`, remote);
  expect([await retry(), onRemote(), await retry()]).toEqual(['pushed', made, undefined]);
});

test("the user's pre-push hook judges the push, and the branch cannot replace it", async () => {
  const { repository, path, push, retry } = await working();
  git(repository.root, 'config', 'core.hooksPath', 'hooks');
  write(join(repository.root, 'hooks'), { 'pre-push': '#!/bin/sh\ntest ! -e secret.txt\n' }, 0o755);
  write(join(path, 'hooks'), { 'pre-push': '#!/bin/sh\nexit 0\n' }, 0o755);
  commit(path, { 'secret.txt': '' });
  expect([await push(), await retry()]).toEqual(['refused', undefined]);
});

test('the hook, which may run the work, is given no key', async () => {
  const { repository, path, push } = await working();
  const hook = '#!/bin/sh\ntest -z "$DIBS_KEY$DIBS_SECRETS_KEY"\n';
  write(join(repository.commonDir, 'hooks'), { 'pre-push': hook }, 0o755);
  commit(path, { 'b.txt': 'one' });
  const env = jest.replaceProperty(process, 'env', { ...process.env, DIBS_KEY: 'a', DIBS_SECRETS_KEY: 'b' });
  expect(await push().finally(() => env.restore())).toBe('pushed');
});

test("no branch but the issue's own is pushed to", async () => {
  const { repository, path, retry } = await working();
  const made = commit(path, { 'b.txt': 'one' });
  for (const other of ['main', issue(2).branch])
    expect(() => owePush(repository, identifier, { branch: other, commit: made })).toThrow('is no branch for');
  expect(await retry()).toBeUndefined();
});

test('a remote with a relative path is reached from a worktree at another depth', async () => {
  const { remote, repository, path, push, onRemote } = await working();
  const nested = join(repository.root, 'nested');
  git(repository.root, 'worktree', 'move', path, nested);
  git(repository.root, 'remote', 'set-url', 'origin', relative(repository.root, remote));
  const made = commit(nested, { 'b.txt': 'one' });
  expect([await push(made), onRemote()]).toEqual(['pushed', made]);
});
