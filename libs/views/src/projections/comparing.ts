import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Tables } from '../database.js';
import type { CheckedViews, Difference } from './projection.js';

/** Each may have a body of 64 KB. */
const issuesPerQuery = 50;

export interface NumberRange {
  first: number;
  last: number;
}

export function isLike<Row extends object>(wanted: Row | undefined, stored: Row | undefined): boolean {
  return !!wanted && !!stored && (Object.keys(wanted) as (keyof Row)[]).every((key) => wanted[key] === stored[key]);
}

/** The rows at the first place where two lists differ. */
export function firstUnlike<Row extends object>(wanted: readonly Row[], stored: readonly Row[]): Row[] {
  const index = wanted.findIndex((row, place) => !isLike(row, stored[place]));
  return (index < 0 ? [stored[wanted.length]] : [wanted[index], stored[index]]).filter((row) => row !== undefined);
}

export function byNumber<Row extends { number: number }>(rows: Row[]): Map<number, Row> {
  return new Map(rows.map((row) => [row.number, row]));
}

/** Compares issues a range at a time, and past the last, so that a row too many is seen. */
export async function compareInRanges(
  issueCount: number,
  compare: (range: NumberRange) => Promise<Difference | undefined>,
): Promise<Difference | undefined> {
  for (let first = 1; first <= issueCount + 1; first += issuesPerQuery) {
    const difference = await compare({ first, last: first + issuesPerQuery - 1 });
    if (difference) return difference;
    await nextTurn();
  }
  return undefined;
}

export async function rowsInRange<Table extends 'issues' | 'issue_labels' | 'issue_texts' | 'issue_stays'>(
  { db, project }: CheckedViews,
  table: Table,
  columns: (keyof Tables[Table])[],
  { first, last }: NumberRange,
): Promise<Tables[Table][]> {
  return (await db
    .selectFrom(table as 'issues')
    .select(columns as 'number'[])
    .where('project', '=', project)
    .where((row) => row.between('number', first, last))
    .execute()) as Tables[Table][];
}
