import { randomUUID } from 'node:crypto';
import { chmod, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt, namesIn } from '../files.js';
import type { Repository } from '../repository/repository.js';
import { registeredGitDir, trashOf } from './link.js';

const everything = { recursive: true, force: true, maxRetries: 3 };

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
  await deleteFolder(trashOf(path));
  if (entryAt(path)) await rename(path, trashOf(path));
  await deleteFolder(trashOf(path));

  const gitDir = registeredGitDir(commonDir, path);
  const trash = join(commonDir, 'dibs', 'trash');
  await mkdir(trash, { recursive: true });
  if (gitDir) await rename(gitDir, join(trash, randomUUID()));
  await rm(trash, everything);
}

/** Some tools leave folders that nobody may write to, as Go does with its modules. */
export async function deleteFolder(path: string): Promise<void> {
  try {
    await rm(path, everything);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EACCES') throw error;
    await makeWritable(path);
    await rm(path, everything);
  }
}

async function makeWritable(folder: string): Promise<void> {
  try {
    await chmod(folder, 0o700);
    for (const entry of await readdir(folder, { withFileTypes: true }))
      if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
  } catch (error) {
    // The deletion that failed may still be at work on other folders.
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
}
