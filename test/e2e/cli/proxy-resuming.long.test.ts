import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { followRules, openWindow, startAgent } from './testing/agent.js';
import { Developer, eventually } from './testing/developer.js';

const developer = new Developer();

const reportedFiles = async (shop, identifier) =>
  (await shop.eventsOf(identifier, 'WorktreeReported')).at(-1)?.data.changedFiles;

test('an agent started in a claimed worktree takes the claim over, and the command line can still finish it', async () => {
  const shop = await developer.bound({ args: ['--client', 'codex'] });
  const identifier = await shop.file();
  const { path } = await shop.json(['next']);
  const outsider = await startAgent(developer, shop.root);
  expect((await outsider.refusal('claim_issue', { identifier })).code).toBe('ALREADY_CLAIMED');

  const agent = await startAgent(developer, path);
  expect(await agent.call('whoami')).toMatchObject({
    claims: [{ identifier }],
    warnings: [expect.stringContaining(`You hold ${identifier}`)],
  });
  expect((await agent.call('claim_issue', { identifier })).rules).toContain(`cd '${path}'`);
  expect((await (await startAgent(developer, path)).call('whoami')).claims).toEqual([]);
  await shop.json(['checkpoint', 'By hand'], path);
  await agent.call('checkpoint', { identifier, note: 'By the agent' });

  const { cleanup } = await shop.json(['done'], path);
  expect([cleanup.reasons[0].code, existsSync(path)]).toEqual(['occupied', true]);
});

test('a new agent takes back the claim of one that has ended, with no token or with an old one', async () => {
  const shop = await developer.bound();
  const identifier = await shop.file();
  const first = await startAgent(developer, shop.root);
  const { claimToken } = await first.call('next_issue');
  const second = await startAgent(developer, shop.root);
  expect((await second.refusal('claim_issue', { identifier })).code).toBe('ALREADY_CLAIMED');
  await first.kill();
  expect((await second.call('whoami')).warnings[0]).toContain(`still holds ${identifier}`);
  expect((await second.call('claim_issue', { identifier })).rebound).toBe(true);
  await second.kill();
  const third = await startAgent(developer, shop.root);
  await third.call('checkpoint', { identifier, claimToken, note: 'From the transcript' });
  expect((await third.call('check_claim', { identifier })).youHold).toBe(true);
});

test('a window is told of its claims after /clear, its proxy ends with it, and a resume gets them back', async () => {
  const shop = await developer.bound();
  const [identifier, otherIssue] = [await shop.file({ title: 'Mine' }), await shop.file({ title: 'Theirs' })];
  const [window, other] = [
    await openWindow(developer, shop.root, 'first'),
    await openWindow(developer, shop.root, 'other'),
  ];
  await window.call('claim_issue', { identifier });
  await other.call('claim_issue', { identifier: otherIssue });
  expect((await shop.issue(identifier)).holder.resumeId).toBe('first');

  const { stdout } = await window.hook('session-start', { session_id: 'cleared', source: 'clear' });
  expect(stdout).toContain(`${identifier} "Mine"`);
  expect(stdout).not.toContain(otherIssue);
  await eventually(async () => (await shop.issue(identifier)).holder.resumeId === 'cleared');
  await Promise.all([window.kill(), other.kill()]);

  const resumed = await openWindow(developer, shop.root, 'cleared');
  expect((await resumed.hook('session-start', { session_id: 'cleared', source: 'resume' })).stdout).toContain(
    identifier,
  );
  expect((await resumed.call('whoami')).claims).toMatchObject([
    { identifier, resumeId: 'cleared', runtime: 'claude-code' },
  ]);
});

test("Codex's conversation is recorded, and its claims come back when it is resumed", async () => {
  const shop = await developer.bound();
  const identifier = await shop.file();
  const call = async (name, threadId) => {
    // As when Codex is started from Claude Code's shell.
    const env = { CLAUDE_CODE_SESSION_ID: 'inherited' };
    const agent = await startAgent(developer, shop.root, { name: 'codex-mcp-client', env });
    const { structuredContent } = await agent.client.callTool({ name, arguments: {}, _meta: { threadId } });
    await agent.kill();
    return structuredContent;
  };
  await call('next_issue', 'thread-1');
  expect((await shop.issue(identifier)).holder.resumeId).toBe('thread-1');
  expect((await call('whoami', undefined)).claims).toEqual([]);
  expect((await call('whoami', 'thread-1')).claims).toMatchObject([{ identifier, runtime: 'codex-mcp-client' }]);
});

test('the team hooks keep tasks and claims in step, and block nothing outside a bound repository', async () => {
  const shop = await developer.bound();
  const identifier = await shop.file();
  const window = await openWindow(developer, shop.root, 'team');
  const task = { task_subject: `Build ${identifier.toLowerCase()}, unlike ${shop.prefix}-99` };
  const codes = async () => [
    (await window.hook('teammate-idle', {})).status,
    (await window.hook('task-created', task)).status,
    (await window.hook('task-completed', task)).status,
  ];
  expect(await codes()).toEqual([2, 2, 0]);
  const idle = async (teammate_name) => (await window.hook('teammate-idle', { teammate_name })).status;
  expect([await idle('a'), await idle('a'), await idle('b')]).toEqual([2, 0, 2]);
  expect(await window.hook('teammate-idle', { cwd: developer.folder })).toEqual({ status: 0, stdout: '', stderr: '' });
  await window.call('claim_issue', { identifier });
  expect(await codes()).toEqual([0, 0, 2]);
  await window.call('save_issue', { identifier, status: 'done' });
  expect(await codes()).toEqual([0, 0, 0]);
});

