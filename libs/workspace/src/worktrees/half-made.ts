import { join } from 'node:path';
import { entryAt, readIfPresent, replaceFile } from '../files.js';
import { readWorktreeRecord } from './record.js';

/** The reason that git gives when it locks a worktree that it is making. */
export const gitsOwnLock = 'initializing';

/** Whether git is still making this linked worktree, or was killed at that. */
export function isLockedByGit(gitDir: string): boolean {
  return readIfPresent(join(gitDir, 'locked'))?.trim() === gitsOwnLock;
}

export function lockAsGitDoes(gitDir: string): void {
  if (!entryAt(join(gitDir, 'locked'))) replaceFile(join(gitDir, 'locked'), gitsOwnLock);
}

/** Whether a linked worktree's files are not to be trusted, because git has not finished writing them. */
export function isHalfMade(gitDir: string): boolean {
  // Git writes the index last.
  return !entryAt(join(gitDir, 'index')) || isLockedByGit(gitDir) || readWorktreeRecord(gitDir)?.unfinished === true;
}
