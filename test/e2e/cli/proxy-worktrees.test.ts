import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { requireRepository } from '#workspace/repository/repository';
import { listWorktrees } from '#workspace/worktrees/list';
import { occupantsOf } from '#workspace/worktrees/occupancy';
import { startAgent } from './testing/agent.js';
import { Developer, eventually } from './testing/developer.js';

const developer = new Developer();
const agentIn = (folder, { flags = ['--worktrees'], ...more } = {}) =>
  startAgent(developer, folder, { flags, ...more });
const placeOf = (folder, identifier) => join(folder, '.dibs/worktrees', identifier.toLowerCase());

async function warningsUntilReady(agent, args = {}) {
  const all = [];
  await eventually(async () => {
    const { warnings = [] } = await agent.call('heartbeat', args);
    all.push(...warnings);
    return !warnings.join().includes('still running');
  });
  return all.join('\n');
}

test('a grant names a worktree that is set up and unseen by git, and that goes with its merged work', async () => {
  const files = { '.gitignore': '*.log\n!*/\n', 'web/a.txt': '' };
  const shop = await developer.bound({ files, args: ['--client', 'none', '--setup', 'echo $PORT > setup.log'] });
  const identifier = await shop.file();
  const start = join(shop.root, 'web');
  const agent = await agentIn(start);
  const { worktree, worktreeReady, ports, branch, rules } = await agent.call('next_issue');
  expect([worktree, worktreeReady]).toEqual([placeOf(start, identifier), true]);
  expect(rules).toContain(`\n${worktree}\n`);
  expect(readFileSync(join(worktree, 'setup.log'), 'utf8')).toBe(`${ports.first}\n`);
  expect(developer.git(worktree, 'branch', '--show-current')).toBe(branch);

  const commit = developer.commit(worktree, { 'b.txt': '' });
  expect(developer.git(shop.root, 'status', '--porcelain', '--untracked-files=all')).toBe('');
  await agent.call('checkpoint', { identifier, note: 'Added b' });
  expect((await shop.issue(identifier)).checkpoint.commit).toBe(commit);
  developer.git(shop.root, 'merge', branch);
  await agent.call('save_issue', { identifier, status: 'done' });
  expect(existsSync(join(start, '.dibs'))).toBe(false);
});

test('earlier work is moved to where the agent may edit it, unless someone is in it', async () => {
  const shop = await developer.bound();
  const identifier = await shop.file();
  const { path } = await shop.json(['next']);
  developer.write(path, { 'draft.txt': 'Half done' });
  await shop.json(['release', identifier]);
  const visitor = developer.spawn(['hook', 'session-start'], { cwd: path });
  const agent = await agentIn(shop.root);
  expect(await agent.call('claim_issue', { identifier })).toMatchObject({
    worktree: path,
    warnings: expect.arrayContaining([expect.stringContaining('stays there because it is in use')]),
  });

  visitor.child.kill();
  await visitor.exited;
  await agent.call('release_issue', { identifier });
  const { worktree } = await agent.call('claim_issue', { identifier });
  expect([worktree, existsSync(path)]).toEqual([placeOf(shop.root, identifier), false]);
  expect(readFileSync(join(worktree, 'draft.txt'), 'utf8')).toBe('Half done');
});

test('a grant does not wait for a slow setup, and a later result says how that ended', async () => {
  const go = join(developer.folder, 'go');
  const setup = `while [ ! -e '${go}' ]; do sleep 0.1; done; echo 'No such package'; exit 1`;
  const shop = await developer.bound({ args: ['--client', 'none', '--setup', setup] });
  const identifier = await shop.file();
  const agent = await agentIn(shop.root, { flags: ['--commit'], env: { DIBS_GRANT_WAIT_SECONDS: '0.1' } });
  expect(await agent.call('next_issue')).toMatchObject({
    worktree: placeOf(shop.root, identifier),
    worktreeReady: false,
    rules: expect.stringContaining('still running'),
  });
  expect((await agent.refusal('save_issue', { identifier, status: 'done' })).message).toContain('not ready');
  expect((await agent.call('heartbeat')).warnings).toEqual([expect.stringContaining('still running')]);
  developer.write(developer.folder, { go: '' });
  expect(await warningsUntilReady(agent)).toMatch(/The setup command failed[^]*No such package/);
});

test('each subagent of a wave learns whether its own worktree is ready, whoever got the warning', async () => {
  const setup = `while [ ! -e "${developer.folder}/go-$DIBS_ISSUE" ]; do sleep 0.1; done`;
  const shop = await developer.bound({ args: ['--client', 'none', '--setup', setup] });
  await shop.file();
  await shop.file();
  const agent = await agentIn(shop.root, { env: { DIBS_GRANT_WAIT_SECONDS: '0.1' } });
  const { issues } = await agent.call('next_batch', { claim: true });
  const [quick, slow] = issues.map(({ issue: { identifier }, claimToken }) => ({ identifier, claimToken }));
  developer.write(developer.folder, { [`go-${quick.identifier}`]: '' });
  await eventually(async () => (await agent.call('heartbeat', slow)).warnings.join().includes('is ready'));
  expect((await agent.call('heartbeat', quick)).warnings).toBeUndefined();
  expect((await agent.call('heartbeat', slow)).warnings).toEqual([expect.stringContaining('still running')]);
  developer.write(developer.folder, { [`go-${slow.identifier}`]: '' });
  expect(await warningsUntilReady(agent, slow)).toContain(`${slow.identifier} is ready`);
});

