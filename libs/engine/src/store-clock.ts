import { EventEmitter } from 'node:events';
import { clockToleranceMs } from '#domain/model/clock';
import type { Instant } from '#domain/model/time';
import { type EventStore, outageGapMs, type Pulse } from '#store/port';
import { steadyClock } from './steady-clock.js';

export const pulseIntervalMs = outageGapMs / 4;
/** The local and the steady clock differ by this much without either being set. */
const jitterMs = 100;

/** A pulse, with when it was sent and answered by the steady clock. */
interface Reading extends Pulse {
  sentAt: number;
  answeredAt: number;
}

interface ClockEvents {
  /** The store's clock is the one that counts. A gateway's own is told of only if the store has another. */
  jumped: [clock: 'store' | 'gateway', ms: number];
}

/** The store's time, so that gateways with different clocks agree, its jumps, and the end of the last outage. */
export class StoreClock extends EventEmitter<ClockEvents> {
  resumedAt: Instant = 0;
  /** The sum of the jumps of the store's clock that this gateway has seen. */
  jumpedMs = 0;
  /** By how much the store's clock is ahead of the local one. */
  offsetMs = 0;
  private last: Reading | undefined;
  /** By how much the local clock was ahead of the steady one at the last pulse. */
  private leadMs: number;
  private pulsing: Promise<void> | undefined;

  constructor(
    private readonly store: EventStore,
    private readonly localNow: () => number = Date.now,
    readonly steadyNow: () => number = steadyClock(),
  ) {
    super();
    this.leadMs = localNow() - steadyNow();
  }

  /** It jumps only at a pulse. */
  get now(): Instant {
    const { slipMs } = this;
    return this.localNow() + this.offsetMs - (Math.abs(slipMs) > jitterMs ? Math.round(slipMs) : 0);
  }

  /** False after a sleep, a stall or a jump of the local clock: an outage may have gone unnoticed. */
  get isCurrent(): boolean {
    const ageMs = this.steadyNow() - (this.last?.sentAt ?? -Infinity);
    return Math.max(ageMs, Math.abs(this.slipMs)) <= outageGapMs / 2;
  }

  /** Whether the clock must have gone back since it gave that time, here or on another gateway. */
  isBehind(at: Instant): boolean {
    const errorMs = this.last ? this.last.answeredAt - this.last.sentAt : 0;
    return at > this.now + clockToleranceMs + errorMs;
  }

  pulse(): Promise<void> {
    return (this.pulsing ??= this.sendPulse().finally(() => (this.pulsing = undefined)));
  }

  /** Pulses twice at most: the first may have been sent before a sleep. */
  async synchronize(): Promise<void> {
    await this.pulse();
    if (!this.isCurrent) await this.pulse();
  }

  /** Resolves once the store was asked after this call. */
  async readAgain(): Promise<void> {
    await this.pulsing;
    await this.synchronize();
  }

  /** By how much the local clock was set since the last pulse. */
  private get slipMs(): number {
    return this.localNow() - this.steadyNow() - this.leadMs;
  }

  private async sendPulse(): Promise<void> {
    const sentAt = this.steadyNow();
    const reading = { ...(await this.store.pulse()), sentAt, answeredAt: this.steadyNow() };
    const jumpMs = this.last ? jumpBetween(this.last, reading) : 0;
    const { slipMs } = this;
    this.last = reading;
    this.leadMs += slipMs;
    this.offsetMs = reading.now - this.localNow();
    this.jumpedMs += jumpMs;
    // A store keeps the end of the last outage, though its clock has gone back since.
    this.resumedAt = reading.resumedAt <= reading.now ? reading.resumedAt : 0;
    if (jumpMs !== 0) this.emit('jumped', 'store', jumpMs);
    if (Math.abs(slipMs) > clockToleranceMs && !this.store.exclusive) this.emit('jumped', 'gateway', slipMs);
  }
}

/** Where it is unsure how much time has passed, it takes the least, so that no lease ends early. */
function jumpBetween(before: Reading, after: Reading): number {
  const ms = after.now - before.now;
  if (ms < -clockToleranceMs) return ms;
  // If other gateways went on pulsing, it was this machine that stood still.
  const isLeap = after.resumedAt > before.now && ms > after.answeredAt - before.sentAt + clockToleranceMs;
  return isLeap ? Math.round(ms - (after.sentAt - before.answeredAt)) : 0;
}
