import type { DomainEvent, Recorded } from '../model/log-state.js';
import { iso } from '../model/time.js';
import { typeOf } from './catalogue.js';

/** Lets a repeated write get its first answer. It holds no secret: tokens are derived again. */
export interface Receipt {
  key: string;
  /** A short answer is stored whole. */
  answer?: unknown;
  /** Of a long one, only what the log does not tell. */
  kept?: unknown;
}

export interface Origin {
  commandId: string;
  /** On the last event of a command that carried an idempotency key. */
  receipt?: Receipt;
}

type StoredEvent = { v: number; type: string; position: number; at: string | number; data: Record<string, unknown> };

export class NewerEventVersion extends Error {}

/** The bytes that are stored and hashed. */
export function serialize(event: Recorded, { commandId, receipt }: Origin): string {
  const { type, position, stream, revision, at, actor, data } = event;
  const known = typeOf(event);
  return JSON.stringify({
    v: known?.versionFor?.(data as Record<string, unknown>) ?? known?.version ?? 1,
    type,
    position,
    stream,
    revision,
    at: iso(at),
    actor,
    commandId,
    data,
    receipt,
  });
}

export function deserialize<Event extends DomainEvent>(json: string): Recorded<Event> & Origin {
  const event = JSON.parse(json) as StoredEvent;
  const type = typeOf(event);
  const newest = type?.version ?? 1;
  if (event.v > newest) {
    throw new NewerEventVersion(
      `Event ${event.position} has version ${event.v}; this Dibs reads up to ${newest}. Upgrade Dibs.`,
    );
  }
  if (type?.upcast) event.data = type.upcast(event.data);
  event.at = Date.parse(event.at as string);
  return event as unknown as Recorded<Event> & Origin;
}
