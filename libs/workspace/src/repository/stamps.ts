import { statSync } from 'node:fs';

/** Some file systems keep times no finer than this. */
export const longestTickMs = 2000;
const maxKept = 5000;

const kept = new Map<string, { stamp: string; firstReadAt: number; lastReadAt: number; content: unknown }>();

/** Changes when a file is written, or when a folder gains, loses or replaces an entry. Undefined if it is absent. */
export function stampOf(path: string): string | undefined {
  const entry = statSync(path, { throwIfNoEntry: false });
  return entry && `${entry.ino} ${entry.size} ${entry.ctimeMs}`;
}

/**
 * Saves reading a file or folder again while its stamp stands. Two changes within one tick can leave the same stamp, so
 * only a reading that was made a tick after the stamp was first seen is trusted.
 */
export function readByStamp<Content>(path: string, read: () => Content): Content | undefined {
  const stamp = stampOf(path);
  if (stamp === undefined) return undefined;
  const last = kept.get(path);
  const now = performance.now();
  const firstReadAt = last?.stamp === stamp ? last.firstReadAt : now;
  if (last && last.lastReadAt - firstReadAt > longestTickMs) return last.content as Content;
  const content = read();
  if (kept.size >= maxKept) kept.clear();
  kept.set(path, { stamp, firstReadAt, lastReadAt: now, content });
  return content;
}
