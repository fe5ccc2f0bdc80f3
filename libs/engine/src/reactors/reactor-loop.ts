import { randomUUID } from 'node:crypto';
import type { Instant } from '#domain/model/time';
import type { Engine } from '../engine.js';
import { LeaseWatch } from '../lease-watch.js';
import type { Turns } from '../pauses.js';
import { BatchReader } from './batch-reader.js';
import { type Cursor, readCursor, type StoredCursor } from './cursor.js';
import { endOfWait, nextFailure } from './failure.js';
import type { Reactor } from './reactor.js';

export const leaseMs = 6000;
const troublePauseMs = 1000;
/** Until a log is corrected for a clock that jumped back, a due time may lie further off than a timer can wait. */
const maxPauseMs = 3_600_000;
/** Events that a reactor passes over cost no write, until a restart would have this many to read again. */
const maxUnstoredEvents = 2000;

/**
 * Runs one reactor on this gateway. Every gateway has such a loop, and the one that takes the lease does the batch.
 * A lease is held only during a batch, so a reactor with nothing to do has no timer, and neither reads nor writes.
 */
export class ReactorLoop {
  /** When it has work next, unless the log moves. It is 0 during a round, and after one that a stop cut short. */
  dueAt: Instant = 0;
  private readonly holder = randomUUID();
  private readonly stopping = new AbortController();
  private readonly leases: LeaseWatch;
  private reader: BatchReader | undefined;
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> | undefined;
  private isWoken = false;

  constructor(
    private readonly engine: Engine,
    private readonly log: string,
    public reactor: Reactor,
    private readonly turns: Turns,
  ) {
    this.leases = new LeaseWatch(engine.clock, leaseMs);
  }

  wake(): void {
    clearTimeout(this.timer);
    this.isWoken = true;
    this.dueAt = 0;
    if (!this.stopping.signal.aborted) this.running ??= this.run();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    clearTimeout(this.timer);
    await this.running;
  }

  private async run(): Promise<void> {
    const { engine } = this;
    const { signal } = this.stopping;
    let nextAt: Instant | undefined;
    do {
      await this.turns.next();
      this.isWoken = false;
      nextAt = await this.round().catch((error: unknown) => {
        if (!signal.aborted) engine.emit('trouble', error);
        return engine.clock.now + troublePauseMs;
      });
    } while (this.isWoken && !signal.aborted);
    this.running = undefined;
    if (signal.aborted) return;
    this.dueAt = nextAt ?? Infinity;
    if (nextAt === undefined) return;
    const pauseMs = Math.min(nextAt - engine.clock.now, maxPauseMs);
    this.timer = setTimeout(() => this.wake(), Math.max(0, pauseMs));
  }

  /** Resolves to the time of the next round, or to undefined if only a new event calls for one. */
  private async round(): Promise<Instant | undefined> {
    const { store, clock } = this.engine;
    if (!clock.isCurrent) await clock.synchronize();
    const stored = await readCursor(store.records, this.reactor.name);
    if (!stored.value || stored.value.failure?.retryAt === null) return undefined;
    const { position, batchEnd, lease, failure } = stored.value;
    // On a store that one process holds, another holder is a gateway that died.
    const isTaken = lease && lease.holder !== this.holder && !store.exclusive;
    const freeAt = Math.max(isTaken ? this.leases.endOf(lease) : 0, endOfWait(failure, clock));
    if (freeAt > clock.now) return freeAt;

    // A long read must not pass for a quiet time.
    const lookedAt = clock.now;
    const head = await store.head(this.log);
    if (position > head) {
      // The store has lost events that were dealt with. Those that take their place are new.
      await stored.write({ position: head, failure });
      return clock.now;
    }
    const end = Math.min(batchEnd ?? head, head);
    if (this.reader?.after !== position || this.reader.end > end || !(await this.reader.isOfLog()))
      this.reader = new BatchReader(store, this.log, position, this.turns);
    const { reader, reactor } = this;
    await reader.readTo(end, reactor, this.stopping.signal);
    if (reader.items.length === 0) {
      if (batchEnd === undefined && reader.end - position < maxUnstoredEvents) return undefined;
      await stored.write({ position: reader.end, failure });
    } else {
      if (batchEnd === undefined && reader.dueAt(reactor) > lookedAt) return reader.dueAt(reactor);
      await this.reactUnderLease(stored, reader);
    }
    return clock.now;
  }

  private async reactUnderLease(stored: StoredCursor, reader: BatchReader): Promise<void> {
    const { items, end } = reader;
    const { clock } = this.engine;
    const lost = new AbortController();
    const signal = AbortSignal.any([lost.signal, this.stopping.signal]);
    const hold = async (change: Partial<Cursor>): Promise<boolean> => {
      const lease = { holder: this.holder, until: clock.now + leaseMs };
      const isHeld = await stored.write({ ...stored.value!, ...change, lease }).catch(() => false);
      if (!isHeld) lost.abort(new Error(`The lease of ${this.reactor.name} is lost`));
      return isHeld;
    };
    const pass = async (position: number): Promise<void> => {
      await hold({ position, failure: undefined });
      signal.throwIfAborted();
    };

    const renewal = setInterval(() => void hold({}), leaseMs / 3);
    let outcome: Cursor = { position: end };
    try {
      await hold({ batchEnd: end });
      signal.throwIfAborted();
      // Only now: a store that loses these events later loses the lease with them.
      if (await reader.isOfLog()) await this.reactor.react(items, { signal, pass });
      else outcome = { position: reader.after, failure: stored.value!.failure };
    } catch (error) {
      const { position, batchEnd, failure } = stored.value!;
      outcome = {
        position,
        batchEnd,
        failure: signal.aborted ? failure : nextFailure(failure, error as Error, clock.now),
      };
    }
    clearInterval(renewal);
    // This gives up the lease. It stores nothing if that was lost, and rejects if the store is the reason.
    await stored.write(outcome);
  }
}
