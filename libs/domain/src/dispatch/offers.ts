import { countNames, type Counts, type Standing } from '#contract/results';
import type { WaitingFor, WorkKind } from '#contract/vocabulary';
import { isAuthor } from '../claims/authors.js';
import type { Bucket, IssueNode } from '../indexes/issue-node.js';
import { totalOf } from '../indexes/standing-counts.js';
import { countSeenFrom, keysIn } from '../indexes/tally.js';
import { isKeptForStaff } from '../org/staff.js';
import type { DecisionContext } from '../project/context.js';
import { isInScope } from '../repositories/scope.js';

export interface PullFilter {
  labels?: string[];
  kind: WorkKind;
  allLanes: boolean;
}

/** Reviews in another repository pause nothing, since the caller could not work them off. */
export function isFreshWorkPaused({ project: { settings, indexes }, caller }: DecisionContext): boolean {
  return settings.reviewLimit !== null && indexes.ready.reviewsSeenFrom(caller.repository) >= settings.reviewLimit;
}

/** Where a bucket's issues count for this caller: the first that fits. */
export function standingOfBucket(context: DecisionContext, bucket: Bucket, allLanes: boolean): Standing {
  if (!isInScope(context.caller, bucket)) return 'otherRepositories';
  if (bucket.barrier === 'held') return 'held';
  const isInOtherLane = !allLanes && bucket.lane !== null && bucket.lane !== context.caller.member;
  if (bucket.authors) return isInOtherLane || isAuthor(context, bucket.authors) ? 'awaitingReview' : 'ready';
  if (isInOtherLane) return 'otherLanes';
  if (isKeptForStaff(context, bucket.role, allLanes || bucket.lane !== null)) return 'otherRoles';
  if (bucket.barrier === 'overlapping') return 'overlapping';
  return isFreshWorkPaused(context) ? 'paused' : 'ready';
}

/** What the caller is offered, in dispatch order. Valid until the next event. */
export function* offers(context: DecisionContext, filter: PullFilter): Generator<IssueNode, undefined> {
  const accepts = (bucket: Bucket): boolean =>
    (filter.kind === 'any' || (filter.kind === 'review') === (bucket.authors !== null)) &&
    standingOfBucket(context, bucket, filter.allLanes) === 'ready';
  for (const ticket of context.project.indexes.ready.inOrder(accepts, filter.labels)) yield ticket.node;
}

/** How many reviews the caller is offered. */
export function reviewsFor(context: DecisionContext): number {
  let count = 0;
  for (const bucket of context.project.indexes.ready.buckets())
    if (bucket.authors && standingOfBucket(context, bucket, false) === 'ready') count += bucket.all.size;
  return count;
}

export function countsFor(context: DecisionContext, allLanes: boolean): Counts {
  const { indexes } = context.project;
  const { repository } = context.caller;
  const seen = indexes.standings.seenFrom(repository);
  const counts: Counts = { ...(Object.fromEntries(countNames.map((name) => [name, 0])) as Counts), ...seen, ready: 0 };
  for (const bucket of indexes.ready.buckets()) {
    const standing = standingOfBucket(context, bucket, allLanes);
    if (standing !== 'otherRepositories') counts[standing] = (counts[standing] ?? 0) + bucket.all.size;
  }
  if (repository !== undefined) counts.otherRepositories = totalOf(indexes.counts) - totalOf(seen);
  return counts;
}

/** What the caller's `blocked` issues wait for. */
export function waitsFor({ project: { indexes, now }, caller }: DecisionContext): Record<WaitingFor, number> {
  const count = indexes
    .tally('waits')
    .read(now, [], (issue) => ({ keys: keysIn(issue.repository, issue.parking!.waitingFor) }));
  const seen = (name: WaitingFor): number => countSeenFrom(count, caller.repository, name);
  return { landing: seen('landing'), answer: seen('answer'), approval: seen('approval'), person: seen('person') };
}
