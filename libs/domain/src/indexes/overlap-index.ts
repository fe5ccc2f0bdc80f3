import type { Settings } from '#contract/settings';
import { none } from '../model/issue.js';
import type { Steps } from '../model/steps.js';
import type { Seat, Share, Want } from './cohorts.js';
import { countedPatterns } from './counted-paths.js';
import { Effort } from './effort.js';
import { Heap, type Slot } from './heap.js';
import type { Footprint, Gate, IssueNode, Ticket } from './issue-node.js';
import { PathBudget } from './path-budget.js';
import { type Entry, PathIndex } from './path-index.js';
import { mayOverlap, type Pattern } from './pattern.js';
import { dispatchOrder, rankOf } from './rank.js';
import { awaitsMerge, isInFlight, isNeededByFlight } from './wait-graph.js';
import { Stale, WantedPaths } from './wanted-paths.js';

export interface Collision {
  other: IssueNode;
  /** This issue's path, and the other's. */
  paths: [string, string];
}

type Changes = Map<string, { pattern: Pattern }>;

const plentyOfCollisions = 500;
const maxCollisionsPerPattern = 1000;

/**
 * Knows which ready issues must wait for files. It pays when flight changes, so that a pull pays nothing. A change
 * reaches the wanted paths that it overlaps, then their cohorts, and an issue only by a path that few others want.
 */
export class OverlapIndex {
  /** How many wants, cohorts and shares were looked at so far. */
  steps = 0;
  /** The paths of work in flight. */
  private readonly flying = new PathIndex<Set<IssueNode>>();
  private readonly wanted = new WantedPaths();
  /** The paths of urgent issues that were passed over. */
  private readonly awaited = new PathIndex<Heap<Ticket>>();
  /** One for each, so that a full backlog leaves work in flight exact. */
  private readonly budgets = { flying: new PathBudget(), wanted: new PathBudget() };
  private readonly flightChanges: Changes = new Map();
  private readonly awaitedChanges: Changes = new Map();
  /** The `awaitedChanges` of the last update, which came too late to be made wide in it. */
  private lastAwaited: { pattern: Pattern }[] = [];

  /** Takes in the changed issues, and adds to them those that must be filed again. Returns the gates that may have moved. */
  *update(changed: Set<IssueNode>, settings: Settings, isReserved: (node: IssueNode) => boolean): Steps<Gate[]> {
    if (!someHavePaths(changed)) return none;
    const stale = new Stale(changed);
    for (const node of changed) if (hasPaths(node)) yield* this.refile(node, settings, isReserved(node), stale);
    yield* this.wanted.widenAny([...this.flightChanges.values(), ...this.lastAwaited], stale);
    yield* this.wanted.seatArrivals(stale);
    yield* this.followFlight(stale);
    yield* this.awaitPaths(stale);
    yield* this.followAwaited(stale);

    this.dropIdleWide();
    for (const cohort of stale.cohorts) {
      cohort.setGates(changed);
      if (cohort.holdsBackAll) continue;
      catchUp(cohort.lagging, 'awaitedBy', stale);
      cohort.lagging.clear();
    }
    this.steps += stale.wants.size + stale.cohorts.size + stale.shares.size;
    return [...stale.cohorts].flatMap(({ gates }) => gates);
  }

  holdsBack(node: IssueNode): boolean {
    return this.holdsBackAlone(node) || this.gateOf(node)?.isClosed === true;
  }

  /** Whether it must wait, whatever its gate does. */
  holdsBackAlone(node: IssueNode): boolean {
    const seat = this.wanted.seats.get(node);
    const standsInWay = ({ isInFlight, awaitedBy }: Share): boolean =>
      isInFlight || (awaitedBy !== undefined && dispatchOrder(awaitedBy, seat!.ticket) < 0);
    return seat !== undefined && someLoneShare(seat, standsInWay);
  }

  gateOf(node: IssueNode): Gate | undefined {
    const seat = this.wanted.seats.get(node);
    return seat?.cohort!.gateOf(seat);
  }

