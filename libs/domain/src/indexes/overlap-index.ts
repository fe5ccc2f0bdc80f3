import type { Settings } from '#contract/settings';
import { countedPatterns } from './counted-paths.js';
import { Heap } from './heap.js';
import type { Footprint, IssueNode, Ticket } from './issue-node.js';
import { PathIndex } from './path-index.js';
import { inRepository, type Pattern } from './pattern.js';
import { dispatchOrder, rankOf } from './rank.js';
import { awaitsMerge, isInFlight, isNeededByFlight } from './wait-graph.js';

export interface Collision {
  other: IssueNode;
  /** This issue's path, and the other's. */
  paths: [string, string];
}

const noFiles: string[] = [];

/** Knows which ready issues must wait for files. It pays when flight changes, so that a pull pays nothing. */
export class OverlapIndex {
  /** The paths of work in flight. */
  private readonly flying = new PathIndex<Set<IssueNode>>();
  /** The paths of ready issues that overlap can hold back. */
  private readonly wanted = new PathIndex<Set<IssueNode>>();
  /** The paths of urgent issues that were passed over. */
  private readonly awaited = new PathIndex<Heap<Ticket>>();

  /** Takes in the changed issues, and adds to them every issue whose overlap may have changed as a result. */
  update(changed: Set<IssueNode>, settings: Settings, isReserved: (node: IssueNode) => boolean): void {
    if (!someHavePaths(changed)) return;
    const flightChanges = new Map<string, Pattern>();
    const precedenceChanges = new Map<string, Pattern>();
    for (const node of changed) this.refile(node, settings, flightChanges, precedenceChanges);
    this.addWanting(flightChanges, changed);

    for (const node of changed) {
      const { footprint, ticket } = node;
      if (footprint?.role !== 'wanted') continue;
      footprint.passedOver = !this.collisions(node).next().done;
      const goesFirst = footprint.passedOver && ticket!.rank >= rankOf.urgent && !isReserved(node);
      this.setPrecedence(footprint, goesFirst ? ticket : undefined, precedenceChanges);
    }
    this.addWanting(precedenceChanges, changed);
  }

  holdsBack(node: IssueNode): boolean {
    return node.footprint?.role === 'wanted' && (node.footprint.passedOver || this.yieldsTo(node) !== undefined);
  }

  /** The other work in flight that this issue overlaps. */
  *collisions(node: IssueNode): Generator<Collision> {
    for (const mine of node.footprint?.patterns ?? []) {
      for (const { pattern, value } of this.flying.overlapping(mine)) {
        for (const other of value) if (other !== node) yield { other, paths: [mine.text, pattern.text] };
      }
    }
  }

  /** A passed-over urgent issue that ranks higher and overlaps this one, which would starve if this one went first. */
  yieldsTo(node: IssueNode): Collision | undefined {
    if (node.footprint?.role !== 'wanted') return undefined;
    for (const mine of node.footprint.patterns) {
      for (const { pattern, value } of this.awaited.overlapping(mine)) {
        const first = value.first!;
        if (dispatchOrder(first, node.ticket!) < 0) return { other: first.node, paths: [mine.text, pattern.text] };
      }
    }
    return undefined;
  }

  private refile(
    node: IssueNode,
    settings: Settings,
    flight: Map<string, Pattern>,
    precedence: Map<string, Pattern>,
  ): void {
    const { issue, footprint: old } = node;
    if (!hasPaths(node)) return;
    const role = roleOf(node, settings);
    const changedFiles = role === 'flying' ? issue.changedFiles : noFiles;
    const sources = [issue.touches, changedFiles, settings.overlapIgnore, issue.repository];
    if (old?.role === role && (!old || old.sources.every((source, index) => source === sources[index]))) return;

    if (old) {
      this.setPrecedence(old, undefined, precedence);
      for (const pattern of old.patterns) {
        const owners = this[old.role].get(pattern)!;
        owners.delete(node);
        if (owners.size > 0) continue;
        this[old.role].delete(pattern);
        if (old.role === 'flying') toggle(flight, pattern);
      }
    }
    node.footprint = undefined;
    if (!role) return;

    const counted = countedPatterns(issue.touches, changedFiles, settings.overlapIgnore);
    const patterns = counted.map((pattern) => inRepository(issue.repository, pattern));
    node.footprint = { role, patterns, sources, passedOver: false, precedence: [] };
    for (const pattern of patterns) {
      if (this[role].get(pattern)?.add(node)) continue;
      this[role].set(pattern, new Set([node]));
      if (role === 'flying') toggle(flight, pattern);
    }
  }

  private setPrecedence(footprint: Footprint, ticket: Ticket | undefined, changes: Map<string, Pattern>): void {
    if (footprint.precedence[0]?.value === ticket) return;
    footprint.precedence.forEach((slot, index) => {
      const pattern = footprint.patterns[index]!;
      if (slot.index === 0) changes.set(pattern.key, pattern);
      slot.heap.remove(slot);
      if (slot.heap.size === 0) this.awaited.delete(pattern);
    });
    footprint.precedence = (ticket ? footprint.patterns : []).map((pattern) => {
      let heap = this.awaited.get(pattern);
      if (!heap) this.awaited.set(pattern, (heap = new Heap<Ticket>(dispatchOrder)));
      const slot = heap.add(ticket!);
      if (slot.index === 0) changes.set(pattern.key, pattern);
      return slot;
    });
  }

  private addWanting(patterns: Map<string, Pattern>, nodes: Set<IssueNode>): void {
    const seen = new Set<Set<IssueNode>>();
    for (const pattern of patterns.values()) {
      for (const { value: owners } of this.wanted.overlapping(pattern)) {
        if (seen.has(owners)) continue;
        seen.add(owners);
        for (const node of owners) nodes.add(node);
      }
    }
  }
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
function toggle(changes: Map<string, Pattern>, pattern: Pattern): void {
  if (!changes.delete(pattern.key)) changes.set(pattern.key, pattern);
}
