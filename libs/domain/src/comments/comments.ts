import type { Arguments } from '#contract/operations';
import type { IssueNode } from '../indexes/issue-node.js';
import { type DecisionContext, emit } from '../project/context.js';

export function saveComment(
  context: DecisionContext,
  { identifier, body }: Arguments<'save_comment'>,
): { commentIn: number } {
  return { commentIn: emit(context, context.project.node(identifier), { type: 'CommentAdded', data: { body } }) };
}

/** A note that no change of status carries is not lost. */
export function keepAsComment(context: DecisionContext, node: IssueNode, note: string | undefined): void {
  if (note !== undefined) emit(context, node, { type: 'CommentAdded', data: { body: note } });
}
