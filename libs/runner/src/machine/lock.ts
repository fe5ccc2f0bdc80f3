import { withMarkLock } from '#workspace/worktrees/marks';

/** Runs `work` alone among all processes that use this folder. It waits as long as a landing's tests may take. */
export function withLock<T>(folder: string, work: () => Promise<T> | T, signal?: AbortSignal): Promise<T> {
  return withMarkLock(folder, work, { signal });
}
