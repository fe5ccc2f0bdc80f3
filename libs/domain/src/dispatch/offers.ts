import { countNames, type Counts, type Standing } from '#contract/results';
import type { WorkKind } from '#contract/vocabulary';
import { isAuthor } from '../claims/authors.js';
import type { Bucket, IssueNode } from '../indexes/issue-node.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';

export interface PullFilter {
  labels?: string[];
  kind: WorkKind;
  allLanes: boolean;
}

export function isFreshWorkPaused({ settings, indexes }: Project): boolean {
  return settings.reviewLimit !== null && indexes.ready.reviewCount >= settings.reviewLimit;
}

/** Where a bucket's issues count for this caller: the first that fits. */
export function standingOfBucket(context: DecisionContext, bucket: Bucket, allLanes: boolean): Standing {
  if (bucket.barrier === 'held') return 'held';
  const isInOtherLane = !allLanes && bucket.lane !== null && bucket.lane !== context.caller.member;
  if (bucket.authors) return isInOtherLane || isAuthor(context, bucket.authors) ? 'awaitingReview' : 'ready';
  if (isInOtherLane) return 'otherLanes';
  if (bucket.barrier === 'overlapping') return 'overlapping';
  return isFreshWorkPaused(context.project) ? 'paused' : 'ready';
}

/** What the caller is offered, in dispatch order. Valid until the next event. */
export function* offers(context: DecisionContext, filter: PullFilter): Generator<IssueNode, undefined> {
  const accepts = (bucket: Bucket): boolean =>
    (filter.kind === 'any' || (filter.kind === 'review') === (bucket.authors !== null)) &&
    standingOfBucket(context, bucket, filter.allLanes) === 'ready';
  for (const ticket of context.project.indexes.ready.inOrder(accepts, filter.labels)) yield ticket.node;
}

export function countsFor(context: DecisionContext, allLanes: boolean): Counts {
  const { indexes } = context.project;
  const counts = {
    ...(Object.fromEntries(countNames.map((name) => [name, 0])) as Counts),
    ...indexes.counts,
    ready: 0,
  };
  for (const bucket of indexes.ready.buckets()) counts[standingOfBucket(context, bucket, allLanes)] += bucket.all.size;
  return counts;
}

const phrases: Record<Standing, string> = {
  claimed: 'claimed',
  parked: 'parked',
  blocked: 'waiting on other issues',
  needsPerson: 'for a person',
  held: 'held for an active worktree',
  awaitingReview: 'awaiting a review by someone else',
  otherLanes: "in other members' lanes",
  overlapping: 'overlapping work in flight',
  paused: 'paused until reviews are done',
  ready: 'ready but outside your labels or kind',
};

/** One sentence on why a pull came back empty, and what to do about it. */
export function reasonFor(counts: Counts): string {
  const parts = countNames.filter((name) => counts[name] > 0).map((name) => `${counts[name]} ${phrases[name]}`);
  if (parts.length === 0) return 'There are no open issues, so stop, or file new work with save_issue.';
  return `Nothing is ready for you (${parts.join(', ')}), so ${adviceFor(counts)}.`;
}

function adviceFor(counts: Counts): string {
  if (counts.ready > 0) return 'widen the filter or stop';
  if (counts.otherLanes > 0) return 'stop, or pull with allLanes if your user agrees';
  const mayChange = counts.claimed + counts.held + counts.awaitingReview + counts.overlapping + counts.paused > 0;
  return mayChange ? 'call again with waitSeconds, or stop' : 'stop and tell your user';
}
