import { release } from '../claims/claims.js';
import { lapseIfDue } from '../claims/leases.js';
import type { IssueNode } from '../indexes/issue-node.js';
import type { IssueFields } from '../issues/events.js';
import { tellHolder } from '../messages/messages.js';
import { actorOf } from '../model/caller.js';
import type { Move } from '../model/events.js';
import { isOpen, type Issue, type Source } from '../model/issue.js';
import { type DecisionContext, emit } from '../project/context.js';
import { placeOfNewIssue } from '../repositories/filing.js';
import { outsiderText, type TextHashes } from './events.js';
import { visibleText } from './hidden-text.js';

// What people without write access do on a forge.

export const placeholderTitle = "An outsider's issue";

/** It must be within the limits of an issue's title and body. */
export interface ForgeText {
  title: string;
  body: string;
  author: string;
}

type Fields = Partial<Omit<IssueFields, 'title' | 'body'>> & { createdAt?: string; source?: Source };

export function fileOutsidersIssue(context: DecisionContext, text: ForgeText, fields: Fields = {}): IssueNode {
  const { project, caller } = context;
  const identifier = project.nextIdentifier;
  const place = placeOfNewIssue(caller, fields.repository);
  const data = { ...fields, ...place, title: placeholderTitle, body: undefined, status: 'todo' as const };
  project.recordOn(identifier, { type: 'IssueCreated', data }, actorOf(caller));
  const node = project.node(identifier);
  emit(context, node, { type: 'TextProposed', data: { ...proposalOf(context, text), isFirst: true } });
  return node;
}

/** Takes note of the text that an outsider's issue has now. Returns whether that changed anything. */
export function proposeText(context: DecisionContext, node: IssueNode, text: ForgeText): boolean {
  const data = proposalOf(context, text);
  const { waiting, approved, declinedHash } = outsiderText.of(node.issue);
  if (data.textHash === waiting?.textHash) return false;
  if (data.textHash !== approved?.textHash && data.textHash !== declinedHash)
    emit(context, node, { type: 'TextProposed', data });
  else if (waiting)
    emit(context, node, { type: 'EditDropped', data: { textHash: waiting.textHash, ...endOfWait(node.issue) } });
  else return false;
  return true;
}

/** An outsider may close their own issue, but only a member decides that the work is not wanted. */
export function parkForOutsider(context: DecisionContext, node: IssueNode): void {
  lapseIfDue(context.project, node);
  const { identifier, parking, claim } = node.issue;
  if (!isOpen(node.issue)) return;
  const note = 'An outsider closed it on the forge. Cancel it, or return it to the queue.';
  // An edit's wait gives way: it begins again when the issue is unparked, and the outsider could end it by themselves.
  const goesOn = parking?.waitingFor === 'approval' ? outsiderText.of(node.issue).isBlank : parking !== null;
  if (goesOn) return void emit(context, node, { type: 'CommentAdded', data: { body: note } });

  tellHolder(context, node.issue, `An outsider closed ${identifier} on the forge, so it is parked. Stop work on it.`);
  if (claim) release(context, node, { forced: true });
  emit(context, node, { type: 'IssueParked', data: { status: 'blocked', waitingFor: 'person', note } });
}

export function endOfWait({ parking }: Issue): Move {
  return parking?.waitingFor === 'approval' ? { status: 'todo' } : {};
}

function proposalOf({ tokens }: DecisionContext, text: ForgeText): ForgeText & TextHashes & { hadHiddenText?: true } {
  const shownTitle = visibleText(text.title);
  const shownBody = visibleText(text.body);
  const title = shownTitle.text.replace(/\s+/g, ' ').trim() || 'Untitled';
  const body = shownBody.text;
  return {
    title,
    body,
    author: visibleText(text.author).text,
    textHash: tokens.hash(JSON.stringify([title, body])),
    titleHash: tokens.hash(title),
    bodyHash: tokens.hash(body),
    ...((shownTitle.hadHiddenText || shownBody.hadHiddenText) && { hadHiddenText: true }),
  };
}
