import type { OrgRole } from '#contract/org';
import type { Settings } from '#contract/settings';
import type { WaitingFor } from '#contract/vocabulary';
import { type Featured, isOpen, isReserved, type Issue } from '../model/issue.js';
import { orgChart, roleNamed } from '../model/org-chart.js';
import type { Steps } from '../model/steps.js';
import type { Instant } from '../model/time.js';
import { pathSearches } from './effort.js';
import type { IssueNode } from './issue-node.js';
import { OverlapIndex } from './overlap-index.js';
import { floorsOf, reviewDueAt } from './rank.js';
import { ReadyQueue } from './ready-queue.js';
import { reroutedBetween } from './rerouting.js';
import { workingRoleOf } from './routing.js';
import { type BaseCounts, StandingCounts } from './standing-counts.js';
import { Tally } from './tally.js';
import { ThroughputOrder } from './throughput-order.js';
import { Timers } from './timers.js';
import { TitleIndex } from './title-index.js';
import { rankIn, standingOf, WaitGraph } from './wait-graph.js';

interface Circumstances extends Featured {
  settings: Settings;
  now: Instant;
}

/** An update of an issue costs about as much as comparing this many paths. */
const searchStepsPerStep = 20;
const issuesPerSlice = 500;

/**
 * Everything that is derived from a project's issues. Folding an event only marks issues as stale, and `settle` does
 * the work, so a replay pays once for each issue rather than once for each event.
 */
export class Indexes {
  readonly graph = new WaitGraph();
  readonly ready = new ReadyQueue();
  readonly overlap = new OverlapIndex();
  /** Only with that schedule. */
  throughput: ThroughputOrder | undefined;
  readonly titles = new TitleIndex();
  /** When time alone changes an index: a priority rises, or a reservation ends. */
  readonly shifts = new Timers('shiftTimer');
  /** When time calls for an event: a lease or a lane ends. */
  readonly deadlines = new Timers('deadlineTimer');
  readonly standings = new StandingCounts();
  /** The `blocked` issues, by what they wait for. */
  readonly waiting: Record<WaitingFor, Set<IssueNode>> = {
    landing: new Set(),
    answer: new Set(),
    approval: new Set(),
    person: new Set(),
  };
  /** How many issue updates were made so far, by which a simulation bounds its work. */
  steps = 0;
  private readonly tallies = new Map<string, Tally>();
  /** The chart by which the ready issues are filed. */
  private chart: OrgRole[] | undefined;
  /** The changes of the chart that have not yet reached every issue. */
  private readonly reroutings: Iterator<void>[] = [];
  /** What is left of filing the last refreshed issues. No other is refreshed until it ends, so no ticket changes under it. */
  private filing: Steps<void> | undefined;

  constructor(private readonly project: Circumstances) {}

  get counts(): BaseCounts {
    return this.standings.all;
  }

  get waitingFor(): Record<WaitingFor, number> {
    const { landing, answer, approval, person } = this.waiting;
    return { landing: landing.size, answer: answer.size, approval: approval.size, person: person.size };
  }

  /** The tally of that name, which is kept from its first use on. */
  tally(name: string): Tally {
    let tally = this.tallies.get(name);
    if (!tally) this.tallies.set(name, (tally = new Tally(Object.values(this.waiting).flatMap((nodes) => [...nodes]))));
    return tally;
  }

  /** Returns the issues that stopped waiting on others. */
  settle(): IssueNode[] {
    return this.settleUpTo(Infinity);
  }

  /** Does a slice of what `settle` would, so that others can be served in between. True if nothing is left. */
  settleSome(): boolean {
    this.settleUpTo(issuesPerSlice);
    const isShiftDue = this.shifts.nextAt <= this.project.now;
    return !isShiftDue && !this.filing && this.graph.isSettled && this.reroutings.length === 0;
  }

  private settleUpTo(limit: number): IssueNode[] {
    this.followChart();
    if (this.filing) {
      this.goOnFiling(limit);
      if (limit !== Infinity) return [];
    }
    for (const node of this.shifts.due(this.project.now, limit)) this.graph.markStale(node);
    const unblocked = this.graph.isSettled ? [] : this.refreshStale(limit);
    // The schedule marks further issues, of which only the weight changes.
    if (limit === Infinity && !this.graph.isSettled) this.refreshStale(limit);
    for (let done = 0; done < limit && !this.filing && this.graph.isSettled && this.reroutings.length > 0; done++)
      if (this.reroutings[0]!.next().done) this.reroutings.shift();
    return unblocked;
  }

