import { instantOf } from '#contract/fields';
import type { Arguments, Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import { iso } from '#domain/model/time';
import { activityIn } from '#views/activity';
import { slotMs } from '#views/projections/activity';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';

const dayMs = 86_400_000;
const intervals = { hour: { lengthMs: 3_600_000, usualCount: 24 }, day: { lengthMs: dayMs, usualCount: 30 } };
const maxPeriods = 1000;

export async function activityStats(
  decisions: Decisions,
  call: Call<'activity_stats'>,
): Promise<Result<'activity_stats'>> {
  const { interval, starts } = call.args;
  const views = await decisions.currentViews(call, ['activity']);
  const clock = await decisions.inProject(call, ({ project: { now, corrections } }) => ({ now, corrections }));
  const bounds = starts ? givenBounds(starts.map(instantOf), clock.now) : evenBounds(call.args, clock.now);
  const { periods, totals } = await activityIn(views.database.scans, call.context.project!, bounds, clock);
  const dated = periods.map((period, index) => ({ start: iso(bounds[index]!), ...period }));
  return { interval, periods: dated, totals };
}

function evenBounds({ interval, since, until, utcOffsetMinutes }: Arguments<'activity_stats'>, now: number): number[] {
  const { lengthMs, usualCount } = intervals[interval];
  const offsetMs = utcOffsetMinutes * 60_000;
  const startOfPeriod = (at: number): number => Math.floor((at + offsetMs) / lengthMs) * lengthMs - offsetMs;
  const last = startOfPeriod(until === undefined ? now : instantOf(until));
  const start = since === undefined ? last - (usualCount - 1) * lengthMs : startOfPeriod(instantOf(since));
  const count = (last - start) / lengthMs + 1;
  if (count < 1) throw new Refusal('INVALID', 'The range ends before it starts. Send a "since" before "until".');
  if (count > maxPeriods)
    throw new Refusal('TOO_LARGE', `The range is over the limit of ${maxPeriods} ${interval}s. Shorten it.`);
  return Array.from({ length: count + 1 }, (_, index) => start + index * lengthMs);
}

/** The last period goes on until now. */
function givenBounds(starts: number[], now: number): number[] {
  const isInOrder = starts.every((start, index) => index === 0 || start > starts[index - 1]!);
  if (starts.length === 0 || !isInOrder || starts.some((start) => start % slotMs !== 0))
    throw new Refusal('INVALID', 'Send "starts" oldest first, each on a quarter of an hour.', { argument: 'starts' });
  if (now - starts[0]! > maxPeriods * dayMs)
    throw new Refusal('TOO_LARGE', `The range is over the limit of ${maxPeriods} days. Shorten it.`);
  const last = starts.at(-1)!;
  return [...starts, last + (Math.floor(Math.max(0, now - last) / dayMs) + 1) * dayMs];
}
