import { join } from 'node:path';
import { entryAt, readRecord, writeRecord } from '../files.js';
import type { Repository } from '../repository/repository.js';
import { gitHasLeft } from '../repository/stale-locks.js';
import { checkOutFiles, registerWorktree } from './checkout.js';
import { discardWorktree, holdsFiles } from './discard.js';
import { copyIncludedFiles } from './include.js';
import { linkedGitDir, registeredGitDir } from './link.js';
import { siblingPath } from './issue-names.js';
import { listWorktrees } from './list.js';
import { withMarkLock, withWorktreeLock } from './marks.js';
import { freePortRange, type PortRange, readWorktreeRecord, writeWorktreeRecord } from './record.js';

export interface Scratch {
  path: string;
  ports: PortRange;
}

/**
 * Runs `use` in a detached worktree at `commit`, with the user's included files, and deletes it afterwards.
 * Users of one name take turns. One that a killed process left is deleted first.
 */
export function inScratchWorktree<T>(
  repository: Repository,
  { name, commit, signal }: { name: 'dibs-landing' | 'dibs-base'; commit: string; signal?: AbortSignal },
  use: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const folder = join(repository.commonDir, 'dibs', 'scratch');
  const note = join(folder, `${name}.json`);
  const discard = async (): Promise<void> => {
    const path = readRecord<{ path?: string }>(note)?.path;
    if (!path) return;
    await gitHasLeft([path]);
    await withWorktreeLock(repository, async () => {
      // Someone may have put something of their own there since.
      const isScratch = readWorktreeRecord(linkedGitDir(path, repository.commonDir))?.isScratch;
      if (isScratch || !holdsFiles(path)) await discardWorktree(repository, path);
    });
    writeRecord(note, {});
  };
  const make = async (): Promise<Scratch & { gitDir: string }> => {
    const path = freePath(repository, name);
    writeRecord(note, { path });
    const gitDir = await registerWorktree(repository, path, ['--detach', path, commit]);
    const ports = freePortRange(path, await listWorktrees(repository));
    writeWorktreeRecord(gitDir, { ports, isScratch: true });
    return { path, gitDir, ports };
  };

  const work = async (): Promise<T> => {
    await discard();
    try {
      const scratch = await withWorktreeLock(repository, make);
      await checkOutFiles(repository, name, scratch);
      await copyIncludedFiles(repository, scratch.path);
      return await use(scratch);
    } finally {
      await discard();
    }
  };
  return withMarkLock(join(folder, name), work, { signal });
}

function freePath(repository: Repository, name: string): string {
  for (let number = 1; ; number++) {
    const path = siblingPath(repository, name) + (number > 1 ? `.${number}` : '');
    if (!entryAt(path) && !registeredGitDir(repository.commonDir, path)) return path;
  }
}
