import { setTimeout as sleep } from 'node:timers/promises';
import { AppendConflict, type Head, type StoredEvent, StoreUnavailable } from '../port.js';
import { concurrently } from './concurrently.js';
import { damaged, eventOf, recordOf } from './records.js';
import { Relay } from './relay.js';
import type { Streams } from './streams.js';

/** One log. The server checks the position of an append; the revisions of its streams are checked here. */
export class Log {
  readonly relay: Relay;
  /** Holds at least the streams written between the relay's checkpoint, as first seen, and `notedTo`. */
  private readonly revisions = new Map<string, number>();
  private notedTo?: number;
  /** The hash of the event at `notedTo`, if that was read. */
  private notedHash?: string;

  constructor(
    private readonly streams: Streams,
    private readonly name: string,
  ) {
    this.relay = new Relay(streams, name);
  }

  async head(): Promise<number> {
    return (await this.streams.last(this.name))?.number ?? 0;
  }

  async headWithHash(): Promise<Head> {
    const last = await this.streams.last(this.name);
    return last ? { position: last.number, hash: eventOf(last).hash } : { position: 0, hash: '' };
  }

  async read(afterPosition: number, limit: number): Promise<StoredEvent[]> {
    const events = (await this.streams.read(this.name, afterPosition, limit)).map(eventOf);
    if (events[0] && events[0].position !== afterPosition + 1) throw damaged(this.name, afterPosition + 1);
    return events;
  }

  async append(events: readonly StoredEvent[], follows: string): Promise<void> {
    // Reading first turns an outage into "nothing was written", where a failed write would leave doubt.
    const { position: head, hash } = await this.headWithHash();
    events.forEach(({ position }, index) => {
      if (position !== head + index + 1) throw new AppendConflict(this.name, position - 1, head + index);
    });
    if (head > 0 && hash !== follows) throw new AppendConflict(this.name, head, head);
    if (this.notedHash !== hash) await this.forgetIfLost();
    await this.checkRevisions(head, events);
    if (!(await this.streams.append(this.name, head, events.map(recordOf)))) throw await this.lostRace(head);
    this.note(events);
  }

  /** Revisions that were noted from events which the server has since lost would refuse every later append. */
  private async forgetIfLost(): Promise<void> {
    const { notedTo, notedHash } = this;
    if (!notedTo || notedHash === undefined || (await this.read(notedTo - 1, 1))[0]?.hash === notedHash) return;
    this.revisions.clear();
    this.notedTo = this.notedHash = undefined;
  }

  private async checkRevisions(head: number, events: readonly StoredEvent[]): Promise<void> {
    await this.learnRevisions(head, new Set(events.map(({ stream }) => stream)));
    const reached = new Map<string, number>();
    for (const { stream, revision } of events) {
      const actual = reached.get(stream) ?? this.revisions.get(stream) ?? 0;
      if (revision !== actual + 1) throw new AppendConflict(stream, revision - 1, actual);
      reached.set(stream, revision);
    }
  }

  /** What it learns may be newer than `head`, but then the append fails on its position anyway. */
  private async learnRevisions(head: number, streams: Set<string>): Promise<void> {
    if (this.notedTo === undefined) {
      const checkpoint = await this.relay.checkpoint();
      this.notedTo ??= checkpoint;
    }
    while (this.notedTo < head) {
      const page = await this.read(this.notedTo, 1000);
      if (page.length === 0) break;
      this.note(page);
    }
    // The others were last written before the checkpoint, so their own streams are complete.
    const others = [...streams].filter((stream) => !this.revisions.has(stream));
    await concurrently(others, async (stream) => this.raise(stream, (await this.streams.last(stream))?.number ?? 0));
  }

  private note(events: readonly StoredEvent[]): void {
    for (const { stream, revision } of events) this.raise(stream, revision);
    const last = events.at(-1);
    if (!last || last.position < (this.notedTo ?? 0)) return;
    this.notedTo = last.position;
    this.notedHash = last.hash;
  }

  private raise(stream: string, revision: number): void {
    this.revisions.set(stream, Math.max(this.revisions.get(stream) ?? 0, revision));
  }

  /** The server reports a conflict before the winner can be read, and the loser's next step is to read it. */
  private async lostRace(expected: number): Promise<Error> {
    for (let waitMs = 1; waitMs <= 1024; waitMs *= 2) {
      const head = await this.head();
      if (head !== expected) return new AppendConflict(this.name, expected, head);
      await sleep(waitMs);
    }
    return new StoreUnavailable(`EventStoreDB is still committing another write to ${this.name}. Try again shortly`);
  }
}
