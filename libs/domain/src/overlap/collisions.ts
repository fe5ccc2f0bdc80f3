import type { Overlap } from '#contract/results';
import type { IssueNode } from '../indexes/issue-node.js';
import { isInFlight } from '../indexes/wait-graph.js';
import { postNotice } from '../messages/messages.js';
import type { Issue } from '../model/issue.js';
import { systemActor } from '../model/log-state.js';
import type { Steps } from '../model/steps.js';
import { someOf } from '../model/words.js';
import type { DecisionContext } from '../project/context.js';
import type { Project } from '../project/project.js';
import { maxNotices, sightingsOf } from './events.js';

/** What is at stake between an issue and one other. */
interface Stakes {
  paths: Set<string>;
  /** Of those, the issue's own, and the other's. */
  sides: [Set<string>, Set<string>];
}

const maxPathsNamed = 20;
/** More than fit in a result, so that a list which ends here is always marked as cut. */
export const maxOverlapsListed = 500;
/** For each path. Any others hear of it when their own worktrees are reported. */
const maxRivalsTold = 50;
/** Past these, a notice must name a path that none has named. */
const noticesForAnyPath = 3;

/** The other work in flight that an issue in flight overlaps, with the paths at stake. */
export function* overlapsOf(project: Project, node: IssueNode, limit = maxOverlapsListed): Steps<Overlap[]> {
  return [...(yield* rivalsOf(project, node, limit))].slice(0, limit).map(([other, { paths }]) => ({
    identifier: node.issue.identifier,
    with: other.issue.identifier,
    paths: [...paths],
  }));
}

/** Tells both holders, once for each pair. Where a crowd changes one file, each hears of only a few of the others. */
export function* announceCollisions({ project }: DecisionContext, node: IssueNode): Steps<void> {
  if (!isInFlight(node.issue)) return;
  for (const [other, { paths, sides }] of yield* rivalsOf(project, node, maxRivalsTold)) {
    if (isNewsTo(node.issue, other.issue, sides[0])) tell(project, node.issue, other.issue, [...paths]);
    if (isNewsTo(other.issue, node.issue, sides[1])) tell(project, other.issue, node.issue, [...paths]);
  }
}

function* rivalsOf(project: Project, node: IssueNode, perPath: number): Steps<Map<IssueNode, Stakes>> {
  yield* project.settleInSteps();
  const { overlap } = project.indexes;
  const rivals = new Map<IssueNode, Stakes>();
  if (node.footprint?.role !== 'flying' || perPath === 0) return rivals;
  for (const collision of overlap.collisionsAndPauses(node, perPath)) {
    if (!collision) {
      yield;
      continue;
    }
    const { other, paths } = collision;
    let stakes = rivals.get(other);
    if (!stakes) rivals.set(other, (stakes = { paths: new Set(), sides: [new Set(), new Set()] }));
    if (stakes.paths.size >= maxPathsNamed) continue;
    stakes.paths.add(paths[0]).add(paths[1]);
    stakes.sides[0].add(paths[0]);
    stakes.sides[1].add(paths[1]);
  }
  return rivals;
}

function isNewsTo(issue: Issue, rival: Issue, ownPaths: Set<string>): boolean {
  const { collisions, collidingPaths } = sightingsOf(issue);
  if (!isInFlight(issue) || collisions.length >= maxNotices || collisions.includes(rival.identifier)) return false;
  return collisions.length < noticesForAnyPath || [...ownPaths].some((path) => !collidingPaths.includes(path));
}

function tell(project: Project, { identifier }: Issue, rival: Issue, paths: string[]): void {
  project.recordOn(identifier, { type: 'OverlapNoticed', data: { with: rival.identifier, paths } }, systemActor);
  const body =
    `${identifier} and ${rival.identifier} both change ${someOf(paths)}. Expect a merge conflict: ` +
    `agree on who edits what, in a message to ${rival.identifier}.`;
  postNotice(project, identifier, body);
}
