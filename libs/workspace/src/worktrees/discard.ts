import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt, namesIn } from '../files.js';
import type { Repository } from '../repository/repository.js';
import { registeredGitDir } from './link.js';

const everything = { recursive: true, force: true, maxRetries: 3 };

export function trashOf(path: string): string {
  return `${path}.dibs-removing`;
}

/** False for what git leaves when it is killed before it has checked anything out. */
export function holdsFiles(path: string): boolean {
  const link = entryAt(join(path, '.git'));
  return link?.isDirectory() === true || namesIn(path).some((name) => name !== '.git');
}

/**
 * Deletes a linked worktree with all that is in it, or finishes doing so. Call it under the worktree lock.
 * Each folder is renamed first, so a kill leaves a whole worktree or a missing one, never one that lacks files.
 */
export async function discardWorktree({ commonDir }: Repository, path: string): Promise<void> {
  await rm(trashOf(path), everything);
  if (entryAt(path)) await rename(path, trashOf(path));
  await rm(trashOf(path), everything);

  const gitDir = registeredGitDir(commonDir, path);
  const trash = join(commonDir, 'dibs', 'trash');
  await mkdir(trash, { recursive: true });
  if (gitDir) await rename(gitDir, join(trash, randomUUID()));
  await rm(trash, everything);
}
