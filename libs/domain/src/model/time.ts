/** Milliseconds since 1970. */
export type Instant = number;

export function iso(instant: Instant): string {
  return new Date(instant).toISOString();
}

export function secondsAfter(instant: Instant, seconds: number): Instant {
  return instant + Math.round(seconds * 1000);
}