  /** The other work in flight that this issue overlaps. */
  *collisions(node: IssueNode): Generator<Collision> {
    for (const collision of this.collisionsAndPauses(node, Infinity)) if (collision) yield collision;
  }

  /** Each of its patterns gives only so many, and fewer once there are plenty. Undefined is a time to pause. */
  *collisionsAndPauses(node: IssueNode, perPattern: number): Generator<Collision | undefined> {
    const effort = new Effort();
    let count = 0;
    for (const mine of this.collidingPatternsOf(node)) {
      if (effort.isSliceOver(mine.key)) yield undefined;
      const others = new Set<IssueNode>();
      const limit = count < plentyOfCollisions ? perPattern : Math.min(perPattern, 3);
      const start = count;
      for (const { pattern, value: holders } of this.flying.overlapping(mine)) {
        for (const other of holders) {
          if (other === node) continue;
          yield { other, paths: [mine.text, pattern.text] };
          count++;
          if (others.add(other).size >= limit) break;
        }
        if (others.size >= limit || count - start >= maxCollisionsPerPattern) break;
      }
    }
  }

  /** How many issues in flight have each path that overlaps this one, added up. It stops once there are plenty. */
  countHolders(pattern: Pattern): number {
    let count = 0;
    for (const { value: holders } of this.flying.overlapping(pattern))
      if ((count += holders.size) >= plentyOfCollisions) break;
    return count;
  }

  /** A passed-over urgent issue that ranks higher and overlaps this one, which would starve if this one went first. */
  yieldsTo(node: IssueNode): Collision | undefined {
    if (node.footprint?.role !== 'wanted') return undefined;
    for (const mine of node.footprint.patterns) {
      for (const { pattern, value } of this.awaited.overlapping(mine)) {
        const first = value.first!;
        if (dispatchOrder(first, node.ticket!) < 0) return { other: first.node, paths: [mine.text, pattern.text] };
      }
      const first = this.wanted.wide.get(mine)?.awaitedWithin!.first;
      if (first && dispatchOrder(first, node.ticket!) < 0) {
        const theirs = first.node.footprint!.patterns.find((pattern) => mayOverlap(mine, pattern))!;
        return { other: first.node, paths: [mine.text, theirs.text] };
      }
    }
    return undefined;
  }

  /** Of a ready issue it is known which patterns are worth a search. */
  private collidingPatternsOf(node: IssueNode): Pattern[] {
    const seat = this.wanted.seats.get(node);
    if (!seat) return node.footprint?.patterns ?? none;
    if (seat.wants.some((want) => want.isWide && want.isInFlight)) return seat.patterns;
    return seat.patterns.filter((pattern) => this.wanted.own.get(pattern)!.isInFlight);
  }

  private *refile(node: IssueNode, settings: Settings, isReserved: boolean, stale: Stale): Steps<void> {
    const { issue, footprint: old, ticket } = node;
    const role = roleOf(node, settings);
    const changedFiles = role === 'flying' ? issue.changedFiles : none;
    const sources = [issue.touches, changedFiles, settings.overlapIgnore, issue.repository];
    const isUrgent = role === 'wanted' && ticket!.rank >= rankOf.urgent && !isReserved;
    const seat = this.wanted.seats.get(node);
    const hasSamePaths = old?.sources.every((source, index) => source === sources[index]) === true;
    const hasSameSeat = !seat || (seat.ticket === ticket && seat.isUrgent === isUrgent);
    if (old?.role === role && (!old || (hasSamePaths && hasSameSeat))) return;

    if (seat) {
      this.setAwaiting(seat, false);
      this.wanted.remove(seat, stale);
    } else if (old) yield* this.leaveFlight(node, old.patterns, stale.effort);
    if (old) this.budgets[old.role].giveBack(old.patterns);
    node.footprint = undefined;
    if (!role) return;

    const exact =
      hasSamePaths && !old.isCoarse
        ? old.patterns
        : yield* countedPatterns(issue, changedFiles, settings.overlapIgnore, stale.effort);
    const patterns = this.budgets[role].take(exact);
    node.footprint = { role, patterns, isCoarse: patterns !== exact, sources };
    if (role === 'wanted') this.wanted.add(node, patterns, isUrgent);
    else yield* this.enterFlight(node, patterns, stale.effort);
  }

