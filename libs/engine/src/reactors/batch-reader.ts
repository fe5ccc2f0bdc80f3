import type { Instant } from '#domain/model/time';
import type { ProjectEvent } from '#domain/project/catalogue';
import { deserialize } from '#domain/project/envelope';
import { type EventStore, hasLost, StoreUnavailable } from '#store/port';
import type { Turns } from '../pauses.js';
import type { Reactor } from './reactor.js';

/** A few milliseconds of work, after which the queue has its turn. */
const eventsPerPage = 200;
const maxItems = 100_000;

/** Collects a reactor's items from the events after a position. */
export class BatchReader {
  readonly items: unknown[] = [];
  /** The last event that was read. */
  end: number;
  private endHash: string | undefined;
  private firstAt: Instant = Infinity;
  private lastAt: Instant = 0;

  constructor(
    private readonly store: EventStore,
    private readonly log: string,
    readonly after: number,
    private readonly turns: Turns,
  ) {
    this.end = after;
  }

  /** False if the store has lost what was read. */
  async isOfLog(): Promise<boolean> {
    if (this.endHash === undefined) return true;
    return !(await hasLost(this.store, this.log, { position: this.end, hash: this.endHash }));
  }

  async readTo(position: number, reactor: Reactor, signal: AbortSignal): Promise<void> {
    for (; this.end < position && this.items.length < maxItems; await this.turns.next()) {
      signal.throwIfAborted();
      const page = await this.store.read(this.log, this.end, Math.min(eventsPerPage, position - this.end));
      if (page.length === 0) throw new StoreUnavailable(`${this.log} has lost events. Run \`dibs audit verify\``);
      for (const { json, hash } of page) {
        if (this.items.length === maxItems) return;
        const event = deserialize<ProjectEvent>(json);
        // The times of what is gathered no longer tell how long it has waited.
        if (event.type === 'ClockCorrected' && this.items.length > 0) this.firstAt = -Infinity;
        const item = reactor.select(event);
        this.end = event.position;
        this.endHash = hash;
        if (item !== undefined || reactor.gather?.promisesMore?.(event)) this.lastAt = event.at;
        if (item === undefined) continue;
        this.items.push(item);
        this.firstAt = Math.min(this.firstAt, event.at);
      }
    }
  }

  dueAt({ gather }: Reactor): Instant {
    return gather ? Math.min(this.lastAt + gather.quietMs, this.firstAt + gather.maxMs) : 0;
  }
}
