import type { IssueNode } from './issue-node.js';

/** A vertex of the graph that wait-graph.ts describes. */
export interface Vertex {
  node: IssueNode;
  isBlockerSet: boolean;
}

/** The only issues through which a cycle can lead. */
export type Region = Set<IssueNode>;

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
export function cycleThroughBlockers(node: IssueNode, blockers: IssueNode[], within?: Region): string[] | undefined {
  return cycleThrough(blockerSetVertex(node), blockers.map(issueVertex), within);
}

/** The same for a parent. The node must have none at the time. */
export function cycleThroughParent(node: IssueNode, parent: IssueNode, within?: Region): string[] | undefined {
  return (
    cycleThrough(issueVertex(parent), [issueVertex(node)], within) ??
    cycleThrough(blockerSetVertex(node), [blockerSetVertex(parent)], within)
  );
}

/**
 * For new issues that are to get links to each other, and to those older parents and blockers. A cycle can leave them
 * for a blocker or a parent's blockers, and return only from a parent. So the older issues are searched once for all.
 */
export function regionOfNewIssues(nodes: IssueNode[], parents: IssueNode[], blockers: IssueNode[]): Region {
  const exits = [...blockers.map(issueVertex), ...parents.map(blockerSetVertex)];
  const entries = parents.map(issueVertex);
  const forward = new Search(exits, true);
  const backward = new Search(entries, false);
  while (!forward.isOver && !backward.isOver) cheaperOf(forward, backward).step();
  const between = forward.isOver ? new Search(entries, false, forward.nodes) : new Search(exits, true, backward.nodes);
  while (!between.isOver) between.step();
  return new Set([...nodes, ...between.nodes]);
}

function cycleThrough(from: Vertex, to: Vertex[], within: Region | undefined): string[] | undefined {
  const way = wayBetween(to, from, within);
  if (!way) return undefined;
  const identifiers = [from, ...way].map((vertex) => vertex.node.issue.identifier);
  const path = identifiers.filter((identifier, index) => identifier !== identifiers[index - 1]);
  return path.length > 1 ? path : [...path, ...path];
}

/** Searches from both ends, always at the one that has cost less, so that adding to a chain or a hub costs next to nothing. */
function wayBetween(starts: Vertex[], goal: Vertex, within: Region | undefined): Vertex[] | undefined {
  const forward = new Search(starts, true, within);
  const backward = new Search([goal], false, within);
  for (let meeting = forward.find(goal); ;) {
    if (meeting) return [...forward.wayBack(meeting).reverse(), ...backward.wayBack(meeting).slice(1)];
    if (forward.isOver || backward.isOver) return undefined;
    meeting = cheaperOf(forward, backward) === forward ? forward.step(backward) : backward.step(forward);
  }
}

const cheaperOf = (a: Search, b: Search): Search => (a.costAfterStep <= b.costAfterStep ? a : b);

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
    private readonly within?: Region,
  ) {
    this.places = isForward ? places.forward : places.backward;
    for (const { node, isBlockerSet } of origins) this.reach(node, isBlockerSet, undefined);
  }

  get isOver(): boolean {
    return this.next === this.queue.length;
  }

  get nodes(): Region {
    return new Set(this.queue.map(({ node }) => node));
  }

  get costAfterStep(): number {
    return this.cost + 1 + (this.linkedTo(this.queue[this.next]!)?.size ?? 0);
  }

  /** Reaches the neighbours of the next vertex, unless the other search has been there: then it returns that vertex. */
  step(other?: Search): Reached | undefined {
    this.cost = this.costAfterStep;
    const from = this.queue[this.next++]!;
    if (other?.find(from)) return from;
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
    if (this.within?.has(node) === false || this.find(vertex)) return;
    const key = keyOf(vertex);
    // A gap would turn the array into a hash table.
    while (this.places.length < key) this.places.push(0);
    this.places[key] = this.queue.push(vertex) - 1;
  }
}
