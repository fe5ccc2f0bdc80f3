import type { Result } from '#contract/operations';
import { openStatuses, type Status, statuses, type WaitingFor } from '#contract/vocabulary';
import type { Found } from '#domain/overview/lists';
import { importedAs, labelsIn } from '#views/lookups';
import type { IssueFilter, SqlViews } from '#views/sql-views';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';

const maxMatchesPerStatus = 1000;
const closingsExamined = 1000;

/** Asks the SQL views for what memory does not know: the matches of a filter, and the closed issues. */
export async function findIssues(decisions: Decisions, call: Call<'dash_queue' | 'dash_board'>): Promise<Found> {
  const { operation, args, context } = call;
  const { query, label, assignee, repository, waitingFor } = args;
  const only = ('status' in args ? args.status : undefined) ?? (waitingFor && 'blocked');
  const isFiltered = (query ?? label ?? assignee ?? repository ?? only) !== undefined;
  const found: Found = { isFiltered, waitingFor, byStatus: {} };
  if (!isFiltered && operation === 'dash_queue') return found;

  const views = await decisions.currentViews(call, ['issues', 'log', 'sources']);
  const prefix = context.project!;
  const filter: IssueFilter = {
    assignee,
    repository,
    anyLabel: label === undefined ? undefined : labelsLike(label, await labelsIn(views.database.db, prefix)),
    numbers: waitingFor && (await fewThatWait(decisions, call, waitingFor)),
  };
  const imported = query === undefined ? [] : await importedAs(views.database.db, prefix, query);
  const page = { after: 0, limit: maxMatchesPerStatus + 1 };
  for (const status of only ? [only] : isFiltered ? statuses : statuses.slice(openStatuses.length)) {
    const numbers = await views.issueNumbers(prefix, { ...filter, status, query }, page);
    const first = isFiltered
      ? await views.issueNumbers(prefix, { ...filter, status, numbers: imported })
      : await latestClosed(views, prefix, status, args.limit);
    found.byStatus[status] = {
      numbers: [...new Set([...first, ...numbers])].slice(0, maxMatchesPerStatus),
      orMore: numbers.length > maxMatchesPerStatus,
    };
  }
  return found;
}

export async function filterChoices(decisions: Decisions, call: Call<'dash_filters'>): Promise<Result<'dash_filters'>> {
  const { database } = await decisions.currentViews(call, ['issues']);
  return {
    labels: await labelsIn(database.db, call.context.project!),
    repositories: await decisions.inProject(call, ({ project }) => project.indexes.standings.repositories()),
  };
}

/** A label's own text means that label alone. Any other text means those that contain it, in any letter case. */
function labelsLike(text: string, known: string[]): string[] {
  if (known.includes(text)) return [text];
  const part = text.trim().toLowerCase();
  return [text, ...known.filter((label) => label.toLowerCase().includes(part))];
}

/** The views do not know what an issue waits for. Where many wait for it, enough are among the first that are parked. */
function fewThatWait(decisions: Decisions, call: Call, waitingFor: WaitingFor): Promise<number[] | undefined> {
  return decisions.inProject(call, ({ project }) => {
    const nodes = project.indexes.waiting[waitingFor];
    return nodes.size > maxMatchesPerStatus ? undefined : [...nodes].map(({ issue }) => issue.number);
  });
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
