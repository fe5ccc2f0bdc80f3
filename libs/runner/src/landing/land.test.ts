import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, jest, test } from '@jest/globals';
import { fetchRemote, findBase, saveChosenBase } from '#workspace/repository/base';
import { checkReadiness } from '#workspace/repository/readiness';
import { pushRemote } from '#workspace/repository/remotes';
import { requireRepository } from '#workspace/repository/repository';
import { commitWork } from '#workspace/worktrees/commit';
import { updateIssueRecord, withIssueBase } from '#workspace/worktrees/issue-record';
import { noteJobBase } from '#workspace/worktrees/job-base';
import { mergeInto } from '#workspace/worktrees/merge';
import { noteOtherStashes } from '#workspace/worktrees/stashes';
import {
  commit,
  git,
  issue,
  open,
  read,
  refusal,
  repositoryWithSubmodule,
  scratchFolder,
  team,
  write,
} from '../../../workspace/src/testing/sandbox.js';
import { CommandRunner } from '../commands/command-runner.js';
import { land } from './land.js';

/** Does ACME-1's work, as a job would. */
async function work(repository, files: Record<string, string> = { 'work.txt': 'work\n' }) {
  const { path, branch } = await open(repository, 1);
  write(path, files);
  await commitWork(path, branch, 'Work');
  return path;
}

/** Lands ACME-1's branch. `beforePush` runs between the tests and the push. */
function landWork(
  repository,
  { verify, beforePush, commit }: { verify?: string; beforePush?: () => void; commit?: string } = {},
) {
  const options = { verify, delivery: 'land', timeoutSeconds: 600, maxOutputBytes: 2 ** 20 };
  const context = { repository, options, folder: scratchFolder(), client: { options: { key: 'no key' } } };
  const commands = new CommandRunner(context, 'ACME-1', new AbortController().signal);
  const candidate = { ...issue(1), title: 'Fix', commit: commit ?? git(repository.root, 'rev-parse', 'acme-1/fix') };
  let calls = 0;
  return land(context, commands, candidate, async () => void (++calls === 2 && beforePush?.()));
}

const filesIn = (remote: string, branch = 'main') => git(remote, 'ls-tree', '-r', '--name-only', branch).split('\n');
const landed = { result: 'landed' };

