import type { Arguments } from '#contract/operations';
import { may } from '../directory/access.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { tellHolder } from '../messages/messages.js';
import { type DecisionContext, emit } from '../project/context.js';

export function saveComment(
  context: DecisionContext,
  { identifier, body }: Arguments<'save_comment'>,
): { commentIn: number } {
  return { commentIn: addComment(context, context.project.node(identifier), body) };
}

/** A note that no change of status carries is not lost. */
export function keepAsComment(context: DecisionContext, node: IssueNode, note: string | undefined): void {
  if (note !== undefined) addComment(context, node, note);
}

function addComment(context: DecisionContext, node: IssueNode, body: string): number {
  const byPerson = may(context.caller, 'giveFeedback') || undefined;
  const position = emit(context, node, { type: 'CommentAdded', data: { body, byPerson } });
  tellHolder(context, node.issue, body);
  return position;
}
