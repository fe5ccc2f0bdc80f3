import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { entryAt, namesIn, readIfPresent } from '../files.js';
import { registeredGitDirs, registeredPaths, worktreePathOf } from '../worktrees/link.js';
import { isRunning, processesIn } from '../worktrees/processes.js';
import type { Repository } from './repository.js';

const maxWaitMs = 10_000;
/** An editor that has git built in holds a lock for a moment, with no git process to show for it. */
const minAgeMs = 1000;

/** Waits for the git processes that are now at work in these folders. False if one is still there after a while. */
export async function gitHasLeft(folders: string[]): Promise<boolean> {
  const running = folders.flatMap(processesIn).filter(({ name }) => /(^|\/)git$/.test(name));
  const deadline = Date.now() + maxWaitMs;
  while (running.some(isRunning)) {
    if (Date.now() > deadline) return false;
    await pause(50);
  }
  return true;
}

/** Removes those of the lock files that outlast every git process that could hold them, as after kill -9. */
async function clearStaleLocks(locks: string[], folders: () => string[]): Promise<void> {
  const found = locks.flatMap((lock) => {
    const entry = entryAt(lock);
    return entry ? [{ lock, entry }] : [];
  });
  // Windows does not show where a process works.
  if (found.length === 0 || process.platform === 'win32' || !(await gitHasLeft(folders()))) return;
  for (const { lock, entry } of found) {
    await pause(Math.min(minAgeMs, Math.max(0, entry.mtimeMs + minAgeMs - Date.now())));
    const now = entryAt(lock);
    if (now?.ino === entry.ino && now.mtimeMs === entry.mtimeMs) rmSync(lock, { force: true });
  }
}

/** For refs that Dibs is about to write, and the files that go with any such write. */
export function clearStaleRefLocks({ commonDir, mainCheckout }: Repository, refs: string[]): Promise<void> {
  const locks = [...refs, 'packed-refs', 'config', 'shallow'].map((name) => join(commonDir, `${name}.lock`));
  return clearStaleLocks(locks, () => [commonDir, mainCheckout, ...registeredPaths(commonDir)]);
}

/** For a worktree of Dibs's own. The locks of a user's checkout are never touched. */
export function clearStaleWorktreeLocks(path: string, gitDir: string): Promise<void> {
  const locks = namesIn(gitDir).filter((name) => name.endsWith('.lock'));
  return clearStaleLocks(
    locks.map((name) => join(gitDir, name)),
    () => [path],
  );
}

/** A `git worktree add` that is killed before the worktree has a HEAD makes every later fetch and listing fail. */
export async function clearStillbornWorktrees({ commonDir, mainCheckout }: Repository): Promise<void> {
  const isStillborn = (gitDir: string): boolean =>
    entryAt(join(gitDir, 'locked')) !== undefined &&
    !entryAt(join(gitDir, 'index')) &&
    !(readIfPresent(join(gitDir, 'commondir')) && /[^0\s]/.test(readIfPresent(join(gitDir, 'HEAD')) ?? ''));
  const found = registeredGitDirs(commonDir).filter(isStillborn);
  if (found.length === 0 || process.platform === 'win32') return;
  if (!(await gitHasLeft([commonDir, mainCheckout, ...registeredPaths(commonDir)]))) return;
  for (const gitDir of found.filter(isStillborn)) {
    const path = worktreePathOf(gitDir);
    if (path && namesIn(path).length === 1 && entryAt(join(path, '.git'))?.isFile()) rmSync(join(path, '.git'));
    rmSync(gitDir, { recursive: true, force: true });
  }
}