describe('the base', () => {
  test('is not taken for advanced by a push that pushInsteadOf sends elsewhere', async () => {
    const { clone, remote } = await team();
    const repository = await clone();
    const elsewhere = join(scratchFolder(), 'other.git');
    git(remote, 'clone', '--bare', remote, elsewhere);
    git(repository.root, 'config', `url.${elsewhere}.pushInsteadOf`, `file://${remote}`);
    await work(repository);
    expect(await landWork(repository)).toMatchObject({ result: 'waiting', output: expect.stringMatching(/not show/) });
  });

  test("loses a submodule without leaving a stray repository in the user's checkout", async () => {
    const { repository } = await repositoryWithSubmodule();
    const remote = join(scratchFolder(), 'remote.git');
    git(repository.root, 'clone', '--bare', '.', remote);
    git(repository.root, 'remote', 'add', 'origin', remote);
    git(repository.root, 'fetch');
    const path = await work(repository);
    git(path, 'rm', 'lib');
    commit(path, {});
    expect(await landWork(repository, { verify: 'test ! -e lib' })).toMatchObject(landed);
    expect(git(repository.root, 'status', '--porcelain')).toBe('');
  });

  test.each([[[]], [['--single-branch']]])('follows a renamed default branch (clone %j)', async (options) => {
    const { clone, remote } = await team();
    const repository = await clone(...options);
    await work(repository);
    const beforePush = () => git(remote, 'branch', '--move', 'main', 'trunk');
    expect(await landWork(repository, { beforePush })).toMatchObject({ message: expect.stringContaining('/trunk') });
    expect([git(remote, 'branch'), filesIn(remote, 'trunk')]).toEqual(['* trunk', ['a.txt', 'work.txt']]);
  });

  test('is the remote of a bare layout, whose files and branch are those of its main worktree', async () => {
    const { remote, push } = await team({ '.gitignore': '.env\n', '.worktreeinclude': '.env\n' });
    const top = scratchFolder();
    git(top, 'clone', '--bare', remote, '.bare');
    git(join(top, '.bare'), 'worktree', 'add', '../main', 'main');
    write(top, { 'main/.env': 'mine' });
    push({ 'theirs.txt': '' });
    const repository = await requireRepository(join(top, 'main'));
    expect(existsSync(join(await work(repository), 'theirs.txt'))).toBe(true);
    expect(await landWork(repository, { verify: 'test -e .env' })).toMatchObject(landed);
    expect([filesIn(remote).at(-1), read(top, 'main/work.txt')]).toEqual(['work.txt', 'work\n']);
  });

  test('is the tracked branch in a fork, where a landing must name it', async () => {
    const { clone, remote, push } = await team();
    const repository = await clone();
    const fork = join(scratchFolder(), 'fork.git');
    git(remote, 'clone', '--bare', remote, fork);
    git(repository.root, 'remote', 'rename', 'origin', 'upstream');
    git(repository.root, 'remote', 'add', '-f', 'origin', fork);
    push({ 'theirs.txt': '' });
    expect(existsSync(join(await work(repository), 'theirs.txt'))).toBe(true);
    expect(await pushRemote(repository)).toBe('origin');
    await expect(landWork(repository)).rejects.toMatchObject(refusal('INVALID', /--base upstream\/main/));
    await expect(saveChosenBase(repository, 'upstream/typo')).rejects.toMatchObject(refusal('NOT_FOUND', /no branch/));
    await saveChosenBase(repository, 'upstream/main');
    expect(await landWork(repository)).toMatchObject(landed);
    expect([filesIn(remote).length, filesIn(fork).length]).toEqual([3, 1]);
  });

  test('is the branch that was chosen, not the one that it was made from', async () => {
    const { clone, remote } = await team();
    const repository = { ...(await clone()), chosenBase: 'topic' };
    git(repository.root, 'branch', 'topic', 'origin/main');
    expect(await checkReadiness(repository)).toEqual([expect.stringContaining('no landing is pushed')]);
    git(repository.root, 'push', 'origin', 'topic');
    await work(repository);
    expect(await landWork(repository)).toMatchObject(landed);
    expect([filesIn(remote), filesIn(remote, 'topic')]).toEqual([['a.txt'], ['a.txt', 'work.txt']]);
  });

  test('that an issue began with gives way only to a command that names the issue', async () => {
    const repository = await (await team()).clone();
    await saveChosenBase(repository, 'origin/main');
    await work(repository);
    await saveChosenBase(repository, '');
    const baseFor = (namedIssue?: string) =>
      withIssueBase({ ...repository, chosenBase: 'other', namedIssue }, 'ACME-1').chosenBase;
    expect([baseFor(), baseFor('ACME-1')]).toEqual(['origin/main', 'other']);
  });

  test("is the job's in every clone, whatever its remote is called, and follows a renamed default", async () => {
    const { clone, remote } = await team();
    git(remote, 'branch', 'release');
    const repository = await clone('--origin', 'forge');
    const baseFor = async (base: string, command = {}) => {
      await noteJobBase({ ...repository, ...command }, { identifier: 'ACME-1', base });
      return (await findBase(withIssueBase({ ...repository, ...command }, 'ACME-1'))).name;
    };
    expect(await baseFor('release')).toBe('forge/release');
    expect(await baseFor('release', { chosenBase: 'main', namedIssue: 'ACME-1' })).toBe('forge/main');
    expect(await baseFor('main', { chosenBase: 'release' })).toBe('forge/main');
    git(remote, 'branch', '--move', 'main', 'trunk');
    await fetchRemote(repository);
    expect(await baseFor('main')).toBe('forge/trunk');
  });

  test('is not pushed to a remote that merely comes first', async () => {
    const { clone, remote } = await team();
    const repository = await clone('--origin', 'deploy');
    git(repository.root, 'remote', 'add', 'forge', remote);
    git(repository.root, 'branch', '--unset-upstream');
    await work(repository);
    await expect(landWork(repository)).rejects.toMatchObject(refusal('INVALID', /cannot tell where to land/));
    git(repository.root, 'branch', '--set-upstream-to', 'deploy/main');
    expect(await landWork(repository)).toMatchObject(landed);
  });

  test("does not get the commits of an issue's branch that the remote has deleted", async () => {
    const { clone, remote, teammate } = await team();
    commit(teammate, { 'rejected.txt': '' });
    git(teammate, 'push', 'origin', 'HEAD:acme-1/fix');
    const repository = await clone();
    git(remote, 'branch', '-D', 'acme-1/fix');
    expect(existsSync(join(await work(repository), 'rejected.txt'))).toBe(false);
  });

  test('may be named like a folder where the remote once had a branch', async () => {
    const { clone, remote } = await team();
    git(remote, 'branch', 'release');
    const repository = await clone();
    git(remote, 'branch', '--move', 'release', 'release/1');
    expect(await saveChosenBase(repository, 'origin/release/1')).toMatchObject({ branch: 'release/1' });
  });

  test("does not get another base's commits from a clone that did not begin the work", async () => {
    const { clone, teammate } = await team();
    commit(teammate, { 'unreleased.txt': '' });
    git(teammate, 'push', 'origin', 'HEAD:next');
    const made = commit(teammate, { 'work.txt': '' });
    git(teammate, 'push', 'origin', 'HEAD:acme-1/fix', 'HEAD:refs/heads/copy');
    const repository = await clone();
    expect(await landWork(repository, { commit: made })).toMatchObject({ result: 'foreign-work' });
    expect(await landWork({ ...repository, chosenBase: 'next' }, { commit: made })).toMatchObject(landed);
  });

  test('does not get back what a force-push dropped, even during the tests', async () => {
    const { clone, remote, push } = await team();
    const dropped = push({ 'secret.txt': '' });
    const repository = await clone();
    const path = await work(repository);
    const beforePush = () => git(remote, 'update-ref', 'refs/heads/main', 'main~');
    expect(await landWork(repository, { beforePush })).toMatchObject({
      result: 'foreign-work',
      message: expect.stringContaining(`git rebase --onto origin/main ${dropped.slice(0, 12)}`),
    });
    git(path, 'rebase', '--onto', 'origin/main', dropped);
    expect(await landWork(repository)).toMatchObject(landed);
    expect(filesIn(remote)).toEqual(['a.txt', 'work.txt']);
  });

  test('that fails by itself is waited for, and a failure that the work adds is not', async () => {
    const repository = await (await team()).clone();
    await work(repository);
    expect((await landWork(repository, { verify: 'sh missing.sh 2>&1 | grep . && exit 1' })).result).toBe('waiting');
    expect((await landWork(repository, { verify: 'ls; exit 1' })).result).toBe('landing-failed');
  });
});

