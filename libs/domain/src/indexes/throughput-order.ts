import type { IssueNode } from './issue-node.js';
import type { WaitGraph } from './wait-graph.js';
import { PathDemand } from './path-demand.js';
import { countWaitingOn, recounted, VertexSet } from './waiting-work.js';

/** What one issue that is held up adds to a weight. Anything smaller only breaks ties. */
export const weightPerIssue = 1000;

/** Writes on each ticket how much work its issue holds up. Only a project with the schedule `throughput` has one. */
export class ThroughputOrder {
  readonly demand = new PathDemand();
  private relinked = new VertexSet();

  constructor(private readonly graph: WaitGraph) {}

  /** For an issue that opened or closed, or that others began or ceased to wait on, or to wait with. */
  noteRelinked(node: IssueNode, vertices: 'issue' | 'blockerSet' | 'both'): void {
    if (vertices !== 'blockerSet') this.relinked.issues.add(node);
    if (vertices !== 'issue') this.relinked.blockerSets.add(node);
  }

  /** Weighs the changed issues, and marks as stale the others whose weight that changes. */
  update(changed: Set<IssueNode>, ignored: string[]): void {
    for (const node of changed) this.demand.update(node, ignored);
    for (const node of changed) {
      const holdsUp = node.ticket && this.weightOf(node);
      if (node.ticket && node.ticket.holdsUp !== holdsUp) node.ticket = { ...node.ticket, holdsUp };
    }

    const others = new Set(this.demand.takeRecounted());
    if (this.graph.isSettled) {
      for (const node of recounted(this.relinked)) others.add(node);
      this.relinked = new VertexSet();
    }
    for (const node of others)
      if (node.ticket && !changed.has(node) && node.ticket.holdsUp !== this.weightOf(node)) this.graph.markStale(node);
  }

  private weightOf(node: IssueNode): number {
    const { others, atOtherPaths } = this.demand.busiestOf(node);
    // An issue with several wanted paths is the hardest to fit in, so it should not be left for the end.
    const tieBreak = Math.min(atOtherPaths, weightPerIssue - 1);
    return weightPerIssue * (countWaitingOn(node) + others) + tieBreak;
  }
}
