import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '#contract/refusal';
import { entryAt, somePaths } from '../files.js';
import { git, withoutHooks } from '../repository/git.js';
import type { Repository } from '../repository/repository.js';
import { clearStaleWorktreeLocks, gitHasLeft } from '../repository/stale-locks.js';
import { asideFolder, moveAside } from './aside.js';
import { uncommittedChanges } from './changes.js';
import { holdsFiles } from './discard.js';
import { linkedGitDir, registeredGitDirs, worktreePathOf } from './link.js';
import { isLockedByGit, lockAsGitDoes } from './half-made.js';
import { homeCheckout } from './list.js';
import { updateWorktreeRecord } from './record.js';
import { checkOutSubmodules, followPointers } from './submodules.js';

// A worktree is made in two steps: a short one that registers it, and a long one that can be done again.

/** Takes the arguments of `git worktree add`, and resolves to the new git folder. Call it under the worktree lock. */
export async function registerWorktree(repository: Repository, path: string, add: string[]): Promise<string> {
  const command = [...withoutHooks, 'worktree', 'add', '--quiet', '--no-checkout', ...add];
  await git(repository.mainCheckout, command, { outlivesCaller: true });
  const gitDir = linkedGitDir(path, repository.commonDir);
  if (gitDir) return gitDir;
  throw new Refusal('CONFLICT', `${path} vanished while it was being made. Try again.`);
}

/** git-crypt keeps its keys in the git folder of the one checkout that was unlocked. */
export function gitCryptFolder({ commonDir }: Repository): string | undefined {
  const hasKeys = (gitDir: string): boolean =>
    entryAt(join(gitDir, 'git-crypt'))?.isDirectory() === true && entryAt(join(gitDir, 'git-crypt/keys')) !== undefined;
  const unlocked = registeredGitDirs(commonDir).filter(hasKeys);
  const linked = unlocked
    .flatMap((one) => worktreePathOf(one) ?? [])
    .flatMap((path) => linkedGitDir(path, commonDir) ?? []);
  const gitDir = [commonDir, ...linked].find(hasKeys);
  return gitDir && join(gitDir, 'git-crypt');
}

function shareGitCryptKeys(repository: Repository, gitDir: string): void {
  const keys = gitCryptFolder(repository);
  // A link, so that locking the repository leaves no key behind.
  if (keys && !entryAt(join(gitDir, 'git-crypt'))) symlinkSync(keys, join(gitDir, 'git-crypt'), 'junction');
}

/** The files of a half-made worktree that are not as its commit has them: cut short by git, or written by someone since. */
export async function strayFiles(repository: Repository, path: string, gitDir: string): Promise<string[]> {
  if (!(await gitHasLeft([path])))
    throw new Refusal('CONFLICT', `Git is still at work in ${path}. Let it finish, then try again.`);
  await clearStaleWorktreeLocks(path, gitDir);
  shareGitCryptKeys(repository, gitDir);
  if (!entryAt(join(gitDir, 'index'))) {
    // With an index, nothing else might show that the worktree is half-made.
    lockAsGitDoes(gitDir);
    await git(path, [...withoutHooks, 'read-tree', 'HEAD']);
  }
  return (await uncommittedChanges(path)).files.filter((file) => entryAt(join(path, file))?.isDirectory() === false);
}

/** Gives a half-made worktree the files of its commit. Resolves to warnings, which name what was in the way. */
export async function checkOutFiles(
  repository: Repository,
  owner: string,
  { path, gitDir }: { path: string; gitDir: string },
): Promise<string[]> {
  const warnings: string[] = [];
  const stray = holdsFiles(path) ? await strayFiles(repository, path, gitDir) : [];
  if (stray.length > 0) {
    const folder = asideFolder(repository, owner);
    moveAside(path, stray, folder);
    warnings.push(`${path} was half-made, and is now whole. Moved ${somePaths(stray)} out of the way, to ${folder}.`);
  }
  await clearStaleWorktreeLocks(path, gitDir);
  shareGitCryptKeys(repository, gitDir);
  await git(path, [...withoutHooks, 'reset', '--quiet', '--hard', '--no-recurse-submodules']);
  if (entryAt(join(path, '.gitmodules'))) warnings.push(...(await finishSubmodules(repository, path)));
  if (isLockedByGit(gitDir)) rmSync(join(gitDir, 'locked'));
  updateWorktreeRecord(gitDir, { unfinished: undefined });
  return warnings;
}

async function finishSubmodules(repository: Repository, path: string): Promise<string[]> {
  await followPointers(path);
  const trouble = await checkOutSubmodules(path, await homeCheckout(repository));
  return trouble ? [`Could not check out the submodules of ${path}: ${trouble.split('\n')[0]}`] : [];
}

/** Runs a git command that rewrites a clean worktree's files. If it is killed, the next opening checks them out again. */
export async function rewritingFiles<T>(gitDir: string, rewrite: () => Promise<T>): Promise<T> {
  updateWorktreeRecord(gitDir, { unfinished: true });
  const result = await rewrite();
  updateWorktreeRecord(gitDir, { unfinished: undefined, rewrittenAtMs: Date.now() });
  return result;
}

/** Puts a clean worktree, and its branch, at another commit. */
export function moveHead({ path, gitDir }: { path: string; gitDir: string }, commit: string): Promise<void> {
  return rewritingFiles(gitDir, async () => {
    await git(path, [...withoutHooks, 'reset', '--quiet', '--keep', '--no-recurse-submodules', commit]);
    await followPointers(path);
  });
}