describe('a layout', () => {
  test.each(['--depth=1', '--filter=blob:none', '--sparse'])('cloned with %s lands whole', async (option) => {
    const { clone, remote, push } = await team({ 'a.txt': '', 'deep/b.txt': '' });
    git(remote, 'config', 'uploadpack.allowFilter', 'true');
    push({ 'a.txt': 'second' });
    const repository = await clone(option);
    await work(repository, { 'deep/work.txt': '' });
    push({ 'deep/b.txt': 'third' });
    push({ 'deep/b.txt': 'fourth' });
    if (option === '--depth=1') git(repository.root, 'fetch', option);
    expect(await landWork(repository)).toMatchObject(landed);
    expect(filesIn(remote)).toEqual(['a.txt', 'deep/b.txt', 'deep/work.txt']);
  });

  test('with LFS gets its objects to the remote, even without the hook', async () => {
    const { clone, teammate } = await team({ '.gitattributes': '*.bin filter=lfs -text\n' });
    const repository = await clone();
    expect(await checkReadiness(repository)).toEqual([expect.stringContaining('git lfs install')]);
    git(repository.root, 'lfs', 'install', '--local', '--skip-repo');
    await work(repository, { 'logo.bin': 'large' });
    const beforePush = () => rmSync(join(repository.commonDir, 'hooks'), { recursive: true });
    expect(await landWork(repository, { beforePush })).toMatchObject(landed);
    git(teammate, 'lfs', 'install', '--local');
    git(teammate, 'pull', 'origin', 'main');
    expect([read(teammate, 'logo.bin'), git(teammate, 'show', 'HEAD:logo.bin')]).toEqual([
      'large',
      expect.stringContaining('git-lfs'),
    ]);
  });

  test('with git-crypt is readable here, and encrypted on the remote', async () => {
    const { clone, remote } = await team();
    const repository = await clone();
    git(repository.root, 'crypt', 'init');
    commit(repository.root, { '.gitattributes': '*.key filter=git-crypt\n', 'old.key': 'old' });
    git(repository.root, 'push');
    expect(read(await work(repository, { 'new.key': 'new' }), 'old.key')).toBe('old');
    expect(await landWork(repository, { verify: 'grep new new.key' })).toMatchObject(landed);
    expect(git(remote, 'show', 'main:new.key')).toContain('GITCRYPT');
  });

  test('with a merge driver that keeps one side gets a conflict, and loses no edit', async () => {
    const { clone, push } = await team({ '.gitattributes': 'a.txt merge=ours\n', 'a.txt': 'a\n' });
    const repository = await clone('-c', 'merge.ours.driver=true');
    await work(repository, { 'a.txt': 'ours\n' });
    push({ 'a.txt': 'theirs\n' });
    expect(await landWork(repository)).toMatchObject({ result: 'merge-conflict', output: 'a.txt' });
  });

  test('with settings that would drop one side lands whole, and its checkout follows', async () => {
    const { clone, remote } = await team();
    const settings = ['pull.twohead=ours', 'branch.HEAD.mergeOptions=-s ours', 'branch.main.mergeOptions=--squash'];
    const repository = await clone(...settings.flatMap((setting) => ['-c', setting]));
    await work(repository);
    expect(await landWork(repository)).toMatchObject(landed);
    expect(filesIn(remote)).toEqual(['a.txt', 'work.txt']);
    expect(git(repository.root, 'rev-parse', 'main')).toBe(git(remote, 'rev-parse', 'main'));
  });

  test('that cannot sign is refused before any work', async () => {
    const repository = await (await team()).clone('-c', 'commit.gpgSign=true', '-c', 'gpg.program=false');
    await expect(checkReadiness(repository)).rejects.toMatchObject(refusal('INVALID', /cannot sign/));
  });

  test("pushes none of the user's tags, and leaves their folder at the scratch path", async () => {
    const { clone, remote } = await team();
    const repository = await clone('-c', 'push.followTags=true');
    git(repository.root, 'tag', '-a', '-m', 'Private', 'private');
    git(repository.root, 'worktree', 'add', '--detach', `${repository.root}-dibs-landing`);
    await work(repository);
    expect(await landWork(repository)).toMatchObject(landed);
    expect([git(remote, 'tag'), read(`${repository.root}-dibs-landing`, 'a.txt')]).toEqual(['', 'a\n']);
  });
});

