import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { destination, pino } from 'pino';
import { DibsClient } from '#contract/client';
import { limits } from '#contract/limits';
import { Refusal } from '#contract/refusal';
import { randomKey } from '#engine/hashing';
import { printNotice } from '../terminal/output.js';
import { leaveUserAlone } from './demo-repository.js';
import { startStory } from './demo-story.js';
import { type LinkOptions, offerLink } from './open-dash.js';
import { viewerName } from './scripted-agent.js';

export interface DemoOptions extends LinkOptions {
  port: number;
  stepMs: number;
}

const project = 'DEMO';

/** Runs a gateway and a repository of its own in a temporary folder, and touches nothing outside it. */
export async function demo(options: DemoOptions): Promise<void> {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort());
  const { openGateway } = await import('#gateway/gateway');
  const folder = mkdtempSync(join(tmpdir(), 'dibs-demo-'));
  try {
    const gateway = await openGateway({
      storeUrl: `sqlite:${join(folder, 'events.db')}`,
      readStoreUrl: `sqlite:${join(folder, 'views.db')}`,
      host: '127.0.0.1',
      port: options.port,
      rateLimit: limits.requestsPerSecond,
      allowedHosts: [],
      logger: pino({ level: 'error' }, destination(2)),
    });
    try {
      const key = randomKey();
      await gateway.admitOwner(key, { name: viewerName });
      const url = await gateway.listen().catch((error: Error) => {
        throw new Refusal('UNAVAILABLE', `Cannot listen on port ${options.port} (${error.message}). Leave out --port.`);
      });
      await play(new DibsClient({ url, key, project }), options, folder, stop.signal);
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    } finally {
      stop.abort();
      await gateway.stop();
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function play(owner: DibsClient, options: DemoOptions, folder: string, stopped: AbortSignal): Promise<void> {
  await owner.call('create_project', { prefix: project });
  // The browser needs the user's own environment.
  await offerLink(owner, options);
  leaveUserAlone(folder);
  printNotice('Press Enter for another link, or Ctrl-C to stop and delete the demo.');
  if (process.stdin.isTTY) {
    createInterface({ input: process.stdin, signal: stopped }).on('line', () => {
      offerLink(owner, { open: false }).catch((error: Error) => printNotice(error.message));
    });
  }
  const failed = new AbortController();
  const signal = AbortSignal.any([stopped, failed.signal]);
  const parts = await startStory(owner, folder, options.stepMs, signal);
  // All must have stopped writing before the folder goes.
  await Promise.all(parts.map((part) => part.catch((error: unknown) => failed.abort(error))));
  failed.signal.throwIfAborted();
}
