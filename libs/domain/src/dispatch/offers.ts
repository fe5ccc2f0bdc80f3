import { countNames, type Counts, type Standing } from '#contract/results';
import type { WaitingFor, WorkKind } from '#contract/vocabulary';
import { isAuthor, reviewsByMember } from '../claims/authors.js';
import { type Branch, byMember, bySession, ticketsOf } from '../indexes/branch.js';
import type { Bucket, IssueNode, Ticket } from '../indexes/issue-node.js';
import { totalOf } from '../indexes/standing-counts.js';
import { countSeenFrom, keysIn } from '../indexes/tally.js';
import { isKeptForStaff } from '../org/staff.js';
import type { DecisionContext } from '../project/context.js';
import { isInScope } from '../repositories/scope.js';
import { type Sharer, sharerAmong } from '../schedule/sharing.js';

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
  const isInOtherLane = !allLanes && bucket.lane !== null && bucket.lane !== context.caller.member;
  const isOwn = bucket.authors !== null && isAuthor(context, bucket.authors);
  return standingInGroup(context, bucket, allLanes, isInOtherLane || isOwn);
}

/** Whether a pull gets something for as long as this bucket has an issue. */
export function feedsPull(context: DecisionContext, bucket: Bucket, allLanes: boolean): boolean {
  const standing = standingOfBucket(context, bucket, allLanes);
  return standing === 'ready' || (standing === 'overlapping' && mayShare(context));
}

/** Whether an overlapping issue goes out once nothing else is left. */
export function mayShare(context: DecisionContext): boolean {
  return context.project.settings.schedule === 'throughput' && !isFreshWorkPaused(context);
}

/** It reads only what all buckets of a group share. `isForOthers` is for another's lane, and for one's own submission. */
function standingInGroup(context: DecisionContext, bucket: Bucket, allLanes: boolean, isForOthers: boolean): Standing {
  if (bucket.barrier === 'held') return 'held';
  if (bucket.authors) return isForOthers ? 'awaitingReview' : 'ready';
  if (isForOthers) return 'otherLanes';
  if (isKeptForStaff(context, bucket.role, allLanes || bucket.lane !== null)) return 'otherRoles';
  if (bucket.barrier === 'overlapping') return 'overlapping';
  return isFreshWorkPaused(context) ? 'paused' : 'ready';
}

export function isOfKind({ kind }: PullFilter, bucket: Bucket): boolean {
  return kind === 'any' || (kind === 'review') === (bucket.authors !== null);
}

/** The part of a group that is in no other member's lane. */
function withinLane({ caller }: DecisionContext, group: Branch, allLanes: boolean): Branch | undefined {
  return allLanes || group.bucket.lane === null ? group : group.branch(caller.member);
}

/** How many of a branch's issues the caller did not submit. */
function notOwnIn(context: DecisionContext, branch: Branch): number {
  return branch.size - branch.submittedBy((reviewsByMember(context) ? byMember : bySession)(context.caller));
}

/** What the caller is offered, in dispatch order. Valid until the next event. */
export function* offers(context: DecisionContext, filter: PullFilter): Generator<IssueNode, undefined> {
  const sharer = sharerFor(context, filter);
  if (sharer) yield sharer.node;
  for (const { node } of ticketsWith('ready', context, filter)) yield node;
}

/** The overlapping issue that this pull would get, if it would get one. It counts as ready. */
function sharerFor(context: DecisionContext, filter: PullFilter): Sharer | undefined {
  if (!mayShare(context)) return undefined;
  const { indexes } = context.project;
  const [firstFree] = ticketsWith('ready', context, filter);
  return sharerAmong(indexes, ticketsWith('overlapping', context, filter), firstFree);
}

/** The same for a pull with no filter, if it is this issue. */
export function asSharer(context: DecisionContext, node: IssueNode, allLanes: boolean): Sharer | undefined {
  if (!mayShare(context) || !context.project.indexes.overlap.holdsBack(node)) return undefined;
  const sharer = sharerFor(context, { kind: 'any', allLanes });
  return sharer?.node === node ? sharer : undefined;
}

function ticketsWith(standing: Standing, context: DecisionContext, filter: PullFilter): Generator<Ticket> {
  const { labels, allLanes } = filter;
  const branches = context.project.indexes.ready
    .groups(labels, context.caller.repository)
    .filter(({ bucket }) => isOfKind(filter, bucket) && standingInGroup(context, bucket, allLanes, false) === standing)
    .map((group) => withinLane(context, group, allLanes))
    .filter((branch) => branch !== undefined);
  return ticketsOf(branches, (branch) => notOwnIn(context, branch) > 0);
}

/** How many reviews the caller is offered. */
export function reviewsFor(context: DecisionContext): number {
  let count = 0;
  for (const group of context.project.indexes.ready.groups([], context.caller.repository)) {
    const { authors, barrier } = group.bucket;
    const branch = authors && barrier !== 'held' && withinLane(context, group, false);
    if (branch) count += notOwnIn(context, branch);
  }
  return count;
}

export function countsFor(context: DecisionContext, allLanes: boolean): Counts {
  const { indexes } = context.project;
  const { repository } = context.caller;
  const seen = indexes.standings.seenFrom(repository);
  const counts: Counts = { ...(Object.fromEntries(countNames.map((name) => [name, 0])) as Counts), ...seen, ready: 0 };
  const add = (group: Branch, isForOthers: boolean, size: number): void => {
    const standing = standingInGroup(context, group.bucket, allLanes, isForOthers);
    if (size > 0) counts[standing] = (counts[standing] ?? 0) + size;
  };
  for (const group of indexes.ready.groups([], repository)) {
    const branch = withinLane(context, group, allLanes);
    const forCaller = branch ? notOwnIn(context, branch) : 0;
    add(group, false, forCaller);
    add(group, true, group.size - forCaller);
  }
  if (counts.overlapping > 0 && sharerFor(context, { kind: 'any', allLanes })) {
    counts.overlapping--;
    counts.ready++;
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
