import type { Steps } from '../model/steps.js';
import { type Cohort, Cohorts, type Seat, type Share, Want } from './cohorts.js';
import { Effort } from './effort.js';
import { Heap } from './heap.js';
import type { IssueNode, Ticket } from './issue-node.js';
import { PathIndex } from './path-index.js';
import { isFile, isGlob, outermost, type Pattern } from './pattern.js';
import { dispatchOrder } from './rank.js';

const maxWide = 16;
const maxNeighboursExamined = 64;

/** What one update has still to look at. */
export class Stale {
  readonly wants = new Set<Want>();
  readonly cohorts = new Set<Cohort>();
  readonly shares = new Set<Share>();
  readonly effort = new Effort();

  constructor(readonly nodes: Set<IssueNode>) {}
}

/** Which ready issues want each path, and in which cohorts they are. */
export class WantedPaths {
  readonly seats = new Map<IssueNode, Seat>();
  readonly own = new PathIndex<Want>();
  /** Folders and globs that overlap many wanted paths, and keep coming into flight. */
  readonly wide = new PathIndex<Want>();
  /** The wants that have had an uncontested share. */
  private readonly uncontested = new PathIndex<Want>();
  private readonly cohorts = new Cohorts();
  private readonly arriving = new Set<Seat>();
  private readonly shrunk = new Set<Want>();
  private lastId = 0;

  private get hotSize(): number {
    return Cohorts.hotSizeAmong(this.seats.size);
  }

  isWide(pattern: Pattern): boolean {
    return this.wide.get(pattern) !== undefined;
  }

  /** It counts only after `seatArrivals`. */
  add(node: IssueNode, patterns: Pattern[], isUrgent: boolean): void {
    const places = { cohort: undefined, slot: undefined, urgentSlots: [], awaiting: [] };
    const seat: Seat = { node, ticket: node.ticket!, patterns: outermost(patterns), isUrgent, wants: [], ...places };
    this.seats.set(node, seat);
    this.arriving.add(seat);
  }

  remove(seat: Seat, stale: Stale): void {
    this.unseat(seat, stale);
    this.seats.delete(seat.node);
  }

  /** Makes those of the patterns wide for which that will pay. */
  *widenAny(changes: { pattern: Pattern }[], stale: Stale): Steps<void> {
    for (const { pattern } of changes) {
      if (isFile(pattern) || this.wide.size === maxWide || this.isWide(pattern) || !this.own.get(pattern)?.size)
        continue;
      if (stale.effort.isSliceOver(pattern.key)) yield;
      yield* this.widen(pattern, stale);
    }
  }

  private *widen(pattern: Pattern, stale: Stale): Steps<void> {
    const overlapped = [...this.own.overlapping(pattern)];
    if (overlapped.length < this.hotSize) return;
    const wide = this.newWant(pattern, true, stale);
    wide.awaitedWithin = new Heap<Ticket>(dispatchOrder);
    this.wide.set(pattern, wide);
    for (const { value: want } of overlapped) {
      stale.wants.add(want);
      for (const { seats } of want.shares.values()) yield* this.seatAgain(seats, stale);
    }
  }

  *seatArrivals(stale: Stale): Steps<void> {
    const { hotSize, arriving } = this;
    const { effort } = stale;
    // Those that are seated again join the set on the way, and are counted again in their turn.
    for (const seat of arriving) {
      seat.wants = this.wantsOf(seat.patterns, stale);
      for (const want of seat.wants) {
        if (++want.size >= Math.max(hotSize, 2 * want.regroupedAt)) yield* this.regroup(want, stale);
        if (effort.isSliceOver(want.pattern.key)) yield;
      }
    }
    const made: Share[] = [];
    const firstUrgent: Share[] = [];
    for (const seat of arriving) {
      this.seat(seat, this.cohorts.for(seat.wants, hotSize), stale, made, firstUrgent);
      if (effort.isSliceOver()) yield;
    }
    arriving.clear();
    this.dropUnused(stale);
    for (const share of made) {
      this.contestWith(share, stale);
      if (effort.isSliceOver()) yield;
    }
    for (const share of firstUrgent) {
      this.judge(share);
      if (effort.isSliceOver()) yield;
    }
  }

  private wantsOf(patterns: Pattern[], stale: Stale): Want[] {
    const wants = new Set<Want>();
    for (const pattern of patterns) {
      let want = this.own.get(pattern);
      if (!want) this.own.set(pattern, (want = this.newWant(pattern, false, stale)));
      wants.add(want);
      for (const { value } of this.wide.overlapping(pattern)) wants.add(value);
    }
    return [...wants];
  }

