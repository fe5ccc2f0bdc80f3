import { jsonBytes } from '#contract/bytes';
import { instantOf } from '#contract/fields';
import type { Result } from '#contract/operations';
import type { HistoryEvent } from '#contract/results';
import { PastIssue } from '#domain/issues/past';
import { dateOf } from '#domain/model/clock';
import type { Recorded } from '#domain/model/log-state';
import { iso } from '#domain/model/time';
import { type IssueEvent, publicData } from '#domain/project/catalogue';
import { refOf } from '#domain/project/describe';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { readCursor } from '../results/cursor.js';
import { pageOf } from '../results/fit.js';
import { restOf } from '../results/rest.js';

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
  const { current, settings, corrections } = await decisions.inProject(call, ({ project }) => ({
    current: refOf(project, project.node(call.args.identifier)),
    settings: project.settings,
    corrections: project.corrections,
  }));
  const { identifier, revision } = current.summary;

  const past = new PastIssue();
  const events: HistoryEvent[] = [];
  for await (const event of (await decisions.pastOf(call)).events(
    identifier,
    at === undefined ? Math.max(0, after) : 0,
  )) {
    if (
      event.revision > revision ||
      (at === undefined ? events.length > eventsPerPage : dateOf(event, corrections) > at)
    )
      break;
    if (at !== undefined) past.fold({ ...event, at: dateOf(event, corrections) });
    if (event.revision > after && events.length <= eventsPerPage) events.push(historyEventOf(identifier, event));
  }

  const ref = at === undefined ? current : past.asOf(at, settings);
  const presenter = decisions.presenterFor(call);
  const page = pageOf(events.slice(0, eventsPerPage), issueBytes);
  const nextCursor = page.length < events.length ? String(page.at(-1)!.revision) : null;
  return presenter.fit<Result<'issue_history'>>({
    events: page,
    issue: ref && (await presenter.issue(ref)),
    nextCursor,
  });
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