  private *enterFlight(node: IssueNode, patterns: Pattern[], effort: Effort): Steps<void> {
    for (const pattern of patterns) {
      if (effort.isSliceOver(pattern.key)) yield;
      if (this.flying.get(pattern)?.add(node)) continue;
      this.flying.set(pattern, new Set([node]));
      toggle(this.flightChanges, pattern);
    }
  }

  private *leaveFlight(node: IssueNode, patterns: Pattern[], effort: Effort): Steps<void> {
    for (const pattern of patterns) {
      if (effort.isSliceOver(pattern.key)) yield;
      const holders = this.flying.get(pattern)!;
      holders.delete(node);
      if (holders.size > 0) continue;
      this.flying.delete(pattern);
      toggle(this.flightChanges, pattern);
    }
  }

  private *followFlight(stale: Stale): Steps<void> {
    const wants = yield* this.takeChanges(this.flightChanges, stale);
    const overlaps = yield* this.flying.firstOverlaps(wants, stale.effort, this.isWide);
    for (const want of stale.wants) {
      const isInFlight = want.isWide ? this.flying.get(want.pattern) !== undefined : overlaps.has(want);
      if (isInFlight !== want.isInFlight) spread(want, stale);
      want.isInFlight = isInFlight;
    }
  }

  /** Passed-over urgent issues await their paths: each for itself, or the first of a cohort for the rest. */
  private *awaitPaths(stale: Stale): Steps<void> {
    for (const cohort of stale.cohorts) {
      const isInFlight = cohort.wants.some((want) => want.isInFlight);
      if (isInFlight !== cohort.isInFlight) for (const share of cohort.contested) stale.shares.add(share);
      cohort.isInFlight = isInFlight;
      if (!isInFlight) catchUp(cohort.lagging, 'isInFlight', stale);
    }
    for (const node of stale.nodes) {
      const seat = this.wanted.seats.get(node);
      if (seat) this.setAwaiting(seat, seat.isUrgent && someLoneShare(seat, (share) => share.isInFlight));
      if (stale.effort.isSliceOver()) yield;
    }
    for (const share of stale.shares) {
      const first = share.cohort.isInFlight && !share.isUncontested ? share.urgent!.first : undefined;
      if (first === share.awaiting?.value) continue;
      if (stale.effort.isSliceOver()) yield;
      const { pattern, awaitedWithin } = share.want;
      if (awaitedWithin) {
        if (share.awaiting) awaitedWithin.remove(share.awaiting);
        share.awaiting = first && awaitedWithin.add(first);
        const owned = this.wanted.own.get(pattern);
        if (owned) stale.wants.add(owned);
      } else {
        if (share.awaiting) this.stopAwaiting(pattern, share.awaiting);
        share.awaiting = first && this.startAwaiting(pattern, first);
      }
    }
  }

  private *followAwaited(stale: Stale): Steps<void> {
    this.lastAwaited = [...this.awaitedChanges.values()];
    const wants = (yield* this.takeChanges(this.awaitedChanges, stale)).filter((want) => !want.isInFlight);
    const overlaps = yield* this.awaited.firstOverlaps(wants, stale.effort, this.isWide, (a, b) =>
      dispatchOrder(a.value.first!, b.value.first!),
    );
    for (const want of stale.wants) {
      const heaps = want.isWide
        ? [this.awaited.get(want.pattern)]
        : [overlaps.get(want)?.value, this.wanted.wide.get(want.pattern)?.awaitedWithin];
      const awaitedBy = want.isInFlight ? undefined : earlierOf(heaps[0]?.first, heaps[1]?.first);
      if (awaitedBy !== want.awaitedBy) spread(want, stale);
      want.awaitedBy = awaitedBy;
    }
  }

