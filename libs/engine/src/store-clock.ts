import type { Instant } from '#domain/model/time';
import { type EventStore, outageGapMs } from '#store/port';

export const pulseIntervalMs = outageGapMs / 4;

/** The store's time, so that gateways with different clocks agree, and the end of the last outage. */
export class StoreClock {
  resumedAt: Instant = 0;
  private offsetMs = 0;
  private lastPulseSentAt = -Infinity;
  private pulsing: Promise<void> | undefined;

  constructor(
    private readonly store: EventStore,
    private readonly localNow: () => number = Date.now,
  ) {}

  get now(): Instant {
    return this.localNow() + this.offsetMs;
  }

  /** False after a sleep, a stall or a jump of the local clock: an outage may have gone unnoticed. */
  get isCurrent(): boolean {
    return Math.abs(this.localNow() - this.lastPulseSentAt) <= outageGapMs / 2;
  }

  pulse(): Promise<void> {
    return (this.pulsing ??= this.sendPulse().finally(() => (this.pulsing = undefined)));
  }

  /** Pulses twice at most: the first may have been sent before a sleep. */
  async synchronize(): Promise<void> {
    await this.pulse();
    if (!this.isCurrent) await this.pulse();
  }

  private async sendPulse(): Promise<void> {
    const sentAt = this.localNow();
    const { now, resumedAt } = await this.store.pulse();
    this.offsetMs = now - this.localNow();
    [this.lastPulseSentAt, this.resumedAt] = [sentAt, resumedAt];
  }
}
