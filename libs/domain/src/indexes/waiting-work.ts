import { issueVertex, type Vertex, waitedOnBy } from './cycles.js';
import type { IssueNode } from './issue-node.js';
import { hasBlockerAbove } from './wait-graph.js';
import { isOpen } from '../model/issue.js';

/** Issues are counted only this far, so that a change among thousands moves few of them in the order. */
export const maxCounted = 64;

export class VertexSet {
  readonly issues = new Set<IssueNode>();
  readonly blockerSets = new Set<IssueNode>();

  has({ node, isBlockerSet }: Vertex): boolean {
    return (isBlockerSet ? this.blockerSets : this.issues).has(node);
  }

  /** False if it was there already. */
  add(vertex: Vertex): boolean {
    if (this.has(vertex)) return false;
    (vertex.isBlockerSet ? this.blockerSets : this.issues).add(vertex.node);
    return true;
  }

  *[Symbol.iterator](): Generator<Vertex> {
    for (const node of this.issues) yield issueVertex(node);
    for (const node of this.blockerSets) yield { node, isBlockerSet: true };
  }
}

/** How many open issues wait on this one, transitively. */
export function countWaitingOn(node: IssueNode): number {
  return node.parent || node.dependents?.size ? countBehind(issueVertex(node)) : 0;
}

/** The issues whose count may have changed, given the vertices that opened, closed, or gained or lost a waiter. */
export function* recounted(changed: VertexSet): Generator<IssueNode> {
  const reached = new VertexSet();
  const queue = [...changed];
  for (const vertex of queue) {
    if (!vertex.isBlockerSet) yield vertex.node;
    for (const next of waitedOnBy(vertex)) {
      if (!isOpen(next.node.issue) || changed.has(next) || !reached.add(next)) continue;
      if (next.isBlockerSet && !hasBlockerAbove(next.node)) continue;
      // What reaches the limit without the changed part had reached it before, and so had all that it waits on.
      if (countBehind(next, changed) < maxCounted) queue.push(next);
    }
  }
}

function countBehind(start: Vertex, leftOut?: VertexSet): number {
  const reached = new VertexSet();
  // Depth first, so that a hub costs no more than the limit.
  const stack = [waitersOf(start)];
  while (stack.length > 0 && reached.issues.size < maxCounted) {
    const { value: next } = stack.at(-1)!.next();
    if (!next) stack.pop();
    else if (isOpen(next.node.issue) && !leftOut?.has(next) && reached.add(next)) stack.push(waitersOf(next));
  }
  return reached.issues.size;
}

/** The reverse of `waitedOnBy`. */
function* waitersOf({ node, isBlockerSet }: Vertex): Generator<Vertex, undefined> {
  if (isBlockerSet) yield issueVertex(node);
  else if (node.parent) yield issueVertex(node.parent);
  for (const next of (isBlockerSet ? node.children : node.dependents) ?? []) yield { node: next, isBlockerSet: true };
}
