import { instantOf } from '#contract/fields';
import type { Result } from '#contract/operations';
import type { AuditEvent } from '#contract/operations/audit';
import { quoted, Refusal } from '#contract/refusal';
import { parseIdentifier } from '#contract/vocabulary';
import { requirePermission } from '#domain/directory/access';
import { type Directory, directoryLog } from '#domain/directory/directory';
import type { Correction } from '#domain/model/clock';
import { identifierOfStream } from '#domain/model/events';
import { iso } from '#domain/model/time';
import { publicData } from '#domain/project/catalogue';
import { deserialize } from '#domain/project/envelope';
import type { ViewDatabase } from '#views/database';
import { logOf } from '#views/follower';
import { type LogFilter, positionsInLog } from '#views/log-index';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { readCursor } from '../results/cursor.js';

/** An auditor gets each event whole, so a page of long ones ends early. */
const charactersPerPage = 1_000_000;
const eventsPerRead = 50;

/** The part of a log that a call asks for, with an index that has reached its head. */
export interface SelectedLog {
  db: ViewDatabase['db'];
  /** A project's prefix, or the directory. */
  subject: string;
  log: string;
  head: number;
  filter: LogFilter;
}

export async function auditLog(decisions: Decisions, call: Call<'audit_log'>): Promise<Result<'audit_log'>> {
  const { order, limit } = call.args;
  const [cursor] = readCursor(call.args.cursor, 1) ?? [];
  const { db, subject, log, head, filter } = await selectLog(decisions, call);
  const found = await positionsInLog(db, subject, head, filter, { order, cursor, limit: limit + 1 });
  const events = await readEvents(decisions, log, found.slice(0, limit));
  return { log, events, nextCursor: events.length < found.length ? String(events.at(-1)!.position) : null };
}

export async function selectLog(decisions: Decisions, call: Call<'audit_log' | 'dash_log'>): Promise<SelectedLog> {
  const { actor, type, identifier, since, until } = call.args;
  const { engine, views } = decisions;
  const subject = subjectOf(call);
  const filter = {
    ...(actor !== undefined && actorFilter(await engine.currentDirectory(true), actor)),
    type,
    number: identifier === undefined ? undefined : numberIn(subject, identifier),
    since: since === undefined ? undefined : instantOf(since),
    until: until === undefined ? undefined : instantOf(until),
    corrections: (since ?? until) === undefined ? [] : await correctionsIn(decisions, subject),
  };
  const log = logOf(subject);
  const head = await engine.store.head(log);
  await views.reach(subject, head, ['log']);
  return { db: views.database.scans, subject, log, head, filter };
}

export async function readEvents(decisions: Decisions, log: string, positions: number[]): Promise<AuditEvent[]> {
  const events: AuditEvent[] = [];
  let characters = 0;
  for (let start = 0; start < positions.length; start += eventsPerRead) {
    const wanted = positions.slice(start, start + eventsPerRead);
    const stored = await decisions.engine.store.readAt(log, wanted);
    for (const position of wanted) {
      const json = stored.find((event) => event.position === position)?.json;
      if (json === undefined)
        throw new Refusal('UNAVAILABLE', `Event ${position} of ${log} is missing. Run \`dibs audit verify\`.`);
      events.push(auditEventOf(json));
      if ((characters += json.length) > charactersPerPage) return events;
    }
  }
  return events;
}

async function correctionsIn({ engine }: Decisions, subject: string): Promise<readonly Correction[]> {
  const loop = subject === directoryLog ? engine.directory : (await engine.queue(subject)).loop;
  await loop.refresh();
  return loop.state.corrections;
}

function subjectOf(call: Call<'audit_log' | 'dash_log'>): string {
  if (call.args.log === 'directory') {
    requirePermission(call.context.caller, 'oversee', 'The log of members, keys and projects');
    return directoryLog;
  }
  if (call.context.project !== undefined) return call.context.project;
  throw new Refusal('INVALID', 'Name a project in the Dibs-Project header, or send the log "directory".');
}

function actorFilter(directory: Directory, actor: string): LogFilter {
  const key = directory.keys.get(actor.split(':')[0]!);
  if (key) return { member: key.member, ...(key.id === actor ? { keyId: actor } : { session: actor }) };
  // A member who was removed is still known by their keys.
  const name = actor.trim().toLowerCase();
  const removed = (): string | undefined =>
    [...directory.keys.values()].find(({ member }) => member.toLowerCase() === name)?.member;
  return { member: directory.memberNamed(actor) ?? removed() ?? actor };
}

function numberIn(project: string, identifier: string): number {
  const parsed = parseIdentifier(identifier);
  if (parsed?.prefix === project) return parsed.number;
  throw parsed
    ? new Refusal('NOT_FOUND', `${logOf(project)} has no issue ${identifier.trim()}. Name that issue's project.`)
    : new Refusal('INVALID', `${quoted(identifier)} is not an identifier. Write it like ACME-27.`);
}

/** Field by field, so that neither the receipt nor anything added to the envelope later gets out. */
function auditEventOf(json: string): AuditEvent {
  const event = deserialize(json);
  const { position, at, type, actor, stream, revision } = event;
  const identifier = identifierOfStream(stream) ?? null;
  return { position, at: iso(at), type, actor, identifier, stream, revision, data: publicData(event) };
}
