import type { IssueNode } from '../indexes/issue-node.js';
import { tellHolder } from '../messages/messages.js';
import type { DecisionContext } from '../project/context.js';
import { identifiersOf } from '../project/describe.js';

type Fields = Record<string, unknown>;

/** What an edit can change, in a form that can be compared. */
export function fieldsOf({ issue, blockers }: IssueNode): Fields {
  const { title, body, priority, work, labels, assignee, parent, touches, dueAt } = issue;
  return { title, body, priority, work, labels, assignee, parent, touches, dueAt, blockedBy: identifiersOf(blockers) };
}

/** The holder works from its grant, and so would not notice. */
export function tellOfEdit(context: DecisionContext, node: IssueNode, before: Fields): void {
  const changed = Object.entries(fieldsOf(node))
    .filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]))
    .map(([name]) => name);
  if (changed.length === 0) return;
  const body = `I have edited ${node.issue.identifier} (${changed.join(', ')}). Read it again before you go on.`;
  tellHolder(context, node.issue, body);
}
