import { connect, connectForIssue, type ProjectOptions } from '#agent/connection';
import { limits } from '#contract/limits';
import type { AuditEvent } from '#contract/operations/audit';
import { eventInWords } from '#domain/project/catalogue';
import { type OutputOptions, printNotice, printResult } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { actorInWords } from './actor-words.js';

export interface LogOptions extends OutputOptions, ProjectOptions {
  directory?: boolean;
  actor?: string;
  type?: string;
  issue?: string;
  since?: string;
  until?: string;
  oldestFirst?: boolean;
  limit: number;
  cursor?: string;
}

export async function runLog(options: LogOptions): Promise<void> {
  const { directory, actor, type, issue: identifier, since, until, limit } = options;
  const client = directory ? connect() : await connectForIssue(options, identifier);
  const filter = {
    log: directory ? 'directory' : 'project',
    order: options.oldestFirst ? 'oldest' : 'newest',
    ...{ actor, type, identifier, since, until },
  } as const;

  const events: AuditEvent[] = [];
  let cursor: string | null | undefined = options.cursor;
  while (cursor !== null && events.length < limit) {
    const wanted = Math.min(limits.pageSize, limit - events.length);
    const page: { events: AuditEvent[]; nextCursor: string | null } = await client.call('audit_log', {
      ...filter,
      cursor,
      limit: wanted,
    });
    events.push(...page.events);
    cursor = page.nextCursor;
  }
  printResult(options, { events, nextCursor: cursor }, () =>
    events.length > 0 ? tableOf(events) : 'No event matches.',
  );
  if (cursor !== null && !options.json) printNotice(`There are more. Raise --limit, or add --cursor ${cursor}.`);
}

function tableOf(events: AuditEvent[]): string {
  const rows = events.map((event) => [
    event.position,
    event.at,
    actorInWords(event.actor),
    event.type,
    event.identifier,
    eventInWords(event),
  ]);
  return table(['POSITION', 'TIME', 'BY', 'TYPE', 'ISSUE', 'EVENT'], rows);
}