  private refreshStale(limit: number): IssueNode[] {
    const { settings, now } = this.project;
    this.followSchedule();
    const changed = this.graph.settle(settings, now, limit);
    const unblocked: IssueNode[] = [];
    for (const node of changed) {
      const wasBlocked = node.standing === 'blocked';
      this.refresh(node);
      if (wasBlocked && (node.standing === 'ready' || node.standing === 'needsPerson')) unblocked.push(node);
    }
    this.throughput?.update(changed, settings.overlapIgnore);
    this.filing = this.file(changed);
    this.goOnFiling(limit);
    return unblocked;
  }

  /** An issue that changes during a pause is stale again, and so is filed again afterwards. */
  private *file(changed: Set<IssueNode>): Steps<void> {
    const { project } = this;
    const gates = yield* this.overlap.update(changed, project.settings, (node) => isReserved(node.issue, project.now));
    for (const gate of gates) this.ready.follow(gate);
    let placed = 0;
    for (const node of changed) {
      this.place(node);
      this.steps++;
      if (++placed % issuesPerSlice === 0) yield;
    }
  }

  private goOnFiling(limit: number): void {
    const searched = pathSearches.steps;
    do if (this.filing!.next().done) this.filing = undefined;
    while (this.filing && limit === Infinity);
    this.steps += Math.floor((pathSearches.steps - searched) / searchStepsPerStep);
  }

  private place(node: IssueNode): void {
    const overlapping = this.overlap.holdsBackAlone(node) ? 'overlapping' : null;
    const barrier = isReserved(node.issue, this.project.now) ? 'held' : overlapping;
    const role = node.ticket ? workingRoleOf(this.project, node.issue) : null;
    this.ready.place(node, barrier, role, this.overlap.gateOf(node));
  }

  private followSchedule(): void {
    const isOn = this.project.settings.schedule === 'throughput';
    if (isOn === (this.throughput !== undefined)) return;
    const order = isOn ? new ThroughputOrder(this.graph) : undefined;
    this.throughput = order;
    this.graph.onRelinked = order?.noteRelinked.bind(order);
    this.ready.sharesFiles = isOn;
  }

  /** A change of the chart changes no rank, so only the issues that get another role are moved. */
  private followChart(): void {
    const chart = orgChart.of(this.project);
    const before = this.chart ?? chart;
    this.chart = chart;
    if (chart === before) return;
    for (const bucket of this.ready.buckets()) bucket.role &&= roleNamed(chart, bucket.role.name) ?? bucket.role;
    const mayMove = reroutedBetween(before, chart);
    if (mayMove) this.reroutings.push(this.reroute(mayMove));
  }

  private *reroute(mayMove: (issue: Issue) => boolean): Generator<void> {
    for (const bucket of [...this.ready.buckets()]) {
      for (const node of bucket.nodes) {
        if (mayMove(node.issue) && workingRoleOf(this.project, node.issue) !== bucket.role) {
          this.place(node);
          this.steps++;
        }
        yield;
      }
    }
  }

  private refresh(node: IssueNode): void {
    const { issue } = node;
    if (this.throughput && isOpen(issue) === (node.standing === 'closed')) this.throughput.noteRelinked(node, 'both');
    this.standings.add(node.standing, node.countedIn, -1);
    node.standing = standingOf(node);
    node.countedIn = issue.repository;
    this.standings.add(node.standing, node.countedIn, 1);
    if (node.countedWait ?? issue.parking) for (const tally of this.tallies.values()) tally.markStale(node);
    if (node.countedWait) this.waiting[node.countedWait].delete(node);
    node.countedWait = issue.parking?.waitingFor;
    if (node.countedWait) this.waiting[node.countedWait].add(node);

    const rank = rankIn(node.demand);
    const isReview = issue.status === 'review';
    if (node.standing !== 'ready') node.ticket = undefined;
    else if (
      node.ticket?.rank !== rank ||
      node.ticket.isReview !== isReview ||
      node.ticket.createdAt !== issue.createdAt ||
      (!this.throughput && node.ticket.holdsUp !== undefined)
    ) {
      node.ticket = { node, rank, isReview, createdAt: issue.createdAt, number: issue.number };
    }

    this.shifts.set(node, isOpen(issue) ? this.nextShift(issue) : Infinity);
    this.deadlines.set(node, isOpen(issue) ? this.nextDeadline(issue) : Infinity);
    this.titles.update(node);
  }

  private nextShift(issue: Issue): Instant {
    const { settings, now } = this.project;
    let next = isReserved(issue, now) ? issue.reservation!.until : Infinity;
    for (const [from] of floorsOf(issue, settings)) if (from > now) next = Math.min(next, from);
    return next;
  }

  private nextDeadline(issue: Issue): Instant {
    if (issue.claim) return issue.claim.expiresAt;
    if (issue.assignee === null) return Infinity;
    return Math.min(issue.laneEndsAt ?? Infinity, reviewDueAt(issue, this.project.settings) + 1);
  }
}
