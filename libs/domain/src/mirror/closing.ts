import { release } from '../claims/claims.js';
import { lapseIfDue } from '../claims/leases.js';
import { keepAsComment } from '../comments/comments.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { changeStatus } from '../issues/status.js';
import { tellHolder } from '../messages/messages.js';
import { isOpen } from '../model/issue.js';
import { parkForOutsider } from '../outsiders/outsiders.js';
import { type DecisionContext, emit } from '../project/context.js';
import { type MirrorContext, updateMirror } from './context.js';
import { type Agreed, type Mirror, mirrorLinkOf, mirrorOf } from './events.js';
import type { Sighting } from './sighting.js';

// What it means for the work that its forge issue is closed, reopened, unlabeled or gone.

const pauseNotes = {
  unlabeled: 'Its issue on the forge no longer has the label that Dibs follows',
  gone: 'Its issue on the forge was deleted or moved',
};

/** Returns the new agreed state. */
export function followClosing(
  context: MirrorContext,
  node: IssueNode,
  { issue: seen, stateBy }: Sighting,
  agreed: Agreed<boolean>,
): Agreed<boolean> {
  const theirs = seen.state === 'closed';
  const ours = !isOpen(node.issue);
  if (ours === theirs) return { ours, theirs };
  if (theirs === agreed.theirs || stateBy === undefined) return agreed;

  if (!theirs) reopen(context, node, stateBy === null);
  else if (stateBy === null) parkForOutsider(context, node);
  else close(context, node, stateBy, seen.closeReason);
  return { ours: !isOpen(node.issue), theirs };
}

function close(context: DecisionContext, node: IssueNode, by: string, reason: string | null): void {
  const isDropped = reason === 'not_planned' || reason === 'duplicate';
  const note = `Closed on the forge by ${by}${isDropped ? `, as ${reason.replace('_', ' ')}` : ''}.`;
  endClaim(context, node, note);
  const end = isDropped ? { status: 'canceled' as const } : { status: 'done' as const, skipped: 'forced' as const };
  emit(context, node, { type: 'IssueClosed', data: { ...end, note } });
}

/** An outsider may reopen their own issue, but must not put agents to work by that. */
function reopen(context: DecisionContext, node: IssueNode, byOutsider: boolean): void {
  changeStatus(context, node, 'todo', {});
  if (byOutsider) park(context, node, 'An outsider reopened it on the forge. Cancel it, or return it to the queue.');
}

/** Stops keeping it in step, and leaves it to a person whether the work goes on. */
export function pause(context: DecisionContext, node: IssueNode, why: NonNullable<Mirror['pause']>): void {
  if (mirrorOf(node.issue).pause === why) return;
  updateMirror(context, node, { pause: why });
  const { url } = mirrorLinkOf(node.issue)!;
  if (isOpen(node.issue)) park(context, node, `${pauseNotes[why]} (${url}). Cancel it, or return it to the queue.`);
}

export function resume(context: DecisionContext, node: IssueNode): void {
  if (mirrorOf(node.issue).pause === null) return;
  updateMirror(context, node, { pause: null });
  const { parking } = node.issue;
  if (parking?.waitingFor !== 'person' || !Object.values(pauseNotes).some((note) => parking.reason.startsWith(note)))
    return;
  emit(context, node, { type: 'IssueUnparked', data: { status: parking.from === 'review' ? 'review' : 'todo' } });
}

/** A wait for a landing, an answer, an approval or a person goes on. */
function park(context: DecisionContext, node: IssueNode, note: string): void {
  endClaim(context, node, note);
  if (node.issue.parking) return keepAsComment(context, node, note);
  emit(context, node, { type: 'IssueParked', data: { status: 'blocked', waitingFor: 'person', note } });
}

function endClaim(context: DecisionContext, node: IssueNode, why: string): void {
  lapseIfDue(context.project, node);
  const { issue } = node;
  if (!issue.claim) return;
  tellHolder(context, issue, `Your claim on ${issue.identifier} has ended, so stop working on it. ${why}`);
  release(context, node, { forced: true });
}
