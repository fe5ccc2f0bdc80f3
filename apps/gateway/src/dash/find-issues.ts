import { openStatuses, type Status, statuses } from '#contract/vocabulary';
import type { Found } from '#domain/overview/lists';
import type { SqlViews } from '#views/sql-views';
import type { Call } from '../calls/call.js';

const maxMatchesPerStatus = 1000;
const closingsExamined = 1000;

/** Asks the SQL views for what memory does not know: the matches of a filter, and the closed issues. */
export async function findIssues(
  { operation, args, context }: Call<'dash_queue' | 'dash_board'>,
  currentViews: () => Promise<SqlViews>,
): Promise<Found> {
  const { query, label, assignee } = args;
  const only = 'status' in args ? args.status : undefined;
  const isFiltered = (query ?? label ?? assignee ?? only) !== undefined;
  const found: Found = { isFiltered, byStatus: {} };
  if (!isFiltered && operation === 'dash_queue') return found;

  const views = await currentViews();
  const prefix = context.project!;
  const filter = { query, assignee, labels: label === undefined ? [] : [label] };
  for (const status of only ? [only] : isFiltered ? statuses : statuses.slice(openStatuses.length)) {
    const numbers = await views.issueNumbers(
      prefix,
      { ...filter, status },
      { after: 0, limit: maxMatchesPerStatus + 1 },
    );
    const latest = isFiltered ? [] : await latestClosed(views, prefix, status, args.limit);
    found.byStatus[status] = {
      numbers: [...new Set([...latest, ...numbers])].slice(0, maxMatchesPerStatus),
      orMore: numbers.length > maxMatchesPerStatus,
    };
  }
  return found;
}

async function latestClosed(views: SqlViews, prefix: string, status: Status, limit: number): Promise<number[]> {
  const { db } = views.database;
  const closings = db
    .selectFrom('log_entries')
    .select(['number', 'position'])
    .where('project', '=', prefix)
    .where('type', '=', 'IssueClosed')
    .orderBy('position', 'desc')
    .limit(closingsExamined);
  const statusNow = db.selectFrom('issues').select('status').where('project', '=', prefix);
  const rows = await db
    .selectFrom(closings.as('closing'))
    .select('number')
    .where((row) => row(statusNow.where('number', '=', row.ref('closing.number').$notNull()), '=', status))
    .orderBy('position', 'desc')
    .limit(limit)
    .execute();
  return rows.map(({ number }) => number!);
}
