import type { Input } from '#contract/operations';

const lengthsMs = { hour: 3_600_000, day: 86_400_000 };

/** The last 24 hours or so many days, of which the current one is the last. Every figure of the page starts at `since`. */
export function rangeOf(
  days: number,
  now: number,
  utcOffsetMinutes: number,
): Input<'activity_stats'> & { since: string } {
  const interval = days === 1 ? 'hour' : 'day';
  const lengthMs = lengthsMs[interval];
  const offsetMs = utcOffsetMinutes * 60_000;
  const current = Math.floor((now + offsetMs) / lengthMs) * lengthMs - offsetMs;
  return { interval, since: new Date(current + lengthMs - days * lengthsMs.day).toISOString(), utcOffsetMinutes };
}

/** The controls give local minutes, and both ends include theirs. */
export function minutesBetween(from: string | undefined, to: string | undefined): { since?: string; until?: string } {
  const inUtc = (local = '', plusMs: number): string | undefined =>
    Number.isNaN(Date.parse(local)) ? undefined : new Date(Date.parse(local) + plusMs).toISOString();
  return { since: inUtc(from, 0), until: inUtc(to, 59_999) };
}
