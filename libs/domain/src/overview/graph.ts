import type { GraphEdge, GraphView } from '#contract/operations/dash';
import { criticalPath } from '../dispatch/plan.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { isOpen } from '../model/issue.js';
import { byNumber, type Project } from '../project/project.js';
import { cardOf } from './cards.js';
import type { OverviewIndex } from './overview-index.js';

const issuesShown = 120;
const edgesShown = 400;
const overlapsPerIssue = 10;
/** The critical path costs a walk over every issue, so a larger project gets that of the issues shown. */
const maxIssuesWalked = 2000;

export function graphOf(project: Project, overview: OverviewIndex, around: IssueNode | undefined): GraphView {
  project.settle();
  const wholePath = project.nodes.size <= maxIssuesWalked ? criticalPath(project) : undefined;
  const onPath = wholePath && wholePath.length > 1 ? wholePath.slice(0, issuesShown / 2) : [];
  const seeds = around
    ? [around]
    : [...onPath, ...overlapping(project, overview), ...overview.first('linked', issuesShown)];

  const { shown, partial } = gather(project, seeds, around);
  const nodes = [...shown].sort(byNumber);
  const edges = nodes.flatMap((node) => edgesInto(project, node, shown));
  const path = wholePath ?? longestChain(nodes);
  return {
    issues: nodes.map(cardOf),
    edges: edges.slice(0, edgesShown),
    criticalPath: path.length > 1 ? path.map(({ issue }) => issue.identifier) : [],
    criticalPathOf: wholePath ? 'backlog' : 'shown',
    partial: partial || edges.length > edgesShown,
  };
}

/** Work in flight that collides, and ready work that waits for its files. */
function overlapping(project: Project, overview: OverviewIndex): IssueNode[] {
  const nodes = [...overview.first('doing', issuesShown), ...overview.first('review', issuesShown)];
  let room = issuesShown / 4;
  for (const { node } of project.indexes.ready.inOrder(({ barrier }) => barrier === 'overlapping')) {
    if (room-- === 0) break;
    nodes.push(node);
  }
  return nodes.filter((node) => overlapsOf(project, node).length > 0);
}

/** Takes each seed with all that it is linked to before the next, so that few groups are cut in two. */
function gather(project: Project, seeds: IssueNode[], around?: IssueNode): { shown: Set<IssueNode>; partial: boolean } {
  const shown = new Set<IssueNode>();
  for (const seed of seeds) {
    const reached = new Set(shown.has(seed) ? [] : [seed]);
    for (const node of reached) {
      if (shown.size === issuesShown) return { shown, partial: true };
      shown.add(node);
      if (!isOpen(node.issue) && node !== around) continue;
      for (const other of neighboursOf(project, node)) {
        if (reached.size > issuesShown) break;
        if (!shown.has(other) && (isOpen(other.issue) || node === around)) reached.add(other);
      }
    }
  }
  return { shown, partial: false };
}

function* neighboursOf(project: Project, node: IssueNode): Generator<IssueNode> {
  if (node.parent) yield node.parent;
  for (const others of [node.blockers, node.dependents, node.children]) yield* others ?? [];
  yield* overlapsOf(project, node);
}

function overlapsOf(project: Project, node: IssueNode): IssueNode[] {
  const others = new Set<IssueNode>();
  for (const { other } of project.indexes.overlap.collisions(node))
    if (others.add(other).size === overlapsPerIssue) break;
  return [...others];
}

function edgesInto(project: Project, node: IssueNode, shown: Set<IssueNode>): GraphEdge[] {
  const from = (type: GraphEdge['type'], others: Iterable<IssueNode> = []): GraphEdge[] =>
    [...others]
      .filter((other) => shown.has(other))
      .map((other) => ({ from: other.issue.identifier, to: node.issue.identifier, type }));
  // Two issues in flight each name the other, and one line is enough.
  const overlaps = overlapsOf(project, node).filter(
    (other) => node.footprint?.role !== 'flying' || byNumber(other, node) < 0,
  );
  return [...from('blocks', node.blockers), ...from('child', node.children), ...from('overlap', overlaps)];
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
