import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { removeWorktree } from '../worktrees/cleanup.js';
import { stashesOn } from '../worktrees/stashes.js';
import {
  commit,
  git,
  localRepository,
  open,
  read,
  refusal,
  repositoryWithSubmodule,
  scratchFolder,
  write,
} from '../testing/sandbox.js';
import { worktreeOf } from '../testing/sandboxed-worktree.js';
import { requireSandbox } from './bubblewrap.js';

const home = process.env.HOME!;

test('another system has no sandbox', async () => {
  await expect(requireSandbox('darwin')).rejects.toMatchObject(refusal('UNAVAILABLE', /needs Linux/));
});

(process.platform === 'linux' ? describe : describe.skip)('in a sandbox', () => {
  test('commits, the index and stash entries come out, and other branches are only kept aside', async () => {
    const repository = await localRepository();
    const { path, branch, run } = await worktreeOf(repository);
    const { notices } = await run(`
      git switch -qc side && git commit -q --allow-empty -m Aside && git switch -q -
      echo b > b.txt && git add . && git commit -qm 'Add b' && git branch -f main && git tag v1
      echo later > a.txt && git stash -q
      git mv b.txt "c $(printf '\\377').txt"`);
    expect(git(path, 'log', '--format=%s')).toBe('Add b\nChange files');
    expect(git(path, 'status', '--short')).toBe('R  b.txt -> "c \\377.txt"');
    expect(git(path, 'for-each-ref', '--format=%(refname:short) %(subject)', 'refs/heads', 'refs/tags')).toBe(
      `${branch} Add b\nmain Change files`,
    );
    expect(git(path, 'log', '-1', '--format=%s', /refs\S+\w/.exec(notices[0])[0])).toBe('Aside');
    expect(await stashesOn(repository, branch)).toHaveLength(1);
    await run('git stash pop -q');
    expect([await stashesOn(repository, branch), read(path, 'a.txt')]).toEqual([[], 'later\n']);
  });

  test('a merge can begin in one and end in the next, even if the runner was killed', async () => {
    const repository = await localRepository();
    const { path, run, start, save } = await worktreeOf(repository);
    commit(repository.root, { 'a.txt': 'theirs\n' });
    await start('echo ours > a.txt && git commit -qam Ours && ! git merge main');
    await run('git diff --name-only --diff-filter=U | grep a.txt');
    await expect(save()).rejects.toMatchObject({ obstacle: 'conflicts' });
    await run('echo both > a.txt && git add a.txt');
    await save();
    expect(git(path, 'log', '-2', '--no-walk', '--format=%s', 'HEAD^1')).toMatch(/^Ours/);
    expect(git(path, 'rev-parse', 'HEAD^2')).toBe(git(path, 'rev-parse', 'main'));
  });

  test("a killed runner's work comes out when the worktree is next opened or removed, and a live one's does not", async () => {
    const repository = await localRepository();
    const { path, branch, start, abandon } = await worktreeOf(repository);
    const subjects = (...refs) => git(path, 'log', '--format=%s', ...refs, '--not', 'main');
    const live = await start('git commit -q --allow-empty -m Live');
    await open(repository, 1);
    expect(subjects('HEAD')).toBe('');
    await live.leave();

    await abandon('git commit -q --allow-empty -m Killed && echo {} > .mcp.json');
    expect((await open(repository, 1)).warnings).toEqual([expect.stringContaining('Moved ".mcp.json"')]);
    expect(subjects('HEAD')).toBe('Killed\nLive');

    await abandon('git commit -q --allow-empty -m Overtaken && echo later > a.txt && git stash -q');
    commit(path, {}, 'By hand');
    await removeWorktree(repository, 'ACME-1');
    expect([subjects('HEAD'), subjects('--glob=refs/dibs/kept')]).toEqual([
      'By hand\nKilled\nLive',
      'Overtaken\nKilled\nLive',
    ]);
    expect(await stashesOn(repository, branch)).toHaveLength(1);
  });

  test('a rebase that stopped leaves none of its commands, and what a test commits is forgotten', async () => {
    const { path, gitDir, run, save } = await worktreeOf(await localRepository());
    await run('git commit -q --allow-empty -m Test', { keepsCommits: false });
    expect(git(path, 'log', '--format=%s')).toBe('Change files');
    await run('git commit -q --allow-empty -m One && ! git rebase -q --exec false --exec "touch ran" main');
    expect(existsSync(join(gitDir, 'rebase-merge'))).toBe(false);
    await expect(save()).rejects.toMatchObject({ obstacle: 'off-branch' });
  });

  test('no repository in the worktree makes git outside run a command', async () => {
    const { repository } = await repositoryWithSubmodule();
    const { path, run, save } = await worktreeOf(repository);
    const scratch = scratchFolder();
    const plant = `plant() {
      git init -q "$1" && git -C "$1" commit -q --allow-empty -m One &&
      git -C "$1" config core.fsmonitor 'touch ${scratch}/ran; false'
    }`;
    const { stdout } = await run(
      `${plant}
      git -C lib log --format=%s
      if git -C lib config core.fsmonitor x || echo x > lib/.git || mv lib moved; then exit 1; fi
      plant inner && plant ${scratch}/far && git add inner && ln -s ${scratch}/far far
      git update-index --add --cacheinfo 160000,$(git -C far rev-parse HEAD),far`,
      { writable: [scratch] },
    );
    expect(stdout).toBe('Change files\n');
    await expect(save()).rejects.toMatchObject({ code: 'CONFLICT' });
    git(path, 'update-index', '--force-remove', 'far');
    await expect(save()).rejects.toMatchObject({ obstacle: 'left-behind' });
    expect(existsSync(join(scratch, 'ran'))).toBe(false);
    git(join(scratch, 'far'), 'status');
    expect(existsSync(join(scratch, 'ran'))).toBe(true);
  });

  test('what a setup has cloned or cached is there for the tests, and only for them', async () => {
    write(home, { '.npm/mine': '', '.cache/ms-playwright/browser': 'A browser\n' });
    const { path, run } = await worktreeOf(await localRepository({ '.gitignore': 'deps\n' }));
    const setup = { keepsCommits: false };
    await run('git init -q deps/one && echo Cached > ~/.npm/mine && mkdir -p ~/.cache/go-build ~/.new-tool', setup);
    expect([existsSync(join(path, 'deps/one/.git')), read(home, '.npm/mine')]).toEqual([false, '']);
    const { stdout } = await run('test -d deps/one/.git && cat ~/.npm/mine ~/.cache/ms-playwright/browser', setup);
    expect(stdout).toBe('Cached\nA browser\n');
    await run('echo Shared > ~/.npm/mine', { ...setup, policy: { writable: [join(home, '.npm')] } });
    expect(read(home, '.npm/mine')).toBe('Shared\n');
  });

  test('logins are hidden wherever settings and links put them', async () => {
    const repository = await localRepository();
    write(home, {
      'dotfiles/key': 'SECRET',
      'keys/deploy': 'SECRET',
      'keys/public': 'Public\n',
      'my logins': 'SECRET',
      '.ssh/config': 'Host *\n  IdentityFile ~/keys/deploy\n',
      '.npmrc': 'fund=false\n//registry.example.invalid/:_authToken=SECRET\n',
    });
    symlinkSync(join(home, 'dotfiles/key'), join(home, '.ssh/id_ed25519'));
    git(repository.root, 'config', 'credential.helper', `store --file "${home}/my logins"`);
    git(repository.root, 'config', 'http.extraHeader', 'Authorization: SECRET');
    git(repository.root, 'config', 'url.https://SECRET@example.invalid/.insteadOf', 'short:');
    git(repository.root, 'remote', 'add', 'origin', 'https://me:SECRET@example.invalid/a.git');
    const { run } = await worktreeOf(repository);
    const script =
      'grep -rs SECRET ~ "$(git rev-parse --git-common-dir)" || cat ~/.npmrc ~/keys/*; git remote get-url origin';
    expect((await run(script)).stdout).toBe('fund=false\n\nPublic\nhttps://example.invalid/a.git\n');
  });

  test('hooks among the files stay as they are, also through links and the index', async () => {
    const repository = await localRepository({
      '.husky/pre-commit': 'true\n',
      'agents/settings.json': '{}',
      'tools/clean': 'cat',
    });
    symlinkSync('agents', join(repository.root, '.claude'));
    commit(repository.root, {});
    git(repository.root, 'config', 'core.hooksPath', '.husky/_');
    git(repository.root, 'config', 'filter.tidy.clean', 'sh ./tools/clean %f');
    mkdirSync(join(repository.root, '.husky/_'));
    const { path, run, save } = await worktreeOf(repository);
    const { notices } = await run(`
      if echo x > .husky/pre-commit || mv .husky old || echo x > .claude/settings.json; then exit 1; fi
      if echo x > tools/clean; then exit 1; fi
      git update-index --add --cacheinfo 100755,$(echo x | git hash-object -w --stdin),.husky/pre-push
      git update-index --skip-worktree .husky/pre-push && git commit -qm Plant
      rm .claude && mkdir .claude && echo x | tee .claude/settings.json .mcp.json`);
    expect(notices).toEqual([expect.stringMatching(/Moved ".mcp.json", ".claude" to /)]);
    await save();
    expect(git(path, 'diff', '--name-only', 'main')).toBe('');
    await run('echo x > .husky/pre-commit', { policy: { writable: ['.husky'] } });
  });
});
