import type { Settings } from '#contract/settings';
import { isOpen, type Issue, landingOf } from '../model/issue.js';
import type { Instant } from '../model/time.js';
import type { BaseStanding, IssueNode } from './issue-node.js';
import { ownRank } from './rank.js';

/*
 * Each issue is two vertices: the issue, and its blocker set, which stands for the blockers of it and its ancestors.
 *
 *   issue -> its children      issue -> its set      set -> its blockers      set -> its parent's set
 *
 * So a blocker of an epic is one edge, however many descendants wait for it. Demand (a rank, and whether work in
 * flight is waiting) flows along these edges, and each vertex keeps a tally of what reaches it. A change therefore
 * visits only the issues whose state it changes.
 */

const rankBits = 7;
const neededByFlight = 8;
const neededSlot = 7;

// What an open issue casts on its descendants.
const blocked = 1;
const parked = 2;

export const rankIn = (demand: number): number => demand & rankBits;

export function isInFlight(issue: Issue): boolean {
  return issue.claim !== null || issue.status === 'review' || landingOf(issue) !== undefined;
}

export function awaitsMerge(issue: Issue, settings: Settings): boolean {
  return settings.waitForMerge && issue.status === 'done' && issue.merge === 'unmerged';
}

/** Whether work in flight waits on this issue, transitively. */
export function isNeededByFlight(node: IssueNode): boolean {
  return (node.demandTally?.[neededSlot] ?? 0) > 0;
}

/** Whether it or an open ancestor has an unfinished blocker. */
export const hasBlockerAbove = (node: IssueNode): boolean => (node.shadow & blocked) !== 0;

export function standingOf(node: IssueNode): BaseStanding {
  const { issue } = node;
  if (!isOpen(issue)) return 'closed';
  if (issue.claim) return 'claimed';
  if (node.shadow & parked || issue.importId !== null) return 'parked';
  if (node.shadow & blocked || node.unfinishedChildren > 0) return 'blocked';
  return issue.work ? 'ready' : 'needsPerson';
}

/** The effective priorities, and the counts of what each issue waits on. */
export class WaitGraph {
  /** Told of each vertex that gains or loses an edge into it. */
  onRelinked: ((node: IssueNode, vertex: 'issue' | 'blockerSet') => void) | undefined;
  private readonly stale = new Set<IssueNode>();

  get isSettled(): boolean {
    return this.stale.size === 0;
  }

  markStale(node: IssueNode): void {
    this.stale.add(node);
  }

  setBlocker(node: IssueNode, blocker: IssueNode, linked: boolean): void {
    const change = linked ? 'add' : 'delete';
    (node.blockers ??= new Set())[change](blocker);
    (blocker.dependents ??= new Set())[change](node);
    if (blocker.unfinished) node.unfinishedBlockers += linked ? 1 : -1;
    blocker.demandTally = tally(blocker.demandTally, node.blockerSetDemand, linked ? 1 : -1);
    this.stale.add(node).add(blocker);
    this.onRelinked?.(blocker, 'issue');
  }

  setParent(node: IssueNode, parent: IssueNode | undefined): void {
    if (node.parent) this.setChild(node.parent, node, -1);
    node.parent = parent;
    if (parent) this.setChild(parent, node, 1);
  }

  /** Brings stale issues up to date, until they and their paths number `limit`, and returns them. It never recurses. */
  settle(settings: Settings, now: Instant, limit: number): Set<IssueNode> {
    const visited = new Set<IssueNode>();
    let room = limit;
    // A Set's iterator also yields what is added on the way, which makes it a first-in, first-out worklist.
    for (const node of this.stale) {
      if (room <= 0) break;
      room -= 1 + node.issue.touches.length + node.issue.changedFiles.length;
      this.stale.delete(node);
      visited.add(node);
      this.spreadWaiting(node, settings);
      this.spreadDemand(node, settings, now);
    }
    return visited;
  }

  private setChild(parent: IssueNode, child: IssueNode, sign: 1 | -1): void {
    (parent.children ??= new Set())[sign > 0 ? 'add' : 'delete'](child);
    if (child.unfinished) parent.unfinishedChildren += sign;
    child.demandTally = tally(child.demandTally, parent.demand, sign);
    parent.blockerSetTally = tally(parent.blockerSetTally, child.blockerSetDemand, sign);
    this.stale.add(parent).add(child);
    this.onRelinked?.(child, 'issue');
    this.onRelinked?.(parent, 'blockerSet');
  }

  private spreadWaiting(node: IssueNode, settings: Settings): void {
    const { issue, parent } = node;
    const unfinished = isOpen(issue) || awaitsMerge(issue, settings);
    if (unfinished !== node.unfinished) {
      node.unfinished = unfinished;
      const step = unfinished ? 1 : -1;
      for (const dependent of node.dependents ?? []) {
        dependent.unfinishedBlockers += step;
        this.stale.add(dependent);
      }
      if (parent) {
        parent.unfinishedChildren += step;
        this.stale.add(parent);
      }
    }

    const own = (node.unfinishedBlockers > 0 ? blocked : 0) | (issue.status === 'blocked' ? parked : 0);
    const shadow = isOpen(issue) ? own | (parent?.shadow ?? 0) : 0;
    if (shadow !== node.shadow) {
      node.shadow = shadow;
      for (const child of node.children ?? []) this.stale.add(child);
    }
  }

  private spreadDemand(node: IssueNode, settings: Settings, now: Instant): void {
    const { issue, parent } = node;
    const own = ownRank(issue, settings, now) | (isInFlight(issue) ? neededByFlight : 0);
    const demand = isOpen(issue) ? raised(own, node.demandTally) : 0;
    const blockerSetDemand = isOpen(issue) ? raised(demand, node.blockerSetTally) : 0;

    if (demand !== node.demand) {
      for (const child of node.children ?? []) {
        child.demandTally = retally(child.demandTally, node.demand, demand);
        this.stale.add(child);
      }
      node.demand = demand;
    }
    if (blockerSetDemand !== node.blockerSetDemand) {
      for (const blocker of node.blockers ?? []) {
        blocker.demandTally = retally(blocker.demandTally, node.blockerSetDemand, blockerSetDemand);
        this.stale.add(blocker);
      }
      if (parent) {
        parent.blockerSetTally = retally(parent.blockerSetTally, node.blockerSetDemand, blockerSetDemand);
        this.stale.add(parent);
      }
      node.blockerSetDemand = blockerSetDemand;
    }
  }
}

function tally(counts: number[] | undefined, demand: number, sign: 1 | -1): number[] | undefined {
  if (demand === 0) return counts;
  const result = counts ?? [0, 0, 0, 0, 0, 0, 0, 0];
  result[rankIn(demand)]! += sign;
  if (demand & neededByFlight) result[neededSlot]! += sign;
  return result;
}

function retally(counts: number[] | undefined, before: number, after: number): number[] | undefined {
  return tally(tally(counts, before, -1), after, 1);
}

function raised(demand: number, counts: number[] | undefined): number {
  if (!counts) return demand;
  let rank = neededSlot - 1;
  while (rank > rankIn(demand) && counts[rank] === 0) rank--;
  return rank | (counts[neededSlot]! > 0 ? neededByFlight : demand & neededByFlight);
}
