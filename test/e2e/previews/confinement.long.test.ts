import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { previewer, visit, webShop } from './testing/shop.js';

const developer = previewer();

/** Tells what it can reach. */
const probe = `const fs = require('fs'), { env } = process;
fs.appendFileSync(env.DATABASE_URL, '');
const facts = { seesKeys: fs.existsSync(env.KEYSTORE), token: env.GITEA_TOKEN ?? null };
require('http').createServer((_, response) => response.end(JSON.stringify(facts))).listen(env.PORT, env.HOST);`;

(process.platform === 'linux' ? test : test.skip)(
  "a preview is kept from what its job's worker was kept from",
  async () => {
    const template = join(developer.folder, 'empty.db');
    writeFileSync(template, '');
    const shop = await webShop(developer, ['--start', 'node probe.cjs', '--database', template, '--on-handover']);
    const env = { PROBE: probe, KEYSTORE: join(developer.home, 'keystore.json'), GITEA_TOKEN: 'made-up-for-this-test' };
    const seenAfter = async (...flags) => {
      const identifier = await shop.file({ labels: ['web'] });
      await shop.json(['run', '--issue', identifier, '--worker', 'echo "$PROBE" > probe.cjs', ...flags], shop.root, {
        env,
      });
      return visit((await shop.previewOf(identifier)).url);
    };
    expect((await seenAfter('--sandbox')).seesKeys).toBe(false);
    await shop.json(['org', 'add', 'web', '--label', 'web', '--member', 'owner']);
    expect(await seenAfter()).toEqual({ seesKeys: true, token: null });
  },
);
