import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { eventually } from '../cli/testing/developer.js';
import { hasEnded, waitFor, workshops } from './testing/workshop.js';

const workshop = workshops();
const hangs = waitFor('never');

test('after kill -9, a new runner resumes the worktree, with no second worker in it', async () => {
  const shop = await workshop();
  const identifier = await shop.task(`if [ -e half ]; then touch whole; else touch half; ${hangs}; fi`);
  const first = shop.start(['--land']);
  const pid = await shop.noted(`${identifier}.pid`);
  first.child.kill('SIGKILL');
  await first.exited;
  await eventually(() => hasEnded(pid));
  expect((await shop.issue(identifier)).holder).not.toBeNull();

  expect((await shop.drain(['--land'])).stderr).toContain(`${identifier} resumed`);
  expect((await shop.issue(identifier)).issue.status).toBe('done');
  expect(shop.git('ls-tree', '--name-only', 'trunk').split('\n')).toEqual(['check.sh', 'half', 'whole']);
});

test('a runner killed during a landing leaves the base as it was, and the next one lands the work once', async () => {
  const shop = await workshop({ files: { 'check.sh': `[ $DIBS_STEP = verify ] || { ${waitFor('go')}; }\n` } });
  const identifier = await shop.task('touch a');
  const [start, first] = [shop.git('rev-parse', 'trunk'), shop.start(['--land'])];
  await shop.noted(`${identifier}.pid`);
  first.child.kill('SIGKILL');
  await first.exited;
  expect(shop.git('rev-parse', 'trunk')).toBe(start);
  shop.note('go');
  await shop.drain(['--land']);
  expect([shop.git('rev-parse', 'trunk^'), (await shop.job(identifier)).state]).toEqual([start, 'closed']);
  expect(shop.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('Ctrl-C commits, checkpoints and releases', async () => {
  const shop = await workshop();
  const identifier = await shop.task(`touch half; ${hangs}`);
  const { child, exited } = shop.start();
  const pid = await shop.noted(`${identifier}.pid`);
  child.kill('SIGINT');
  expect((await exited).code).toBe(0);
  const { issue, holder, checkpoint } = await shop.issue(identifier);
  expect([issue.status, holder, hasEnded(pid)]).toEqual(['todo', null, true]);
  expect(shop.git('ls-tree', '--name-only', checkpoint.commit, 'half')).toBe('half');
});

test('the lease is renewed, and a lost claim ends the worker', async () => {
  const shop = await workshop({ settings: { leaseSeconds: 30 } });
  const identifier = await shop.task(`touch half; ${hangs}`);
  const running = shop.start(['--issue', identifier]).exited;
  const pid = await shop.noted(`${identifier}.pid`);
  const history = () => shop.owner.call('issue_history', { identifier });
  await eventually(async () => (await history()).events.filter(({ type }) => type === 'LeaseRenewed').length > 1);
  await shop.owner.call('release_issue', { identifier, force: true });
  const { code, stdout } = await running;
  expect([code, JSON.parse(stdout).issues[0].outcome, hasEnded(pid)]).toEqual([1, 'lost', true]);
  expect(existsSync(join(shop.worktree(identifier), 'half'))).toBe(true);
});

test('a worker that hangs or floods gets a named hold', async () => {
  const shop = await workshop();
  const hanging = await shop.task(`trap '' TERM; ${hangs}`);
  await shop.drain(['--timeout', '1']);
  const flooding = await shop.task('yes');
  await shop.drain(['--max-output', '1']);
  expect([(await shop.job(hanging)).holdReason, (await shop.job(flooding)).holdReason]).toEqual([
    'timed-out',
    'output-flood',
  ]);
  await eventually(() => hasEnded(shop.read(`${hanging}.pid`)));
  const log = /^ +Log: (.*)$/m.exec((await shop.issue(flooding)).comments.at(-1).body)[1];
  expect(statSync(log).size).toBeLessThan(1.1 * 2 ** 20);
});

test.each([
  ['no-such-worker', '4', ['command-missing']],
  ['echo "Not logged in"; exit 1', '1', ['worker-failed', 'worker-failed', 'worker-failed']],
])('the broken command %j stops the runner, and the backlog stays ready', async (worker, jobs, reasons) => {
  const shop = await workshop();
  for (let count = 0; count < 6; count++) await shop.file();
  const { code, stderr } = await shop.start(['--worker', worker, '--jobs', jobs]).exited;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/The runner stopped.*`dibs run --issue ID`/)]);
  const held = (await shop.owner.call('list_jobs', { state: 'held' })).jobs;
  expect(held.map(({ holdReason }) => holdReason)).toEqual(reasons);
  expect((await shop.owner.call('queue_status')).counts.ready).toBe(6 - reasons.length);
});

test('runners share one budget of jobs and memory, and work beyond it stays unclaimed', async () => {
  const [one, two] = [await workshop(), await workshop()];
  const [first, second] = [await one.task(`touch a; ${waitFor('go')}`), await two.task('touch b')];
  const starved = one.start(['--min-free-memory', '99000000']);
  await eventually(() => starved.output.stderr.includes('MB of memory is free'));
  starved.child.kill('SIGINT');
  await starved.exited;
  expect(await one.job(first)).toBeNull();

  const running = one.drain(['--machine-jobs', '1', '--min-free-memory', '0']);
  await one.noted(`${first}.pid`);
  const waiting = two.start(['--until-empty', '--jobs', '3']);
  await eventually(() => waiting.output.stderr.includes('budget of 1 jobs is in use'));
  expect((await two.issue(second)).why.standing).toBe('ready');
  one.note('go');
  await Promise.all([running, waiting.exited]);
  expect((await two.job(second)).state).toBe('awaiting-landing');
});
