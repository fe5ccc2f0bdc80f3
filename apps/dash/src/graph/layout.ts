import { Graph, layout } from '@dagrejs/dagre';
import type { GraphEdge } from '#contract/operations/dash';

export const nodeSize = { width: 220, height: 54 };
const groupGap = 36;
const aspectRatio = 1.7;

export interface Point {
  x: number;
  y: number;
}

interface Group {
  width: number;
  height: number;
  corners: [string, Point][];
}

/** Leaves out each dependency that a longer way already implies, since those make a tangle and say nothing. */
export function essentialEdges(edges: GraphEdge[]): GraphEdge[] {
  const waiters = new Map<string, Set<string>>();
  for (const { from, to, type } of edges)
    if (type !== 'overlap') waiters.set(from, (waiters.get(from) ?? new Set<string>()).add(to));
  const isImplied = ({ from, to }: GraphEdge): boolean => {
    const reached = new Set([...waiters.get(from)!].filter((next) => next !== to));
    for (const one of reached) for (const next of waiters.get(one) ?? []) reached.add(next);
    return reached.has(to);
  };
  return edges.filter((edge) => edge.type === 'overlap' || !isImplied(edge));
}

/** Lays each connected group out from top to bottom, and sets the groups in rows, so that they fill a window. */
export function positionsOf(identifiers: string[], edges: GraphEdge[]): Map<string, Point> {
  const groups = connectedGroups(identifiers, edges)
    .map((members) => layOut(members, edges))
    .sort((a, b) => b.width * b.height - a.width * a.height);
  const area = groups.reduce((sum, { width, height }) => sum + (width + groupGap) * (height + groupGap), 0);
  const rowWidth = Math.max(Math.sqrt(area * aspectRatio), ...groups.map(({ width }) => width));

  const positions = new Map<string, Point>();
  let left = 0;
  let top = 0;
  let rowHeight = 0;
  for (const { width, height, corners } of groups) {
    if (left > 0 && left + width > rowWidth) [left, top, rowHeight] = [0, top + rowHeight + groupGap, 0];
    for (const [identifier, { x, y }] of corners) positions.set(identifier, { x: left + x, y: top + y });
    left += width + groupGap;
    rowHeight = Math.max(rowHeight, height);
  }
  return positions;
}

function connectedGroups(identifiers: string[], edges: GraphEdge[]): Set<string>[] {
  const groups = new Map(identifiers.map((identifier) => [identifier, new Set([identifier])]));
  for (const { from, to } of edges) {
    const kept = groups.get(from)!;
    const merged = groups.get(to)!;
    if (kept !== merged) for (const identifier of merged) groups.set(identifier, kept.add(identifier));
  }
  return [...new Set(groups.values())];
}

function layOut(members: Set<string>, edges: GraphEdge[]): Group {
  const graph = new Graph().setGraph({ nodesep: 16, edgesep: 8, ranksep: 44 });
  for (const identifier of members) graph.setNode(identifier, { ...nodeSize });
  // An overlap has no direction, so it gives way to the dependencies.
  for (const { from, to, type } of edges)
    if (members.has(from)) graph.setEdge(from, to, { weight: type === 'overlap' ? 1 : 3 });
  layout(graph);
  const corners = [...members].map((identifier): [string, Point] => {
    const { x, y } = graph.node(identifier) as Point;
    return [identifier, { x: x - nodeSize.width / 2, y: y - nodeSize.height / 2 }];
  });
  const { width, height } = graph.graph() as { width: number; height: number };
  return { width, height, corners };
}
