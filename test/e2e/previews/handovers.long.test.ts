import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { beforeAll, expect, test } from '@jest/globals';
import { hasEnded } from '../runner/testing/workshop.js';
import { startAgent } from '../cli/testing/agent.js';
import { eventually } from '../cli/testing/developer.js';
import { addColumn, previewer, visit, webShop } from './testing/shop.js';

const developer = previewer();
const template = join(developer.folder, 'shop data.db');
const settingsFile = join(developer.home, 'previews.json');
let shop;

beforeAll(async () => {
  const db = new DatabaseSync(template);
  db.exec(`CREATE TABLE items AS SELECT 'tea' AS name`);
  db.close();
  shop = await webShop(developer, ['--database', template, '--on-handover', '--max', '2'], { delivery: 'land' });
});

/** Runs `work` with other settings, as a person who edits the file would. */
async function withSettings(changes, work) {
  const before = readFileSync(settingsFile, 'utf8');
  const settings = JSON.parse(before);
  Object.assign(settings.repositories[shop.root], changes);
  writeFileSync(settingsFile, JSON.stringify(settings));
  await work().finally(() => writeFileSync(settingsFile, before));
}

test("a person's, an agent's and a runner's handover each start one, within the limit, and a later one replaces it", async () => {
  const own = await shop.migrating(addColumn('integer', 1));
  await shop.json(['review', '--handoff', 'Try it'], own.path);
  const { url } = await shop.previewOf(own.identifier);
  const first = await visit(url);
  expect(first.items).toEqual([{ name: 'tea', price: 1 }]);

  await shop.owner('save_issue', { identifier: own.identifier, status: 'todo', note: 'Dearer' });
  const agent = await startAgent(developer, shop.root);
  await agent.call('claim_issue', { identifier: own.identifier });
  const commit = developer.commit(own.path, { 'migration.sql': addColumn('integer', 2) });
  await agent.call('save_issue', { identifier: own.identifier, status: 'review', handoff: 'Again' });
  await shop.previewOf(own.identifier, commit);
  expect(await shop.shown(own.identifier)).toMatchObject([{ url, commit }]);
  expect([(await visit(url)).items, hasEnded(first.pid)]).toEqual([[{ name: 'tea', price: 2 }], true]);

  const run = await shop.file();
  await shop.json(['run', '--issue', run, '--worker', 'touch more.txt']);
  await shop.previewOf(run);

  const batched = await shop.file();
  const { claimToken } = await agent.call('claim_issue', { identifier: batched });
  developer.commit((await shop.json(['worktree', batched])).path, { 'other.txt': '' });
  await agent.call('finish_batch', { issues: [{ identifier: batched, claimToken }] });
  await shop.previewOf(batched);
  expect((await shop.list()).map(({ identifier }) => identifier)).toEqual([run, batched]);
  expect(await shop.shown(own.identifier)).toEqual([]);

  expect(await shop.json(['preview', 'stop'])).toEqual({ stopped: [run, batched] });
  expect(developer.git(shop.root, 'worktree', 'list')).not.toContain('preview');
});

test('a handover neither waits for its preview nor fails with it', async () => {
  const slow = await shop.migrating('SELECT 2');
  await withSettings({ setup: 'sleep 600' }, async () => {
    expect((await shop.json(['done'], slow.path)).issue.waitingFor).toBe('landing');
    expect(await shop.list()).toMatchObject([{ state: 'starting' }]);
    await shop.json(['preview', 'stop', slow.identifier]);
  });
  const mistaken = await shop.migrating('SELECT 3');
  await withSettings({ strat: 'npm start' }, async () => {
    const { issue, warnings } = await shop.json(['done'], mistaken.path);
    expect([issue.waitingFor, warnings]).toEqual([
      'landing',
      expect.arrayContaining([expect.stringContaining('strat')]),
    ]);
  });
});

test('an app that cannot start says why, on the issue if nobody waits for it, and one that nobody visits stops', async () => {
  const { identifier, path } = await shop.migrating('ALTER TABLE orders ADD COLUMN price');
  await shop.json(['review', '--handoff', 'Try it'], path);
  const comment = await eventually(async () => (await shop.issue(identifier)).comments[0]);
  expect(comment.body).toMatch(/did not start[^]*exited with 1 before it listened[^]*no such table: orders/);

  developer.commit(path, { 'migration.sql': 'SELECT 4' });
  await withSettings({ start: 'sleep 600', startSeconds: 0.1 }, async () => {
    const { code, stderr } = await shop.run(['preview', identifier]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('did not listen on $PORT')]);
  });
  await withSettings({ idleMinutes: 0.02 }, async () => {
    const { log } = await shop.json(['preview', identifier]);
    await eventually(() => !existsSync(log));
  });
  expect([await shop.list(), await shop.shown(identifier)]).toEqual([[], []]);
  expect((await shop.issue(identifier)).comments).toHaveLength(1);
});

/** Tells what it can reach. */
const probe = `const fs = require('fs'), { env } = process;
fs.appendFileSync(env.DATABASE_URL, '');
const facts = { seesKeys: fs.existsSync(env.KEYSTORE), token: env.GITEA_TOKEN ?? null };
require('http').createServer((_, response) => response.end(JSON.stringify(facts))).listen(env.PORT, env.HOST);`;

// It is the last test, since it gives the project an org chart.
(process.platform === 'linux' ? test : test.skip)(
  "a preview is kept from what its job's worker was kept from",
  async () => {
    const env = { PROBE: probe, KEYSTORE: join(developer.home, 'keystore.json'), GITEA_TOKEN: 'made-up-for-this-test' };
    const seenAfter = async (...flags) => {
      const identifier = await shop.file({ labels: ['web'] });
      const worker = 'echo "$PROBE" > probe.cjs';
      await shop.json(['run', '--issue', identifier, '--worker', worker, ...flags], shop.root, { env });
      return visit((await shop.previewOf(identifier)).url);
    };
    await withSettings({ start: 'node probe.cjs' }, async () => {
      expect((await seenAfter('--sandbox')).seesKeys).toBe(false);
      await shop.owner('add_org_role', { name: 'web', labels: ['web'], members: ['owner'] });
      expect(await seenAfter()).toEqual({ seesKeys: true, token: null });
    });
  },
);
