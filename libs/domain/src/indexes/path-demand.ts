import { declaredPatterns } from './counted-paths.js';
import type { BaseStanding, IssueNode } from './issue-node.js';
import { PathBudget } from './path-budget.js';
import type { Pattern } from './pattern.js';
import { SetMap } from './set-map.js';
import { none } from '../model/issue.js';
import { maxCounted } from './waiting-work.js';

/** The work that agents will get to with no help from a person. */
export const workLeft = ['ready', 'blocked', 'claimed'] as const satisfies BaseStanding[];

interface Needs {
  patterns: Pattern[];
  /** What `patterns` was made from, compared by identity. */
  sources: unknown[];
}

/** Which issues of the work left name each path in their `touches`. */
export class PathDemand {
  private readonly needs = new Map<IssueNode, Needs>();
  private readonly nodesByPath = new SetMap<string, IssueNode>();
  private readonly budget = new PathBudget();
  private readonly changedPaths = new Set<string>();

  of(pattern: Pattern): number {
    return this.nodesByPath.get(pattern.key).size;
  }

  /** Its path that the most other issues need, how many do, and the sum for its other paths. Each count has the limit. */
  busiestOf(node: IssueNode): { path: string; others: number; atOtherPaths: number } {
    let busiest = { path: '', others: 0 };
    let total = 0;
    for (const pattern of this.needs.get(node)?.patterns ?? none) {
      const others = Math.min(this.of(pattern) - 1, maxCounted);
      if (others > busiest.others) busiest = { path: pattern.text, others };
      total += others;
    }
    return { path: busiest.path, others: busiest.others, atOtherPaths: total - busiest.others };
  }

  update(node: IssueNode, ignored: string[]): void {
    const { touches, repository } = node.issue;
    const old = this.needs.get(node);
    const counts = touches.length > 0 && workLeft.some((standing) => standing === node.standing);
    const sources = [touches, repository, ignored];
    if (counts ? old?.sources.every((source, index) => source === sources[index]) : !old) return;

    for (const { key } of old?.patterns ?? none) {
      this.nodesByPath.delete(key, node);
      this.noteChange(key);
    }
    if (old) this.budget.giveBack(old.patterns);
    this.needs.delete(node);
    if (!counts) return;
    const patterns = this.budget.take(declaredPatterns(node.issue, ignored));
    this.needs.set(node, { patterns, sources });
    for (const { key } of patterns) {
      this.noteChange(key);
      this.nodesByPath.add(key, node);
    }
  }

  /** The issues for which these counts may have changed since the last call. */
  *takeRecounted(): Generator<IssueNode> {
    for (const key of this.changedPaths) yield* this.nodesByPath.get(key);
    this.changedPaths.clear();
  }

  private noteChange(key: string): void {
    if (this.nodesByPath.get(key).size <= maxCounted) this.changedPaths.add(key);
  }
}
