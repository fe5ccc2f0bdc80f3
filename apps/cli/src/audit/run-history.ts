import { connectForIssue, type ProjectOptions } from '#agent/connection';
import type { HistoryEvent, Issue } from '#contract/results';
import { eventInWords } from '#domain/project/catalogue';
import { type OutputOptions, printResult } from '../terminal/output.js';
import { statusInWords } from '../terminal/status-words.js';
import { table } from '../terminal/table.js';
import { actorInWords } from './actor-words.js';

export interface HistoryOptions extends OutputOptions, ProjectOptions {
  at?: string;
}

export async function runHistory(identifier: string, options: HistoryOptions): Promise<void> {
  const { at } = options;
  const client = await connectForIssue(options, identifier);
  let page = await client.call('issue_history', { identifier, at });
  const events = [...page.events];
  while (page.nextCursor !== null) {
    page = await client.call('issue_history', { identifier, at, cursor: page.nextCursor });
    events.push(...page.events);
  }
  const { issue } = page;
  printResult(options, { events, issue }, () =>
    issue ? `${standing(issue, at)}\n\n${timeline(events)}` : `${identifier} did not exist yet at ${at}.`,
  );
}

function standing(issue: Issue, at: string | undefined): string {
  const facts = {
    status: statusInWords(issue),
    priority: issue.priority,
    assignee: issue.assignee,
    labels: issue.labels.join(', '),
    parent: issue.parent,
    'blocked by': issue.blockedBy.join(', '),
    due: issue.dueAt,
  };
  const known = Object.entries(facts).flatMap(([name, value]) => (value ? `${name} ${value}` : []));
  const lines = [
    `${issue.identifier}  ${issue.title}`,
    `${at === undefined ? 'Now' : `At ${at}`}: ${known.join('; ')}`,
  ];
  return lines.map((line) => line.replace(/[\n\r\t]/g, ' ')).join('\n');
}

/** An agent renews its lease all day, so a run of renewals is one line. */
function timeline(events: HistoryEvent[]): string {
  const isRenewal = (event: HistoryEvent | undefined): boolean =>
    event?.type === 'LeaseRenewed' && !event.data.afterOutage;
  let renewals = 0;
  const rows = events.flatMap((event, index) => {
    renewals = isRenewal(event) ? renewals + 1 : 0;
    if (renewals > 0 && isRenewal(events[index + 1])) return [];
    return [
      [event.at, actorInWords(event.actor), eventInWords(event) + (renewals > 1 ? ` (${renewals} renewals)` : '')],
    ];
  });
  return table(['TIME', 'BY', 'EVENT'], rows);
}
