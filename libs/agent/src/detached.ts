import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { environmentWithoutKeys } from '#workspace/repository/git';
import { homePath } from './home/home.js';

/** Starts a Node program that outlives this process and its terminal, with `key` in DIBS_KEY. Resolves to its pid. */
export async function startDetached(
  args: string[],
  { cwd, key, log }: { cwd: string; key?: string; log: string },
): Promise<number> {
  const env = { ...environmentWithoutKeys(), DIBS_HOME: homePath(), DIBS_KEY: key };
  const output = openSync(log, 'a', 0o600);
  try {
    const child = spawn(process.execPath, args, { cwd, env, detached: true, stdio: ['ignore', output, output] });
    child.unref();
    await once(child, 'spawn');
    return child.pid!;
  } finally {
    closeSync(output);
  }
}
