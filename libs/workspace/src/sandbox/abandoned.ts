import { join } from 'node:path';
import { entryAt, namesIn, readRecord } from '../files.js';
import type { Repository } from '../repository/repository.js';
import { isRunning, type ProcessRef } from '../worktrees/processes.js';
import { entryFile, lastingFolder } from './folders.js';

export function hasHadSandbox(gitDir: string): boolean {
  return entryAt(lastingFolder(gitDir)) !== undefined;
}

/**
 * Leaves the worktree's sandboxes whose runner was killed. Until then its git lacks their commits and stash entries, and
 * the guarded files that they added are in place. Resolves to notices, or to undefined if there was none to leave.
 */
export async function leaveAbandonedSandboxes(
  repository: Repository,
  { path, gitDir }: { path: string; gitDir?: string },
): Promise<string[] | undefined> {
  if (!gitDir) return undefined;
  const runs = namesIn(lastingFolder(gitDir))
    .map((name) => join(lastingFolder(gitDir), name))
    .filter((run) => {
      const entry = readRecord<{ owner: ProcessRef }>(entryFile(run));
      return entry && !isRunning(entry.owner);
    });
  if (runs.length === 0) return undefined;
  // Every command loads this file, and few need a sandbox.
  const { leaveAbandoned } = await import('./sandbox.js');
  const notices: string[] = [];
  for (const run of runs) notices.push(...(await leaveAbandoned({ repository, path, gitDir }, run)));
  return notices;
}
