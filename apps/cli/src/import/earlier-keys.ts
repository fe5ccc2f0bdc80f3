import type { Backlog } from '#importers/backlog';
import { requestsOf } from './requests.js';

/** How many of these keys the project has. */
export type CountImported = (format: string, keys: string[]) => Promise<number>;

export const maxKeysPerCount = 1000;

/** The backlog under the format and the keys with which an earlier release stored it in this project, if one did. */
export async function asStoredEarlier(backlog: Backlog, count: CountImported): Promise<Backlog> {
  let best = { format: backlog.format, stored: new Map<string, string>() };
  // One import has one format, since its links name only keys.
  for (const format of new Set(backlog.earlierKeys.map((earlier) => earlier.format))) {
    const stored = await storedKeys(backlog, format, count);
    if (stored.size > best.stored.size) best = { format, stored };
  }
  if (best.stored.size === 0) return backlog;
  const keyOf = (key: string): string => best.stored.get(key) ?? key;
  return {
    ...backlog,
    format: best.format,
    issues: backlog.issues.map((issue) => ({ ...issue, key: keyOf(issue.key) })),
    links: backlog.links.map((link) => ({ ...link, from: keyOf(link.from), to: keyOf(link.to) })),
  };
}

/** From an issue's key to the first of its earlier ones that the project has. */
async function storedKeys(backlog: Backlog, format: string, count: CountImported): Promise<Map<string, string>> {
  const stored = new Map<string, string>();
  const taken = new Set<string>();
  for (const { keys } of backlog.earlierKeys.filter((earlier) => earlier.format === format)) {
    const owners = new Map(keys.map((key, index) => [key, backlog.issues[index]!.key]));
    const unsettled = keys.filter((key) => !taken.has(key) && !stored.has(owners.get(key)!));
    for (const request of requestsOf(unsettled, maxKeysPerCount)) {
      for (const key of await knownAmong(request, (some) => count(format, some))) {
        stored.set(owners.get(key)!, key);
        taken.add(key);
      }
    }
  }
  return stored;
}

/** A gateway only counts keys, so a list with known and unknown ones is halved until each part has one kind. */
async function knownAmong(keys: string[], count: (keys: string[]) => Promise<number>): Promise<string[]> {
  const known = await count(keys);
  if (known === 0) return [];
  if (known === keys.length) return keys;
  const half = keys.length >> 1;
  return [...(await knownAmong(keys.slice(0, half), count)), ...(await knownAmong(keys.slice(half), count))];
}
