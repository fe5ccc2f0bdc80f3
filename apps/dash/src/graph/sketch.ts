// What to draw, before anything has a place: which issues show, in which epics, and which lines join them.
import type { GraphEdge, GraphView } from '#contract/operations/dash';

export interface Sketch {
  cards: Card[];
  files: SharedFiles[];
  lines: Line[];
  hasMany: boolean;
}

export interface Card {
  id: string;
  /** The unfolded epic in whose frame it is. */
  within: string | undefined;
  /** Set for an epic. `size` counts the issues under it. */
  epic?: { size: number; isFolded: boolean };
  isCritical: boolean;
}

/** Drawn once, with a line from each issue, where a line for each pair would make a tangle. */
export interface SharedFiles {
  id: string;
  within: string | undefined;
  paths: string[];
  issues: string[];
}

export interface Line {
  from: string;
  to: string;
  type: 'blocks' | 'overlap';
  isCritical: boolean;
}

/** With many issues, cards are narrow and epics start folded. */
export const hasMany = ({ issues }: GraphView): boolean => issues.length > 24;

/** Gives an issue and its ancestors in the graph, outermost first. */
export function lineageIn({ edges }: GraphView): (id: string) => string[] {
  const parents = new Map(edges.filter(({ type }) => type === 'child').map(({ from, to }) => [from, to]));
  const lineageOf = (id: string): string[] => (parents.has(id) ? [...lineageOf(parents.get(id)!), id] : [id]);
  return lineageOf;
}

export function sketchOf(graph: GraphView, isFolded: (epic: string) => boolean): Sketch {
  const { issues, edges, criticalPath } = graph;
  const lineageOf = lineageIn(graph);
  const sizes = new Map<string, number>();
  for (const { identifier } of issues)
    for (const epic of lineageOf(identifier).slice(0, -1)) sizes.set(epic, (sizes.get(epic) ?? 0) + 1);
  const shownAs = (id: string): string => lineageOf(id).slice(0, -1).find(isFolded) ?? id;
  const critical = new Set(criticalPath.map(shownAs));

  const cards = issues
    .filter(({ identifier }) => shownAs(identifier) === identifier)
    .map(({ identifier: id }): Card => {
      const size = sizes.get(id);
      const epic = size === undefined ? undefined : { size, isFolded: isFolded(id) };
      return { id, within: lineageOf(id).at(-2), epic, isCritical: critical.has(id) };
    });

  const lines = new Map<string, Line>();
  for (const edge of essentialBlocks(graph)) {
    const from = shownAs(edge.from);
    const to = shownAs(edge.to);
    if (lineageOf(from).includes(to) || lineageOf(to).includes(from)) continue;
    const next = criticalPath.includes(edge.from) ? criticalPath[criticalPath.indexOf(edge.from) + 1] : undefined;
    const isCritical = next !== undefined && lineageOf(next).includes(edge.to);
    if (isCritical || !lines.has(`${from} ${to}`)) lines.set(`${from} ${to}`, { from, to, type: 'blocks', isCritical });
  }

  const files: SharedFiles[] = [];
  for (const { paths, issues } of overlapsByPaths(edges)) {
    const ends = [...new Set(issues.map(shownAs))];
    if (ends.length < 2) continue;
    const id = `files ${files.length}`;
    const around = lineageOf(ends[0]!).slice(0, -1);
    const within = around.findLast((epic) => ends.every((end) => lineageOf(end).includes(epic)));
    files.push({ id, within, paths, issues });
    for (const from of ends) lines.set(`${from} ${id}`, { from, to: id, type: 'overlap', isCritical: false });
  }
  return { cards, files, lines: [...lines.values()], hasMany: hasMany(graph) };
}

/** Leaves out each blocker that a longer way, or a blocker of the epic, already implies. */
function essentialBlocks({ issues, edges }: GraphView): GraphEdge[] {
  // Each issue is two moments. An epic starts before its children, and ends after them.
  const later = new Map<string, string[]>();
  const order = (first: string, second: string): void => void later.set(first, [...(later.get(first) ?? []), second]);
  for (const { identifier, status } of issues)
    if (status !== 'done' && status !== 'canceled') order(`start ${identifier}`, `end ${identifier}`);
  for (const { from, to, type } of edges) {
    if (type === 'blocks') order(`end ${from}`, `start ${to}`);
    if (type !== 'child') continue;
    order(`start ${to}`, `start ${from}`);
    order(`end ${from}`, `end ${to}`);
  }
  const isImplied = ({ from, to }: GraphEdge): boolean => {
    const reached = new Set(later.get(`end ${from}`)!.filter((moment) => moment !== `start ${to}`));
    for (const moment of reached) for (const next of later.get(moment) ?? []) reached.add(next);
    return reached.has(`start ${to}`);
  };
  return edges.filter((edge) => edge.type === 'blocks' && !isImplied(edge));
}

function overlapsByPaths(edges: GraphEdge[]): Pick<SharedFiles, 'paths' | 'issues'>[] {
  const pairsByPaths = new Map<string, [string, string][]>();
  for (const { from, to, paths } of edges) {
    if (!paths) continue;
    const key = JSON.stringify([...new Set(paths.flatMap(narrower))].sort());
    pairsByPaths.set(key, [...(pairsByPaths.get(key) ?? []), [from, to]]);
  }
  // Two repositories can have the same path, so only issues that really overlap are joined.
  return [...pairsByPaths].flatMap(([key, pairs]) =>
    connectedGroups(pairs).map((issues) => ({ paths: JSON.parse(key) as string[], issues })),
  );
}

/** The one that lies within the other, or else both. */
function narrower([a, b]: [string, string]): string[] {
  if (a.startsWith(b)) return [a];
  return b.startsWith(a) ? [b] : [a, b];
}

export function connectedGroups(pairs: [string, string][]): string[][] {
  const groups = new Map(pairs.flat().map((id) => [id, new Set([id])]));
  for (const [from, to] of pairs) {
    const kept = groups.get(from)!;
    const merged = groups.get(to)!;
    if (kept !== merged) for (const id of merged) groups.set(id, kept.add(id));
  }
  return [...new Set(groups.values())].map((group) => [...group]);
}
