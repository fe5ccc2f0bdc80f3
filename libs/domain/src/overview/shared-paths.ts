import { declaredPatterns } from '../indexes/counted-paths.js';
import type { IssueNode } from '../indexes/issue-node.js';
import type { Collision } from '../indexes/overlap-index.js';
import { PathIndex } from '../indexes/path-index.js';
import type { Pattern } from '../indexes/pattern.js';
import { isOpen } from '../model/issue.js';
import type { Project } from '../project/project.js';

const othersPerIssue = 10;
const pathsPerPair = 3;
const collisionsRead = 200;
/** Globs are compared pair by pair, so the issues share this many paths evenly. */
const pathsCompared = 1200;

/** Overlaps with some issues, whatever those wait for. Dispatch knows only the overlaps of ready work with flight. */
export class SharedPaths {
  private readonly owners = new PathIndex<IssueNode[]>();
  private readonly pathsPerIssue: number;

  constructor(
    private readonly project: Project,
    nodes: IssueNode[],
  ) {
    const withPaths = nodes.filter(({ issue, footprint }) => footprint ?? issue.touches.length > 0);
    this.pathsPerIssue = Math.ceil(pathsCompared / Math.max(1, withPaths.length));
    for (const node of withPaths) {
      for (const pattern of this.patternsOf(node)) {
        if (!this.owners.get(pattern)?.push(node)) this.owners.set(pattern, [node]);
      }
    }
  }

  /** The first few issues that this one overlaps, each with pairs of this one's path and the other's. */
  sharedWith(node: IssueNode): Map<IssueNode, [string, string][]> {
    const shared = new Map<IssueNode, [string, string][]>();
    let room = collisionsRead;
    for (const { other, paths } of this.collisions(node)) {
      const known = shared.get(other) ?? [];
      if (room-- === 0 || (known.length === 0 && shared.size === othersPerIssue)) break;
      const isNew = !known.some(([mine, theirs]) => mine === paths[0] && theirs === paths[1]);
      if (isNew && known.length < pathsPerPair) shared.set(other, [...known, paths]);
    }
    return shared;
  }

  private *collisions(node: IssueNode): Generator<Collision> {
    yield* this.project.indexes.overlap.collisions(node);
    for (const mine of this.patternsOf(node)) {
      for (const { pattern, value } of this.owners.overlapping(mine)) {
        for (const other of value) if (other !== node) yield { other, paths: [mine.text, pattern.text] };
      }
    }
  }

  private patternsOf({ issue, footprint }: IssueNode): Pattern[] {
    if (!isOpen(issue)) return [];
    const patterns = footprint?.patterns ?? declaredPatterns(issue, this.project.settings.overlapIgnore);
    return patterns.slice(0, this.pathsPerIssue);
  }
}
