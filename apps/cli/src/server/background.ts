import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, renameSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';
import { ensureHome, homePath } from '#agent/home/home';
import { localServerName, readKeystore } from '#agent/home/keystore';
import { findLocalServer, type LocalServer, withdrawLocalServer } from '#agent/home/local-server';
import { Refusal } from '#contract/refusal';
import { entryAt } from '#workspace/files';
import { isRunning } from '#workspace/worktrees/processes';
import { mainScript } from '../bind/launch.js';
import { identifiedServers } from './identify.js';

const usualPort = 7437;
const patienceMs = 120_000;
const pollMs = 40;

/** Starts the local server in the background, unless it runs. Many processes may ask at once. */
export async function ensureLocalServer(): Promise<LocalServer & { isNew: boolean }> {
  const [running] = await identifiedServers();
  if (running) return { ...running, isNew: false };
  ensureHome();
  const { lock } = await import('proper-lockfile');
  const retries = { retries: patienceMs / 100, minTimeout: 100, maxTimeout: 100 };
  const unlock = await lock(homePath('start'), { realpath: false, retries, onCompromised: () => undefined });
  try {
    const startedMeanwhile = findLocalServer();
    return { ...(startedMeanwhile ?? (await start())), isNew: !startedMeanwhile };
  } finally {
    await unlock().catch(() => undefined);
  }
}

async function start(): Promise<LocalServer> {
  // An empty store in place of the one that the bindings belong to would look like lost data.
  const isBound = Object.values(readKeystore().bindings ?? {}).some(({ server }) => server === localServerName);
  if (isBound && !process.env.DIBS_STORE && !existsSync(homePath('events.db'))) {
    throw new Refusal(
      'UNAVAILABLE',
      `The local server is stopped, and its store is not in ${homePath()}. Start it as before, with \`dibs serve --store URL\`.`,
    );
  }
  const port = process.env.DIBS_SERVER_PORT || String((await isFree(usualPort)) ? usualPort : 0);
  const logPath = homePath('server.log');
  if (entryAt(logPath)) renameSync(logPath, `${logPath}.1`);
  const log = openSync(logPath, 'a', 0o600);
  // It stands in its own folder, so that it keeps no worktree in use.
  const child = spawn(process.execPath, [mainScript, 'serve', '--port', port], {
    cwd: homePath(),
    env: { ...process.env, DIBS_HOME: homePath() },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  let hasEnded = false;
  const end = (): boolean => (hasEnded = true);
  child.on('error', end).on('exit', end).unref();

  await until(() => hasEnded || findLocalServer() !== undefined);
  const server = findLocalServer();
  if (server) return server;
  const cause = /^dibs: (.*) \(\w+\)$/m.exec(readFileSync(logPath, 'utf8'))?.[1] ?? 'Run `dibs serve` to see why.';
  throw new Refusal('UNAVAILABLE', `The local server did not start; its log is ${logPath}. ${cause}`);
}

/** Resolves once they have ended, to the servers that ran. */
export async function stopLocalServers(): Promise<LocalServer[]> {
  const servers = await identifiedServers();
  for (const server of servers) if (isRunning(server)) process.kill(server.pid, 'SIGTERM');
  await until(() => !servers.some(isRunning));
  const left = servers.find(isRunning);
  if (left)
    throw new Refusal('UNAVAILABLE', `The server (process ${left.pid}) is still stopping. Wait, or end it yourself.`);
  // On Windows the signal gives a server no time to do this.
  for (const { instance } of servers) withdrawLocalServer(instance);
  return servers;
}

async function until(holds: () => boolean): Promise<boolean> {
  const giveUpAt = performance.now() + patienceMs;
  while (!holds() && performance.now() < giveUpAt) await pause(pollMs);
  return holds();
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer().on('error', () => resolve(false));
    probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(true)));
  });
}
