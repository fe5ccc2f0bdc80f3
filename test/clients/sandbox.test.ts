import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { marker } from './rig/model.js';
import { expecting } from './rig/scripts.js';
import { model, shopFor } from './rig/shop.js';

/** The others take longer. Name them in this variable to try them. */
const clients = (process.env.DIBS_SANDBOX_CLIENTS ?? 'claude').split(' ');

test.each(clients)('%s works, is reviewed and lands in a sandbox', async (client) => {
  const shop = await shopFor(client);
  const { developer } = shop;
  developer.commit(shop.root, {
    check: 'touch "$HOME/outside"; cat "$DIBS_HOME/keystore.json" || echo "Tests passed without the keys"\n',
  });
  shop.git('push');
  const identifier = await shop.file({ body: marker('work') });
  const worktree = `${shop.root}-${identifier.toLowerCase()}`;
  model.scripts.work = function* (prompt) {
    yield* expecting('A shop', { read: `${worktree}/README.md` });
    if (prompt.includes('How to review')) return 'Fine.\nVERDICT: approve';
    yield { write: `${worktree}/new.txt`, text: 'New\n' };
    yield* expecting('Tests passed without the keys', { shell: 'npm test' });
    return 'Added it.\n\nSTATUS: done';
  };
  const { stderr } = await shop.run([
    ...['run', '--sandbox', '--worker', client, '--reviewer', client, '--verify', 'npm test'],
    ...['--min-free-memory', '0', '--land', '--until-empty'],
  ]);
  expect([model.faults, stderr]).toEqual([[], expect.stringContaining(`${identifier} landed`)]);
  expect(shop.git('show', 'origin/trunk:new.txt')).toBe('New');
  expect(existsSync(join(developer.folder, 'outside'))).toBe(false);
});
