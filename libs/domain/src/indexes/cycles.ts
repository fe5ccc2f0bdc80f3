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

/** Searches from both ends, always at the one that has cost less, so that adding to a chain or a hub costs next to nothing. */
function wayBetween(starts: Vertex[], goal: Vertex): Vertex[] | undefined {
  const forward = new Search(starts, true);
  const backward = new Search([goal], false);
  for (let meeting = forward.find(goal); ;) {
    if (meeting) return [...forward.wayBack(meeting).reverse(), ...backward.wayBack(meeting).slice(1)];
    if (forward.isOver || backward.isOver) return undefined;
    meeting = forward.costAfterStep <= backward.costAfterStep ? forward.step(backward) : backward.step(forward);
  }
}

type Reached = Vertex & { from: Reached | undefined };

/** Where each vertex is in a search's queue, by its key. All searches share them: `find` knows a stale place. */
const places = { forward: [] as number[], backward: [] as number[] };

/** Breadth first, along the edges or against them. Generators would be plainer, and much slower. */
class Search {
  private readonly places: number[];
  private readonly queue: Reached[] = [];
  private next = 0;
  private cost = 0;

  constructor(
    origins: Vertex[],
    private readonly isForward: boolean,
  ) {
    this.places = isForward ? places.forward : places.backward;
    for (const { node, isBlockerSet } of origins) this.reach(node, isBlockerSet, undefined);
  }

  get isOver(): boolean {
    return this.next === this.queue.length;
  }

  get costAfterStep(): number {
    return this.cost + 1 + (this.linkedTo(this.queue[this.next]!)?.size ?? 0);
  }

  /** Reaches the neighbours of the next vertex, unless the other search has been there: then it returns that vertex. */
  step(other: Search): Reached | undefined {
    this.cost = this.costAfterStep;
    const from = this.queue[this.next++]!;
    if (other.find(from)) return from;
    const { node, isBlockerSet } = from;
    for (const linked of this.linkedTo(from) ?? []) this.reach(linked, !this.isForward, from);
    if (isBlockerSet !== this.isForward) this.reach(node, !isBlockerSet, from);
    else if (node.parent) this.reach(node.parent, isBlockerSet, from);
    return undefined;
  }

  find(vertex: Vertex): Reached | undefined {
    const found = this.queue[this.places[keyOf(vertex)] ?? 0];
    return found?.node === vertex.node && found.isBlockerSet === vertex.isBlockerSet ? found : undefined;
  }

  wayBack(start: Vertex): Vertex[] {
    const way: Vertex[] = [];
    for (let vertex = this.find(start); vertex; vertex = vertex.from) way.push(vertex);
    return way;
  }

  private linkedTo({ node, isBlockerSet }: Vertex): Set<IssueNode> | undefined {
    if (isBlockerSet !== this.isForward) return node.children;
    return this.isForward ? node.blockers : node.dependents;
  }

  private reach(node: IssueNode, isBlockerSet: boolean, from: Reached | undefined): void {
    const vertex = { node, isBlockerSet, from };
    if (this.find(vertex)) return;
    const key = keyOf(vertex);
    // A gap would turn the array into a hash table.
    while (this.places.length < key) this.places.push(0);
    this.places[key] = this.queue.push(vertex) - 1;
  }
}
