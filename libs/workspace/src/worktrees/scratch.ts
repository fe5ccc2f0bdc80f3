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
import { liveMarks, type LockOptions, withMarkLock, withWorktreeLock } from './marks.js';
import { freePortRange, type PortRange, readWorktreeRecord, writeWorktreeRecord } from './record.js';

export type ScratchName = 'dibs-landing' | 'dibs-spare' | 'dibs-base' | `dibs-preview-${string}`;

export interface Scratch {
  path: string;
  gitDir: string;
  ports: PortRange;
}

/** The one scratch worktree that a name may have. It holds nothing of anyone's. */
export class ScratchSlot {
  private readonly note: string;

  constructor(
    readonly repository: Repository,
    private readonly name: ScratchName,
  ) {
    this.note = join(scratchFolder(repository), `${name}.json`);
  }

  /** The worktree that an earlier user left, once no git of theirs is at work in it. */
  async find(): Promise<Scratch | undefined> {
    const path = this.notedPath();
    if (!path) return undefined;
    await gitHasLeft([path]);
    return this.scratchAt(path);
  }

  /** Replaces it with a new, detached worktree at `commit`, with the user's included files. */
  async make(commit: string): Promise<Scratch> {
    const { repository, name } = this;
    await this.discard();
    const scratch = await withWorktreeLock(repository, async () => {
      const path = freePath(repository, name);
      writeRecord(this.note, { path });
      const gitDir = await registerWorktree(repository, path, ['--detach', path, commit]);
      const ports = freePortRange(path, await listWorktrees(repository));
      writeWorktreeRecord(gitDir, { ports, isScratch: true });
      return { path, gitDir, ports };
    });
    await checkOutFiles(repository, name, scratch);
    await copyIncludedFiles(repository, scratch.path);
    return scratch;
  }

  async discard(): Promise<void> {
    const path = this.notedPath();
    if (!path) return;
    await gitHasLeft([path]);
    await withWorktreeLock(this.repository, async () => {
      // Someone may have put something of their own there since.
      if (this.scratchAt(path) || !holdsFiles(path)) await discardWorktree(this.repository, path);
    });
    writeRecord(this.note, {});
  }

  private notedPath(): string | undefined {
    return readRecord<{ path?: string }>(this.note)?.path;
  }

  private scratchAt(path: string): Scratch | undefined {
    const gitDir = linkedGitDir(path, this.repository.commonDir);
    const record = readWorktreeRecord(gitDir);
    return gitDir && record?.isScratch ? { path, gitDir, ports: record.ports } : undefined;
  }
}

/** Users of one name take turns. */
export function withScratchSlot<T>(
  repository: Repository,
  { name, ...lock }: { name: ScratchName } & LockOptions,
  use: (slot: ScratchSlot) => Promise<T>,
): Promise<T> {
  return withMarkLock(join(scratchFolder(repository), name), () => use(new ScratchSlot(repository, name)), lock);
}

export function isScratchInUse(repository: Repository, name: ScratchName): boolean {
  return liveMarks(join(scratchFolder(repository), name)).length > 0;
}

/** Runs `use` in a new scratch worktree at `commit`, and deletes it afterwards. */
export function inScratchWorktree<T>(
  repository: Repository,
  { name, commit, signal }: { name: ScratchName; commit: string; signal?: AbortSignal },
  use: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  return withScratchSlot(repository, { name, signal }, async (slot) => {
    try {
      return await use(await slot.make(commit));
    } finally {
      await slot.discard();
    }
  });
}

function scratchFolder({ commonDir }: Repository): string {
  return join(commonDir, 'dibs', 'scratch');
}

function freePath(repository: Repository, name: string): string {
  for (let number = 1; ; number++) {
    const path = siblingPath(repository, name) + (number > 1 ? `.${number}` : '');
    if (!entryAt(path) && !registeredGitDir(repository.commonDir, path)) return path;
  }
}
