import { instantOf } from '#contract/fields';
import type { Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import { iso } from '#domain/model/time';
import { activityIn } from '#views/activity';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';

const intervals = { hour: { lengthMs: 3_600_000, usualCount: 24 }, day: { lengthMs: 86_400_000, usualCount: 30 } };
const maxPeriods = 1000;

export async function activityStats(
  decisions: Decisions,
  call: Call<'activity_stats'>,
): Promise<Result<'activity_stats'>> {
  const { interval, since, until, utcOffsetMinutes } = call.args;
  const { lengthMs, usualCount } = intervals[interval];
  const offsetMs = utcOffsetMinutes * 60_000;
  const views = await decisions.currentViews(call, ['activity']);
  const { now, corrections } = await decisions.inProject(call, ({ project: { now, corrections } }) => ({
    now,
    corrections,
  }));

  const startOfPeriod = (at: number): number => Math.floor((at + offsetMs) / lengthMs) * lengthMs - offsetMs;
  const last = startOfPeriod(until === undefined ? now : instantOf(until));
  const start = since === undefined ? last - (usualCount - 1) * lengthMs : startOfPeriod(instantOf(since));
  const count = (last - start) / lengthMs + 1;
  if (count < 1) throw new Refusal('INVALID', 'The range ends before it starts. Send a "since" before "until".');
  if (count > maxPeriods)
    throw new Refusal('TOO_LARGE', `The range is over the limit of ${maxPeriods} ${interval}s. Shorten it.`);

  const range = { start, lengthMs, count };
  const { periods, totals } = await activityIn(views.database.scans, call.context.project!, range, {
    now,
    corrections,
  });
  const dated = periods.map((period, index) => ({ start: iso(start + index * lengthMs), ...period }));
  return { interval, periods: dated, totals };
}
