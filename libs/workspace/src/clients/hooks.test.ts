import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { awkwardName, read, scratchFolder, write } from '../testing/sandbox.js';
import { claudeHooks, geminiHooks } from './hooks.js';

const file = '.claude/settings.json';
const launch = { command: 'dibs', args: [] };
const hooksIn = (root: string) => JSON.parse(read(root, file)).hooks;

test('the written command runs in a shell, whatever its path', () => {
  const root = scratchFolder();
  write(root, { [awkwardName]: '#!/bin/sh\necho "$@"\n' }, 0o755);
  claudeHooks.wire(root, { command: join(root, awkwardName), args: [] });
  const [{ matcher, hooks }] = hooksIn(root).SessionStart;
  expect(matcher).toBe('startup|resume|clear|compact|fork');
  expect(execFileSync('sh', ['-c', hooks[0].command], { cwd: root }).toString()).toBe('hook session-start\n');
});

test('team hooks are opt-in, and the choice is remembered', () => {
  const root = scratchFolder();
  expect(claudeHooks.check(root, launch).state).toBe('missing');
  claudeHooks.wire(root, launch);
  expect(Object.keys(hooksIn(root))).toEqual(['SessionStart']);
  claudeHooks.wire(root, launch, { teams: true });
  expect(claudeHooks.wire(root, launch).outcome).toBe('unchanged');
  expect(Object.keys(hooksIn(root))).toEqual(['SessionStart', 'TeammateIdle', 'TaskCreated', 'TaskCompleted']);
  claudeHooks.wire(root, launch, { teams: false });
  expect(Object.keys(hooksIn(root))).toEqual(['SessionStart']);
  expect([claudeHooks.unwire(root, launch).outcome, readdirSync(root)]).toEqual(['removed', []]);
});

test("a moved installation's hook is replaced, and the user's hooks stay", () => {
  const root = scratchFolder();
  const mine = { type: 'command', command: 'other hook session-start' };
  const old = {
    type: 'command',
    command: "node '/old place/dist/apps/cli/src/main.js' hook session-start",
    timeout: 5,
  };
  write(root, { [file]: JSON.stringify({ model: 'x', hooks: { SessionStart: [{ hooks: [mine, old] }] } }) });
  expect(claudeHooks.check(root, launch).state).toBe('outdated');
  claudeHooks.wire(root, launch);
  expect(hooksIn(root)).toEqual({ SessionStart: [{ hooks: [mine, { ...old, command: 'dibs hook session-start' }] }] });
  expect(claudeHooks.check(root, launch).state).toBe('ok');
  claudeHooks.unwire(root, launch);
  expect(JSON.parse(read(root, file))).toEqual({ model: 'x', hooks: { SessionStart: [{ hooks: [mine] }] } });
});

test.each(['{', '{"hooks": 1}', '{"hooks": {"SessionStart": {}}}', '{"hooks": {}, "hooks": {}}'])(
  '%s is left untouched',
  (text) => {
    const root = scratchFolder();
    write(root, { [file]: text });
    expect([claudeHooks.wire(root, launch).outcome, read(root, file)]).toEqual(['skipped', text]);
  },
);

test('Gemini CLI gets the hook that tells Dibs its conversation, and no team hook', () => {
  const root = scratchFolder();
  geminiHooks.wire(root, launch, { teams: true });
  expect(JSON.parse(read(root, '.gemini/settings.json')).hooks).toEqual({
    SessionStart: [{ hooks: [{ type: 'command', command: 'dibs hook session-start' }] }],
  });
});
