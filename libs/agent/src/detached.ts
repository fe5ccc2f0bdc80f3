import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { environmentWithoutKeys } from '#workspace/repository/git';
import { homePath } from './home/home.js';

/** Starts a Node program that outlives this process and its terminal, with `key` in DIBS_KEY. Resolves to its pid. */
export async function startDetached(
  args: string[],
  { cwd, key, log }: { cwd: string; key?: string; log: string },
): Promise<number> {
  const child = await spawnDetached(args, { cwd, log, env: { ...environmentWithoutKeys(), DIBS_KEY: key } });
  child.unref();
  return child.pid!;
}

/** The same, for a caller that waits a while. With a channel, the program can send it messages until it disconnects. */
export async function spawnDetached(
  args: string[],
  { cwd, env, log, hasChannel }: { cwd: string; env: NodeJS.ProcessEnv; log: string; hasChannel?: boolean },
): Promise<ChildProcess> {
  const output = openSync(log, 'a', 0o600);
  try {
    const child = spawn(process.execPath, args, {
      cwd,
      env: { ...env, DIBS_HOME: homePath() },
      detached: true,
      stdio: ['ignore', output, output, ...(hasChannel ? ['ipc' as const] : [])],
    });
    await once(child, 'spawn');
    return child;
  } finally {
    closeSync(output);
  }
}