test('changed files and merged state come from the real worktrees', async () => {
  const shop = await developer.bound({ settings: { waitForMerge: true } });
  const first = await shop.file();
  const [second, dependent] = [await shop.file({ touches: ['src/new.ts'] }), await shop.file({ blockedBy: [first] })];
  const agent = await startAgent(developer, shop.root);
  const { rules, branch } = await agent.call('claim_issue', { identifier: first });
  const path = followRules(developer, rules);
  developer.write(path, { 'src/new.ts': '' });
  expect(await agent.call('next_issue')).toMatchObject({ issue: null, counts: { overlapping: 1 } });

  developer.commit(path, {});
  await agent.call('save_issue', { identifier: first, status: 'done' });
  expect((await shop.issue(dependent)).ready).toBe(false);
  developer.git(shop.root, 'merge', branch);
  expect((await agent.call('next_batch')).issues.map(({ issue }) => issue.identifier)).toEqual([second, dependent]);
});

test('a call runs git only in its own worktree, and a pull still keeps clear of the files in another', async () => {
  const shop = await developer.bound({ remote: true });
  await shop.file({ touches: ['begun.txt'] });
  const [theirs, own, spare] = [await shop.file(), await shop.file(), await shop.file()];
  developer.write((await shop.json(['claim', theirs])).path, { 'begun.txt': '' });
  const trace = join(developer.folder, 'git-trace');
  const foldersAsked = () =>
    [...readFileSync(trace, 'utf8').matchAll(/ worktree:.*-(t\d+-\d+)'?$/gm)].map(([, one]) => one.toUpperCase());
  // The first pull waits for the watcher's report.
  await (await startAgent(developer, shop.root)).call('next_batch');
  const agent = await startAgent(developer, shop.root, { env: { GIT_TRACE2_PERF: trace } });

  const { issue, rules } = await agent.call('next_issue');
  expect(issue.identifier).toBe(own);
  developer.write(followRules(developer, rules), { 'mine.txt': '' });
  await agent.call('checkpoint', { identifier: own, note: 'Begun' });
  expect(await reportedFiles(shop, own)).toEqual(['mine.txt']);
  expect((await agent.call('next_issue')).issue.identifier).toBe(spare);
  await agent.call('save_issue', { identifier: spare, status: 'done' });
  expect(new Set(foldersAsked())).toEqual(new Set([own]));
});

test.each([
  ['is killed', ({ pid }) => process.kill(pid, 'SIGKILL')],
  ['is frozen', ({ pid }) => process.kill(pid, 'SIGSTOP')],
  ['can no longer run git', (_, config) => writeFileSync(config, '[damaged')],
])("once the watcher %s, another proxy reports its worktree's changes", async (_, harm) => {
  const shop = await developer.bound({ settings: { idleSeconds: 2 } });
  const identifier = await shop.file();
  const config = join(developer.folder, `${shop.prefix}.gitconfig`);
  const watcher = await startAgent(developer, shop.root, { env: { GIT_CONFIG_GLOBAL: config } });
  const path = followRules(developer, (await watcher.call('next_issue')).rules);
  await (await startAgent(developer, shop.root)).call('whoami');
  harm(watcher, config);
  developer.write(path, { 'late.txt': '' });
  const files = await eventually(async () => (await reportedFiles(shop, identifier))?.join());
  expect(files).toBe('late.txt');
  await watcher.kill();
});

test('a wave stays under 20 KB with local commands, and each of its claims answers only to its token', async () => {
  const shop = await developer.bound({ settings: { rules: 'Run the tests.' } });
  for (let count = 0; count < 9; count++) await shop.file({ body: count < 2 ? 'Short' : 'long '.repeat(5000) });
  const agent = await startAgent(developer, shop.root, { modern: true });
  const small = await agent.call('next_batch', { n: 2, claim: 'true' });
  expect(small.rules.match(/git worktree add/g)).toHaveLength(2);
  const { content, structuredContent: wave } = await agent.send('next_batch', { claim: true });
  expect(Buffer.byteLength(content[0].text)).toBeLessThan(20_000);
  expect(wave.rules).toMatch(/worktree IDENTIFIER[^]*Run the tests\.$/);

  const { issue, claimToken } = wave.issues[0];
  expect((await agent.refusal('checkpoint', { identifier: issue.identifier, note: 'Whose?' })).code).toBe(
    'CLAIM_REQUIRED',
  );
  await agent.call('release_issue', { identifier: issue.identifier, claimToken, note: 'Mine' });
  expect((await shop.issue(issue.identifier)).checkpoint.commit).toBe(developer.git(shop.root, 'rev-parse', 'HEAD'));
});

test('an unbound folder and a revoked key are refusals, which bind mends while the agent runs', async () => {
  const root = developer.repository('unbound');
  const agent = await startAgent(developer, root);
  expect((await agent.refusal('next_issue')).message).toContain('Run `dibs bind`');
  const bind = () => developer.json(['bind', '--yes', '--client', 'none', '--project', 'LATE'], { cwd: root });
  await bind();
  const { keyId, kind } = await agent.call('whoami');
  expect(kind).toBe('agent');
  await developer.json(['key', 'revoke', keyId]);
  expect(await agent.refusal('next_issue')).toMatchObject({
    code: 'UNAUTHORIZED',
    message: expect.stringContaining('dibs bind'),
  });
  await bind();
  expect((await agent.call('next_issue')).issue).toBeNull();
});
