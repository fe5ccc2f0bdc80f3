import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { requireRepository } from '../repository/repository.js';
import {
  clonedRepository,
  commit,
  emptyRepository,
  git,
  issue,
  localRepository,
  open,
  otherProcess,
  read,
  refusal,
  scratchFolder,
  write,
} from '../testing/sandbox.js';
import { issueOfFolder } from './issue-names.js';
import { listWorktrees } from './list.js';
import { occupy, vacate } from './occupancy.js';
import { planWorktree } from './plan.js';
import { fromPs } from './processes.js';
import { freePortRange } from './record.js';

describe('a new worktree', () => {
  test("is a sibling that starts at the remote's newest commit, with no upstream", async () => {
    const { repository, origin } = await clonedRepository();
    const newest = commit(origin, { 'b.txt': '' });
    const opened = await open(repository, 27);
    expect(opened).toMatchObject({
      path: `${repository.root}-acme-27`,
      branch: 'acme-27/fix',
      source: 'base',
      warnings: [],
    });
    expect(git(opened.path, 'rev-parse', 'HEAD')).toBe(newest);
    expect(git(opened.path, 'status', '--short', '--branch')).toBe('## acme-27/fix');
    expect((await open(await requireRepository(opened.path), 28)).path).toBe(`${repository.root}-acme-28`);
  });

  test('starts at a given ref, even one that begins with a dash', async () => {
    const repository = await localRepository();
    git(repository.root, 'update-ref', 'refs/heads/-old', 'HEAD');
    commit(repository.root, { 'b.txt': '' });
    expect(readdirSync((await open(repository, 1, { base: '-old' })).path).sort()).toEqual(['.git', 'a.txt']);
  });

  test('is made offline, with a warning', async () => {
    const { repository, origin } = await clonedRepository();
    rmSync(origin, { recursive: true });
    expect(await open(repository, 1)).toMatchObject({
      source: 'base',
      warnings: [expect.stringMatching(/Could not fetch/)],
    });
  });

  test('is refused with no commit, a bad name, or a folder in the way', async () => {
    await expect(open(await emptyRepository(), 1)).rejects.toMatchObject(refusal('INVALID', /first commit/));
    const repository = await localRepository();
    for (const branch of ['--force', 'main', 'acme-1/a..b', 'acme-11/fix']) {
      await expect(open(repository, 1, { branch })).rejects.toMatchObject(refusal('INVALID', /no branch for ACME-1/));
    }
    await expect(open(repository, 1, { identifier: '../x-1' })).rejects.toMatchObject(refusal('INVALID', /identifier/));
    write(`${repository.root}-acme-1`, { 'mine.txt': 'mine' });
    await expect(open(repository, 1)).rejects.toMatchObject(refusal('CONFLICT', /Move it away/));
    expect(git(repository.root, 'branch', '--list', 'acme-*')).toBe('');
  });

  test('can be made by the shell command, and is completed when opened', async () => {
    const repository = await localRepository({ '.gitignore': '.env\n', '.worktreeinclude': '.env\n' });
    write(repository.root, { '.env': 'secret' });
    const branch = "acme-1/-$(touch${IFS}pwned);'`x`";
    const { command, path } = await planWorktree(repository, { identifier: ' acme-1 ', branch });
    const cwd = scratchFolder();
    const output = execFileSync('sh', ['-c', `${command} && pwd && git branch --show-current`], {
      cwd,
      env: process.env,
    });
    expect(output.toString()).toBe(`${path}\n${branch}\n`);
    expect(readdirSync(cwd)).toEqual([]);
    expect((await planWorktree(repository, { ...issue(1), branch })).command).toMatch(/^cd '/);
    expect(await open(repository, 1, { branch })).toMatchObject({ source: 'worktree', branch });
    expect(read(path, '.env')).toBe('secret');
  });
});

describe('resuming', () => {
  test('reuses the worktree as it was left, wherever it is', async () => {
    const repository = await localRepository();
    const first = await open(repository, 1);
    write(first.path, { 'draft.txt': 'draft' });
    const moved = join(scratchFolder(), 'moved');
    git(repository.root, 'worktree', 'move', first.path, moved);
    expect(await open(repository, 1)).toMatchObject({ path: moved, source: 'worktree', ports: first.ports });
    expect(read(moved, 'draft.txt')).toBe('draft');
  });

  test('reuses the local branch of a deleted worktree', async () => {
    const repository = await localRepository();
    const { path } = await open(repository, 1);
    commit(path, { 'work.txt': 'work' });
    rmSync(path, { recursive: true });
    expect(await open(repository, 1, { base: 'main' })).toMatchObject({
      path,
      source: 'local-branch',
      warnings: [expect.stringMatching(/not used/), expect.stringMatching(/was missing/)],
    });
    expect(read(path, 'work.txt')).toBe('work');
  });

  test.each([[[]], [['--single-branch']]])(
    "takes a teammate's pushed branch, and later its newer commits (clone %j)",
    async (options) => {
      const { repository, origin } = await clonedRepository(...options);
      git(origin, 'switch', '-c', 'acme-1/fix');
      commit(origin, { 'work.txt': 'one' });
      const { path, source } = await open(repository, 1);
      expect([source, read(path, 'work.txt')]).toEqual(['remote-branch', 'one']);

      commit(origin, { 'work.txt': 'two' });
      expect((await open(repository, 1)).warnings).toEqual([
        expect.stringMatching(/has commits that acme-1\/fix lacks/),
      ]);
      git(repository.root, 'worktree', 'remove', path);
      expect(await open(repository, 1)).toMatchObject({ source: 'local-branch', warnings: [] });
      expect(read(path, 'work.txt')).toBe('two');
    },
  );
});

describe('occupancy', () => {
  test('keeps others out until the occupant leaves or dies', async () => {
    const repository = await localRepository();
    const agent = await otherProcess();
    const occupant = { pid: agent.pid, label: 'agent' };
    const { path } = await open(repository, 1, { occupant });
    await expect(open(repository, 1)).rejects.toMatchObject(refusal('CONFLICT', new RegExp(`process ${agent.pid}`)));
    await vacate(repository, path, agent.pid);
    expect((await planWorktree(repository, issue(1))).source).toBe('worktree');
    await occupy(repository, path, occupant);
    await expect(planWorktree(repository, issue(1))).rejects.toMatchObject({ code: 'CONFLICT' });
    await agent.kill();
    expect((await open(repository, 1)).source).toBe('worktree');
  });

  test('is not inherited by a later process with the same pid, and refuses a newer format', async () => {
    const repository = await localRepository();
    const { pid } = await otherProcess();
    const { path } = await open(repository, 1, { occupant: { pid, label: 'agent' } });
    const marks = join(git(path, 'rev-parse', '--absolute-git-dir'), 'dibs/occupants');
    write(marks, {
      [`${pid}.json`]: JSON.stringify({ ...JSON.parse(read(marks, `${pid}.json`)), started: 'earlier' }),
    });
    expect((await open(repository, 1)).source).toBe('worktree');
    write(marks, { 'next.json': '{"version":2}' });
    await expect(open(repository, 1)).rejects.toMatchObject(refusal('INVALID', /newer Dibs/));
  });

  test('goes to exactly one of several agents that race', async () => {
    const repository = await localRepository();
    const agents = await Promise.all([1, 2, 3, 4].map(() => otherProcess()));
    const results = await Promise.allSettled(
      agents.map(({ pid }) => open(repository, 1, { occupant: { pid, label: 'agent' } })),
    );
    const losers = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
    expect(losers).toMatchObject(Array(3).fill(refusal('CONFLICT', /still working/)));
  });

  test('can be read from ps, where there is no /proc', async () => {
    const agent = await otherProcess();
    expect(fromPs(agent.pid)).toMatchObject({ pid: agent.pid, started: fromPs(agent.pid)?.started });
    await agent.kill();
    expect(fromPs(agent.pid)).toBeUndefined();
  });
});

describe('preparing', () => {
  test('copies only ignored files that .worktreeinclude names', async () => {
    const repository = await localRepository({
      '.gitignore': '*.env\ncache/\n',
      '.worktreeinclude': '*.env\n!no.env\nnotes.txt\n',
    });
    write(repository.root, { 'a b/-x.env': 'x', ':y.env': 'y', 'no.env': '', 'cache/big': '', 'notes.txt': '' });
    const { path, warnings } = await open(repository, 1);
    expect(git(path, 'ls-files', '--others').split('\n')).toEqual([':y.env', 'a b/-x.env']);
    expect([git(path, 'status', '--short'), warnings]).toEqual(['', []]);
  });

  test("never copies through a branch's symbolic link", async () => {
    const repository = await localRepository({ '.gitignore': '*.env\n', '.worktreeinclude': '*.env\n' });
    const outside = scratchFolder();
    git(repository.root, 'switch', '-c', 'acme-1/fix');
    symlinkSync(outside, join(repository.root, 'config'));
    commit(repository.root, {});
    git(repository.root, 'switch', 'main');
    write(repository.root, { 'config/secret.env': 'secret', 'top.env': 'top' });
    const { path, warnings } = await open(repository, 1);
    expect([readdirSync(outside), read(path, 'top.env'), warnings]).toEqual([
      [],
      'top',
      [expect.stringMatching(/symbolic link/)],
    ]);
  });

  test('gives each worktree its own ports, also when two hash alike', async () => {
    const repository = await localRepository();
    const opened = await Promise.all([1, 2, 3].map((number) => open(repository, number)));
    const taken = opened.map(({ ports }) => ports.first);
    expect(new Set(taken).size).toBe(3);
    expect(taken).not.toContain(freePortRange(opened[0]!.path, await listWorktrees(repository)).first);
  });

  test('runs the setup command until it has once succeeded', async () => {
    const repository = await localRepository();
    const failed = await open(repository, 1, { setup: { command: 'echo broken >&2; exit 3' } });
    expect(failed).toMatchObject({
      setup: { ok: false, exitCode: 3, outputTail: 'broken\n' },
      warnings: [expect.stringMatching(/setup/)],
    });
    const setup = { command: 'echo "$DIBS_ISSUE $DIBS_PORT_FIRST" >> log' };
    const { path, ports } = await open(repository, 1, { setup });
    await open(repository, 1, { setup });
    expect(read(path, 'log')).toBe(`ACME-1 ${ports.first}\n`);
  });

  test('stops a setup command that hangs or is cancelled', async () => {
    const repository = await localRepository();
    const command = 'echo begun; sleep 600; touch late';
    const cancel = new AbortController();
    for (const setup of [
      { command, timeoutMs: 50 },
      { command, signal: cancel.signal, onOutput: () => cancel.abort() },
    ]) {
      const opened = await open(repository, 1, { setup });
      expect(opened.setup).toMatchObject({ ok: false, exitCode: null });
      expect(existsSync(join(opened.path, 'late'))).toBe(false);
    }
  });
});

test('a folder belongs to the issue of its branch, or when detached, of its name', async () => {
  const repository = await localRepository();
  const { path } = await open(repository, 27);
  mkdirSync(join(path, 'sub'));
  expect(await issueOfFolder(join(path, 'sub'), 'acme')).toBe('ACME-27');
  git(path, 'switch', '--detach');
  expect(await issueOfFolder(path, 'ACME')).toBe('ACME-27');
  expect(await issueOfFolder(path, 'OTHER')).toBeUndefined();
  expect(await issueOfFolder(repository.root, 'ACME')).toBeUndefined();
  expect(await issueOfFolder(scratchFolder(), 'ACME')).toBeUndefined();
});
