import type { ELK, ElkNode, LayoutOptions } from 'elkjs/lib/elk-api.js';
import { type Card, connectedGroups, type Line, type SharedFiles, type Sketch } from './sketch.js';

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Layout {
  width: number;
  height: number;
  cards: (Card & { box: Box; frame: Box | undefined })[];
  files: (SharedFiles & { box: Box })[];
  lines: (Line & { route: Point[] })[];
}

const cardHeight = 56;
const cardWidths = { few: 210, many: 160 };
const maxUnderHead = 4;
const pathLineHeight = 16;
const pathLetterWidth = 7.3;
const maxFilesWidth = 260;
/** What a laptop's window shows at a size that can be read. */
const room = { width: 1300, height: 860 };
const maxAspectRatio = 1.8;

const packed: LayoutOptions = {
  'elk.algorithm': 'rectpacking',
  'elk.aspectRatio': String(room.width / room.height),
  'elk.padding': '[top=0,left=0,bottom=0,right=0]',
  'elk.spacing.nodeNode': '24',
  'elk.json.shapeCoords': 'ROOT',
  'elk.json.edgeCoords': 'ROOT',
};

const layered: LayoutOptions = {
  'elk.algorithm': 'layered',
  'elk.direction': 'DOWN',
  'elk.hierarchyHandling': 'INCLUDE_CHILDREN',
  'elk.padding': '[top=0,left=0,bottom=0,right=0]',
  'elk.layered.nodePlacement.strategy': 'NETWORK_SIMPLEX',
  'elk.spacing.nodeNode': '10',
  'elk.spacing.edgeNode': '8',
  'elk.spacing.edgeEdge': '6',
  'elk.layered.spacing.nodeNodeBetweenLayers': '20',
  'elk.layered.spacing.edgeNodeBetweenLayers': '10',
  'elk.layered.spacing.edgeEdgeBetweenLayers': '4',
};

/** Each has fewer issues to a layer than the one before, at the price of more layers and longer lines. */
const layerings: LayoutOptions[] = [
  { 'elk.layered.layering.strategy': 'NETWORK_SIMPLEX' },
  { 'elk.layered.layering.strategy': 'MIN_WIDTH', 'elk.layered.layering.nodePromotion.strategy': 'NIKOLOV_IMPROVED' },
  { 'elk.layered.layering.strategy': 'COFFMAN_GRAHAM', 'elk.layered.layering.coffmanGraham.layerBound': '7' },
];

/** The most compact placement takes too long where there are many lines. */
const maxLinesCompacted = 90;
const hasty: LayoutOptions = {
  'elk.layered.nodePlacement.strategy': 'LINEAR_SEGMENTS',
  'elk.layered.thoroughness': '2',
};

const frameOf = (epic: string): string => `frame ${epic}`;

/** Lays each connected group out in layers, from top to bottom, and packs the groups to the shape of a window. */
export async function layOut(elk: ELK, sketch: Sketch): Promise<Layout> {
  const effort = sketch.lines.length > maxLinesCompacted ? hasty : {};
  const excess = ({ width, height }: Layout): number => Math.max(width / room.width, height / room.height);
  const tried: Layout[] = [];
  for (const layering of layerings) {
    const layout = await place(elk, sketch, { ...layered, ...layering, ...effort });
    tried.push(layout);
    const isTooWide = layout.width > room.width && layout.width > layout.height * maxAspectRatio;
    if (!isTooWide) break;
  }
  return tried.reduce((best, layout) => (excess(layout) < excess(best) ? layout : best));
}

async function place(elk: ELK, sketch: Sketch, options: LayoutOptions): Promise<Layout> {
  const placed = await elk.layout({ id: 'graph', layoutOptions: packed, children: groupsOf(sketch, options) });
  const boxes = new Map<string, Box>();
  const routes = new Map<string, Point[]>();
  const read = ({ id, x = 0, y = 0, width = 0, height = 0, children = [], edges = [] }: ElkNode): void => {
    boxes.set(id, { x, y, width, height });
    children.forEach(read);
    for (const { id, sections = [] } of edges)
      routes.set(
        id,
        sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint]),
      );
  };
  read(placed);
  return {
    ...boxes.get('graph')!,
    cards: sketch.cards.map((card) => ({ ...card, box: boxes.get(card.id)!, frame: boxes.get(frameOf(card.id)) })),
    files: sketch.files.map((files) => ({ ...files, box: boxes.get(files.id)! })),
    lines: sketch.lines.map((line) => ({ ...line, route: routes.get(`${line.from} ${line.to}`)! })),
  };
}

function groupsOf({ cards, files, lines, hasMany }: Sketch, options: LayoutOptions): ElkNode[] {
  const cardSize = { width: hasMany ? cardWidths.many : cardWidths.few, height: cardHeight };
  const things = [...cards, ...files];
  const unfolded = new Set(cards.filter(({ epic }) => epic?.isFolded === false).map(({ id }) => id));

  const nodeOf = (thing: Card | SharedFiles): ElkNode => {
    const { id } = thing;
    if ('paths' in thing) return { id, ...sizeOfPaths(thing.paths) };
    if (!unfolded.has(id)) return { id, ...cardSize };
    // The epic's own card is a node in its frame, and no mere label, so that lines go around it.
    const head = { id, ...cardSize, layoutOptions: { 'elk.layered.layering.layerConstraint': 'FIRST' } };
    const inside = things.filter(({ within }) => within === id).map(nodeOf);
    const blocked = lines.filter(({ from }) => inside.some((node) => node.id === from)).map(({ to }) => to);
    const first = inside.filter((node) => !blocked.includes(node.id)).slice(0, maxUnderHead);
    return {
      id: frameOf(id),
      layoutOptions: { ...options, 'elk.padding': '[top=10,left=10,bottom=10,right=10]' },
      children: [head, ...inside],
      // These are not drawn. They keep the epic's card above its children.
      edges: first.map((child) => ({ id: `${id} above ${child.id}`, sources: [id], targets: [child.id] })),
    };
  };
  // A blocker holds up a whole epic, but paths are the epic's own.
  const endOf = (id: string, { type }: Line): string => (type === 'blocks' && unfolded.has(id) ? frameOf(id) : id);

  const pairs = [
    ...things.map(({ id, within }): [string, string] => [id, within ?? id]),
    ...lines.map(({ from, to }): [string, string] => [from, to]),
  ];
  return connectedGroups(pairs)
    .sort((a, b) => b.length - a.length)
    .map((members, index) => ({
      id: `group ${index}`,
      layoutOptions: options,
      children: things.filter(({ id, within }) => !within && members.includes(id)).map(nodeOf),
      edges: lines
        .filter(({ from }) => members.includes(from))
        .map((line) => ({
          id: `${line.from} ${line.to}`,
          sources: [endOf(line.from, line)],
          targets: [endOf(line.to, line)],
        })),
    }));
}

function sizeOfPaths(paths: string[]): { width: number; height: number } {
  const longest = Math.max(...paths.map(({ length }) => length));
  return { width: Math.min(maxFilesWidth, 20 + longest * pathLetterWidth), height: 8 + paths.length * pathLineHeight };
}
