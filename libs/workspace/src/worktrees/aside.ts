import { cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entryAt } from '../files.js';
import type { Repository } from '../repository/repository.js';

/** Where files go that exist only in an issue's worktree, and cannot stay there. Dibs never empties it. */
export function asideFolder({ commonDir }: Repository, identifier: string): string {
  return join(commonDir, 'dibs', 'kept', identifier.toLowerCase());
}

/** Moves files or folders from one folder to the same place in another. What is already there keeps its name. */
export function moveAside(from: string, files: string[], to: string): void {
  for (const file of files) {
    let target = join(to, file);
    for (let number = 2; entryAt(target); number++) target = join(to, `${file}.${number}`);
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    try {
      renameSync(join(from, file), target);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error;
      cpSync(join(from, file), target, { recursive: true, verbatimSymlinks: true });
      rmSync(join(from, file), { recursive: true });
    }
  }
}
