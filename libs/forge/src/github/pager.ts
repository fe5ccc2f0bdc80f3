import type { z } from 'zod';
import { queryTime, seconds } from '../changes.js';
import type { Pager, Place } from '../changes.js';
import { hasNextPage } from '../http/api.js';
import type { Api, Query } from '../http/api.js';
import { listOf } from '../shapes.js';
import type { Listed } from '../shapes.js';

/**
 * Reads in the order of change, and goes on from the time of the last entry, so that nothing slips between pages when
 * an entry is edited or deleted. Only where a whole page shares that time does it turn to a second page.
 */
export function githubPager<T extends { id: number; updatedAt: string }>(
  api: Api,
  list: { path: string; query: Query; shape: z.ZodType<Listed<T>> },
): Pager<T> {
  const shape = listOf(list.shape);
  return async (sweepSince, place, etag) => {
    const { since = sweepSince, page = 1, lastId } = place ?? {};
    const query = { ...list.query, sort: 'updated', direction: 'asc', since: queryTime(since), per_page: 100 };
    const answer = await api.read(list.path, { ...query, page }, etag);
    if (answer.status === 304) return { entries: [], next: null, shrank: false, answer };
    const entries = api.parse(answer, shape);
    const last = entries.at(-1)?.item;

    if (page > 1) {
      // Entries may have moved up into the page before this one.
      const earlier = await api.get(list.path, shape, { ...query, page: page - 1 });
      const index = earlier.findIndex(({ item }) => item.id === lastId);
      if (index === -1) return { entries: [], next: { since, page: 1 }, shrank: false, answer };
      entries.unshift(...earlier.slice(index + 1));
    }
    if (!last || !hasNextPage(answer)) return { entries, next: null, shrank: false, answer };
    // A second early, because GitHub's description leaves open whether `since` takes in its own second.
    const from = seconds(last.updatedAt) - 1;
    const next: Place = from > since ? { since: from, page: 1 } : { since, page: page + 1, lastId: last.id };
    return { entries, next, shrank: false, answer };
  };
}
