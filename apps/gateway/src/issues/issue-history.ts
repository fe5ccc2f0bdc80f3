import { jsonBytes } from '#contract/bytes';
import { instantOf } from '#contract/fields';
import type { Result } from '#contract/operations';
import type { HistoryEvent } from '#contract/results';
import { PastIssue } from '#domain/issues/past';
import { issueStream, projectLog } from '#domain/model/events';
import type { Recorded } from '#domain/model/log-state';
import { iso } from '#domain/model/time';
import { type IssueEvent, publicData } from '#domain/project/catalogue';
import { refOf } from '#domain/project/describe';
import { deserialize } from '#domain/project/envelope';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { readCursor } from '../results/cursor.js';
import { pageOf } from '../results/fit.js';
import { restOf } from '../results/presenter.js';

const eventsPerPage = 100;
const maxDataBytes = 6000;
/** The room that the issue keeps beside a full page of events. */
const issueBytes = 5000;

export async function issueHistory(
  decisions: Decisions,
  call: Call<'issue_history'>,
): Promise<Result<'issue_history'>> {
  const [after = 0] = readCursor(call.args.cursor, 1) ?? [];
  const at = call.args.at === undefined ? undefined : instantOf(call.args.at);
  const { current, settings } = await decisions.inProject(call, ({ project }) => ({
    current: refOf(project, project.node(call.args.identifier)),
    settings: project.settings,
  }));
  const { identifier, revision } = current.summary;

  const past = new PastIssue();
  const events: HistoryEvent[] = [];
  for await (const event of stream(decisions, call, identifier, at === undefined ? Math.max(0, after) : 0)) {
    if (event.revision > revision || (at === undefined ? events.length > eventsPerPage : event.at > at)) break;
    if (at !== undefined) past.fold(event);
    if (event.revision > after && events.length <= eventsPerPage) events.push(historyEventOf(identifier, event));
  }

  const ref = at === undefined ? current : past.asOf(at, settings);
  const presenter = await decisions.presenterFor(call, { ref });
  const page = pageOf(events.slice(0, eventsPerPage), issueBytes);
  const nextCursor = page.length < events.length ? String(page.at(-1)!.revision) : null;
  return presenter.fit<Result<'issue_history'>>({ events: page, issue: ref && presenter.issue(ref), nextCursor });
}

async function* stream(
  decisions: Decisions,
  call: Call<'issue_history'>,
  identifier: string,
  afterRevision: number,
): AsyncGenerator<Recorded<IssueEvent>> {
  const [{ store }, log] = [decisions.engine, projectLog(call.context.project!)];
  for (let revision = afterRevision; ;) {
    const page = await store.readStream(log, issueStream(identifier), revision, 200);
    if (page.length === 0) return;
    for (const { json } of page) yield deserialize<IssueEvent>(json);
    revision += page.length;
  }
}

function historyEventOf(identifier: string, event: Recorded<IssueEvent>): HistoryEvent {
  const { type, revision, position, at, actor } = event;
  const shown = { type, revision, position, at: iso(at), actor, data: publicData(event) };
  if (jsonBytes(shown.data) <= maxDataBytes) return shown;
  const startOf = (value: unknown): unknown => {
    if (typeof value === 'string') return [...value.slice(0, 1000)].slice(0, 300).join('');
    if (jsonBytes(value) <= 500) return value;
    return Array.isArray(value) ? [] : {};
  };
  const data = Object.fromEntries(Object.entries(shown.data).map(([name, value]) => [name, startOf(value)]));
  return { ...shown, data, truncated: true, rest: [restOf(identifier, `data@${position}`)(0)] };
}
