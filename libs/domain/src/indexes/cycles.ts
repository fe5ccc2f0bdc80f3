import type { IssueNode } from './issue-node.js';

/** A vertex of the graph that wait-graph.ts describes. */
export interface Vertex {
  node: IssueNode;
  isBlockerSet: boolean;
}

export const keyOf = ({ node, isBlockerSet }: Vertex): number => node.issue.number * 2 + Number(isBlockerSet);
export const issueVertex = (node: IssueNode): Vertex => ({ node, isBlockerSet: false });
const blockerSetVertex = (node: IssueNode): Vertex => ({ node, isBlockerSet: true });

export function* waitedOnBy({ node, isBlockerSet }: Vertex): Generator<Vertex> {
  for (const next of (isBlockerSet ? node.blockers : node.children) ?? []) yield issueVertex(next);
  if (!isBlockerSet) yield blockerSetVertex(node);
  else if (node.parent) yield blockerSetVertex(node.parent);
}

function* waitingOn({ node, isBlockerSet }: Vertex): Generator<Vertex> {
  for (const next of (isBlockerSet ? node.children : node.dependents) ?? []) yield blockerSetVertex(next);
  if (isBlockerSet) yield issueVertex(node);
  else if (node.parent) yield issueVertex(node.parent);
}

/**
 * A cycle that one of these blockers would close, whatever the statuses, as identifiers that each wait on the next. One
 * search serves them all.
 */
export function cycleThroughBlockers(node: IssueNode, blockers: IssueNode[]): string[] | undefined {
  return cycleThrough(blockerSetVertex(node), blockers.map(issueVertex));
}

/** The same for a parent. The node must have none at the time. */
export function cycleThroughParent(node: IssueNode, parent: IssueNode): string[] | undefined {
  return (
    cycleThrough(issueVertex(parent), [issueVertex(node)]) ??
    cycleThrough(blockerSetVertex(node), [blockerSetVertex(parent)])
  );
}

function cycleThrough(from: Vertex, to: Vertex[]): string[] | undefined {
  const way = wayBetween(to, from);
  if (!way) return undefined;
  const identifiers = [from, ...way].map((vertex) => vertex.node.issue.identifier);
  const path = identifiers.filter((identifier, index) => identifier !== identifiers[index - 1]);
  return path.length > 1 ? path : [...path, ...path];
}

/** Searches from both ends by turns, so that adding to either end of a long chain costs next to nothing. */
function wayBetween(starts: Vertex[], goal: Vertex): Vertex[] | undefined {
  const forward = new Search(starts, waitedOnBy);
  if (forward.hasReached(goal)) return [goal];
  const backward = new Search([goal], waitingOn);
  for (let [mine, theirs] = [forward, backward]; ; [mine, theirs] = [theirs, mine]) {
    const vertex = mine.steps.next().value;
    if (!vertex) return undefined;
    if (theirs.hasReached(vertex)) return [...forward.wayBack(vertex).reverse(), ...backward.wayBack(vertex).slice(1)];
  }
}

class Search {
  readonly steps: Generator<Vertex, undefined>;
  private readonly reachedFrom = new Map<number, Vertex | undefined>();

  constructor(origins: Vertex[], neighbours: (vertex: Vertex) => Iterable<Vertex>) {
    for (const origin of origins) this.reachedFrom.set(keyOf(origin), undefined);
    this.steps = this.walk(origins, neighbours);
  }

  hasReached(vertex: Vertex): boolean {
    return this.reachedFrom.has(keyOf(vertex));
  }

  wayBack(from: Vertex): Vertex[] {
    const way: Vertex[] = [];
    for (let vertex: Vertex | undefined = from; vertex; vertex = this.reachedFrom.get(keyOf(vertex))) way.push(vertex);
    return way;
  }

  private *walk(origins: Vertex[], neighbours: (vertex: Vertex) => Iterable<Vertex>): Generator<Vertex, undefined> {
    const queue = [...origins];
    for (const vertex of queue) {
      for (const next of neighbours(vertex)) {
        if (this.hasReached(next)) continue;
        this.reachedFrom.set(keyOf(next), vertex);
        queue.push(next);
        yield next;
      }
    }
  }
}
