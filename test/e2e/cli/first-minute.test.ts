import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { startAgent } from './testing/agent.js';
import { Developer, eventually } from './testing/developer.js';

test('from an empty HOME: bind, three agents in three worktrees, merges and cleanup', async () => {
  const developer = new Developer();
  const root = developer.repository('web shop', {
    files: { 'TODO.md': '- [ ] Cart\n- [ ] Search\n- [ ] Invoices\n' },
    remote: true,
  });
  const bound = await developer.json(
    ['bind', '--yes', '--client', 'claude', '--setup', 'echo $PORT > "$HOME/$DIBS_ISSUE"'],
    { cwd: root },
  );
  expect(bound).toMatchObject({ project: 'WEBSHOP', imported: { created: 3 }, warnings: [] });
  expect(developer.git(root, 'status', '--porcelain')).toBe('');

  // The first agent has to start the server again, and all three race for it.
  await developer.json(['stop']);
  const launch = JSON.parse(readFileSync(join(root, '.mcp.json'), 'utf8')).mcpServers.dibs;
  const agents = await Promise.all(
    [false, true, false].map((modern) => startAgent(developer, root, { modern, launch })),
  );
  expect((await agents[1].client.listTools()).tools.map(({ name }) => name)).toContain('next_issue');
  expect((await agents[0].client.getPrompt({ name: 'worker' })).messages[0].content.text).toContain('next_issue');
  const grants = await Promise.all(agents.map((agent) => agent.call('next_issue')));
  const identifiers = grants.map(({ issue }) => issue.identifier);
  expect(identifiers.toSorted()).toEqual(['WEBSHOP-1', 'WEBSHOP-2', 'WEBSHOP-3']);

  const paths = grants.map(({ worktree }) => worktree);
  expect(paths).toEqual(identifiers.map((identifier) => join(root, '.dibs/worktrees', identifier.toLowerCase())));
  expect(grants[0].rules).toContain(paths[0]);
  expect(new Set(identifiers.map((identifier) => readFileSync(join(developer.folder, identifier), 'utf8'))).size).toBe(
    3,
  );
  const commits = paths.map((path, index) => developer.commit(path, { [`part${index}.txt`]: 'done' }));
  const { warnings } = await agents[1].call('checkpoint', { identifier: identifiers[1], note: 'Built' });
  expect(warnings).toEqual([expect.stringContaining('a teammate could not fetch it')]);
  const owner = developer.owner('WEBSHOP');
  expect(await owner.call('get_issue', { identifier: identifiers[1] })).toMatchObject({
    checkpoint: { commit: commits[1], machine: hostname(), pushed: false },
    holder: { runtime: 'modern-agent', machine: hostname() },
  });

  const close = (index) => agents[index].call('save_issue', { identifier: identifiers[index], status: 'done' });
  const land = (index, how) => {
    developer.git(root, 'merge', how, '--no-edit', grants[index].branch);
    if (how === '--squash') developer.git(root, 'commit', '-m', 'Squashed');
    developer.git(root, 'push');
  };
  land(0, '--no-ff');
  await close(0);
  land(1, '--squash');
  await close(1);
  expect((await close(2)).warnings.join()).toContain('has work that is not in origin/trunk');
  expect(paths.map((path) => existsSync(path))).toEqual([false, false, true]);

  // Merged after it was closed: the next agent to look removes it.
  land(2, '--no-ff');
  await startAgent(developer, root);
  await eventually(() => developer.git(root, 'branch', '--format=%(refname:short)') === 'trunk');
  expect(existsSync(paths[2])).toBe(false);
  expect(developer.read('keystore.json').claims).toEqual([]);
});
