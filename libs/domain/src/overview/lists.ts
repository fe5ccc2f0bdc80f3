import type { BoardCard, BoardView, ExplainedCard, QueueView, Section } from '#contract/operations/dash';
import { openStatuses, type Status, type WaitingFor } from '#contract/vocabulary';
import { mayAccept } from '../claims/authors.js';
import { readyPage } from '../dispatch/ready-list.js';
import { type Listing, whyOf } from '../dispatch/why.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { dispatchOrder } from '../indexes/rank.js';
import { mapInSteps, type Steps } from '../model/steps.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';
import { cardOf } from './cards.js';
import { isWaiting, listOrder, type OverviewIndex } from './overview-index.js';
import { nextAndApart, type Outlook } from './queue.js';

/** What the SQL views found. Without a filter, open issues come from memory instead. */
export interface Found {
  isFiltered: boolean;
  /** The part of the filter that the views cannot apply. */
  waitingFor?: WaitingFor | undefined;
  byStatus: Partial<Record<Status, { numbers: number[]; orMore: boolean }>>;
}

export function* queueOf(
  context: DecisionContext,
  overview: OverviewIndex,
  found: Found,
  outlook: Outlook,
): Steps<QueueView> {
  const { project } = context;
  const { limit } = outlook;
  const listing: Listing = { origins: new Map() };
  const explained = (node: IssueNode): ExplainedCard => ({ ...cardOf(node), why: whyOf(context, node, true, listing) });
  function* section(nodes: IssueNode[], total = nodes.length): Steps<Section<ExplainedCard>> {
    return { issues: yield* mapInSteps(nodes.slice(0, limit), explained), total };
  }
  const closedNumbers = [...(found.byStatus.done?.numbers ?? []), ...(found.byStatus.canceled?.numbers ?? [])];
  const closed = found.waitingFor
    ? yield* section([])
    : yield* section(nodesOf(project, closedNumbers.slice(0, limit)), closedNumbers.length);
  const partial = isPartial(found);
  if (!found.isFiltered) {
    const { nodes, total } = readyPage(project, {}, undefined, limit);
    const waiting = yield* section(overview.first('waiting', limit), overview.size('waiting'));
    const claimed = yield* section(project.claimed());
    return {
      ready: yield* section(nodes, total),
      claimed,
      waiting,
      closed,
      partial,
      ...(yield* nextAndApart(context, outlook)),
    };
  }
  const open = openMatches(project, found);
  return {
    ready: yield* section(open.filter(({ ticket }) => ticket).sort((a, b) => dispatchOrder(a.ticket!, b.ticket!))),
    claimed: yield* section(open.filter(({ standing }) => standing === 'claimed')),
    waiting: yield* section(open.filter(isWaiting)),
    closed,
    partial,
    ...(yield* nextAndApart(context, outlook, open)),
  };
}

export function boardOf(context: DecisionContext, overview: OverviewIndex, found: Found, limit: number): BoardView {
  const { project } = context;
  const boardCard = (node: IssueNode): BoardCard => ({
    ...cardOf(node),
    isBlocked: node.standing === 'blocked',
    mayAccept: mayAccept(context, node.issue),
  });
  const matches = openMatches(project, found);
  const open = (status: (typeof openStatuses)[number]): Section<BoardCard> => {
    if (!found.isFiltered)
      return { issues: overview.first(status, limit).map(boardCard), total: overview.size(status) };
    const nodes = matches.filter(({ issue }) => issue.status === status);
    return {
      issues: nodes.slice(0, limit).map(boardCard),
      total: nodes.length,
      orMore: found.byStatus[status]?.orMore,
    };
  };
  const closed = (status: Status): Section<BoardCard> => {
    const { numbers = [], orMore = false } = found.byStatus[status] ?? {};
    // An issue may have been reopened since the views were asked.
    const nodes = nodesOf(project, numbers.slice(0, limit)).filter(({ issue }) => issue.status === status);
    return { issues: nodes.map(boardCard), total: numbers.length, orMore };
  };
  const todo = open('todo');
  const doing = open('doing');
  const review = open('review');
  const blocked = open('blocked');
  const columns = { todo, doing, review, blocked, done: closed('done'), canceled: closed('canceled') };
  return { columns, partial: isPartial(found) };
}

function isPartial({ isFiltered, byStatus }: Found): boolean {
  return isFiltered && Object.values(byStatus).some(({ orMore }) => orMore);
}

function openMatches(project: Project, { byStatus, waitingFor }: Found): IssueNode[] {
  const numbers = new Set(openStatuses.flatMap((status) => byStatus[status]?.numbers ?? []));
  return nodesOf(project, [...numbers])
    .filter(({ issue }) => !waitingFor || issue.parking?.waitingFor === waitingFor)
    .sort((a, b) => listOrder(a.issue, b.issue));
}

function nodesOf(project: Project, numbers: number[]): IssueNode[] {
  const nodes = numbers.map((number) => project.node(`${project.prefix}-${number}`));
  project.settle();
  return nodes;
}
