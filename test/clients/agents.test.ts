import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { marker } from './rig/model.js';
import { dibs, expecting, finish, takeAndFinish, workOn } from './rig/scripts.js';
import { model, shopFor } from './rig/shop.js';

async function expectFinished(shop, identifier) {
  const { issue, checkpoint } = await shop.issue(identifier);
  expect(model.faults).toEqual([]);
  expect([issue.status, checkpoint.commit]).toEqual(['done', shop.git('rev-parse', issue.branch)]);
  expect(shop.git('diff', '--name-only', `trunk..${issue.branch}`)).toBe(`${identifier}.txt`);
}

model.scripts.subagent = function* (prompt) {
  const { grant, rules } = JSON.parse(/\{"grant.*\}/.exec(prompt)[0]);
  yield* workOn(grant, rules);
  return 'Committed.';
};
const subagentFor = (grant, rules) => `${marker('subagent')}\n${JSON.stringify({ grant, rules })}`;

function* inCodexSubagent(message) {
  const namespace = 'collaboration';
  yield { tool: 'spawn_agent', namespace, args: { task_name: 'work', message, fork_turns: 'none' } };
  yield { tool: 'wait_agent', namespace, args: { timeout_ms: 200_000 } };
}

describe.each(['claude', 'codex', 'gemini', 'opencode'])('%s, with only what bind wrote', (client) => {
  test('finishes one issue itself and one through a subagent, and leaves the main checkout untouched', async () => {
    const shop = await shopFor(client);
    const identifiers = [await shop.file({ title: 'Retry webhooks' }), await shop.file({ title: 'Log in' })];
    await shop.ask(function* () {
      yield* takeAndFinish();
      const grant = yield* dibs('next_issue');
      const subagent = subagentFor(grant, grant.rules);
      yield* client === 'codex' ? inCodexSubagent(subagent) : [{ subagent }].values();
      yield* finish(grant);
      return 'Finished.';
    });
    for (const identifier of identifiers) await expectFinished(shop, identifier);
    shop.expectUntouched();
    // A script can call a tool that a model was never shown.
    expect(JSON.stringify(model.requests[0].body)).toContain('Call next_issue, work only in');
  });
});

test('Claude Code works through a wave with three subagents at once', async () => {
  const shop = await shopFor('claude');
  const identifiers = [await shop.file(), await shop.file(), await shop.file()];
  await shop.ask(function* () {
    const { issues, rules } = yield* dibs('next_batch', { claim: true, n: 3 });
    yield issues.map((grant) => ({ subagent: subagentFor(grant, rules) }));
    for (const grant of issues) yield* finish(grant);
    return 'Finished.';
  });
  for (const identifier of identifiers) await expectFinished(shop, identifier);
  shop.expectUntouched();
  expect(model.requests[0].body.tools.map(({ name }) => name)).toContain('mcp__dibs__next_issue');
});

test('Claude Code finishes an issue from a worktree of its own', async () => {
  const shop = await shopFor('claude');
  const identifier = await shop.file();
  await shop.ask(takeAndFinish, { flags: ['--worktree', 'own'] });
  await expectFinished(shop, identifier);
});

test('Codex resumes work that the command line began beside the repository, and its sandbox is named', async () => {
  const shop = await shopFor('codex');
  const identifier = await shop.file();
  await shop.json(['next']);
  await shop.json(['release', identifier]);
  const main = join(import.meta.dirname, '../../dist/apps/cli/src/main.js');
  await shop.ask(function* () {
    yield* expecting('runs in a sandbox', { shell: `node '${main}' status` });
    return yield* takeAndFinish();
  });
  await expectFinished(shop, identifier);
});

test("Gemini CLI passes DIBS_KEY on, and its file tools find a worktree's files", async () => {
  const shop = await shopFor('gemini');
  await shop.file();
  const { key, id } = await shop.owner('create_key', { project: shop.prefix });
  const script = function* () {
    yield* expecting(id, { dibs: 'whoami', args: {} });
    const { worktree } = yield* dibs('next_issue');
    yield* expecting('README.md', { tool: 'glob', args: { pattern: '*.md', dir_path: worktree } });
    yield* expecting('README.md', { tool: 'list_directory', args: { dir_path: worktree } });
    yield* expecting('A shop', { tool: 'grep_search', args: { pattern: 'shop', dir_path: worktree } });
    return 'Found.';
  };
  // Without any approval, since bind has granted Dibs's tools.
  const { stdout } = await shop.ask(script, { env: { DIBS_KEY: key }, command: (prompt) => ['gemini', '-p', prompt] });
  expect(stdout).toContain('Found.');
});

test('Claude Code brings a chain of three into the base, each begun on the code of the one before', async () => {
  const shop = await shopFor('claude', { bind: ['--deliver', 'land', '--verify', 'npm test'] });
  const identifiers = [await shop.file()];
  while (identifiers.length < 3) identifiers.push(await shop.file({ blockedBy: identifiers.slice(-1) }));
  await shop.ask(function* () {
    for (;;) {
      const grant = yield* dibs('next_issue', { waitSeconds: 30 });
      if (!grant.issue && !grant.landing) return 'Finished.';
      if (!grant.issue) continue;
      for (const { identifier } of grant.closedBlockers)
        yield* expecting('Done', { read: `${grant.worktree}/${identifier}.txt` });
      yield* workOn(grant, grant.rules);
      yield* finish(grant);
    }
  });
  const landed = shop.developer.git(`${shop.root}.git`, 'ls-tree', '--name-only', 'trunk').split('\n');
  expect(landed.filter((name) => name.endsWith('.txt'))).toEqual(identifiers.map((identifier) => `${identifier}.txt`));
  for (const identifier of identifiers)
    expect(await shop.eventsOf(identifier, 'IssueLanded')).toMatchObject([{ data: { verified: true } }]);
});
