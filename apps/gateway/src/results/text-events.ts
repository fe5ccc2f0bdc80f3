import type { Provenance } from '#contract/results';
import { deserialize } from '#domain/project/envelope';
import type { Recorded } from '#domain/model/log-state';
import type { EventStore } from '#store/port';

export type TextField = 'body' | 'note' | 'handoff';
export type TextEvent = Recorded<{
  type: string;
  data: Partial<Record<TextField | 'author' | 'writtenAt' | 'to', string>> & Provenance;
}>;

/** Up to twice this much is kept for each project. */
const charactersPerGeneration = 1_000_000;

/**
 * Reads the events that hold one log's texts. The calls of one commit share one read, and what was read lately is
 * kept, because an issue's body is soon asked for again. Events never change, and must not be changed by a caller.
 */
export class TextEvents {
  private recent = new Map<number, TextEvent>();
  private older = new Map<number, TextEvent>();
  private recentCharacters = 0;
  private nextRead: { positions: Set<number>; events: Promise<Map<number, TextEvent>> } | undefined;

  constructor(
    private readonly store: Pick<EventStore, 'readAt'>,
    private readonly log: string,
  ) {}

  async at(positions: number[]): Promise<Map<number, TextEvent>> {
    const found = new Map<number, TextEvent>();
    for (const position of positions) {
      const event = this.recent.get(position) ?? this.older.get(position);
      if (!event) return this.read(positions);
      found.set(position, event);
    }
    return found;
  }

  private read(positions: number[]): Promise<Map<number, TextEvent>> {
    this.nextRead ??= { positions: new Set(), events: this.readSoon() };
    for (const position of positions) this.nextRead.positions.add(position);
    return this.nextRead.events;
  }

  private async readSoon(): Promise<Map<number, TextEvent>> {
    await new Promise((resolve) => process.nextTick(resolve));
    const positions = [...this.nextRead!.positions];
    this.nextRead = undefined;
    const events = new Map<number, TextEvent>();
    for (const { position, json } of await this.store.readAt(this.log, positions)) {
      const event = deserialize<TextEvent>(json);
      events.set(position, event);
      this.recent.set(position, event);
      this.recentCharacters += json.length;
      if (this.recentCharacters > charactersPerGeneration)
        [this.older, this.recent, this.recentCharacters] = [this.recent, new Map<number, TextEvent>(), 0];
    }
    return events;
  }
}
