import { claimEvents } from '../claims/events.js';
import { clockEvents } from '../clock/events.js';
import { commentEvents } from '../comments/events.js';
import { deliveryEvents, followDelivery, landerEvents } from '../delivery/events.js';
import { directoryEvents } from '../directory/events.js';
import { forgeEvents } from '../forge/events.js';
import { importedIssueEvents, importEvents } from '../imports/events.js';
import { issueEvents } from '../issues/events.js';
import { followJob, jobEvents } from '../jobs/events.js';
import { memoryEvents } from '../memories/events.js';
import { messageEvents } from '../messages/events.js';
import { mirrorEvents } from '../mirror/events.js';
import type { EventsOf, EventType, IssueEventType, Move } from '../model/events.js';
import type { DomainEvent } from '../model/log-state.js';
import { fieldsInWords } from '../model/words.js';
import { channelEvents } from '../notifications/events.js';
import { orgEvents } from '../org/events.js';
import { outsiderEvents } from '../outsiders/events.js';
import { followSightings, overlapEvents } from '../overlap/events.js';
import { followPreviews, previewEvents } from '../previews/events.js';
import { questionEvents } from '../questions/events.js';
import { reviewEvents } from '../review/events.js';
import { settingsEvents } from '../settings/events.js';
import { followShipping, shippingEvents } from '../shipping/events.js';

// Every type of event. One that is missing here cannot be recorded: that fails to compile.

export const issueEventTypes = {
  ...issueEvents,
  ...claimEvents,
  ...reviewEvents,
  ...deliveryEvents,
  ...shippingEvents,
  ...commentEvents,
  ...questionEvents,
  ...overlapEvents,
  ...jobEvents,
  ...previewEvents,
  ...importedIssueEvents,
  ...outsiderEvents,
  ...mirrorEvents,
};

/** These keep a feature's own state in step with what any event did to an issue. */
export const issueFollowers = [followDelivery, followShipping, followJob, followPreviews, followSightings];

/** Those that change a feature's own state for the whole project. */
export const featureEventTypes = { ...landerEvents, ...channelEvents, ...forgeEvents, ...memoryEvents, ...orgEvents };

export const projectEventTypes = {
  ...issueEventTypes,
  ...featureEventTypes,
  ...messageEvents,
  ...settingsEvents,
  ...importEvents,
  ...clockEvents,
};

export type IssueEvent = EventsOf<typeof issueEventTypes>;
export type FeatureEvent = EventsOf<typeof featureEventTypes>;
export type ProjectEvent = EventsOf<typeof projectEventTypes>;

type AnyEventType = EventType<Record<string, unknown>> & Pick<IssueEventType<object>, 'move'>;

const eventTypes = new Map(Object.entries({ ...projectEventTypes, ...directoryEvents })) as Map<string, AnyEventType>;
const noMove: Move = {};

/** Undefined for a type that this Dibs does not know. */
export function typeOf({ type }: Pick<DomainEvent, 'type'>): AnyEventType | undefined {
  return eventTypes.get(type);
}

export function moveOf(event: DomainEvent): Move {
  return typeOf(event)?.move?.(event.data) ?? noMove;
}

/** What an event did, in one line. Long texts are cut. A server may be newer than its client, and know more types. */
export function eventInWords(event: { type: string; data: Record<string, unknown> }): string {
  return typeOf(event)?.words(event.data) ?? `${event.type}: ${fieldsInWords(event.data)}`;
}

/** An event's data as people may see it. */
export function publicData(event: DomainEvent): Record<string, unknown> {
  const secrets = typeOf(event)?.secrets ?? [];
  return Object.fromEntries(Object.entries(event.data).filter(([name]) => !secrets.includes(name)));
}

export function mainTextField(event: Pick<DomainEvent, 'type'>): string | undefined {
  return typeOf(event)?.texts?.[0];
}

/** One of an event's long texts: the named one, or else its main one. */
export function textIn(event: DomainEvent, field?: string): string | undefined {
  const name = typeOf(event)?.texts?.find((text) => text === (field ?? text));
  return name && (event.data as Record<string, string | undefined>)[name];
}
