import type { Settings } from '#contract/settings';
import type { EffectivePriority } from '#contract/vocabulary';
import type { Issue } from '../model/issue.js';
import { type Instant, secondsAfter } from '../model/time.js';

/** Effective priorities as numbers, higher first. 0 is a closed issue's. */
export const rankOf = { none: 1, low: 2, medium: 3, high: 4, urgent: 5, overdue: 6 } as const;

const names = Object.keys(rankOf) as EffectivePriority[];

export function priorityOfRank(rank: number): EffectivePriority {
  return names[rank - 1]!;
}

export function reviewDueAt(issue: Issue, settings: Settings): Instant {
  return issue.status === 'review' ? secondsAfter(issue.submission!.at, settings.reviewDueSeconds) : Infinity;
}

/** The moments from which an issue's rank is at least so high. */
export function floorsOf(issue: Issue, settings: Settings): [from: Instant, rank: number][] {
  const floors: [Instant, number][] = [];
  const rising = (start: Instant, due: Instant, highAtFraction: number): void => {
    const partWay = (fraction: number): Instant => Math.ceil(start + (due - start) * fraction);
    floors.push([partWay(highAtFraction), rankOf.high], [partWay(0.9), rankOf.urgent], [due + 1, rankOf.overdue]);
  };
  if (issue.dueAt !== null) rising(issue.createdAt, issue.dueAt, 0.75);
  if (issue.status === 'review') rising(issue.submission!.at, reviewDueAt(issue, settings), 0);
  return floors;
}

/** The rank from its own priority and its time floors, before inheritance. */
export function ownRank(issue: Issue, settings: Settings, now: Instant): number {
  let rank: number = rankOf[issue.priority];
  for (const [from, floor] of floorsOf(issue, settings)) if (from <= now) rank = Math.max(rank, floor);
  return rank;
}

/** An issue's place in the dispatch order. */
export interface Place {
  rank: number;
  isReview: boolean;
  /** How much work it holds up. Only the schedule `throughput` sets it. */
  holdsUp?: number;
  createdAt: Instant;
  number: number;
}

export function dispatchOrder(a: Place, b: Place): number {
  return (
    b.rank - a.rank ||
    Number(b.isReview) - Number(a.isReview) ||
    (b.holdsUp ?? 0) - (a.holdsUp ?? 0) ||
    a.createdAt - b.createdAt ||
    a.number - b.number
  );
}
