import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { destination, pino } from 'pino';
import { DibsClient } from '#contract/client';
import { limits } from '#contract/limits';
import { Refusal } from '#contract/refusal';
import { randomKey } from '#engine/hashing';
import { printNotice } from '../terminal/output.js';
import { fileBacklog } from './demo-backlog.js';
import { type LinkOptions, offerLink } from './open-dash.js';
import { ScriptedAgent } from './scripted-agent.js';

export interface DemoOptions extends LinkOptions {
  port: number;
  stepMs: number;
}

const project = 'DEMO';
const teams = ['blue-team', 'green-team'];
const agentCount = 6;

/** Runs a gateway of its own in a temporary folder, and touches nothing in DIBS_HOME. */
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
      await gateway.admitOwner(key, { name: 'you' });
      const url = await gateway.listen().catch((error: Error) => {
        throw new Refusal('UNAVAILABLE', `Cannot listen on port ${options.port} (${error.message}). Leave out --port.`);
      });
      await play(new DibsClient({ url, key, project }), options, stop.signal);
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

async function play(owner: DibsClient, options: DemoOptions, signal: AbortSignal): Promise<void> {
  const { stepMs } = options;
  await owner.call('create_project', { prefix: project });
  await owner.call('change_settings', { leaseSeconds: Math.max(1, (9 * stepMs) / 1000) });
  const keys: string[] = [];
  for (const member of teams) {
    await owner.call('add_member', { name: member });
    keys.push((await owner.call('create_key', { project, member, name: 'scripted agents' })).key);
  }
  await fileBacklog(owner, 1);
  await offerLink(owner, options);

  const agents = Array.from({ length: agentCount }, (_, index) => {
    const key = keys[index % keys.length]!;
    const name = `script-${index + 1}`;
    return new ScriptedAgent({ url: owner.options.url, key, name, stepMs, crashes: index === 3, signal });
  });
  printNotice(
    `${agentCount} scripted agents are working through ${owner.options.url}/mcp. They call no model and change no code.\n` +
      'Press Enter for another link, or Ctrl-C to stop and delete the demo.',
  );
  if (process.stdin.isTTY) {
    createInterface({ input: process.stdin, signal }).on('line', () => {
      offerLink(owner, { open: false }).catch((error: Error) => printNotice(error.message));
    });
  }
  await Promise.all([refill(owner, stepMs, signal), ...agents.map((agent) => agent.run())]);
}

async function refill(owner: DibsClient, stepMs: number, signal: AbortSignal): Promise<void> {
  for (let round = 2; ;) {
    await delay(stepMs, undefined, { signal });
    const { counts } = await owner.call('queue_status', {});
    if (counts.claimed + counts.ready + counts.otherLanes < 2) await fileBacklog(owner, round++);
  }
}
