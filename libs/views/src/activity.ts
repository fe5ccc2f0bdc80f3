import { type Kysely, sql } from 'kysely';
import type { Activity, Stays } from '#contract/operations/audit';
import { type Correction, dateOf } from '#domain/model/clock';
import type { Measure, Tables } from './database.js';

interface Sum {
  measure: Measure;
  count: number;
  ms: number;
}

interface LogTime {
  now: number;
  corrections: readonly Correction[];
}

/** What happened from each of `bounds` to the next. They must rise, and each be on a quarter of an hour. */
export async function activityIn(
  db: Kysely<Tables>,
  project: string,
  bounds: number[],
  clock: LogTime,
): Promise<{ periods: Activity[]; totals: Activity }> {
  const start = bounds[0]!;
  // Summer time makes days differ in length, so the database sums by the longest step that fits every period.
  const stepMs = bounds.map((bound) => bound - start).reduce(greatestCommonDivisor);
  const steps = await db
    .selectFrom('activity')
    .where('project', '=', project)
    .where('start', '>=', start)
    .where('start', '<', Math.min(bounds.at(-1)!, clock.now + 1))
    .select([
      sql<number>`(start - (${sql.lit(start)})) / ${sql.lit(stepMs)}`.as('step'),
      'measure',
      sql<number>`CAST(sum(count) AS bigint)`.as('count'),
      sql<number>`sum(ms)`.as('ms'),
    ])
    .groupBy(['step', 'measure'])
    .execute();
  const ahead = await db
    .selectFrom('activity')
    .selectAll()
    .where('project', '=', project)
    .where('start', '>', clock.now)
    .execute();
  const byPeriod = bounds.slice(1).map((): Sum[] => []);
  const add = (sum: Sum, at: number): void => void byPeriod[bounds.findLastIndex((bound) => bound <= at)]?.push(sum);
  for (const sum of steps) add(sum, start + sum.step * stepMs);
  for (const sum of ahead) add(sum, dateOfSlotAhead(sum.start, clock));
  return { periods: byPeriod.map(activityOf), totals: activityOf(byPeriod.flat()) };
}

const greatestCommonDivisor = (a: number, b: number): number => (b === 0 ? a : greatestCommonDivisor(b, a % b));

/** What lies in the future was counted under a wrong clock, before the last jump back from there. */
function dateOfSlotAhead(start: number, { now, corrections }: LogTime): number {
  const jump = corrections.findLast(({ from, to }) => to < start && start <= from);
  if (!jump) return now;
  return dateOf({ position: jump.position - 1, at: Math.max(start, jump.undoes?.to ?? start) }, corrections);
}

function activityOf(sums: Sum[]): Activity {
  const total = (measure: Measure, of: 'count' | 'ms' = 'count'): number =>
    sums.reduce((all, sum) => all + (sum.measure === measure ? sum[of] : 0), 0);
  const stays = (measure: Measure): Stays => {
    const count = total(measure);
    return { count, meanSeconds: count === 0 ? null : Math.round(total(measure, 'ms') / count) / 1000 };
  };
  return {
    created: total('created'),
    imported: total('imported'),
    completed: total('completed'),
    lapses: total('lapses'),
    inQueue: stays('queue'),
    inWork: stays('work'),
    inReview: stays('review'),
  };
}