  private newWant(pattern: Pattern, isWide: boolean, stale: Stale): Want {
    const want = new Want(++this.lastId, pattern, isWide);
    stale.wants.add(want);
    return want;
  }

  /** The issues that came before a want was hot move to a cohort that has it. */
  private *regroup(want: Want, stale: Stale): Steps<void> {
    want.regroupedAt = want.size;
    for (const { cohort, seats } of want.shares.values())
      if (!cohort.wants.includes(want)) yield* this.seatAgain(seats, stale);
  }

  private *seatAgain(seats: Set<Seat>, stale: Stale): Steps<void> {
    for (const seat of seats) {
      this.unseat(seat, stale);
      this.arriving.add(seat);
      if (stale.effort.isSliceOver()) yield;
    }
  }

  private seat(seat: Seat, cohort: Cohort, stale: Stale, made: Share[], firstUrgent: Share[]): void {
    cohort.add(seat);
    stale.cohorts.add(cohort);
    stale.nodes.add(seat.node);
    for (const want of seat.wants) {
      let share = want.shares.get(cohort);
      if (!share) {
        share = newShare(want, cohort);
        want.shares.set(cohort, share);
        if (!cohort.wants.includes(want)) cohort.lagging.add(share);
        if (!want.isWide) made.push(share);
      }
      share.seats.add(seat);
      if (!seat.isUrgent || cohort.wants.length === 0) continue;
      if (!share.urgent) firstUrgent.push(share);
      seat.urgentSlots.push((share.urgent ??= new Heap<Ticket>(dispatchOrder)).add(seat.ticket));
      stale.shares.add(share);
    }
  }

  private unseat(seat: Seat, stale: Stale): void {
    const cohort = seat.cohort!;
    cohort.remove(seat);
    stale.cohorts.add(cohort);
    for (const slot of seat.urgentSlots.splice(0)) slot.heap.remove(slot);
    for (const want of seat.wants) {
      const share = want.shares.get(cohort)!;
      want.size--;
      share.seats.delete(seat);
      if (share.urgent) stale.shares.add(share);
      if (share.seats.size > 0) continue;
      want.shares.delete(cohort);
      cohort.contested.delete(share);
      cohort.lagging.delete(share);
      this.shrunk.add(want);
    }
  }

  private dropUnused(stale: Stale): void {
    for (const cohort of stale.cohorts) if (cohort.size === 0) this.cohorts.drop(cohort);
    for (const want of this.shrunk) {
      if (want.size > 0 || want.isWide) continue;
      this.own.delete(want.pattern);
      this.uncontested.delete(want.pattern);
      stale.wants.delete(want);
    }
    this.shrunk.clear();
  }

  private judge(share: Share): void {
    share.isUncontested = this.isUncontested(share);
    if (share.isUncontested) this.uncontested.set(share.want.pattern, share.want);
    else share.cohort.contested.add(share);
  }

  /** Where that would take long to tell, it counts as contested, which is never wrong. */
  private isUncontested({ want: { pattern, isWide }, cohort }: Share): boolean {
    if (isWide || (isGlob(pattern) && pattern.literalDepth === 0)) return false;
    let examined = 0;
    for (const { value: neighbour } of this.own.overlapping(pattern)) {
      if (++examined > maxNeighboursExamined) return false;
      if (this.isWide(neighbour.pattern)) continue;
      for (const other of neighbour.shares.keys()) if (!other.isPassedOverWith(cohort)) return false;
    }
    return true;
  }

  /** Those who want a wide pattern are held back through its `awaitedWithin`, so they contest nothing. */
  private contestWith(newcomer: Share, stale: Stale): void {
    if (this.isWide(newcomer.want.pattern)) return;
    for (const { value: neighbour } of this.uncontested.overlapping(newcomer.want.pattern)) {
      for (const share of neighbour.shares.values()) {
        if (!share.isUncontested || newcomer.cohort.isPassedOverWith(share.cohort)) continue;
        share.isUncontested = false;
        share.cohort.contested.add(share);
        stale.shares.add(share);
      }
    }
  }
}

function newShare(want: Want, cohort: Cohort): Share {
  return {
    want,
    cohort,
    seats: new Set(),
    isInFlight: false,
    awaitedBy: undefined,
    urgent: undefined,
    isUncontested: false,
    awaiting: undefined,
  };
}
