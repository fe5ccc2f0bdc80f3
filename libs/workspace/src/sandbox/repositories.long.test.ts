import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { commit, git, localRepository, read, team } from '../testing/sandbox.js';
import { worktreeOf } from '../testing/sandboxed-worktree.js';

const onLinux = process.platform === 'linux' ? describe : describe.skip;
const withLfs = spawnSync('git', ['lfs', 'version']).status === 0 ? test : test.skip;

onLinux('a commit comes out of a sandbox whole', () => {
  test.each(['--depth=1', '--filter=blob:none', '--sparse'])('in a clone made with %s', async (option) => {
    const { remote, push, clone } = await team({ 'a.txt': 'a\n', 'deep/b.txt': 'b\n' });
    git(remote, 'config', 'uploadpack.allowFilter', 'true');
    push({ 'a.txt': 'newer\n' });
    const repository = await clone(option);
    const { path, run, save } = await worktreeOf(repository);
    push({ 'deep/b.txt': 'theirs\n' });
    git(repository.root, 'pull');
    await run('echo c > c.txt && git add c.txt && git commit -qm Mine && git merge -q --no-edit origin/main');
    await save();
    expect(git(path, 'diff', '--name-status', 'origin/main', 'HEAD')).toBe('A\tc.txt');
    expect(existsSync(join(path, 'deep'))).toBe(option !== '--sparse');
    git(path, 'fsck');
  });

  withLfs('with its LFS objects', async () => {
    const repository = await localRepository();
    git(repository.root, 'lfs', 'install', '--local');
    git(repository.root, 'lfs', 'track', '*.bin');
    commit(repository.root, { 'old.bin': 'Old\n' });
    const { path, run } = await worktreeOf(repository);
    await run(
      'rm old.bin && git checkout -q old.bin && cp old.bin new.bin && echo New >> new.bin && git add . && git commit -qm New',
    );
    git(repository.root, 'merge', git(path, 'rev-parse', 'HEAD'));
    expect(read(repository.root, 'new.bin')).toBe('Old\nNew\n');
  });
});
