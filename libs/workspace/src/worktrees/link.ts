import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { entryAt, isInside, namesIn, readIfPresent } from '../files.js';

/**
 * A linked worktree's own git folder. Undefined unless its `.git` file leads into a repository's `worktrees` folder,
 * and that leads back: whoever works there can rewrite the file, and git runs what a git folder's config names.
 * Give `commonDir` wherever the repository is known.
 */
export function linkedGitDir(path: string, commonDir?: string): string | undefined {
  try {
    const target = linkTarget(path);
    if (!target) return undefined;
    // Nearly always each names the other just as git wrote it, and following links would cost several times as much.
    const named = resolve(path, target);
    const isAsWritten = commonDir && named === target && dirname(named) === join(commonDir, 'worktrees');
    if (isAsWritten && entryAt(named)?.isDirectory() && worktreePathOf(named) === path) return named;

    const top = realpathSync(path);
    const gitDir = realpathSync(resolve(top, target));
    const parent = dirname(gitDir);
    const isOwn = commonDir
      ? parent === realpathSync(join(commonDir, 'worktrees'))
      : basename(parent) === 'worktrees' && !isInside(top, gitDir);
    return isOwn && realpathSync(worktreePathOf(gitDir) ?? gitDir) === top ? gitDir : undefined;
  } catch {
    // Unreadable, or it leads nowhere.
    return undefined;
  }
}

/** The git folder that the repository keeps for `path`, whether or not the worktree is still there. */
export function registeredGitDir(commonDir: string, path: string): string | undefined {
  return registeredGitDirs(commonDir).find((gitDir) => worktreePathOf(gitDir) === path);
}

/** Where a missing worktree is now, if it was moved by hand to `hint`, or to within two levels of its old parent. */
export function movedWorktree(commonDir: string, path: string, hint: string): string | undefined {
  const gitDir = entryAt(path) ? undefined : registeredGitDir(commonDir, path);
  if (!gitDir) return undefined;
  const inside = (folder: string): string[] =>
    unlessUnreadable(() => namesIn(folder).map((name) => join(folder, name))) ?? [];
  const leadsBack = (folder: string): boolean | undefined =>
    unlessUnreadable(() => {
      const target = linkTarget(folder);
      return target !== undefined && realpathSync(resolve(folder, target)) === realpathSync(gitDir);
    });
  const siblings = inside(dirname(path)).filter((folder) => folder !== trashOf(path));
  return [hint, ...siblings].find(leadsBack) ?? siblings.flatMap(inside).find(leadsBack);
}

/** Where a worktree lies while Dibs deletes it. */
export function trashOf(path: string): string {
  return `${path}.dibs-removing`;
}

function linkTarget(path: string): string | undefined {
  if (!entryAt(join(path, '.git'))?.isFile()) return undefined;
  return /^gitdir: (.*?)[\r\n]*$/.exec(readIfPresent(join(path, '.git')) ?? '')?.[1];
}

function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function registeredGitDirs(commonDir: string): string[] {
  const parent = join(commonDir, 'worktrees');
  return namesIn(parent).map((name) => join(parent, name));
}

export function registeredPaths(commonDir: string): string[] {
  return registeredGitDirs(commonDir).flatMap((gitDir) => worktreePathOf(gitDir) ?? []);
}

export function worktreePathOf(gitDir: string): string | undefined {
  const link = readIfPresent(join(gitDir, 'gitdir'))?.replace(/[\r\n]+$/, '');
  return link ? dirname(resolve(gitDir, link)) : undefined;
}
