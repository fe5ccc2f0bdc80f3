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
