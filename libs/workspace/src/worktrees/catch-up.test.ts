import { expect, test } from '@jest/globals';
import { fetchRemote, findBase } from '../repository/base.js';
import { commit, git, issue, open, read, team, write } from '../testing/sandbox.js';
import { catchUp, lagBehindBase } from './catch-up.js';
import { driftOf } from './drift.js';
import { inspectWorktrees } from './inspect.js';
import { readIssueRecord, updateIssueRecord } from './issue-record.js';
import { leaveReviewedCommit, showReviewedCommit } from './reviewed-commit.js';

const { identifier, branch } = issue(1);
const lines = (first: string, last: string) => `${first}\n2\n3\n4\n5\n6\n${last}\n`;

async function working() {
  const { push, clone } = await team({ 'a.txt': lines('1', '7') });
  const repository = await clone();
  const { path } = await open(repository, 1);
  const advance = async (files: Record<string, string>) => {
    const made = push(files);
    await fetchRemote(repository);
    return made;
  };
  const align = async () => {
    const lag = await lagBehindBase(repository, identifier);
    return lag && (await catchUp(repository, lag)).join();
  };
  return { repository, path, advance, align };
}

test('work that came back gets its conflict set up, which is no activity of anyone', async () => {
  const { repository, path, advance, align } = await working();
  commit(path, { 'a.txt': lines('mine', '7') });
  await advance({ 'a.txt': lines('theirs', '7'), 'other.txt': '' });
  expect(await align()).toBeUndefined();

  updateIssueRecord(repository, identifier, { needsBase: true });
  expect(await align()).toContain('Resolve the conflicts in "a.txt"');
  expect(read(path, 'a.txt')).toMatch(/^<{7} .*\nmine\n={7}\ntheirs\n/);
  const [report] = await inspectWorktrees(repository, 'ACME');
  expect([report.dirty, report.lastChangeAt, report.lastCommitAt]).toEqual([true, undefined, undefined]);
  expect(report.changedFiles).toEqual(['a.txt']);

  // The next holder finds the merge as it was left.
  updateIssueRecord(repository, identifier, { needsBase: true });
  expect(await align()).toMatch(/under way.*"a.txt"/);
});

test('a file with markers of its own is not held against the next handover', async () => {
  const { repository, path, advance, align } = await working();
  commit(path, { 'a.txt': 'mine', 'fixture.txt': '<<<<<<< mine\n' });
  await advance({ 'a.txt': 'theirs', 'fixture.txt': 'theirs\n' });
  updateIssueRecord(repository, identifier, { needsBase: true });
  await align();
  expect(readIssueRecord(repository, identifier)!.conflicts).toEqual(['a.txt']);
});

test('uncommitted work stays as it is, and the merge follows once it is committed', async () => {
  const { repository, path, advance, align } = await working();
  commit(path, { 'b.txt': 'one' });
  write(path, { 'a.txt': lines('draft', '7') });
  await advance({ 'a.txt': lines('1', 'theirs') });
  updateIssueRecord(repository, identifier, { needsBase: true });
  expect(await align()).toMatch(/uncommitted changes.* merge origin\/main$/);
  expect(read(path, 'a.txt')).toBe(lines('draft', '7'));
  commit(path, {});
  expect(await align()).toContain('has merged origin/main');
  expect(read(path, 'a.txt')).toBe(lines('draft', 'theirs'));
});

test("an empty branch moves to the base, and begun work takes in a blocker's", async () => {
  const { repository, path, advance, align } = await working();
  const first = await advance({ 'b.txt': '' });
  await align();
  expect(git(path, 'rev-parse', 'HEAD')).toBe(first);

  commit(path, { 'own.txt': '' });
  const second = await advance({ 'c.txt': 'blocker' });
  updateIssueRecord(repository, identifier, { blockerCommits: [first] });
  expect(await align()).toBeUndefined();
  updateIssueRecord(repository, identifier, { blockerCommits: [first, second] });
  await align();
  expect(read(path, 'c.txt')).toBe('blocker');
});

test('drift names the shared files, and which of them would conflict', async () => {
  const { repository, path, advance } = await working();
  const work = {
    commit: commit(path, { 'a.txt': lines('mine', '7'), 'b.txt': 'mine' }),
    changedFiles: ['a.txt', 'b.txt'],
  };
  const drift = async (since?: string) => driftOf(repository, work, { base: await findBase(repository), since });
  await advance({ 'other.txt': '' });
  expect(await drift()).toBeUndefined();
  const clean = await advance({ 'a.txt': lines('1', 'theirs') });
  expect(await drift()).toEqual({ files: ['a.txt'], conflicts: [], isNews: true });
  await advance({ 'other.txt': 'again' });
  expect((await drift(clean))!.isNews).toBe(false);
  await advance({ 'b.txt': 'theirs' });
  expect(await drift(clean)).toEqual({ files: ['a.txt', 'b.txt'], conflicts: ['b.txt'], isNews: true });
});

test("a reviewer in the author's worktree sees the handed-over commit, and the later one is kept", async () => {
  const { repository, path } = await working();
  const [handedOver, later] = [commit(path, { 'b.txt': 'handed over' }), commit(path, { 'b.txt': 'later' })];
  updateIssueRecord(repository, identifier, { handedOver });
  await showReviewedCommit(repository, identifier);
  expect(read(path, 'b.txt')).toBe('handed over');
  await leaveReviewedCommit(repository, identifier);
  expect([git(path, 'branch', '--show-current'), git(path, 'rev-parse', 'HEAD')]).toEqual([branch, later]);

  write(path, { 'b.txt': 'draft' });
  expect(await showReviewedCommit(repository, identifier)).toEqual([expect.stringContaining('differs from it')]);
  expect(read(path, 'b.txt')).toBe('draft');
});
