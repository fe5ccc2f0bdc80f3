import { Refusal } from '#contract/refusal';
import type { IssueSummary } from '#contract/results';
import type { IssueNode } from '../indexes/issue-node.js';
import { tellHolder } from '../messages/messages.js';
import { forgeActor } from '../model/forge-actor.js';
import { type DecisionContext, emit } from '../project/context.js';
import { summaryOf } from '../project/describe.js';
import { outsiderText } from './events.js';
import { endOfWait, placeholderTitle } from './outsiders.js';

interface Verdict {
  identifier: string;
  textHash: string;
  decline?: boolean;
}

/** What the caller has read from the log for the decision: the waiting text, and the issue's own body. */
export interface ReadTexts {
  waiting: { position: number; title: string; body: string } | null;
  own: { position: number; body: string } | null;
}

export function approveText(context: DecisionContext, verdict: Verdict, read: ReadTexts): { issue: IssueSummary } {
  const node = context.project.node(verdict.identifier);
  const { identifier, body } = node.issue;
  const { waiting, approved, declinedHash, isBlank } = outsiderText.of(node.issue);
  const { textHash, decline } = verdict;
  if (!waiting && textHash === (decline ? declinedHash : approved?.textHash))
    return { issue: summaryOf(context.project, node) };
  if (!waiting && !approved && !declinedHash)
    throw new Refusal('NOT_ELIGIBLE', `${identifier} has no text from an outsider, so there is none to approve.`);
  // The refusal does not name the new hash: only reading the text gives it.
  if (
    waiting?.textHash !== textHash ||
    waiting.position !== read.waiting?.position ||
    body?.position !== read.own?.position
  ) {
    const next = `Read it again, with \`dibs approve ${identifier}\`.`;
    throw Refusal.explaining('CONFLICT', `The text of ${identifier} is no longer the one that you were shown.`, next);
  }

  if (decline && isBlank)
    throw new Refusal('NOT_ELIGIBLE', `${identifier} has no earlier text to keep. To turn it down, cancel it.`);
  const move = endOfWait(node.issue);
  if (decline) emit(context, node, { type: 'EditDropped', data: { textHash, declined: true, ...move } });
  else {
    takeText(context, node, read.waiting, read.own?.body ?? '');
    const { titleHash, bodyHash } = waiting;
    emit(context, node, { type: 'TextApproved', data: { textHash, titleHash, bodyHash, ...move } });
    tellHolder(context, node.issue, `I have approved an edit of ${identifier}. Read it again before you go on.`);
  }
  return { issue: summaryOf(context.project, node) };
}

/** Only a field that the outsider changed is replaced. If a member had changed it too, a comment keeps theirs. */
function takeText(
  context: DecisionContext,
  node: IssueNode,
  text: { title: string; body: string },
  ownBody: string,
): void {
  const { project, tokens } = context;
  const { identifier, title } = node.issue;
  const { approved, isBlank } = outsiderText.of(node.issue);
  const own = { title, body: ownBody };
  const blank = { title: placeholderTitle, body: '' };
  const data: Partial<typeof text> = {};
  for (const field of ['title', 'body'] as const) {
    const approvedHash = isBlank ? tokens.hash(blank[field]) : approved?.[`${field}Hash`];
    if (text[field] === own[field] || tokens.hash(text[field]) === approvedHash) continue;
    data[field] = text[field];
    if (own[field] === '' || approvedHash === undefined || tokens.hash(own[field]) === approvedHash) continue;
    const body = `The forge's ${field} has replaced this one:\n\n${own[field]}`;
    project.recordOn(identifier, { type: 'CommentAdded', data: { body } }, forgeActor);
  }
  // The words are the forge's, and so must not be sent back to it.
  if (Object.keys(data).length > 0) project.recordOn(identifier, { type: 'IssueEdited', data }, forgeActor);
}
