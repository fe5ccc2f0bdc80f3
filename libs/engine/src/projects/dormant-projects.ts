import { projectLog } from '#domain/model/events';
import type { Instant } from '#domain/model/time';
import { type EventStore, type Head, StoreUnavailable } from '#store/port';
import type { Look } from '../log-clock.js';
import type { StoreClock } from '../store-clock.js';
import type { Outline } from './outline.js';

const retryAfterOutageMs = 1000;
const retryAfterFaultMs = 30_000;

export interface Dormant {
  readonly prefix: string;
  /** As it was last seen. */
  readonly head: Head;
  /** Undefined until the project has been loaded once. */
  readonly outline?: Outline | undefined;
  /** The clock when the project's time was last known to be right. */
  readonly time: Omit<Look, 'position'>;
  /** Another gateway has written since, so the outline is out of date. */
  hasMoved?: boolean;
  /** The last load failed. `isBroken` says that the log was the cause, and not the way to the store. */
  failure?: { isBroken: boolean; retryAtSteady: number };
}

/** The projects that are not loaded, and which of them must be. */
export class DormantProjects {
  private readonly byPrefix = new Map<string, Dormant>();
  /** Shared by all who were added since the last jump, so that a tick need not visit them. */
  private time: Dormant['time'];
  /** No project is due before this. */
  private calmUntil: Instant = -Infinity;

  constructor(
    private readonly store: EventStore,
    private readonly clock: StoreClock,
  ) {
    this.time = { now: clock.now, jumpedMs: clock.jumpedMs };
  }

  get size(): number {
    return this.byPrefix.size;
  }

  get hasBroken(): boolean {
    return this.all().some(({ failure }) => failure?.isBroken);
  }

  all(): Dormant[] {
    return [...this.byPrefix.values()];
  }

  get(prefix: string): Dormant | undefined {
    return this.byPrefix.get(prefix);
  }

  add(prefix: string, head: Head, outline?: Outline): Dormant {
    this.followClock();
    const dormant = { prefix, head, outline, time: this.time };
    this.byPrefix.set(prefix, dormant);
    this.calmUntil = -Infinity;
    return dormant;
  }

  delete(prefix: string): void {
    this.byPrefix.delete(prefix);
  }

  markMoved(dormant: Dormant): void {
    dormant.hasMoved = true;
    this.calmUntil = -Infinity;
  }

  markFailed(dormant: Dormant, error: unknown): void {
    const isBroken = !(error instanceof StoreUnavailable);
    const waitMs = isBroken ? retryAfterFaultMs : retryAfterOutageMs;
    dormant.failure = { isBroken, retryAtSteady: this.clock.steadyNow() + waitMs };
    this.calmUntil = -Infinity;
  }

  /** Asks the store which logs have moved, since a hint may be lost. */
  async findMoved(): Promise<void> {
    const all = this.all();
    if (this.store.exclusive || all.length === 0) return;
    const heads = await this.store.heads(all.map(({ prefix }) => projectLog(prefix)));
    for (const [index, dormant] of all.entries()) if (heads[index]!.hash !== dormant.head.hash) this.markMoved(dormant);
  }

  /** One that is due by then, has moved, or is in doubt. While there is none, asking costs nothing. */
  nextToLoad(dueBy: Instant): Dormant | undefined {
    this.followClock();
    if (dueBy < this.calmUntil || !this.clock.isCurrent) return undefined;
    const steadyNow = this.clock.steadyNow();
    const all = this.all();
    const loadable = all.filter(({ failure }) => !failure || failure.retryAtSteady <= steadyNow);
    const next =
      loadable.find((dormant) => dueAtOf(dormant) <= dueBy || dormant.hasMoved) ??
      loadable.find((dormant) => this.isInDoubt(dormant));
    if (!next && loadable.length === all.length)
      this.calmUntil = all.reduce((earliest, dormant) => Math.min(earliest, dueAtOf(dormant)), Infinity);
    return next;
  }

  private isInDoubt({ outline, time, failure }: Dormant): boolean {
    return !outline || !!failure || time.jumpedMs !== this.clock.jumpedMs || this.clock.isBehind(outline.committedAt);
  }

  private followClock(): void {
    const { now, jumpedMs } = this.clock;
    if (jumpedMs === this.time.jumpedMs) return void (this.time.now = now);
    this.time = { now, jumpedMs };
    this.calmUntil = -Infinity;
  }
}

const dueAtOf = ({ outline }: Dormant): Instant => outline?.dueAt ?? Infinity;
