import { Refusal } from '#contract/refusal';
import { finishImport } from '../imports/imports.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { watchForEdit } from '../issues/edit-notice.js';
import { addLink, removeLink, setParent } from '../issues/links.js';
import { emit } from '../project/context.js';
import { keepOurs } from './comments.js';
import { isMirroredBy, type MirrorContext, mirroredAs, updateMirror } from './context.js';
import { holdPrefix, mirrorOf } from './events.js';
import { without } from './merge.js';
import type { SeenLinks } from './sighting.js';

// A link is first noted by number, and made once both of its ends are here and it closes no cycle.

const holdId = ({ mirroring }: MirrorContext): string => holdPrefix + mirroring.remote;

/** A new issue with links is held as an unfinished import is, or it could be claimed before its blocker arrives. */
export function holdFor(context: MirrorContext, links: SeenLinks | undefined): string | undefined {
  return links && (links.blockedBy.length > 0 || links.subIssues.length > 0 || links.parent !== null)
    ? holdId(context)
    : undefined;
}

export function endHold(context: MirrorContext): void {
  finishImport(context, { importId: holdId(context) });
}

export function noteLinks(context: MirrorContext, node: IssueNode, number: number, links: SeenLinks): void {
  const theirs = [...new Set(links.blockedBy)].filter((other) => other !== number).sort((a, b) => a - b);
  const { blockers } = mirrorOf(node.issue);
  const dropped = without(blockers.ours, theirs);
  const tellOfEdit = watchForEdit(context, node);
  for (const other of dropped) {
    const blocker = mirroredAs(context, other);
    if (blocker) removeLink(context, node, 'blocked_by', blocker);
  }
  tellOfEdit();
  updateMirror(context, node, { blockers: { ours: without(blockers.ours, dropped), theirs } });
  noteParent(context, node, links.parent);

  // A forge may count a new or a lost sub-issue as a change of the parent alone.
  const children = new Set(links.subIssues.flatMap((other) => mirroredAs(context, other) ?? []));
  for (const child of children) noteParent(context, child, number);
  for (const child of [...(node.children ?? [])]) {
    const wasTheirs = isMirroredBy(context.mirroring, child.issue) && mirrorOf(child.issue).parent.theirs === number;
    if (wasTheirs && !children.has(child)) noteParent(context, child, null);
  }
}

function noteParent(context: MirrorContext, node: IssueNode, theirs: number | null): void {
  const { parent, pause } = mirrorOf(node.issue);
  if (parent.theirs === theirs || pause !== null) return;
  if (parent.ours !== null && node.parent === mirroredAs(context, parent.ours)) setParent(context, node, undefined);
  updateMirror(context, node, { parent: { ours: null, theirs } });
}

/** The issues with a link that could be made now. It looks at all issues in memory, so ask only after a change. */
export function withLinksToMake(context: MirrorContext): string[] {
  const waiting = [...context.project.nodes.values()].filter(({ issue }) => {
    if (!isMirroredBy(context.mirroring, issue)) return false;
    const { blockers, parent, pause } = mirrorOf(issue);
    if (pause !== null || (blockers.ours.length === blockers.theirs.length && parent.ours === parent.theirs))
      return false;
    const numbers = [...without(blockers.theirs, blockers.ours), parent.ours === null ? parent.theirs : null];
    return numbers.some((number) => number !== null && mirroredAs(context, number));
  });
  return waiting.map(({ issue }) => issue.identifier);
}

export function makeLinks(context: MirrorContext, identifiers: string[]): void {
  for (const identifier of identifiers) {
    const node = context.project.node(identifier);
    const tellOfEdit = watchForEdit(context, node);
    const { blockers } = mirrorOf(node.issue);
    const made = without(blockers.theirs, blockers.ours).filter((number) => {
      const blocker = mirroredAs(context, number);
      return blocker && tryLink(context, node, 'blocker', blocker, () => addLink(context, node, 'blocked_by', blocker));
    });
    updateMirror(context, node, { blockers: { ...blockers, ours: [...blockers.ours, ...made] } });
    makeParent(context, node);
    tellOfEdit();
  }
}

function makeParent(context: MirrorContext, node: IssueNode): void {
  const { ours, theirs } = mirrorOf(node.issue).parent;
  const parent = ours === null && theirs !== null && mirroredAs(context, theirs);
  const own = node.parent;
  if (!parent || !tryLink(context, node, 'parent', parent, () => setParent(context, node, parent))) return;
  if (own && own !== parent) keepOurs(context, node, 'parent', own.issue.identifier);
  updateMirror(context, node, { parent: { ours: theirs, theirs } });
}

/** A link that would close a cycle is kept as a related one, and tried again after later changes. */
function tryLink(context: MirrorContext, node: IssueNode, role: string, other: IssueNode, make: () => void): boolean {
  const refusal = refusalOf(make);
  if (refusal?.code !== 'CYCLE') return !refusal;
  const { identifier } = other.issue;
  if (!node.looseLinks?.has(`related ${identifier}`) && !refusalOf(() => addLink(context, node, 'related', other))) {
    const body = `On the forge its ${role} is ${identifier}. That would make an issue wait on itself, so here they are only related.`;
    emit(context, node, { type: 'CommentAdded', data: { body } });
  }
  return false;
}

function refusalOf(decide: () => void): Refusal | undefined {
  try {
    decide();
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}
