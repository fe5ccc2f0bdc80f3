import { once } from 'node:events';
import { connectForIssue, type ProjectOptions } from '#agent/connection';
import type { DibsClient } from '#contract/client';
import { limits } from '#contract/limits';
import { Refusal } from '#contract/refusal';
import type { Issue, IssueSummary } from '#contract/results';
import type { Status } from '#contract/vocabulary';
import { type OutputOptions, printNotice, printResult, safeText } from '../terminal/output.js';
import { progressReporter } from '../terminal/progress.js';
import { statusInWords } from '../terminal/status-words.js';
import { table } from '../terminal/table.js';
import { wholeIssue } from './whole.js';

export interface ListOptions extends OutputOptions, ProjectOptions {
  status?: Status | 'open' | 'all';
  label?: string[];
  assignee?: string;
  parent?: string;
  repository?: string;
  query?: string;
  ready?: boolean;
  limit?: number;
  format?: 'table' | 'csv' | 'jsonl';
}

const rowsShown = 50;
const readsAtOnce = 8;

export async function list(options: ListOptions): Promise<void> {
  // A blank filter is left out, so a script's unset variable would list every issue.
  if (options.parent?.trim() === '') throw new Refusal('INVALID', '--parent is empty. Name an issue, like ACME-27.');
  if (options.repository === '') throw new Refusal('INVALID', '--repository is empty. Name one, or leave it out.');
  const client = await connectForIssue(options, options.parent);
  if (options.format === 'csv' || options.format === 'jsonl') return exportIssues(client, options);
  const result = { issues: [] as IssueSummary[], total: 0 };
  for await (const { issues, total } of pagesOf(client, { status: 'open', limit: rowsShown, ...options })) {
    result.issues.push(...issues);
    result.total = total;
  }
  const showsRepository = result.issues.some(({ repository }) => repository);
  const rows = result.issues.map((one) => [
    one.identifier,
    statusInWords(one),
    one.effectivePriority,
    one.assignee,
    ...(showsRepository ? [one.repository] : []),
    one.title,
  ]);
  printResult(options, result, () =>
    rows.length > 0
      ? table(['ISSUE', 'STATUS', 'PRIORITY', 'ASSIGNEE', ...(showsRepository ? ['REPOSITORY'] : []), 'TITLE'], rows)
      : 'No issue matches.',
  );
  if (rows.length < result.total) printNotice(`That is ${rows.length} of ${result.total}. Raise --limit to see more.`);
}

async function* pagesOf(
  client: DibsClient,
  options: ListOptions,
): AsyncGenerator<{ issues: IssueSummary[]; total: number }> {
  const { status, label: labels, assignee, parent, repository, query, ready } = options;
  const filter = { status: status === 'all' ? undefined : status, labels, assignee, parent, repository, query, ready };
  let left = options.limit ?? Infinity;
  let cursor: string | undefined;
  do {
    const page = await client.call('list_issues', { ...filter, cursor, limit: Math.min(left, limits.pageSize) });
    yield page;
    left -= page.issues.length;
    cursor = page.nextCursor ?? undefined;
  } while (cursor !== undefined && left > 0);
}

async function exportIssues(client: DibsClient, options: ListOptions): Promise<void> {
  const { writeCsv, writeJsonLines } = await import('#importers/write-issues');
  // A refusal must come before the header does.
  await client.call('get_settings', {});
  // A large export meets the rate limit.
  const patient = client.with({ retryMs: 10_000 });
  const issues = wholeIssues(patient, options);
  const lines =
    options.format === 'csv' ? writeCsv(issues, await hasRepositories(patient, options)) : writeJsonLines(issues);
  for await (const line of lines) {
    if (!process.stdout.write(process.stdout.isTTY ? safeText(line) : line)) await once(process.stdout, 'drain');
  }
}

/** The header comes first, and stays as it was released for a project that names no repository. */
async function hasRepositories(client: DibsClient, options: ListOptions): Promise<boolean> {
  for await (const { issues } of pagesOf(client, options)) if (issues.some(({ repository }) => repository)) return true;
  return false;
}

async function* wholeIssues(client: DibsClient, options: ListOptions): AsyncGenerator<Issue> {
  const progress = progressReporter();
  const read = async ({ identifier }: IssueSummary): Promise<Issue> =>
    wholeIssue(client, (await client.call('get_issue', { identifier })).issue);
  let written = 0;
  for await (const { issues, total } of pagesOf(client, options)) {
    for (let start = 0; start < issues.length; start += readsAtOnce)
      yield* await Promise.all(issues.slice(start, start + readsAtOnce).map(read));
    progress('Issues', (written += issues.length), total);
  }
}
