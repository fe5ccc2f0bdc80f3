import { constants, cpSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { clientFiles } from '../clients/table.js';
import { confinedPath, entryAt, explainFailure, isInside } from '../files.js';
import { fields, git, tryGit } from '../repository/git.js';
import type { Repository } from '../repository/repository.js';
import { trashOf } from './link.js';
import { registeredPaths } from './link.js';
import { homeCheckout } from './list.js';

/**
 * Copies the ignored files that the main checkout's `.worktreeinclude` names, and the coding agents' ignored
 * settings, so that an agent started in the worktree finds Dibs. Overwrites none.
 * There is a warning for each that it could not copy.
 */
export async function copyIncludedFiles(
  repository: Repository,
  to: string,
): Promise<{ copied: string[]; warnings: string[] }> {
  const from = await homeCheckout(repository);
  const list = join(from, '.worktreeinclude');
  const copied: string[] = [];
  const warnings: string[] = [];
  if (from === to) return { copied, warnings };
  // Git would look into a worktree that is being made or removed.
  const nested = registeredPaths(repository.commonDir)
    .filter((path) => path !== from && isInside(from, path))
    .flatMap((path) => [path, trashOf(path)])
    .map((path) => `:(exclude,literal)${relative(from, path)}`);
  const listed = entryAt(list)
    ? await git(from, ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${list}`, '--', '.', ...nested])
    : '';
  const named = [...fields(listed, '\0'), ...clientFiles.filter((file) => entryAt(join(from, file)))];
  if (named.length === 0) return { copied, warnings };
  // Only what the new worktree ignores: any other file would make it dirty from the start.
  const reachable = named.filter((file) => {
    if (file.endsWith('/')) return false;
    try {
      if (confinedPath(to, dirname(file)) === join(to, dirname(file))) return true;
      warnings.push(`${file} was not copied: its folder is a symbolic link in the worktree.`);
    } catch (error) {
      warnings.push(explainFailure(file, error));
    }
    return false;
  });
  // The leading "./" keeps a name that starts with a colon from being read as a pathspec.
  const input = reachable.map((file) => `./${file}\0`).join('');
  const { stdout } = await tryGit(to, ['check-ignore', '-z', '--stdin'], { input });
  for (const file of fields(stdout, '\0')) {
    try {
      copied.push(file.slice(2));
      if (entryAt(join(to, file)) && !isCutShort(join(from, file), join(to, file))) continue;
      cpSync(join(from, file), join(to, file), { verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
    } catch (error) {
      warnings.push(explainFailure(file, error));
    }
  }
  return { copied, warnings };
}

/** Whether `copy` is what a killed copying of `source` leaves. */
function isCutShort(source: string, copy: string): boolean {
  const whole = entryAt(source);
  const part = entryAt(copy);
  if (!whole?.isFile() || !part?.isFile() || part.size >= whole.size) return false;
  return readFileSync(source).subarray(0, part.size).equals(readFileSync(copy));
}