  /** Marks the wants that the changes concern, and returns all stale ones that need a search. */
  private *takeChanges(changes: Changes, stale: Stale): Steps<Want[]> {
    const narrow = [];
    for (const change of changes.values()) {
      const wide = this.wanted.wide.get(change.pattern);
      if (wide) stale.wants.add(wide);
      else narrow.push(change);
    }
    changes.clear();
    for (const want of (yield* this.wanted.own.overlappingAny(narrow, stale.effort)).keys()) stale.wants.add(want);
    return [...stale.wants].filter((want) => !want.isWide);
  }

  /** Its issues keep the want, but nothing will stand in its way again. */
  private dropIdleWide(): void {
    const { own, wide } = this.wanted;
    for (const { pattern } of [...wide.entries()])
      if (![own, this.flying, this.awaited].some((paths) => paths.get(pattern))) wide.delete(pattern);
  }

  private readonly isWide = ({ pattern }: Entry<unknown>): boolean => this.wanted.isWide(pattern);

  private setAwaiting(seat: Seat, isAwaiting: boolean): void {
    if (isAwaiting === seat.awaiting.length > 0) return;
    seat.awaiting.forEach((slot, index) => this.stopAwaiting(seat.patterns[index]!, slot));
    seat.awaiting = isAwaiting ? seat.patterns.map((pattern) => this.startAwaiting(pattern, seat.ticket)) : [];
  }

  private startAwaiting(pattern: Pattern, ticket: Ticket): Slot<Ticket> {
    let heap = this.awaited.get(pattern);
    if (!heap) this.awaited.set(pattern, (heap = new Heap<Ticket>(dispatchOrder)));
    const slot = heap.add(ticket);
    if (slot.index === 0) this.awaitedChanges.set(pattern.key, { pattern });
    return slot;
  }

  private stopAwaiting(pattern: Pattern, slot: Slot<Ticket>): void {
    if (slot.index === 0) this.awaitedChanges.set(pattern.key, { pattern });
    slot.heap.remove(slot);
    if (slot.heap.size === 0) this.awaited.delete(pattern);
  }
}

/** Looks at the wants that are not its cohort's. */
function someLoneShare({ wants, cohort }: Seat, test: (share: Share) => boolean): boolean {
  return wants.some((want) => !cohort!.wants.includes(want) && test(want.shares.get(cohort!)!));
}

function spread(want: Want, stale: Stale): void {
  for (const share of want.shares.values()) {
    stale.cohorts.add(share.cohort);
    if (!share.cohort.wants.includes(want)) share.cohort.lagging.add(share);
  }
}

function catchUp(shares: Set<Share>, field: 'isInFlight' | 'awaitedBy', stale: Stale): void {
  for (const share of shares) {
    if (share[field] === share.want[field]) continue;
    Object.assign(share, { [field]: share.want[field] });
    for (const { node } of share.seats) stale.nodes.add(node);
  }
}

function earlierOf(a: Ticket | undefined, b: Ticket | undefined): Ticket | undefined {
  return !a || (b && dispatchOrder(b, a) < 0) ? b : a;
}

function hasPaths({ footprint, issue }: IssueNode): boolean {
  return footprint !== undefined || issue.touches.length > 0 || issue.changedFiles.length > 0;
}

function someHavePaths(nodes: Set<IssueNode>): boolean {
  for (const node of nodes) if (hasPaths(node)) return true;
  return false;
}

function roleOf(node: IssueNode, settings: Settings): Footprint['role'] | undefined {
  if (isInFlight(node.issue) || awaitsMerge(node.issue, settings)) return 'flying';
  // Holding back what work in flight waits on would deadlock.
  return node.ticket && !isNeededByFlight(node) ? 'wanted' : undefined;
}

/** A path that leaves flight and enters it again in one step has not changed. */
function toggle(changes: Changes, pattern: Pattern): void {
  if (!changes.delete(pattern.key)) changes.set(pattern.key, { pattern });
}
