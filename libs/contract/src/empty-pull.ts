import type { Reader } from './advice.js';
import { countNames, type Counts, type Standing } from './results.js';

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

/** Why a pull came back empty, as the start of a sentence. */
export function whyEmpty(counts: Counts): string {
  const parts = countNames.filter((name) => counts[name] > 0).map((name) => `${counts[name]} ${phrases[name]}`);
  return parts.length === 0 ? 'There are no open issues' : `Nothing is ready for you (${parts.join(', ')})`;
}

/** The same as a whole sentence, with what to do about it. */
export function reasonFor(counts: Counts, reader: Reader = 'model'): string {
  return `${whyEmpty(counts)}, so ${nextSteps(counts)[reader]}.`;
}

function nextSteps(counts: Counts): Record<Reader, string> {
  if (countNames.every((name) => counts[name] === 0))
    return { model: 'stop, or file new work with save_issue', person: 'file new work with `dibs add`' };
  if (counts.ready > 0) return { model: 'widen the filter or stop', person: 'widen the filter' };
  if (counts.otherLanes > 0)
    return { model: 'stop, or pull with allLanes if your user agrees', person: 'add --all-lanes to take one of those' };
  const mayChange = counts.claimed + counts.held + counts.awaitingReview + counts.overlapping + counts.paused > 0;
  return mayChange
    ? { model: 'call again with waitSeconds, or stop', person: 'try again later' }
    : { model: 'stop and tell your user', person: 'see what they wait for with `dibs list`' };
}