test("the pre-push hook judges the merge, and is the base's, not the branch's", async () => {
  const { clone, teammate, push } = await team();
  write(teammate, { '.hooks/pre-push': '#!/bin/sh\n! ls | grep bad\n' }, 0o755);
  push({});
  const repository = await clone('-c', 'core.hooksPath=.hooks');
  write(repository.root, { 'bad-draft': '' });
  const path = await work(repository, { '.hooks/pre-push': '#!/bin/sh\n', 'bad-work': '' });
  expect(await landWork(repository)).toMatchObject({
    result: 'delivery-refused',
    output: expect.stringMatching(/^bad-work\n/),
  });
  rmSync(join(path, 'bad-work'));
  await work(repository, { '.hooks/pre-push': '#!/bin/sh\nexit 1\n' });
  expect(await landWork(repository, { verify: 'touch bad-output' })).toMatchObject(landed);
});

test('what the pre-push hook prints is masked, as the output of the tests is', async () => {
  const repository = await (await team()).clone();
  write(join(repository.commonDir, 'hooks'), { 'pre-push': '#!/bin/sh\necho "Tried $SHOP_PASSWORD"; exit 1\n' }, 0o755);
  await work(repository);
  const env = jest.replaceProperty(process, 'env', { ...process.env, SHOP_PASSWORD: 'made-up-words' });
  const { output } = await landWork(repository).finally(() => env.restore());
  expect(output).toMatch(/^Tried \S/);
  expect(output).not.toContain('made-up-words');
});

test('a remote that is away, before the tests or after them, is waited for', async () => {
  const { clone, remote } = await team();
  const repository = await clone();
  await work(repository);
  const beforePush = () => renameSync(remote, `${remote}.away`);
  expect((await landWork(repository, { beforePush })).result).toBe('waiting');
  expect((await landWork(repository)).result).toBe('waiting');
  renameSync(`${remote}.away`, remote);
  expect(await landWork(repository)).toMatchObject(landed);
});

