import { createHash } from 'node:crypto';
import { mkdirSync, renameSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Refusal } from '#contract/refusal';
import { entryAt } from '#workspace/files';
import type { Repository } from '#workspace/repository/repository';
import { liveMarks, withMarkLock } from '#workspace/worktrees/marks';
import { startDetached } from '../detached.js';
import { homePath } from '../home/home.js';
import { deliveringFrom } from './delivering.js';

const dibs = fileURLToPath(new URL('../../../../apps/cli/src/main.js', import.meta.url));
const maxLogBytes = 2 ** 20;

export interface BackgroundLander {
  pid: number;
  log: string;
}

/** It has the mark of the repository's background lander. */
function landerFolder({ mainCheckout, commonDir }: Repository): string {
  const digest = createHash('sha256').update(commonDir).digest('hex').slice(0, 10);
  return homePath('landers', `${basename(mainCheckout).slice(0, 40)}-${digest}`);
}

export function landerLog(repository: Repository): string {
  return `${landerFolder(repository)}.log`;
}

/** Runs `work` as the repository's one background lander. Resolves to false at once if there is another. */
export async function asOnlyLander(repository: Repository, work: () => Promise<void>): Promise<boolean> {
  let hasBegun = false;
  const begin = (): Promise<void> => {
    hasBegun = true;
    return work();
  };
  await withMarkLock(landerFolder(repository), begin, { maxWaitMs: 0 }).catch((error: unknown) => {
    if (hasBegun || !(error instanceof Refusal)) throw error;
  });
  return hasBegun;
}

/**
 * Starts a lander that outlives this process, and ends when none of its member's work waits. It is safe to call at any
 * time: one that already runs in the repository is left to it, unless `words` has further arguments of `dibs land`.
 * Without a `key` it has the runner key that `dibs bind --deliver` kept.
 */
export async function startBackgroundLander(
  repository: Repository,
  { words = [], key }: { words?: string[]; key?: string } = {},
): Promise<BackgroundLander> {
  const log = landerLog(repository);
  const [running] = words.length === 0 ? liveMarks(landerFolder(repository)) : [];
  if (running) return { pid: running.pid, log };
  mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
  if ((entryAt(log)?.size ?? 0) > maxLogBytes) renameSync(log, `${log}.1`);
  const place = { cwd: repository.mainCheckout, key: key ?? deliveringFrom(repository.mainCheckout)?.runnerKey, log };
  return { pid: await startDetached([dibs, 'land', '--unattended', ...words], place), log };
}
