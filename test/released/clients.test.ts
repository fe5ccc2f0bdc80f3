import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { afterEach, beforeAll, expect, test } from '@jest/globals';
import { startAgent } from '../e2e/cli/testing/agent.js';
import { Developer, eventually } from '../e2e/cli/testing/developer.js';

const releasedMain = resolve(process.env.DIBS_RELEASED ?? '', 'dist/apps/cli/src/main.js');
if (!process.env.DIBS_RELEASED || !existsSync(releasedMain))
  throw new Error('DIBS_RELEASED names no built release. Unset it, and run .ci/check-released.');

const developer = new Developer();
let gateway;

beforeAll(async () => {
  gateway = await developer.serve();
  developer.main = releasedMain;
  developer.write(developer.home, { 'runner.json': JSON.stringify({ version: 1, machine: { freeMemoryMb: 0 } }) });
});

// The released command starts a gateway of its own when it finds none, and would then be tested against itself.
afterEach(() => expect(developer.read('server.json').pid).toBe(gateway.child.pid));

const startProxy = (machine, cwd, env = {}) =>
  startAgent(machine, cwd, { env, launch: { command: process.execPath, args: [releasedMain, 'mcp'] } });

test('the command line binds, and takes an issue from add to done', async () => {
  const shop = await developer.bound();
  const { identifier } = (await shop.json(['add', 'Add a cart'])).issue;
  const dependent = await shop.file({ title: 'Check out', blockedBy: [identifier] });

  const { path, branch, issue } = await shop.json(['next']);
  expect(issue.identifier).toBe(identifier);
  expect((await shop.run(['status'])).stdout).toContain('Add a cart');
  const commit = developer.commit(path, { 'cart.txt': 'cart' });
  await shop.json(['checkpoint', 'Half way'], path);
  expect((await shop.issue(identifier)).checkpoint).toMatchObject({ note: 'Half way', commit });

  await shop.json(['review'], path);
  expect(await shop.issue(identifier)).toMatchObject({ issue: { status: 'review' }, handoff: branch });
  developer.git(shop.root, 'merge', branch);
  expect(await shop.json(['done', identifier])).toMatchObject({ issue: { status: 'done' }, unblocked: [dependent] });
  expect(existsSync(path)).toBe(false);

  expect((await shop.run(['list', '--status', 'done'])).stdout).toMatch(new RegExp(`${identifier} +done .*Add a cart`));
  expect((await shop.json(['list', '--status', 'todo'])).issues).toMatchObject([{ identifier: dependent }]);
});

test('the command line reports an empty queue and refusals with their exit codes', async () => {
  const shop = await developer.bound();
  expect((await shop.run(['next'])).code).toBe(3);
  const blocker = await shop.file();
  const blocked = await shop.file({ blockedBy: [blocker] });
  expect(await shop.run(['claim', blocked])).toMatchObject({ code: 1, stderr: expect.stringContaining(blocker) });
  const unknown = await shop.run(['show', `${shop.prefix}-99`, '--json']);
  expect([unknown.code, JSON.parse(unknown.stderr).error.code]).toEqual([1, 'NOT_FOUND']);
});

test('the proxy files, claims, saves progress and closes, and passes a refusal on', async () => {
  const shop = await developer.bound();
  const agent = await startProxy(developer, shop.root);
  expect((await agent.client.listTools()).tools.map(({ name }) => name)).toContain('next_issue');
  const { identifier } = (
    await agent.call('save_issue', { title: 'Add a cart', noDependency: 'It is the first issue' })
  ).issue;
  const { issue, claimToken } = await agent.call('next_issue');
  expect(issue.identifier).toBe(identifier);
  await agent.call('checkpoint', { identifier, note: 'Half way' });
  expect((await shop.issue(identifier)).checkpoint.note).toBe('Half way');

  const rival = await startProxy(developer, shop.root);
  expect(await rival.refusal('claim_issue', { identifier })).toMatchObject({ code: 'ALREADY_CLAIMED' });
  await agent.call('save_issue', { identifier, claimToken, status: 'done' });
  expect((await agent.call('list_issues', { status: 'done' })).issues).toMatchObject([{ identifier }]);
});

test('a proxy on another machine, with an agent key, claims a lapsed issue again and renews its lease', async () => {
  const project = await gateway.project({ leaseSeconds: 2, maxReclaims: 1000 });
  const identifier = await project.file();
  const elsewhere = new Developer();
  const agent = await startProxy(elsewhere, elsewhere.folder, { DIBS_URL: gateway.url, DIBS_KEY: project.key });
  const { claimToken } = await agent.call('next_issue');
  const lastEvent = async () => (await project.owner.call('issue_history', { identifier })).events.at(-1).type;

  process.kill(agent.pid, 'SIGSTOP');
  await eventually(async () => (await project.owner.call('get_issue', { identifier })).issue.status === 'todo');
  process.kill(agent.pid, 'SIGCONT');
  await eventually(async () => (await lastEvent()) === 'LeaseRenewed');
  expect((await agent.call('save_issue', { identifier, claimToken, status: 'done' })).issue.status).toBe('done');
});

test('the runner lands work in order, and holds what fails its check', async () => {
  const shop = await developer.bound({ remote: true, settings: { requireVerify: true, waitForMerge: true } });
  const first = await shop.file();
  const second = await shop.file({ blockedBy: [first] });
  const broken = await shop.file();
  const run = ['run', '--worker', 'touch "$DIBS_ISSUE"', '--verify', `test ! -e ${broken}`, '--land', '--until-empty'];
  const { stdout } = await shop.run([...run, '--json']);

  const outcomes = JSON.parse(stdout).issues.map(({ identifier, outcome }) => [identifier, outcome]);
  expect(Object.fromEntries(outcomes)).toEqual({ [first]: 'landed', [second]: 'landed', [broken]: 'held' });
  const landed = developer.git(`${shop.root}.git`, 'ls-tree', '--name-only', 'trunk');
  expect(landed.split('\n')).toEqual(['README.md', first, second]);
  expect((await shop.owner('list_issues', { status: 'done' })).total).toBe(2);
});

test('work that the runner left awaiting landing is found and landed later', async () => {
  const shop = await developer.bound();
  const identifier = await shop.file();
  await shop.json(['run', '--worker', 'touch cart.txt', '--verify', 'test -e cart.txt', '--until-empty']);
  expect((await shop.owner('get_job', { identifier })).job.state).toBe('awaiting-landing');

  expect((await shop.json(['land'])).issues).toMatchObject([{ identifier, outcome: 'landed' }]);
  expect(developer.git(shop.root, 'ls-tree', '--name-only', 'trunk')).toContain('cart.txt');
  expect((await shop.issue(identifier)).issue.status).toBe('done');
});
