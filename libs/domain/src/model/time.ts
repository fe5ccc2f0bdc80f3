import { remembering } from './remembering.js';

/** Milliseconds since 1970. */
export type Instant = number;

export const iso = remembering((instant: Instant): string => new Date(instant).toISOString());

export function secondsAfter(instant: Instant, seconds: number): Instant {
  return instant + Math.round(seconds * 1000);
}