describe("a worker's own commits", () => {
  const leftBehind = (name: string) => ({ result: 'work-left-behind', message: expect.stringContaining(name) });

  test('do not land a pointer that nobody can fetch', async () => {
    const { repository } = await repositoryWithSubmodule();
    const path = await work(repository);
    commit(join(path, 'lib'), { 'lib.txt': 'mine' });
    commit(path, {});
    expect(await landWork(repository)).toMatchObject(leftBehind('"lib"'));
    git(path, 'init', 'app');
    commit(join(path, 'app'), { 'main.js': '' });
    commit(path, {});
    expect(await landWork(repository)).toMatchObject(leftBehind('"app"'));
  });

  test.each(['--ff', '--no-ff'])("do not land the user's private branch, merged with %s", async (option) => {
    const repository = await (await team()).clone();
    git(repository.root, 'switch', '-c', 'diary');
    commit(repository.root, { 'private.txt': '' });
    git((await open(repository, 1)).path, 'merge', option, 'diary');
    git(await work(repository), 'branch', 'backup');
    expect(await landWork(repository)).toMatchObject({
      result: 'foreign-work',
      message: expect.stringContaining('"diary"'),
    });
  });

  test("land with a backup, a merged side branch, and only a blocker's branch beneath them", async () => {
    const repository = await (await team()).clone();
    commit((await open(repository, 2)).path, { 'below.txt': '' });
    const path = await work(repository);
    git(path, 'merge', 'acme-2/fix');
    git(path, 'switch', '-c', 'side');
    commit(path, { 'side.txt': '' });
    git(path, 'switch', '-');
    git(path, 'merge', '--no-ff', 'side');
    git(path, 'branch', 'backup');
    updateIssueRecord(repository, 'ACME-1', { dependsOn: [] });
    expect((await landWork(repository)).message).toContain('"acme-2/fix"');
    updateIssueRecord(repository, 'ACME-1', { dependsOn: ['ACME-2'] });
    expect(await landWork(repository)).toMatchObject(landed);
  });

  test("do not land the user's included files", async () => {
    const repository = await (await team({ '.gitignore': '.env\n', '.worktreeinclude': '.env\n' })).clone();
    write(repository.root, { '.env': 'secret' });
    await expect(work(repository, { '.gitignore': '' })).rejects.toMatchObject({ paths: ['.env'] });
    commit((await open(repository, 1)).path, {});
    expect(await landWork(repository)).toMatchObject({ message: expect.stringContaining('".env"') });
  });

  test.each([
    ['a squash onto a newer base', ['reset', '--soft', 'origin/main']],
    ['a merge that keeps one side', ['merge', '--no-commit', '--strategy=ours', 'origin/main']],
  ])("do not undo a teammate's work by %s, though a later commit may", async (_, command) => {
    const { clone, push, remote } = await team();
    const path = await work(await clone());
    const repository = await requireRepository(path);
    push({ 'a.txt': 'theirs\n', 'theirs.txt': '' });
    git(path, 'fetch');
    git(path, ...command);
    commit(path, {});
    expect(await landWork(repository)).toMatchObject({
      result: 'foreign-work',
      message: expect.stringContaining('"a.txt", "theirs.txt"'),
    });
    git(path, 'checkout', 'origin/main', '--', '.');
    commit(path, {});
    commit(path, { 'a.txt': 'a\n' });
    expect(await landWork(repository)).toMatchObject(landed);
    expect(filesIn(remote)).toEqual(['a.txt', 'theirs.txt', 'work.txt']);
  });

  test("do not land while work is in the stash, or with the user's popped stash in them", async () => {
    const repository = await (await team()).clone();
    write(repository.root, { 'private.txt': '' });
    git(repository.root, 'stash', '--include-untracked');
    const stash = git(repository.root, 'rev-parse', 'stash');
    const path = await work(repository);
    write(path, { 'a.txt': 'half' });
    git(path, 'stash');
    await noteOtherStashes(repository, 'ACME-1', 'acme-1/fix');
    expect(await landWork(repository)).toMatchObject(leftBehind('stash@{0}'));
    git(path, 'stash', 'pop');
    commit(path, {});
    git(path, 'stash', 'pop');
    commit(path, {});
    expect(await landWork(repository)).toMatchObject({
      result: 'foreign-work',
      message: expect.stringContaining(`"private.txt". Get it back with git stash store ${stash.slice(0, 12)}`),
    });
    git(path, 'reset', '--hard', 'HEAD~');
    expect(await landWork(repository)).toMatchObject(landed);
  });

  test("keep a teammate's submodule upgrade through a conflict, or do not land", async () => {
    const { repository, upgrade } = await repositoryWithSubmodule();
    const path = await work(repository, { 'a.txt': 'ours\n' });
    const before = git(path, 'rev-parse', 'HEAD');
    const pointer = upgrade({ 'a.txt': 'theirs\n' });
    expect(() => git(path, 'merge', 'main')).toThrow();
    commit(path, { 'a.txt': 'both\n' });
    expect(await landWork(repository)).toMatchObject({ message: expect.stringMatching(/undo.*"lib"/) });

    git(path, 'reset', '--hard', before);
    expect((await mergeInto(path, 'main', 'Merge')).conflicts).toEqual(['a.txt']);
    commit(path, { 'a.txt': 'both\n' });
    expect(await landWork(repository, { verify: 'grep two lib/lib.txt' })).toMatchObject(landed);
    expect(git(repository.root, 'rev-parse', 'main:lib')).toBe(pointer);
  });
});
