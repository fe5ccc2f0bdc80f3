import type { Result } from '#contract/operations';
import type { Lapse } from '#contract/operations/dash-log';
import { dateOf } from '#domain/model/clock';
import { iso } from '#domain/model/time';
import { mentionOf } from '#domain/project/describe';
import { entriesInLog, type LogRow } from '#views/log-index';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { ofType } from '../results/text-events.js';

const lapsesShown = 8;
const shownForMs = 86_400_000;

export async function dashLapses(decisions: Decisions, call: Call<'dash_lapses'>): Promise<Result<'dash_lapses'>> {
  const prefix = call.context.project!;
  const { loop } = await decisions.queueOf(call);
  const head = loop.head.position;
  const { db } = (await decisions.currentViews(call, ['log'])).database;
  const presenter = decisions.presenterFor(call);
  const latest = await entriesInLog(
    db,
    prefix,
    head,
    { type: 'LeaseExpired' },
    { order: 'newest', limit: lapsesShown + 1 },
  );
  const recent = latest
    .map((row) => ({ ...row, at: dateOf(row, loop.state.corrections) }))
    .filter(({ at }) => at > decisions.engine.clock.now - shownForMs);

  const takeoverAfter = async ({ position, number }: LogRow): Promise<Lapse['takeover']> => {
    const claims = { type: 'IssueClaimed', number: number! };
    const [next] = await entriesInLog(db, prefix, head, claims, { order: 'oldest', cursor: position, limit: 1 });
    if (!next) return null;
    const { actor, at, data } = ofType('IssueClaimed', await presenter.event(next.position));
    return { member: actor.member, session: actor.session!, runtime: data.agent.runtime ?? null, at: iso(at) };
  };
  const shown = recent.slice(0, lapsesShown);
  const issues = await decisions.inProject(call, ({ project }) =>
    shown.map(({ number }) => mentionOf(project.node(`${prefix}-${number}`))),
  );
  const lapses = shown.map(async (row, index): Promise<Lapse> => {
    const { member, session, runtime = null } = ofType('LeaseExpired', await presenter.event(row.position)).data.ended!;
    const agent = { member, session, runtime };
    return {
      position: row.position,
      at: iso(row.at),
      issue: issues[index]!,
      agent,
      takeover: await takeoverAfter(row),
    };
  });
  return { lapses: await Promise.all(lapses), hasMore: recent.length > lapsesShown };
}
