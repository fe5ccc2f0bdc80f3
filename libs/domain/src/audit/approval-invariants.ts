import { isFromForge } from '../model/forge-actor.js';
import type { Issue } from '../model/issue.js';
import type { Recorded } from '../model/log-state.js';
import { outsiderText } from '../outsiders/events.js';
import type { IssueEvent } from '../project/catalogue.js';

/** The rules of outsiders' text. As in invariants.ts, it gets the state before the event. */
export function breachOfApproval(issue: Issue, event: Recorded<IssueEvent>): string | undefined {
  const { identifier, status } = issue;
  const { waiting, isBlank } = outsiderText.of(issue);
  if (event.type === 'IssueClaimed' && waiting && (isBlank || status === 'todo'))
    return `claims ${identifier}, whose text is not approved`;
  if (event.type !== 'TextApproved') return undefined;
  if (event.data.textHash !== waiting?.textHash) return `approves a text of ${identifier} that does not wait`;
  return isFromForge(event) ? `approves a text of ${identifier} with no person` : undefined;
}
