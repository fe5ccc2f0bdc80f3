import { type Kysely, sql } from 'kysely';
import { type Correction, dateOf } from '#domain/model/clock';
import { storable } from '#store/postgres/literals';
import type { Tables } from './database.js';

export interface LogFilter {
  /** Compared exactly. With a key or a session, name its member too, for which there is an index. */
  member?: string | undefined;
  keyId?: string | undefined;
  session?: string | undefined;
  type?: string | undefined;
  number?: number | undefined;
  since?: number | undefined;
  until?: number | undefined;
  /** The log's own. `since` and `until` go by the dates that these give. */
  corrections?: readonly Correction[];
}

export interface LogPage {
  order: 'newest' | 'oldest';
  /** The last position of the page before. */
  cursor?: number | undefined;
  limit: number;
}

export type LogRow = Pick<Tables['log_entries'], 'position' | 'at' | 'type' | 'number'>;

export async function positionsInLog(...search: Parameters<typeof entriesInLog>): Promise<number[]> {
  return (await entriesInLog(...search)).map(({ position }) => position);
}

/** A log's matching events, up to `head`. */
export async function entriesInLog(
  db: Kysely<Tables>,
  project: string,
  head: number,
  filter: LogFilter,
  { order, cursor, limit }: LogPage,
): Promise<LogRow[]> {
  const entries = db.selectFrom('log_entries').where('project', '=', project);
  const firstAtOrAfter = (at: number): Promise<number> =>
    firstPositionSince(db, project, head, at, filter.corrections ?? []);
  let first = filter.since === undefined ? 1 : await firstAtOrAfter(filter.since);
  let last = filter.until === undefined ? head : (await firstAtOrAfter(filter.until + 1)) - 1;
  if (cursor !== undefined && order === 'oldest') first = Math.max(first, cursor + 1);
  if (cursor !== undefined && order === 'newest') last = Math.min(last, cursor - 1);

  const { member, keyId, session, type, number } = filter;
  let matching = entries.where((row) => row.between('position', first, last));
  if (number !== undefined) matching = matching.where('number', '=', number);
  for (const [column, text] of Object.entries({ member, key_id: keyId, session, type })) {
    // An issue has few events, so its index is the one to use. A planner cannot use the others for an expression.
    const compared = number === undefined ? sql.ref(column) : sql`(${sql.ref(column)} || '')`;
    if (text !== undefined) matching = matching.where(compared, '=', storable(text));
  }
  return matching
    .select(['position', 'at', 'type', 'number'])
    .orderBy('position', order === 'newest' ? 'desc' : 'asc')
    .limit(limit)
    .execute();
}

/** Corrected dates never fall along a log, so bisecting it saves every write an index. */
export async function firstPositionSince(
  db: Kysely<Tables>,
  project: string,
  head: number,
  since: number,
  corrections: readonly Correction[],
): Promise<number> {
  const entries = db.selectFrom('log_entries').where('project', '=', project).select(['position', 'at']);
  let [low, high] = [1, head + 1];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const entry = await entries.where('position', '=', middle).executeTakeFirst();
    if (entry && dateOf(entry, corrections) < since) low = middle + 1;
    else high = middle;
  }
  return low;
}
