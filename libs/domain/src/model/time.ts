/** Milliseconds since 1970. */
export type Instant = number;

/** A batch writes the same few instants over and over, and formatting one is slow. */
const recentlyFormatted = new Map<Instant, string>();

export function iso(instant: Instant): string {
  let text = recentlyFormatted.get(instant);
  if (text === undefined) {
    if (recentlyFormatted.size === 256) recentlyFormatted.clear();
    recentlyFormatted.set(instant, (text = new Date(instant).toISOString()));
  }
  return text;
}

export function secondsAfter(instant: Instant, seconds: number): Instant {
  return instant + Math.round(seconds * 1000);
}
