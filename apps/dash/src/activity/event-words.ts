import { eventInWords, projectEventTypes } from '#domain/project/catalogue';
import { withLocalTimes } from '../parts/time.js';
import { spelledOut } from '../parts/words.js';

export const eventTypes = Object.keys(projectEventTypes);

export function eventName(type: string): string {
  return spelledOut(type.replace(/^Issue/, ''));
}

export function eventSummary(event: { type: string; data: Record<string, unknown> }): string {
  return withLocalTimes(eventInWords(event));
}
