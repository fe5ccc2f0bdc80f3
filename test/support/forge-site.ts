import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';
import { pino } from 'pino';
import { randomKey } from '#engine/hashing';
import { openGateway } from '#gateway/gateway';
import { Server } from './dibs.js';

export const ownerKey = randomKey();
const running = new Set();
const folders = [];

afterAll(async () => {
  await Promise.all([...running].map((site) => site.stop()));
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

export function newStoreUrl() {
  folders.push(mkdtempSync(join(tmpdir(), 'dibs-site-')));
  return `sqlite:${join(folders.at(-1), 'events.db')}`;
}

/** A gateway in the test's own process, so that `openForge` and `forgeSteps` can be the test's. */
export class ForgeSite extends Server {
  static async start({ storeUrl = newStoreUrl(), ...options }) {
    const logged = [];
    const gateway = await openGateway({
      storeUrl,
      readStoreUrl: storeUrl.startsWith('sqlite:') ? `${storeUrl}.views` : storeUrl,
      host: '127.0.0.1',
      port: 0,
      rateLimit: 0,
      allowedHosts: [],
      logger: pino({ level: 'debug' }, { write: (line) => logged.push(line) }),
      ...options,
    });
    await gateway.admitOwner(ownerKey);
    const site = new ForgeSite(undefined, { gateway, storeUrl, logged }, await gateway.listen());
    running.add(site);
    return site;
  }

  get ownerKey() {
    return ownerKey;
  }

  async stop() {
    if (running.delete(this)) await this.gateway.stop();
  }
}
