import { type Kysely, sql } from 'kysely';
import type { Activity, Stays } from '#contract/operations/audit';
import { type Correction, dateOf } from '#domain/model/clock';
import type { Measure, Tables } from './database.js';

interface Sum {
  period: number;
  measure: Measure;
  count: number;
  ms: number;
}

interface LogTime {
  now: number;
  corrections: readonly Correction[];
}

/** What happened in each of `count` periods of one length. They must start and end on a quarter of an hour. */
export async function activityIn(
  db: Kysely<Tables>,
  project: string,
  { start, lengthMs, count }: { start: number; lengthMs: number; count: number },
  clock: LogTime,
): Promise<{ periods: Activity[]; totals: Activity }> {
  const sums: Sum[] = await db
    .selectFrom('activity')
    .where('project', '=', project)
    .where('start', '>=', start)
    .where('start', '<', Math.min(start + lengthMs * count, clock.now + 1))
    .select([
      sql<number>`(start - (${sql.lit(start)})) / ${sql.lit(lengthMs)}`.as('period'),
      'measure',
      sql<number>`CAST(sum(count) AS bigint)`.as('count'),
      sql<number>`sum(ms)`.as('ms'),
    ])
    .groupBy(['period', 'measure'])
    .execute();
  const ahead = await db
    .selectFrom('activity')
    .selectAll()
    .where('project', '=', project)
    .where('start', '>', clock.now)
    .execute();
  for (const sum of ahead) {
    const period = Math.floor((dateOfSlotAhead(sum.start, clock) - start) / lengthMs);
    if (period >= 0 && period < count) sums.push({ ...sum, period });
  }
  const byPeriod = Array.from({ length: count }, (): Sum[] => []);
  for (const sum of sums) byPeriod[sum.period]!.push(sum);
  return { periods: byPeriod.map(activityOf), totals: activityOf(sums) };
}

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
