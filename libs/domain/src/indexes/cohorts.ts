import { Heap, type Slot } from './heap.js';
import type { Gate, IssueNode, Ticket } from './issue-node.js';
import type { Pattern } from './pattern.js';
import { dispatchOrder } from './rank.js';

/** A path for which ready issues may have to wait, and what stands in its way now. */
export class Want {
  /** How many ready issues have it. */
  size = 0;
  /** Its size when its issues last chose their cohorts again. */
  regroupedAt = 0;
  readonly shares = new Map<Cohort, Share>();
  isInFlight = false;
  /** The first urgent issue that awaits it. Not kept while it is in flight. */
  awaitedBy: Ticket | undefined;
  /** Of a wide want: the first urgent issue of each of its cohorts that is passed over. */
  awaitedWithin: Heap<Ticket> | undefined;

  /** A wide want is had by the issues that overlap its pattern, and only that very pattern stands in its way. */
  constructor(
    readonly id: number,
    readonly pattern: Pattern,
    readonly isWide: boolean,
  ) {}
}

/** The issues of one cohort that have one want. */
export interface Share {
  want: Want;
  cohort: Cohort;
  seats: Set<Seat>;
  /** What its issues are filed by, unless the want is the cohort's own. It lags while the cohort holds them back anyway. */
  isInFlight: boolean;
  awaitedBy: Ticket | undefined;
  urgent: Heap<Ticket> | undefined;
  /** Whoever else wants these files is passed over whenever the cohort is, so its urgent issues need not await them. */
  isUncontested: boolean;
  awaiting: Slot<Ticket> | undefined;
}

/** A ready issue that overlap can hold back. */
export interface Seat {
  node: IssueNode;
  ticket: Ticket;
  patterns: Pattern[];
  /** When it is passed over, it gets its paths before any that ranks lower. */
  isUrgent: boolean;
  wants: Want[];
  cohort: Cohort | undefined;
  /** In its cohort's `ahead` or `behind`. */
  slot: Slot<Seat> | undefined;
  /** In the `urgent` of each of its shares. */
  urgentSlots: Slot<Ticket>[];
  /** One for each pattern, while it is urgent and passed over for a want outside its cohort's. */
  awaiting: Slot<Ticket>[];
}

const inOrder = (a: Seat, b: Seat): number => dispatchOrder(a.ticket, b.ticket);

/**
 * The ready issues that have the same hot wants. What stands in the way of those holds them back together, by a gate.
 * An urgent issue that awaits one holds back only those behind it, so each side has its own gate.
 */
export class Cohort {
  isInFlight = false;
  /** The shares whose urgent issues await their paths while the cohort is passed over. */
  readonly contested = new Set<Share>();
  /** The shares that may differ from their wants. */
  readonly lagging = new Set<Share>();
  readonly gates: [ahead: Gate, behind: Gate];
  private readonly ahead = new Heap<Seat>((a, b) => inOrder(b, a));
  private readonly behind = new Heap<Seat>(inOrder);

  constructor(
    readonly key: string,
    readonly wants: Want[],
  ) {
    this.gates = [
      { key: `${key}<`, isClosed: false, buckets: new Set() },
      { key: `${key}>`, isClosed: false, buckets: new Set() },
    ];
  }

  get size(): number {
    return this.ahead.size + this.behind.size;
  }

  get holdsBackAll(): boolean {
    return this.isInFlight || (this.gates[1].isClosed && this.ahead.size === 0);
  }

  add(seat: Seat): void {
    seat.cohort = this;
    seat.slot = this.behind.add(seat);
  }

  remove(seat: Seat): void {
    seat.slot!.heap.remove(seat.slot!);
    seat.cohort = seat.slot = undefined;
  }

  gateOf({ slot }: Seat): Gate | undefined {
    return this.wants.length === 0 ? undefined : this.gates[slot!.heap === this.ahead ? 0 : 1];
  }

  isPassedOverWith(other: Cohort): boolean {
    return other.wants.every((want) => this.wants.includes(want));
  }

  /** Adds the issues that change sides to `moved`. They stay where they are until it matters again. */
  setGates(moved: Set<IssueNode>): void {
    const [first] = this.wants.flatMap(({ awaitedBy }) => awaitedBy ?? []).sort(dispatchOrder);
    this.gates[0].isClosed = this.isInFlight;
    this.gates[1].isClosed = this.isInFlight || first !== undefined;
    if (this.isInFlight || !first) return;
    for (const [from, to] of [
      [this.ahead, this.behind],
      [this.behind, this.ahead],
    ] as const) {
      for (let seat = from.first; seat; seat = from.first) {
        if (from === (dispatchOrder(first, seat.ticket) < 0 ? this.behind : this.ahead)) break;
        from.remove(seat.slot!);
        seat.slot = to.add(seat);
        moved.add(seat.node);
      }
    }
  }
}

/** A change of a hot want visits each of its cohorts and their buckets. So few wants count as hot, and few cohorts have several. */
const minHotFraction = 1 / 64;
const maxHotWantsEach = 8;
const maxMixedCohorts = 64;

export class Cohorts {
  /** Tests lower it, to reach cohorts with a handful of issues. */
  static minHotSize = 32;
  private readonly byKey = new Map<string, Cohort>();
  private mixed = 0;

  static hotSizeAmong(issues: number): number {
    return Math.max(Cohorts.minHotSize, issues * minHotFraction);
  }

  /** The cohort for as many of the hottest wants as there is room for. */
  for(wants: Want[], hotSize: number): Cohort {
    const hot = wants.filter(({ size }) => size >= hotSize).sort((a, b) => b.size - a.size || a.id - b.id);
    for (let count = Math.min(hot.length, maxHotWantsEach); ; count--) {
      const shared = hot.slice(0, count).sort((a, b) => a.id - b.id);
      const key = shared.map(({ id }) => id).join();
      let cohort = this.byKey.get(key);
      if (cohort) return cohort;
      if (count > 1 && this.mixed === maxMixedCohorts) continue;
      if (count > 1) this.mixed++;
      this.byKey.set(key, (cohort = new Cohort(key, shared)));
      return cohort;
    }
  }

  drop({ key, wants }: Cohort): void {
    if (this.byKey.delete(key) && wants.length > 1) this.mixed--;
  }
}
