const hourMs = 3_600_000;

interface Range {
  interval: 'hour' | 'day';
  /** Oldest first. Every figure of the page counts from the first. */
  starts: string[];
}

/** The last 24 hours or so many days, in the reader's time zone, of which the current one is the last. */
export function rangeOf(days: number, now: number): Range {
  const today = new Date(now);
  const thisHour = now - ((now - today.getTimezoneOffset() * 60_000) % hourMs);
  const hourStart = (ago: number): Date => new Date(thisHour - ago * hourMs);
  // By the calendar, since a day has 23 or 25 hours where summer time begins or ends.
  const dayStart = (ago: number): Date => new Date(today.getFullYear(), today.getMonth(), today.getDate() - ago);
  const last = (count: number, startOf: (ago: number) => Date): string[] =>
    Array.from({ length: count }, (_, ago) => startOf(ago).toISOString()).reverse();
  return days === 1
    ? { interval: 'hour', starts: last(24, hourStart) }
    : { interval: 'day', starts: last(days, dayStart) };
}

/** The controls give local minutes, and both ends include theirs. */
export function minutesBetween(from: string | undefined, to: string | undefined): { since?: string; until?: string } {
  const inUtc = (local = '', plusMs: number): string | undefined =>
    Number.isNaN(Date.parse(local)) ? undefined : new Date(Date.parse(local) + plusMs).toISOString();
  return { since: inUtc(from, 0), until: inUtc(to, 59_999) };
}
