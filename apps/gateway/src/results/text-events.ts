import DataLoader from 'dataloader';
import { LRUCache } from 'lru-cache';
import type { Message, Provenance } from '#contract/results';
import type { ProjectEvent } from '#domain/project/catalogue';
import { deserialize } from '#domain/project/envelope';
import type { Recorded } from '#domain/model/log-state';
import { iso } from '#domain/model/time';
import { Pace } from '#engine/pauses';
import type { EventStore } from '#store/port';

export type TextEvent = Recorded<{
  type: string;
  data: Partial<Record<'body' | 'note' | 'handoff' | 'author' | 'writtenAt', string>> & Provenance;
}>;

export type EventOfType<Type extends ProjectEvent['type']> = Recorded<Extract<ProjectEvent, { type: Type }>>;

/** Gives an event that was read by its position the data that its type declares. */
export function ofType<Type extends ProjectEvent['type']>(type: Type, event: TextEvent): EventOfType<Type> {
  if (event.type !== type) throw new Error(`Event ${event.position} is a ${event.type}, not a ${type}`);
  return event as EventOfType<Type>;
}

export function asMessage(event: TextEvent): Message {
  const { actor, at, data } = ofType('MessageSent', event);
  return { to: data.to, from: actor.member, session: actor.session, body: data.body, at: iso(at) };
}

const charactersKept = 2_000_000;

/**
 * Reads the events that hold one log's texts. The calls of one commit share one read, and what was read lately is
 * kept, because an issue's body is soon asked for again. Events never change, and must not be changed by a caller.
 */
export class TextEvents {
  private readonly recent = new LRUCache<number, TextEvent>({ maxSize: charactersKept });
  private readonly loader = new DataLoader((positions: readonly number[]) => this.read(positions), { cache: false });

  constructor(
    private readonly store: Pick<EventStore, 'readAt'>,
    private readonly log: string,
  ) {}

  async at(position: number): Promise<TextEvent> {
    return this.recent.get(position) ?? this.loader.load(position);
  }

  private async read(positions: readonly number[]): Promise<TextEvent[]> {
    const events = new Map<number, TextEvent>();
    const stored = await this.store.readAt(this.log, [...new Set(positions)]);
    const pace = new Pace();
    for (const { position, json } of stored) {
      await pace.rest();
      events.set(position, deserialize<TextEvent>(json));
      this.recent.set(position, events.get(position), { size: json.length });
    }
    return positions.map((position) => events.get(position)!);
  }
}
