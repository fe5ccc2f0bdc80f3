import { chmodSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { Developer } from '../e2e/cli/testing/developer.js';
import { expectProxyToWaitWell } from '../e2e/cli/testing/waiting-proxy.js';
import { describeWithPostgres } from '../support/postgres.js';

const developer = new Developer();

// The release is built without its install scripts, so it has no SQLite.
describeWithPostgres("today's runner and proxy with the released gateway", (cluster) => {
  beforeAll(async () => {
    const { main } = developer;
    developer.main = resolve(process.env.DIBS_RELEASED ?? '', 'dist/apps/cli/src/main.js');
    await developer.serve(['--store', await cluster.createDatabase()]);
    developer.main = main;
    developer.write(developer.home, { 'runner.json': JSON.stringify({ version: 1, machine: { freeMemoryMb: 0 } }) });
  });

  test('lands work in order, at once or later, and holds a question and a broken base', async () => {
    const shop = await developer.bound({ remote: true, settings: { requireVerify: true, waitForMerge: true } });
    const run = (worker, verify, ...more) =>
      shop.json(['run', '--worker', worker, '--verify', verify, '--until-empty', ...more]);
    const first = await shop.file();
    expect((await run('touch first', 'true')).issues).toMatchObject([{ outcome: 'awaiting-landing' }]);
    const second = await shop.file({ blockedBy: [first] });
    expect((await run('touch second', 'test -e first', '--land')).issues).toMatchObject([
      { identifier: first, outcome: 'landed' },
      { identifier: second, outcome: 'landed' },
    ]);
    expect(developer.git(`${shop.root}.git`, 'ls-tree', '--name-only', 'trunk')).toBe('README.md\nfirst\nsecond');

    const asking = await shop.file();
    await shop.file();
    const worker = `[ $DIBS_ISSUE = ${asking} ] && printf 'Which one?\\nSTATUS: question' || touch third`;
    expect((await run(worker, 'false')).issues).toMatchObject([{ reason: 'question' }, { reason: 'base-failing' }]);
    expect((await shop.owner('list_jobs', { state: 'held' })).jobs).toHaveLength(2);
    expect(JSON.stringify(await shop.issue(asking))).toContain('The worker asks: Which one?');
  });

  test('waits with one request, and leaves no claim behind', () => expectProxyToWaitWell(developer));

  test('stops at a budget, with the work checkpointed', async () => {
    const shop = await developer.bound();
    const identifier = await shop.file();
    const step = { type: 'assistant', message: { usage: { input_tokens: 500 }, content: [{ type: 'tool_use' }] } };
    developer.write(developer.folder, {
      'bin/claude': `#!/bin/sh\ntouch half; echo '${JSON.stringify(step)}'; sleep 600`,
    });
    chmodSync(join(developer.folder, 'bin/claude'), 0o755);
    const env = { PATH: `${join(developer.folder, 'bin')}:${process.env.PATH}` };
    const result = await shop.json(['run', '--worker', 'claude', '--max-tokens', '100'], shop.root, { env });
    expect(result).toMatchObject({ budgetReached: 'tokens', issues: [{ identifier, outcome: 'released' }] });
    const { checkpoint } = await shop.issue(identifier);
    expect(developer.git(shop.root, 'ls-tree', '--name-only', checkpoint.commit, 'half')).toBe('half');
  });
});
