import { jsonBytes } from '#contract/bytes';
import type { Result } from '#contract/operations';
import type { IssueSummary } from '#contract/results';
import type { IssueNode } from '#domain/indexes/issue-node';
import { readyPage } from '#domain/dispatch/ready-list';
import { isOpen } from '#domain/model/issue';
import { summaryOf } from '#domain/project/describe';
import { byNumber as lowestNumberFirst } from '#domain/project/project';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { readCursor } from '../results/cursor.js';
import { pageOf } from '../results/fit.js';

/** A longer filter is not repeated in `rest`: `nextCursor` says enough. */
const maxEchoBytes = 2000;

interface Listing {
  rows: { issue: IssueSummary; cursor: string }[];
  total: number;
  hasMore: boolean;
}

export async function listIssues(decisions: Decisions, call: Call<'list_issues'>): Promise<Result<'list_issues'>> {
  const { assignee: named } = call.args;
  const assignee = named === undefined ? undefined : (decisions.engine.directory.state.memberNamed(named) ?? named);
  const listing = call.args.ready ? inDispatchOrder : call.args.parent === undefined ? byNumber : childrenByNumber;
  const { rows, total, hasMore } = await listing(decisions, call, assignee);

  const presenter = decisions.presenterFor(call);
  const page = pageOf(
    rows.map(({ issue }) => issue),
    600 + Math.min(jsonBytes(call.args), maxEchoBytes),
  );
  const nextCursor = hasMore || page.length < rows.length ? rows[page.length - 1]!.cursor : null;
  const result: Result<'list_issues'> = { issues: page.map((issue) => presenter.summary(issue)), total, nextCursor };
  if (page.length < rows.length) result.truncated = true;
  if (result.truncated && jsonBytes(call.args) <= maxEchoBytes)
    result.rest = [{ tool: call.operation, arguments: { ...call.args, cursor: nextCursor } }];
  return presenter.fit(result);
}

async function byNumber(
  decisions: Decisions,
  call: Call<'list_issues'>,
  assignee: string | undefined,
): Promise<Listing> {
  const prefix = call.context.project!;
  const filter = { ...call.args, assignee };
  const { limit } = call.args;
  const [after = 0] = readCursor(call.args.cursor, 1) ?? [];
  const views = await decisions.currentViews(call, ['issues']);
  const numbers = await views.issueNumbers(prefix, filter, { after, limit: limit + 1 });
  const total = await views.issueCount(prefix, filter);
  const rows = await decisions.inProject(call, ({ project }) =>
    numbers
      .slice(0, limit)
      .map((number) => ({ issue: summaryOf(project, project.node(`${prefix}-${number}`)), cursor: `${number}` })),
  );
  return { rows, total, hasMore: numbers.length > limit };
}

/** The views do not know parents, and an issue in memory has its children at hand. */
async function childrenByNumber(
  decisions: Decisions,
  call: Call<'list_issues'>,
  assignee: string | undefined,
): Promise<Listing> {
  const { parent, labels = [], limit } = call.args;
  const [after = 0] = readCursor(call.args.cursor, 1) ?? [];
  const matches = await conditionOf(decisions, call, assignee);
  return decisions.inProject(call, ({ project }) => {
    const children = [...(project.node(parent!).children ?? [])].filter(
      (node) => matches(node) && labels.every((label) => node.issue.labels.includes(label)),
    );
    const later = children.filter(({ issue }) => issue.number > after).sort(lowestNumberFirst);
    return {
      rows: later.slice(0, limit).map((node) => ({ issue: summaryOf(project, node), cursor: `${node.issue.number}` })),
      total: children.length,
      hasMore: later.length > limit,
    };
  });
}

async function inDispatchOrder(
  decisions: Decisions,
  call: Call<'list_issues'>,
  assignee: string | undefined,
): Promise<Listing> {
  const { status, labels, query, parent, repository, limit } = call.args;
  const [rank, review, createdAt, number, holdsUp] = readCursor(call.args.cursor, 4, 5) ?? [];
  const after =
    rank === undefined ? undefined : { rank, isReview: review === 1, createdAt: createdAt!, number: number!, holdsUp };
  const matches = await conditionOf(decisions, call, assignee);
  const isNarrowed = (status ?? assignee ?? query ?? parent ?? repository) !== undefined;

  return decisions.inProject(call, ({ project }) => {
    const parentNode = parent === undefined ? undefined : project.node(parent);
    const isListed = (node: IssueNode): boolean => (!parentNode || node.parent === parentNode) && matches(node);
    const seenFrom = repository ?? call.context.caller.repository;
    const filter = { labels, seenFrom, ...(isNarrowed && { matches: isListed }) };
    const { nodes, total, hasMore } = readyPage(project, filter, after, limit);
    const cursorOf = ({ ticket }: IssueNode): string =>
      [ticket!.rank, Number(ticket!.isReview), ticket!.createdAt, ticket!.number]
        .concat(ticket!.holdsUp ?? [])
        .join(':');
    return {
      rows: nodes.map((node) => ({ issue: summaryOf(project, node), cursor: cursorOf(node) })),
      total,
      hasMore,
    };
  });
}

/** Whether an issue in memory has the status, the assignee, the repository and the words that were asked for. */
async function conditionOf(
  decisions: Decisions,
  call: Call<'list_issues'>,
  assignee: string | undefined,
): Promise<(node: IssueNode) => boolean> {
  const { status, query, repository } = call.args;
  const found =
    query === undefined
      ? undefined
      : new Set(await (await decisions.currentViews(call, ['issues'])).issueNumbers(call.context.project!, { query }));
  return ({ issue }) =>
    (status === 'open' ? isOpen(issue) : (status ?? issue.status) === issue.status) &&
    (assignee ?? issue.assignee) === issue.assignee &&
    (repository ?? issue.repository) === issue.repository &&
    found?.has(issue.number) !== false;
}
