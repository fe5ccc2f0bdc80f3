// Both forges list what changed since a time, to the second, in pages that shift while they are read.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Answer } from './http/faults.js';
import type { ForgeChanges, ForgeComment, ForgeIssue } from './port.js';
import type { Listed } from './shapes.js';

/** Where a pager is in a list. Its fields are the pager's own. */
export type Place = Record<string, number>;

export interface Page<T> {
  entries: Listed<T>[];
  next: Place | null;
  /** Something may have left the list unread, because it changed. The next sweep has it. */
  shrank: boolean;
  answer: Answer;
}

/** Reads the first page for a null place. Times here are seconds since the epoch, by the forge's clock. */
export type Pager<T> = (since: number, place: Place | null, etag?: string) => Promise<Page<T>>;

/** A sweep starts this long before the last one did, because a write may show some time after the time that it bears. */
const overlapSeconds = 60;
/** Less than a page, so that a sweep with no news is one request. The overlap is cut short to hold no more. */
const maxRecent = 40;
const maxPagesPerCall = 6;

/** One list's progress. A sweep reads it once to its end, over as many calls as that takes. */
const feedShape = z.object({
  since: z.number(),
  /** Time and digest of the newest entries, which the overlap brings again. */
  recent: z.array(z.tuple([z.number(), z.string()])),
  etag: z.string().optional(),
  sweep: z.object({ startedAt: z.number(), nextSince: z.number(), place: z.record(z.string(), z.number()) }).optional(),
});
type Feed = z.output<typeof feedShape>;
const cursorShape = z.object({ issues: feedShape, comments: feedShape });

interface Progress<T> {
  items: T[];
  feed: Feed;
  /** Everything that had changed when the call began has now been told. */
  caughtUp: boolean;
}

export async function readChanges(
  pagers: { issues: Pager<ForgeIssue>; comments?: Pager<ForgeComment> },
  cursor: string | null,
): Promise<ForgeChanges> {
  const feeds = parseCursor(cursor);
  // Comments are read first, and told only if the issues then catch up, so that none comes ahead of its issue.
  const comments = pagers.comments && !feeds.issues.sweep ? await advance(pagers.comments, feeds.comments) : null;
  const issues = await advance(pagers.issues, feeds.issues);
  const told = issues.caughtUp ? comments : null;
  return {
    issues: issues.items,
    comments: told?.items ?? [],
    cursor: JSON.stringify({ issues: issues.feed, comments: told?.feed ?? feeds.comments }),
    more: pagers.comments ? !told?.caughtUp : !issues.caughtUp,
  };
}

/** A cursor that cannot be read starts over, which loses nothing. */
function parseCursor(cursor: string | null): z.output<typeof cursorShape> {
  try {
    return cursorShape.parse(JSON.parse(cursor ?? ''));
  } catch {
    return { issues: { since: 0, recent: [] }, comments: { since: 0, recent: [] } };
  }
}

async function advance<T extends { id: number; updatedAt: string }>(pager: Pager<T>, feed: Feed): Promise<Progress<T>> {
  const askedAt = performance.now();
  let page = await pager(feed.since, feed.sweep?.place ?? null, feed.etag);
  if (page.answer.status === 304) return { items: [], feed, caughtUp: true };
  // The answer's date is of some moment during the request, so this second surely began before it.
  const startedAt = feed.sweep?.startedAt ?? forgeTime(page.answer) - Math.ceil((performance.now() - askedAt) / 1000);
  const etag = feed.sweep || page.next ? undefined : page.answer.headers.etag;

  const entries = [...page.entries];
  let shrank = page.shrank;
  for (let count = 1; page.next && count < maxPagesPerCall; count++) {
    page = await pager(feed.since, page.next);
    entries.push(...page.entries);
    shrank ||= page.shrank;
  }

  const known = new Map(feed.recent.map(([at, digest]) => [digest, at]));
  const news = new Map<number, Listed<T>>();
  for (const entry of entries) {
    const at = seconds(entry.item.updatedAt);
    const digest = createHash('sha256').update(JSON.stringify(entry.item)).digest('base64url').slice(0, 12);
    if (known.has(digest)) continue;
    news.set(entry.item.id, entry);
    // Within its second an issue can change again, in its links, and look the same. So it is told once more.
    const unsettled = `#${entry.item.id}`;
    known.delete(unsettled);
    known.set(at < startedAt ? digest : unsettled, at);
  }
  // An ETag is good only for the same address, so `since` stays while there is no news.
  if (etag && news.size === 0) return { items: [], feed: { ...feed, etag }, caughtUp: true };

  const newestFirst = [...known].map(([digest, at]): [number, string] => [at, digest]).sort((a, b) => b[0] - a[0]);
  const crowdedUntil = (newestFirst[maxRecent]?.[0] ?? 0) + 1;
  const earliest = Math.max(feed.sweep?.nextSince ?? feed.since, startedAt - overlapSeconds, crowdedUntil);
  const nextSince = Math.min(startedAt, earliest);
  const recent = newestFirst.slice(0, maxRecent).filter(([at]) => at >= nextSince);
  return {
    items: [...news.values()].filter(({ ofPull }) => !ofPull).map(({ item }) => item),
    feed: page.next
      ? { since: feed.since, recent, sweep: { startedAt, nextSince, place: page.next } }
      : { since: nextSince, recent },
    caughtUp: !feed.sweep && !page.next && !shrank,
  };
}

export function forgeTime({ headers }: Answer): number {
  return Math.floor((Date.parse(headers.date ?? '') || Date.now()) / 1000);
}

export function seconds(time: string): number {
  return Math.floor(Date.parse(time) / 1000);
}

/** For a query. Zero is no bound. */
export function queryTime(second: number): string | undefined {
  return second > 0 ? new Date(second * 1000).toISOString().replace('.000', '') : undefined;
}
