import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '#contract/refusal';
import { entryAt } from '../files.js';
import type { Repository } from '../repository/repository.js';
import { listWorktrees, type Worktree } from './list.js';
import { eraseMark, liveMarks, withWorktreeLock, writeMark, type Occupant } from './marks.js';

const marksIn = (gitDir: string): string => join(gitDir, 'dibs', 'occupants');

export function occupantsOf({ gitDir }: Worktree): Occupant[] {
  return gitDir ? liveMarks(marksIn(gitDir)) : [];
}

export function markOccupied(gitDir: string, occupant: Occupant): void {
  writeMark(marksIn(gitDir), String(occupant.pid), occupant);
}

async function gitDirAt(repository: Repository, path: string): Promise<string | undefined> {
  const real = entryAt(path) && realpathSync(path);
  return (await listWorktrees(repository)).find((worktree) => worktree.path === real)?.gitDir;
}

/** Marks a worktree as in use until `vacate` or the end of the process. Joins whoever is there, as a proxy joins its shell. */
export function occupy(repository: Repository, path: string, occupant: Occupant): Promise<void> {
  return withWorktreeLock(repository, async () => {
    const gitDir = await gitDirAt(repository, path);
    if (!gitDir)
      throw new Refusal('NOT_FOUND', `${path} is no worktree of this repository. Claim the issue to make one.`);
    markOccupied(gitDir, occupant);
  });
}

export async function vacate(repository: Repository, path: string, pid: number = process.pid): Promise<void> {
  const gitDir = await gitDirAt(repository, path);
  if (gitDir) eraseMark(marksIn(gitDir), String(pid));
}

// Some clients start each command in the folder where the last one ended, and fail it if that folder has gone.

const returnsIn = ({ commonDir }: Repository): string => join(commonDir, 'dibs', 'returns');

/** Says that this process's client may still come back to a worktree. It lasts until the next such call, or the end. */
export function expectReturn(repository: Repository, path: string): void {
  writeMark(returnsIn(repository), String(process.pid), { pid: process.pid, label: path });
}

export function isReturnExpected(repository: Repository, path: string): boolean {
  return liveMarks(returnsIn(repository)).some(({ label }) => label === path);
}
