import type { Overlap } from '#contract/results';
import type { IssueNode } from '../indexes/issue-node.js';
import { isInFlight } from '../indexes/wait-graph.js';
import { postNotice } from '../messages/messages.js';
import { systemActor } from '../model/log-state.js';
import { someOf } from '../model/words.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';
import { sightingsOf } from './events.js';

const maxPathsNamed = 20;

/** The other work in flight that an issue in flight overlaps, with the paths at stake. */
export function overlapsOf(project: Project, node: IssueNode): Overlap[] {
  const { overlap } = project.indexes;
  if (node.footprint?.role !== 'flying') return [];
  const pathsByIssue = new Map<string, Set<string>>();
  for (const { other, paths } of overlap.collisions(node)) {
    const known = pathsByIssue.get(other.issue.identifier) ?? new Set();
    pathsByIssue.set(other.issue.identifier, known);
    if (known.size < maxPathsNamed) known.add(paths[0]).add(paths[1]);
  }
  return [...pathsByIssue].map(([other, paths]) => ({
    identifier: node.issue.identifier,
    with: other,
    paths: [...paths],
  }));
}

/** Tells both holders, once for each pair. */
export function announceCollisions({ project }: DecisionContext, node: IssueNode): void {
  if (!isInFlight(node.issue)) return;
  for (const { with: identifier, paths } of overlapsOf(project, node)) {
    const other = project.node(identifier);
    const pairs = [
      [node, other],
      [other, node],
    ] as const;
    if (pairs.every(([a, b]) => !isInFlight(a.issue) || sightingsOf(a.issue).collisions.includes(b.issue.identifier)))
      continue;
    for (const [{ issue }, { issue: rival }] of pairs) {
      if (!isInFlight(issue)) continue;
      project.recordOn(
        issue.identifier,
        { type: 'OverlapNoticed', data: { with: rival.identifier, paths } },
        systemActor,
      );
      const body =
        `${issue.identifier} and ${rival.identifier} both change ${someOf(paths)}. Expect a merge conflict: ` +
        `agree on who edits what, in a message to ${rival.identifier}.`;
      postNotice(project, issue.identifier, body);
    }
  }
}