test("a reviewer gets the worktree that a subagent's own proxy handed over, and is told to commit nothing", async () => {
  const shop = await developer.bound();
  const identifier = await shop.file();
  const flags = ['--worktrees', '--commit'];
  const parent = await agentIn(shop.root, { flags });
  const subagent = await agentIn(shop.root, { flags });
  const reviewer = await agentIn(shop.root, { flags });
  const { worktree, claimToken } = await parent.call('next_issue');
  developer.write(worktree, { 'new.txt': '' });
  await subagent.call('save_issue', { identifier, claimToken, status: 'review', handoff: 'On its branch' });
  const repository = await requireRepository(shop.root);
  await eventually(async () => (await listWorktrees(repository)).flatMap(occupantsOf).length === 0);
  const review = await reviewer.call('next_issue', { kind: 'review' });
  expect(review).toMatchObject({ worktree, rules: expect.stringContaining('commit nothing there') });
  expect(review.rules).not.toContain('Dibs commits');
  expect((await parent.call('whoami')).warnings).toBeUndefined();
});

test('a wave of long issues has a worktree for each, within 20 KB', async () => {
  const shop = await developer.bound();
  const start = join(shop.root, 'a-long-name-'.repeat(15));
  mkdirSync(start);
  for (let count = 0; count < 5; count++) await shop.file({ body: 'long '.repeat(5000) });
  const agent = await agentIn(start, { modern: true });
  const { content, structuredContent: wave } = await agent.send('next_batch', { claim: true });
  expect(Buffer.byteLength(content[0].text)).toBeLessThan(20_000);
  expect(wave.issues.map(({ worktree }) => developer.git(worktree, 'branch', '--show-current'))).toEqual(
    wave.issues.map(({ branch }) => branch),
  );
  expect(wave.issues).toHaveLength(5);
});

test("--commit commits the holder's work and names its new files, and refuses to hand over a part of it", async () => {
  const shop = await developer.bound();
  const identifier = await shop.file({ title: 'Retry' });
  const agent = await agentIn(shop.root, { flags: ['--worktrees', '--commit'] });
  const { worktree, branch } = await agent.call('next_issue');
  developer.write(worktree, { 'new.txt': '', 'README.md': 'Changed\n' });
  const outsider = await agentIn(shop.root, { flags: ['--commit'] });
  await outsider.refusal('checkpoint', { identifier, note: 'Not mine' });
  expect(developer.git(shop.root, 'rev-list', '--count', `trunk..${branch}`)).toBe('0');

  const { warnings } = await agent.call('checkpoint', { identifier, note: 'First step' });
  expect(warnings).toEqual([expect.stringMatching(/committed the worktree.* It added "new.txt"\./)]);
  expect(developer.git(worktree, 'log', '-1', '--format=%B')).toBe(`${identifier}: Retry\n\nFirst step`);
  expect((await shop.issue(identifier)).checkpoint.commit).toBe(developer.git(worktree, 'rev-parse', 'HEAD'));

  developer.git(worktree, 'init', 'nested');
  developer.commit(join(worktree, 'nested'), { 'inner.txt': '' });
  expect((await agent.refusal('save_issue', { identifier, status: 'done' })).message).toContain('nested');
  developer.shell(`rm -rf '${worktree}/nested/.git'`);
  await agent.call('save_issue', { identifier, status: 'done' });
  expect(developer.git(shop.root, 'ls-tree', '-r', '--name-only', branch)).toContain('nested/inner.txt');
});

test("a link in the worktrees' place is not followed, and a runner's worker claims nothing", async () => {
  const shop = await developer.bound();
  await shop.file();
  const worker = await agentIn(shop.root, { env: { DIBS_STEP: 'work' } });
  expect((await worker.refusal('next_issue')).code).toBe('FORBIDDEN');
  symlinkSync(developer.folder, join(shop.root, '.dibs'));
  expect(await (await agentIn(shop.root)).call('next_issue')).toMatchObject({
    worktree: null,
    warnings: [expect.stringContaining('symbolic link')],
  });
});

test("a client's own worktree shows a change while it holds an issue's, so that it is not deleted unasked", async () => {
  const shop = await developer.bound();
  const identifier = await shop.file();
  const own = join(shop.root, '.claude/worktrees/own');
  developer.git(shop.root, 'worktree', 'add', own);
  const agent = await agentIn(own);
  await agent.call('next_issue');
  expect(() => developer.git(shop.root, 'worktree', 'remove', own)).toThrow(/untracked/);
  await agent.call('save_issue', { identifier, status: 'canceled', note: 'Not needed' });
  expect(developer.git(own, 'status', '--porcelain')).toBe('');
});
