import { limits } from '#contract/limits';
import type { Arguments } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import type { IssueSummary } from '#contract/results';
import { cycleThroughBlockers, cycleThroughParent, type Region } from '../indexes/cycles.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { atOnce, mapInSteps, type Steps } from '../model/steps.js';
import { type DecisionContext, emit } from '../project/context.js';
import { summaryOf } from '../project/describe.js';
import { watchForEdit } from './edit-notice.js';
import type { LinkType } from './events.js';

const maxPathShown = 200;

export function addRelation(context: DecisionContext, relation: Arguments<'add_relation'>): { issue: IssueSummary } {
  return changeRelation(context, relation, addLink);
}

export function removeRelation(
  context: DecisionContext,
  relation: Arguments<'remove_relation'>,
): { issue: IssueSummary } {
  return changeRelation(context, relation, removeLink);
}

function changeRelation(
  context: DecisionContext,
  relation: Arguments<'add_relation'>,
  change: typeof addLink,
): { issue: IssueSummary } {
  const source = context.project.node(relation.sourceId);
  const target = context.project.node(relation.targetId);
  const tellOfEdit = watchForEdit(context, relation.type === 'blocks' ? target : source);
  if (relation.type === 'blocks') change(context, target, 'blocked_by', source);
  else change(context, source, relation.type, target);
  tellOfEdit();
  return { issue: summaryOf(context.project, source) };
}

export function addLink(context: DecisionContext, node: IssueNode, type: LinkType, target: IssueNode): void {
  if (type === 'blocked_by') atOnce(addBlockers(context, node, [target]));
  else recordLink(context, node, type, target);
}

export function* addBlockers(
  context: DecisionContext,
  node: IssueNode,
  blockers: IssueNode[],
  within?: Region,
): Steps<void> {
  const added = blockers.filter((blocker) => !isLinked(node, 'blocked_by', blocker));
  if (added.length > 0) refuseCycle(cycleThroughBlockers(node, added, within));
  yield* mapInSteps(added, (blocker) => recordLink(context, node, 'blocked_by', blocker));
}

function recordLink(context: DecisionContext, node: IssueNode, type: LinkType, target: IssueNode): void {
  if (isLinked(node, type, target)) return;
  if (node === target) throw new Refusal('INVALID', 'An issue cannot be linked to itself. Name two different issues.');
  const full = [node, target].find((end) => end.linkCount >= limits.links);
  if (full) {
    const message = `${full.issue.identifier} is at the limit of ${limits.links} links. Remove some, or link a parent instead.`;
    throw new Refusal('TOO_LARGE', message);
  }
  emit(context, node, { type: 'LinkAdded', data: { type, target: target.issue.identifier } });
}

export function removeLink(context: DecisionContext, node: IssueNode, type: LinkType, target: IssueNode): void {
  if (isLinked(node, type, target))
    emit(context, node, { type: 'LinkRemoved', data: { type, target: target.issue.identifier } });
}

export function setParent(
  context: DecisionContext,
  node: IssueNode,
  parent: IssueNode | undefined,
  within?: Region,
): void {
  if (node.parent === parent) return;
  const reparent = (to: IssueNode | undefined): number =>
    emit(context, node, { type: 'IssueEdited', data: { parent: to?.issue.identifier ?? null } });
  if (parent) {
    // The old parent's edges would show cycles that the move itself breaks.
    const cycle = context.project.dryRun(() => {
      if (node.parent) reparent(undefined);
      return cycleThroughParent(node, parent, within);
    });
    refuseCycle(cycle);
    if (levelsAbove(parent) + 1 + levelsBelow(node) > limits.parentLevels) {
      throw new Refusal(
        'TOO_LARGE',
        `That would pass the limit of ${limits.parentLevels} levels of parents. Pick a higher parent.`,
      );
    }
  }
  reparent(parent);
}

function isLinked(node: IssueNode, type: LinkType, target: IssueNode): boolean {
  return (
    (type === 'blocked_by' ? node.blockers?.has(target) : node.looseLinks?.has(`${type} ${target.issue.identifier}`)) ??
    false
  );
}

function refuseCycle(path: string[] | undefined): void {
  if (!path) return;
  const ends = (each: number, between: string[]): string[] =>
    path.length <= 2 * each ? path : [...path.slice(0, each), ...between, ...path.slice(-each)];
  throw new Refusal(
    'CYCLE',
    `That would make an issue wait on itself: ${ends(6, ['…']).join(' -> ')}. An issue waits on its blockers, its ` +
      `children and its ancestors' blockers. Remove one of those links first, or link the two as "related".`,
    { path: ends(maxPathShown / 2, []), ...(path.length > maxPathShown && { truncated: true, length: path.length }) },
  );
}

function levelsAbove(node: IssueNode): number {
  return node.parent ? 1 + levelsAbove(node.parent) : 0;
}

function levelsBelow(node: IssueNode): number {
  let levels = 0;
  for (const child of node.children ?? []) levels = Math.max(levels, 1 + levelsBelow(child));
  return levels;
}
