import { z } from 'zod';
import { forgeTime, queryTime } from '../changes.js';
import type { Pager } from '../changes.js';
import type { Api, Query } from '../http/api.js';
import type { Answer } from '../http/faults.js';
import { listOf } from '../shapes.js';
import type { Listed } from '../shapes.js';
import { pageSize } from './sender.js';

/**
 * Gitea sorts by creation only, and has no ETags. A list of several pages is closed with `before`, so that entries can
 * only leave it. It is read from its oldest end, and its total says how far to step back when some have left.
 */
export function giteaPager<T>(
  api: Api,
  list: { path: string; query: Query; shape: z.ZodType<Listed<T>>; newestFirst: boolean },
): Pager<T> {
  const { path, newestFirst } = list;
  const shape = listOf(list.shape);
  const totalOf = (answer: Answer): number =>
    api.parse({ ...answer, data: answer.headers }, z.object({ 'x-total-count': z.coerce.number() }))['x-total-count'];

  return async (since, place) => {
    const query = { ...list.query, since: queryTime(since) };
    if (!place) {
      const { items: entries, answer } = await api.page(path, shape, query, 1);
      const total = totalOf(answer);
      if (total <= entries.length)
        return { entries: newestFirst ? entries.reverse() : entries, next: null, shrank: false, answer };
      const next = {
        // The last whole second: entries can still enter the present one.
        before: forgeTime(answer) - 1,
        size: entries.length || pageSize,
        total,
        read: newestFirst ? 0 : entries.length,
      };
      return { entries: newestFirst ? [] : entries, next, shrank: false, answer };
    }

    const { before = 0, size = pageSize, total: lastTotal = 0, read: lastRead = 0 } = place;
    const pagesAhead = Math.floor((newestFirst ? lastTotal - 1 - lastRead : lastRead) / size);
    const answer = await api.read(path, { ...query, before: queryTime(before), limit: size, page: pagesAhead + 1 });
    const entries = api.parse(answer, shape);
    const total = totalOf(answer);
    const left = Math.max(0, lastTotal - total);
    const surelyRead = Math.max(0, lastRead - left);
    // Where this page lies, counted from the oldest entry.
    const start = newestFirst ? total - (pagesAhead + 1) * size : pagesAhead * size;
    const joins = start <= surelyRead;
    const read = joins ? Math.max(surelyRead, start + size) : surelyRead;
    if (newestFirst) entries.reverse();
    return {
      entries: joins ? entries : [],
      next: read < total ? { before, size, total, read } : null,
      shrank: left > 0,
      answer,
    };
  };
}
