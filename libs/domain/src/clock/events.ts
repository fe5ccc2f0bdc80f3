import type { ClockCorrected } from '../model/clock.js';
import { eventType } from '../model/events.js';

const units = { days: 86_400_000, hours: 3_600_000, minutes: 60_000 };

/** Both a project's log and the directory's have it. `LogState` folds it. */
export const clockEvents = {
  ClockCorrected: eventType<ClockCorrected['data']>({
    version: 2,
    words: ({ from, to }) =>
      `corrected for a clock that jumped ${jumpInWords(Date.parse(to) - Date.parse(from))}, from ${from} to ${to}`,
  }),
};

export const jumpInWords = (ms: number): string => `${ms < 0 ? 'back' : 'ahead'} by ${spanInWords(ms)}`;

/** Roughly, and without its sign. */
export function spanInWords(ms: number): string {
  const [unit, unitMs] = Object.entries(units).find(([, unitMs]) => Math.abs(ms) >= 2 * unitMs) ?? ['seconds', 1000];
  return `${Math.round(Math.abs(ms) / unitMs)} ${unit}`;
}
