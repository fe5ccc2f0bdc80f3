import type { AuditEvent } from '#contract/operations/audit';
import type { Change } from '#contract/operations/dash-log';
import { PastIssue } from '#domain/issues/past';
import { changesOf, fieldsOf } from '#domain/overview/changes';
import { textIn } from '#domain/project/catalogue';
import { positionsInLog } from '#views/log-index';
import { readEvents, type SelectedLog } from '../../audit/audit-log.js';
import type { Call } from '../../calls/call.js';
import type { Decisions } from '../../calls/decisions.js';
import type { Past } from '../../calls/past.js';

/** An edit holds only the new values. Later in an issue's life than this, finding the old ones costs too much. */
const maxEventsReplayed = 2000;
const settingsChangesExamined = 100;

/** What each edit among the events changed, by its position. */
export async function changesIn(
  decisions: Decisions,
  call: Call,
  selected: SelectedLog,
  events: AuditEvent[],
): Promise<Map<number, Change[]>> {
  const edits = events.filter(({ type }) => type === 'IssueEdited');
  const settings = events.filter(({ type }) => type === 'SettingsChanged');
  const before = settings[0] ? await settingsBefore(decisions, selected, settings[0]) : new Map<number, object>();
  const past = edits.length > 0 ? await decisions.pastOf(call) : undefined;
  for (const identifier of new Set(edits.map((edit) => edit.identifier!))) {
    const newest = edits.find((edit) => edit.identifier === identifier && edit.revision <= maxEventsReplayed);
    if (newest) await addFieldsBefore(past!, newest, before);
  }
  return new Map(
    [...edits, ...settings].map(({ position, data }) => [position, changesOf(data, before.get(position))]),
  );
}

/** For each edit of the issue up to that one. */
async function addFieldsBefore(past: Past, upTo: AuditEvent, before: Map<number, object>): Promise<void> {
  const replayed = new PastIssue();
  let body = '';
  for await (const event of past.events(upTo.identifier!)) {
    if (event.type === 'IssueEdited') before.set(event.position, fieldsOf(replayed.issue!, body));
    if (event.position === upTo.position) return;
    replayed.fold(event);
    const stored = replayed.issue!.body;
    if (!stored) body = '';
    else if (stored.position === event.position) body = textIn(event, 'body') ?? '';
  }
}

/** For each change of settings up to that one, the values that someone had chosen. */
async function settingsBefore(
  decisions: Decisions,
  { db, subject, log }: SelectedLog,
  upTo: AuditEvent,
): Promise<Map<number, object>> {
  const page = { order: 'newest', limit: settingsChangesExamined } as const;
  const positions = await positionsInLog(db, subject, upTo.position, { type: 'SettingsChanged' }, page);
  const before = new Map<number, object>();
  let chosen = {};
  for (const { position, data } of (await readEvents(decisions, log, positions)).reverse()) {
    before.set(position, chosen);
    chosen = { ...chosen, ...data };
  }
  return before;
}
