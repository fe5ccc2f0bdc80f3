import type { GraphEdge, GraphView } from '#contract/operations/dash';
import { criticalPath } from '../dispatch/plan.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { isOpen } from '../model/issue.js';
import { atOnce } from '../model/steps.js';
import { byNumber, type Project } from '../project/project.js';
import { cardOf } from './cards.js';
import type { OverviewIndex } from './overview-index.js';
import { SharedPaths } from './shared-paths.js';

const issuesShown = 120;
const edgesShown = 400;
/** Of each status, when overlaps are looked for beyond the linked issues. */
const issuesCompared = 60;
/** The critical path costs a walk over every issue, so a larger project gets that of the issues shown. */
const maxIssuesWalked = 2000;

export function graphOf(project: Project, overview: OverviewIndex, around?: IssueNode, steps = Infinity): GraphView {
  project.settle();
  const wholePath = project.nodes.size <= maxIssuesWalked ? atOnce(criticalPath(project)) : undefined;
  const onPath = wholePath && wholePath.length > 1 ? wholePath.slice(0, issuesShown / 2) : [];
  const foremost = foremostOf(project, overview);
  const nearby = new SharedPaths(project, foremost);
  const found = around
    ? surroundings(around, steps, nearby)
    : linkedTo([...onPath, ...overlapping(foremost, nearby), ...overview.first('linked', issuesShown)], nearby);

  const shown = new Set<IssueNode>();
  for (const node of found) if (shown.add(node).size > issuesShown) break;
  const nodes = [...shown].slice(0, issuesShown).sort(byNumber);
  const edges = [...linksAmong(nodes), ...overlapsAmong(project, nodes)];
  const path = wholePath ?? longestChain(nodes);
  return {
    issues: nodes.map(cardOf),
    edges: edges.slice(0, edgesShown),
    criticalPath: path.length > 1 ? path.map(({ issue }) => issue.identifier) : [],
    criticalPathOf: wholePath ? 'backlog' : 'shown',
    partial: shown.size > issuesShown || edges.length > edgesShown,
  };
}

/** Work in flight, ready work that waits for its files, and the top of the rest. */
function foremostOf(project: Project, overview: OverviewIndex): IssueNode[] {
  const nodes = [...overview.first('doing', issuesShown), ...overview.first('review', issuesShown)];
  let room = issuesShown / 4;
  for (const { node } of project.indexes.ready.inOrder(({ barrier }) => barrier === 'overlapping')) {
    if (room-- === 0) break;
    nodes.push(node);
  }
  const rest = [...overview.first('todo', issuesCompared), ...overview.first('blocked', issuesCompared)];
  return [...new Set([...nodes, ...rest])];
}

function overlapping(nodes: IssueNode[], paths: SharedPaths): IssueNode[] {
  return nodes.filter((node) => paths.sharedWith(node).size > 0).slice(0, issuesShown / 3);
}

/** Each seed with all that it is linked to before the next, so that few groups are cut in two. */
function* linkedTo(seeds: IssueNode[], paths: SharedPaths): Generator<IssueNode> {
  const reached = new Set<IssueNode>();
  function* neighboursOf(node: IssueNode): Generator<IssueNode> {
    if (node.parent) yield node.parent;
    for (const others of [node.blockers, node.dependents, node.children]) yield* others ?? [];
    yield* paths.sharedWith(node).keys();
  }
  for (const seed of seeds) {
    if (reached.has(seed)) continue;
    reached.add(seed);
    yield seed;
    const group = [seed];
    for (const node of group) {
      for (const other of neighboursOf(node)) {
        if (reached.has(other) || !isOpen(other.issue)) continue;
        reached.add(other);
        group.push(other);
        yield other;
      }
    }
  }
}

/** What the issue waits on and what waits on it, nearest first. Whatever else waits on the same things is left out. */
function* surroundings(centre: IssueNode, steps: number, paths: SharedPaths): Generator<IssueNode> {
  yield centre;
  yield* paths.sharedWith(centre).keys();
  const walks = [awaitedBy, awaiting].map((next) => ({ next, reached: new Set([centre]), rim: [centre] }));
  for (let step = 0; step < steps && walks.some(({ rim }) => rim.length > 0); step++) {
    for (const { next, reached, rim } of walks) {
      for (const node of rim.splice(0)) {
        for (const other of next(node)) {
          if (reached.has(other)) continue;
          reached.add(other);
          if (isOpen(other.issue)) rim.push(other);
          if (isOpen(other.issue) || node === centre) yield other;
        }
      }
    }
  }
  // An ancestor's blockers hold the issue up too, and their lines end at that ancestor.
  yield* ancestorsOf(centre);
}

function* awaitedBy(node: IssueNode): Generator<IssueNode> {
  yield* node.blockers ?? [];
  yield* node.children ?? [];
  for (const { blockers = [] } of ancestorsOf(node))
    for (const blocker of blockers) if (isOpen(blocker.issue)) yield blocker;
}

function ancestorsOf(node: IssueNode): IssueNode[] {
  const ancestors: IssueNode[] = [];
  for (let above = node.parent; above && ancestors.length < issuesShown; above = above.parent) ancestors.push(above);
  return ancestors;
}

function* awaiting(node: IssueNode): Generator<IssueNode> {
  if (node.parent) yield node.parent;
  yield* node.dependents ?? [];
}

function linksAmong(nodes: IssueNode[]): GraphEdge[] {
  const edge = (from: IssueNode, to: IssueNode, type: GraphEdge['type']): GraphEdge => ({
    from: from.issue.identifier,
    to: to.issue.identifier,
    type,
  });
  // Children come first, since an epic that lost some to the limit would be drawn wrongly.
  return [
    ...nodes.flatMap((node) => (node.parent && nodes.includes(node.parent) ? edge(node, node.parent, 'child') : [])),
    ...nodes.flatMap((to) => nodes.filter((from) => to.blockers?.has(from)).map((from) => edge(from, to, 'blocks'))),
  ];
}

/** One for each pair. It starts at the issue that is in flight, or else at the older one. */
function overlapsAmong(project: Project, nodes: IssueNode[]): GraphEdge[] {
  const shared = new SharedPaths(project, nodes);
  const isFlying = (node: IssueNode): number => Number(node.footprint?.role === 'flying');
  const edges = new Map<string, GraphEdge>();
  for (const node of nodes) {
    for (const [other, paths] of shared.sharedWith(node)) {
      if (!nodes.includes(other)) continue;
      const isFirst = (isFlying(other) - isFlying(node) || byNumber(node, other)) < 0;
      const from = (isFirst ? node : other).issue.identifier;
      const to = (isFirst ? other : node).issue.identifier;
      const ordered = paths.map(([mine, theirs]): [string, string] => (isFirst ? [mine, theirs] : [theirs, mine]));
      edges.set(`${from} ${to}`, { from, to, type: 'overlap', paths: ordered });
    }
  }
  return [...edges.values()];
}

/** It recurses no deeper than the number of issues shown. */
function longestChain(nodes: IssueNode[]): IssueNode[] {
  const open = nodes.filter(({ issue }) => isOpen(issue));
  const chains = new Map<IssueNode, IssueNode[]>();
  const longestOf = (ends: IssueNode[]): IssueNode[] =>
    ends.map(chainTo).reduce((best, chain) => (chain.length > best.length ? chain : best), []);
  const chainTo = (node: IssueNode): IssueNode[] => {
    if (!chains.has(node))
      chains.set(node, [
        ...longestOf(open.filter((other) => node.blockers?.has(other) || other.parent === node)),
        node,
      ]);
    return chains.get(node)!;
  };
  return longestOf(open);
}
