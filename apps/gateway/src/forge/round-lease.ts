import { leaseMs } from '#engine/reactors/reactor-loop';
import type { FencedRecord } from '#engine/records';
import type { StoreClock } from '#engine/store-clock';
import type { RoundRecord } from './round-record.js';

/** One gateway's right to run a round. Once anyone else has written the record, it is lost. */
export class RoundLease {
  /** Each write stores it as it is then. */
  readonly record: RoundRecord;
  readonly signal: AbortSignal;
  private readonly lost = new AbortController();
  private readonly renewal = setInterval(() => void this.renew(), leaseMs / 3);
  private expiry: NodeJS.Timeout | undefined;
  /** By the steady clock. */
  private until = 0;

  constructor(
    private readonly stored: FencedRecord<RoundRecord>,
    private readonly holder: string,
    private readonly clock: StoreClock,
    /** Whether another gateway could take over. If none can, a busy moment must not end a round. */
    private readonly isShared: boolean,
    stopping: AbortSignal,
  ) {
    this.record = stored.value!;
    this.signal = AbortSignal.any([this.lost.signal, stopping]);
  }

  async renew(): Promise<void> {
    const until = this.clock.steadyNow() + leaseMs;
    const lease = { holder: this.holder, until: this.clock.now + leaseMs };
    if (!(await this.stored.write({ ...this.record, lease }).catch(() => false))) return this.lose();
    if (!this.isShared) return;
    this.until = until;
    // A store that hangs refuses no renewal, and yet the lease ends.
    clearTimeout(this.expiry);
    this.expiry = setTimeout(() => this.lose(), until - this.clock.steadyNow()).unref();
  }

  requireHeld(): void {
    if (this.isShared && this.clock.steadyNow() >= this.until) this.lose();
    this.signal.throwIfAborted();
  }

  /** Stores the record, unless the lease was lost. */
  async release(): Promise<void> {
    clearInterval(this.renewal);
    await this.stored.write({ ...this.record, lease: undefined }).finally(() => clearTimeout(this.expiry));
  }

  private lose(): void {
    this.lost.abort(new Error("The lease of the forge's round is lost"));
  }
}
