import { type Kysely, sql } from 'kysely';
import type { Spending, SpendingReport } from '#contract/spending';
import type { Tables } from './database.js';

const maxIssues = 50;

const sums = [
  sql<number>`count(*) FILTER (WHERE step = 'work')`.as('rounds'),
  sql<number>`count(*) FILTER (WHERE step = 'review')`.as('reviews'),
  sql<number | null>`CAST(sum(tokens) AS bigint)`.as('tokens'),
  sql<number | null>`CAST(sum(micro_usd) AS bigint)`.as('microUsd'),
  sql<number>`count(*) - count(tokens)`.as('runsWithoutTokens'),
  sql<number>`count(*) - count(micro_usd)`.as('runsWithoutCost'),
];

/** From a position of the log on, for the whole project or for the issue with that number. */
export async function spendingIn(
  db: Kysely<Tables>,
  project: string,
  { fromPosition, number }: { fromPosition: number; number?: number },
): Promise<SpendingReport> {
  const runs = db
    .selectFrom('agent_runs')
    .where('project', '=', project)
    .where('position', '>=', fromPosition)
    .$if(number !== undefined, (query) => query.where('number', '=', number!))
    .select(sums);
  const [{ issueCount, ...total }, members, runtimes, issues] = await Promise.all([
    runs.select(sql<number>`count(DISTINCT number)`.as('issueCount')).executeTakeFirstOrThrow(),
    runs.select('member').groupBy('member').orderBy('member').execute(),
    runs.select('runtime').groupBy('runtime').orderBy('runtime').execute(),
    runs
      .select('number')
      .groupBy('number')
      .orderBy(sql`sum(tokens)`, (order) => order.desc().nullsLast())
      .orderBy('number', 'desc')
      .limit(maxIssues)
      .execute(),
  ]);
  return {
    total: inDollars(total),
    byMember: members.map(({ member, ...row }) => ({ member, ...inDollars(row) })),
    byRuntime: runtimes.map(({ runtime, ...row }) => ({ runtime, ...inDollars(row) })),
    byIssue: issues.map(({ number, ...row }) => ({ identifier: `${project}-${number}`, ...inDollars(row) })),
    issueCount,
  };
}

function inDollars({ microUsd, ...row }: Omit<Spending, 'costUsd'> & { microUsd: number | null }): Spending {
  return { ...row, costUsd: microUsd === null ? null : microUsd / 1e6 };
}
