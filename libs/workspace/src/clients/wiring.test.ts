import { mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { read, scratchFolder, write } from '../testing/sandbox.js';
import { detectClients } from './detect.js';
import { parseSettings } from './settings-file.js';
import { clientNamed, clients } from './table.js';
import { checkClient, unwireClient, wireClient } from './wiring.js';

const launch = { command: process.execPath, args: [`it's "a" \\ #path`] };
const elsewhere = { command: 'dibs-that-is-gone', args: [] };

function folderWith(files: Record<string, string>, mode?: number) {
  const root = scratchFolder();
  write(root, files, mode);
  return root;
}

describe.each(clients)('$title', ({ name, files: [file], section }) => {
  test('is wired, checked, updated and unwired without a trace', () => {
    const root = scratchFolder();
    const state = (wanted = launch) => checkClient(root, name, wanted).state;
    expect(checkClient(root, name, launch)).toMatchObject({
      state: 'missing',
      message: expect.stringContaining(`--client ${name}`),
    });
    wireClient(root, name, elsewhere);
    expect([state(), state(elsewhere)]).toEqual(['outdated', 'broken']);
    expect([wireClient(root, name, launch).outcome, wireClient(root, name, launch).outcome, state()]).toEqual([
      'written',
      'unchanged',
      'ok',
    ]);
    const { command, args = [] } = (parseSettings(file, read(root, file)) as never)[section]['dibs'];
    expect([command, args].flat()).toEqual([
      launch.command,
      ...launch.args,
      'mcp',
      '--worktrees',
      ...(name === 'codex' ? ['--commit'] : []),
    ]);
    expect(detectClients(root, { HOME: scratchFolder() })).toEqual([name]);
    expect([unwireClient(root, name).outcome, unwireClient(root, name).outcome, readdirSync(root)]).toEqual([
      'removed',
      'unchanged',
      [],
    ]);
  });

  test('leaves an unparsable file untouched', () => {
    const root = folderWith({ [file]: '{"a": [' });
    const skipped = { outcome: 'skipped', message: expect.stringMatching(/cannot be parsed/) };
    expect([wireClient(root, name, launch), unwireClient(root, name)]).toMatchObject([skipped, skipped]);
    expect([read(root, file), checkClient(root, name, launch).state]).toEqual(['{"a": [', 'broken']);
  });
});

test.each([
  [
    'vscode',
    '\uFEFF// top\r\n{\r\n\t"servers": {\r\n\t\t// mine\r\n\t\t"other": {\r\n\t\t\t"command": "x"\r\n\t\t}\r\n\t},\r\n\t"big": 12345678901234567890\r\n}\r\n',
  ],
  ['gemini', '{\n    /* look */\n    "theme": "dark"\n}\n'],
  [
    'codex',
    '# top\nmodel = "x" # why\ntext = """\n[mcp_servers.dibs]\n"""\nbig = 9223372036854775807\n\n[mcp_servers.dibs2]\nargs = [\n  ["a"],\n]\n',
  ],
  ['grok', 'a = 1\r\n# end\r\n'],
])("%s gets its file back byte for byte, with the file's mode", (name, text) => {
  const [file] = clientNamed(name).files;
  const root = folderWith({ [file]: text }, 0o600);
  wireClient(root, name, launch);
  expect(checkClient(root, name, launch).state).toBe('ok');
  unwireClient(root, name);
  expect([read(root, file), statSync(join(root, file)).mode & 0o777]).toEqual([text, 0o600]);
});

test.each([
  [
    'opencode',
    'opencode.jsonc',
    '{"mcp": {"a": {}, // one\n // two\n "dibs": {"command": ["old"], "timeout": 77}, // three\n "b": {},}}',
  ],
  ['vscode', '.vscode/mcp.json', '{"servers": {"a": {} /* one */, // two\n "dibs": {"timeout": 77}} // three\n}'],
  [
    'codex',
    '.codex/config.toml',
    '# one\n[mcp_servers."dibs"]\ncommand = "o#ld" # kept\nargs = [\n "x",\n]\n# two\n[mcp_servers.dibs.env]\nA = "77"\n# three\n[z]',
  ],
])("%s keeps the user's fields in the entry, and the comments around it", (name, file, text) => {
  const root = folderWith({ [file]: text });
  wireClient(root, name, launch);
  expect(checkClient(root, name, launch)).toMatchObject({ file, state: 'ok' });
  expect(read(root, file)).toContain('77');
  expect(read(root, file).includes('# kept')).toBe(text.includes('# kept'));
  expect(unwireClient(root, name).outcome).toBe('written');
  expect(read(root, file)).toMatch(/one.*two.*three/s);
  expect(read(root, file)).not.toMatch(/dibs|77/);
});

test.each([
  ['claude', '[]'],
  ['claude', '{"mcpServers": []}'],
  ['claude', '{"mcpServers": {}, "mcpServers": {"a": {}}}'],
  ['claude', '{"mcpServers": {"dibs": {"type": "http", "url": "https://dibs.example.invalid/mcp"}}}'],
  ['codex', 'mcp_servers = { other = { command = "x" } }\n'],
])('%s leaves %s untouched, with a message', (name, text) => {
  const [file] = clientNamed(name).files;
  const root = folderWith({ [file]: text });
  expect(wireClient(root, name, launch)).toMatchObject({
    outcome: 'skipped',
    message: expect.stringMatching(/left as it is/),
  });
  unwireClient(root, name);
  expect(read(root, file)).toBe(text);
});

test('a link is followed only within the repository', () => {
  const [root, outside] = [folderWith({ 'shared.json': '{}', '.git/config': '' }), folderWith({ 'mcp.json': '{}' })];
  symlinkSync(join(outside, 'mcp.json'), join(root, '.mcp.json'));
  symlinkSync(outside, join(root, '.gemini'));
  symlinkSync(join(outside, 'absent.json'), join(root, 'opencode.json'));
  symlinkSync('.git', join(root, '.codex'));
  for (const name of ['claude', 'gemini', 'opencode', 'codex']) {
    expect(wireClient(root, name, launch)).toMatchObject({
      outcome: 'skipped',
      message: expect.stringMatching(/symbolic link/),
    });
  }
  expect([readdirSync(outside), read(outside, 'mcp.json')]).toEqual([['mcp.json'], '{}']);
  mkdirSync(join(root, '.cursor'));
  symlinkSync('../shared.json', join(root, '.cursor/mcp.json'));
  wireClient(root, 'cursor', launch);
  expect(read(root, 'shared.json')).toContain('dibs');
});

test('a server that the user switched off stays off, and the check says so', () => {
  const root = folderWith({ 'opencode.json': '{"mcp": {"dibs": {"enabled": false}}}' });
  wireClient(root, 'opencode', launch);
  expect(checkClient(root, 'opencode', launch).state).toBe('disabled');
});

test('clients are detected by program or home folder, and named loosely', () => {
  const env = { PATH: folderWith({ codex: '' }, 0o755), HOME: folderWith({ '.gemini/settings.json': '{}' }) };
  expect(detectClients(scratchFolder(), env)).toEqual(['codex', 'gemini']);
  expect(['claude-code', 'VS Code'].map((name) => clientNamed(name).name)).toEqual(['claude', 'vscode']);
  expect(() => clientNamed('emacs')).toThrow(/Choose from claude, codex/);
});
