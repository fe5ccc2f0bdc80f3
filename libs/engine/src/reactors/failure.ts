import type { Instant } from '#domain/model/time';
import type { StoreClock } from '../store-clock.js';
import { RetryLater, SwitchOff } from './reactor.js';

const firstBackoffMs = 1000;
const maxBackoffMs = 10 * 60_000;
const maxAskedWaitMs = 24 * 60 * 60_000;

/** A reactor's failures in a row. */
export interface Failure {
  count: number;
  since: Instant;
  /** The last of them. */
  at?: Instant;
  /** Null if it is switched off. */
  retryAt: Instant | null;
  reason: string;
}

export function nextFailure(earlier: Failure | undefined, error: Error, now: Instant): Failure {
  const count = (earlier?.count ?? 0) + 1;
  const backoffMs = Math.min(maxBackoffMs, firstBackoffMs * 2 ** (count - 1));
  const askedMs = error instanceof RetryLater ? Math.min(maxAskedWaitMs, error.afterMs) : 0;
  const isOff = error instanceof SwitchOff || earlier?.retryAt === null;
  const retryAt = isOff ? null : now + Math.max(backoffMs, askedMs);
  return { count, since: earlier?.since ?? now, at: now, retryAt, reason: error.message };
}

/** A wait that seems to have begun in the future is over: the clock has jumped back since. */
export function endOfWait(failure: Failure | undefined, clock: StoreClock): Instant {
  return !failure || clock.isBehind(failure.at ?? failure.since) ? 0 : (failure.retryAt ?? 0);
}
