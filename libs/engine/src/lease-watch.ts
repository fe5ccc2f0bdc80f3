import { clockToleranceMs } from '#domain/model/clock';
import type { Instant } from '#domain/model/time';
import type { StoreClock } from './store-clock.js';

/** Tells when another gateway's lease on a record is over, though the clock may have jumped since it was written. */
export class LeaseWatch {
  private seen: { until: Instant; at: number } | undefined;

  constructor(
    private readonly clock: StoreClock,
    private readonly leaseMs: number,
  ) {}

  /** An end that is far from now may be by another time, so that lease lasts until it has gone unrenewed for long enough. */
  endOf({ until }: { until: Instant }): Instant {
    const { now } = this.clock;
    const steadyNow = this.clock.steadyNow();
    if (this.seen?.until !== until) this.seen = { until, at: steadyNow };
    const unrenewedAt = now + this.seen.at + this.leaseMs - steadyNow;
    return until < now - clockToleranceMs ? unrenewedAt : Math.min(until, unrenewedAt);
  }
}
