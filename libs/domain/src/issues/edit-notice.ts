import { may } from '../directory/access.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { tellHolder } from '../messages/messages.js';
import type { DecisionContext } from '../project/context.js';
import { identifiersOf } from '../project/describe.js';

/** Call the result after an edit. The holder works from its grant, and so would not notice. */
export function watchForEdit(context: DecisionContext, node: IssueNode): () => void {
  const before = node.issue.claim && may(context.caller, 'giveFeedback') && fieldsOf(node);
  return () => {
    if (!before) return;
    const changed = Object.entries(fieldsOf(node))
      .filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]))
      .map(([name]) => name);
    if (changed.length === 0) return;
    const body = `I have edited ${node.issue.identifier} (${changed.join(', ')}). Read it again before you go on.`;
    tellHolder(context, node.issue, body);
  };
}

/** What an edit can change, in a form that can be compared. */
function fieldsOf({ issue, blockers }: IssueNode): Record<string, unknown> {
  const { title, body, priority, work, labels, assignee, parent, touches, repository, dueAt } = issue;
  const blockedBy = identifiersOf(blockers);
  return { title, body, priority, work, labels, assignee, parent, touches, repository, dueAt, blockedBy };
}
