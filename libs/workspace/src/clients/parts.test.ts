import { readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { read, scratchFolder, write } from '../testing/sandbox.js';
import { wiringPartsOf } from './parts.js';

const launch = { command: process.execPath, args: [] };
const wire = (root, name, options?) => wiringPartsOf(name).map((part) => part.wire(root, launch, options).outcome);
const unwire = (root, name) => wiringPartsOf(name).map((part) => part.unwire(root, launch).outcome);
const check = (root, name) => wiringPartsOf(name).map((part) => part.check(root, launch));
const states = (root, name) => new Set(check(root, name).map(({ state }) => state));

test.each(['claude', 'codex', 'gemini', 'opencode'])('all that %s is granted is taken back', (name) => {
  const root = scratchFolder();
  expect(states(root, name)).toEqual(new Set(['missing']));
  wire(root, name, { teams: true });
  expect([states(root, name), new Set(wire(root, name))]).toEqual([new Set(['ok']), new Set(['unchanged'])]);
  unwire(root, name);
  expect(readdirSync(root)).toEqual([]);
});

test.each([
  ['claude', '.claude/settings.json', '{\n  "permissions": {\n    "allow": [\n      "Bash(ls)"\n    ]\n  }\n}\n'],
  ['claude', '.claude/settings.json', '{\n  "env": {\n    "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"\n  }\n}\n'],
  ['gemini', '.geminiignore', '\uFEFFsecrets/\r\n*.pem\r\n'],
])("%s gets the user's own %s back", (name, file, text) => {
  const root = scratchFolder();
  write(root, { [file]: text });
  wire(root, name);
  expect(states(root, name)).toEqual(new Set(['ok']));
  unwire(root, name);
  expect(read(root, file)).toBe(text);
});

test.each([
  ['claude', '.mcp.json', JSON.stringify({ mcpServers: { dibs: { command: launch.command, args: ['mcp'] } } })],
  ['codex', '.codex/config.toml', `[mcp_servers.dibs]\ncommand = "${launch.command}"\nargs = ["mcp"]\n`],
  ['opencode', 'opencode.json', JSON.stringify({ mcp: { dibs: { type: 'local', command: [launch.command, 'mcp'] } } })],
])('an entry for %s from before --worktrees is recognised, and brought up to date', (name, file, text) => {
  const root = scratchFolder();
  write(root, { [file]: text });
  expect(check(root, name)[0]).toMatchObject({ state: 'outdated', message: expect.stringMatching(/older Dibs/) });
  wire(root, name);
  expect(states(root, name)).toEqual(new Set(['ok']));
});

test("Gemini CLI is passed Dibs's variables beside the user's own, whose choices stay", () => {
  const root = scratchFolder();
  const dibs = { trust: false, env: { MINE: '1', DIBS_URL: 'http://127.0.0.1:1' } };
  write(root, { '.gemini/settings.json': JSON.stringify({ mcpServers: { dibs } }) });
  wire(root, 'gemini');
  expect(JSON.parse(read(root, '.gemini/settings.json')).mcpServers.dibs).toMatchObject({
    trust: false,
    env: { ...dibs.env, DIBS_KEY: '$DIBS_KEY' },
  });
});

test("Codex's list of variables from an older Dibs is filled up, and keeps the user's own", () => {
  const root = scratchFolder();
  wire(root, 'codex');
  const file = '.codex/config.toml';
  write(root, { [file]: read(root, file).replace(/env_vars = .*/, 'env_vars = ["DIBS_HOME", "NPM_TOKEN"]') });
  expect(check(root, 'codex')[0]).toMatchObject({ state: 'outdated', message: expect.stringMatching(/env_vars/) });
  wire(root, 'codex');
  expect(read(root, file)).toMatch(/"DIBS_HOME", "NPM_TOKEN",.*"DIBS_STEP",.*"SSH_AUTH_SOCK"/);
  expect(states(root, 'codex')).toEqual(new Set(['ok']));
});

test('task hooks from an older Dibs get the task list that they need, without --teams being given again', () => {
  const root = scratchFolder();
  wire(root, 'claude', { teams: true });
  const file = '.claude/settings.json';
  const { env, ...older } = JSON.parse(read(root, file));
  write(root, { [file]: JSON.stringify(older) });
  expect(states(root, 'claude')).toEqual(new Set(['ok', 'outdated']));
  wire(root, 'claude');
  expect(JSON.parse(read(root, file)).env).toEqual(env);
});

test.each([
  ['gemini', '.gemini/settings.json', { mcp: { allowed: ['other'] } }, 'mcp.allowed'],
  ['gemini', '.gemini/settings.json', { mcp: { excluded: ['dibs'] } }, 'mcp.excluded'],
  ['claude', '.claude/settings.json', { permissions: { deny: ['mcp__dibs'] } }, 'permissions.deny'],
  ['claude', '.claude/settings.local.json', { disabledMcpjsonServers: ['dibs'] }, 'disabledMcpjsonServers'],
])('the check of %s names the list in %s that shuts Dibs out: %j', (name, file, settings, list) => {
  const root = scratchFolder();
  write(root, { [file]: JSON.stringify(settings) });
  wire(root, name);
  expect(check(root, name).filter(({ state }) => state !== 'ok')).toEqual([
    { file, state: 'disabled', message: expect.stringContaining(`${list} in ${file}`) },
  ]);
});
