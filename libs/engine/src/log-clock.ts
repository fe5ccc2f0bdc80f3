import { clockToleranceMs, isDoubted, type Jump, jumpsInDoubt, sizeOf } from '#domain/model/clock';
import type { LogState } from '#domain/model/log-state';
import type { Instant } from '#domain/model/time';
import { outageGapMs } from '#store/port';
import type { StoreClock } from './store-clock.js';

/** The clock and the log at one moment. */
export interface Look {
  now: Instant;
  jumpedMs: number;
  position: number;
}

/** Keeps one log's time with the store's clock. Of all gateways that see a jump, the first to append records it. */
export class LogClock {
  /** At the last batch that was confirmed. */
  private agreed: Look | undefined;
  private pending = { now: 0, jumpedMs: 0 };
  private knownCorrections = 0;

  constructor(
    private readonly state: LogState,
    private readonly clock: StoreClock,
  ) {}

  /** Whether a batch should run soon, though nobody calls. */
  get isInDoubt(): boolean {
    return this.agreed?.jumpedMs !== this.clock.jumpedMs || this.clock.isBehind(this.state.now);
  }

  /** Asks the store for the time, if that is needed before `advance`. Resolves to whether it was. */
  async synchronize(): Promise<boolean> {
    const { state, clock } = this;
    // Another gateway may have seen a jump that came after the last pulse from here.
    if (state.corrections.length > this.knownCorrections || clock.isBehind(state.committedAt)) await clock.readAgain();
    else if (!clock.isCurrent) await clock.synchronize();
    else return false;
    return true;
  }

  /** Brings the state to the clock's time, and records a correction if that takes one. It opens a batch. */
  advance(): void {
    const { state, clock } = this;
    const { now, jumpedMs } = clock;
    const from = this.jumpedFrom(now);
    if (from !== undefined && state.position > 0) state.correctClock({ from, to: now });
    else if (clock.isBehind(state.now)) state.turnBackTo(now);
    state.advanceTo(now);
    this.pending = { now, jumpedMs };
  }

  /** Goes on from a look that was taken while the log was not loaded. */
  resume(look: Look): void {
    this.agreed = look;
    this.knownCorrections = this.state.corrections.filter(({ position }) => position <= look.position).length;
  }

  /** The batch is committed. */
  confirm(): void {
    this.agreed = { ...this.pending, position: this.state.position };
    this.knownCorrections = this.state.corrections.length;
  }

  /** What the log's own time is by now, if that is not the clock's. */
  private jumpedFrom(now: Instant): Instant | undefined {
    const { committedAt } = this.state;
    const ms = this.unrecordedJumpMs(now);
    const from = Math.max(committedAt, now - ms);
    const isJump = ms !== 0 ? Math.abs(now - from) > clockToleranceMs : this.clock.isBehind(committedAt);
    return isJump ? from : undefined;
  }

  private unrecordedJumpMs(now: Instant): number {
    const { state, agreed } = this;
    if (!agreed) return this.unseenReturnMs(now);
    const ms = this.clock.jumpedMs - agreed.jumpedMs;
    const recorded = state.corrections.slice(this.knownCorrections);
    if (recorded.length > 0) {
      // The jump that another gateway recorded may be over. A slow pulse from here gives `ms` only roughly.
      const recordedMs = recorded.reduce((sum, jump) => sum + sizeOf(jump), 0);
      return ms - recordedMs > clockToleranceMs ? this.unseenReturnMs(now) : 0;
    }
    if (Math.abs(ms) <= clockToleranceMs) return 0;
    if (state.position === agreed.position) return ms;
    // Others have appended, perhaps since the jump. If it was one back and they came before it, the log shows that.
    if (ms < 0) return 0;
    return state.committedAt < agreed.now + ms - outageGapMs / 2 ? ms : 0;
  }

  /** A jump ahead that this gateway did not see looks like time that passed, unless it makes up for a recent jump back. */
  private unseenReturnMs(now: Instant): number {
    const { corrections, committedAt } = this.state;
    const hasReturned = (jump: Jump): boolean => {
      const withoutReturn = now + sizeOf(jump);
      return withoutReturn >= committedAt - clockToleranceMs && isDoubted(jump, withoutReturn);
    };
    const jump = jumpsInDoubt(corrections, committedAt).find((one) => sizeOf(one) < 0 && hasReturned(one));
    return jump ? -sizeOf(jump) : 0;
  }
}
