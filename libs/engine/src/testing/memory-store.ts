import { AppendConflict, type EventStore, outageGapMs, type StoredEvent } from '#store/port';

class MemoryRecords {
  private readonly byKey = new Map();

  async read(key: string) {
    return this.byKey.get(key) ?? { version: 0, value: null };
  }

  async write(key: string, expectedVersion: number, value: string | null) {
    if ((this.byKey.get(key)?.version ?? 0) !== expectedVersion) return false;
    this.byKey.set(key, { version: expectedVersion + 1, value });
    return true;
  }
}

/** An event store in memory, for any number of engines. Tests bend its methods with jest.spyOn. */
export class MemoryStore implements EventStore {
  exclusive = false;
  maxAppendBytes = 1 << 20;
  lastPulse = { now: 0, resumedAt: 0 };
  readonly events = new Map<string, StoredEvent[]>();
  readonly records = new MemoryRecords();
  readonly watchers = new Set<(log: string) => void>();

  constructor(private readonly now: () => number) {}

  async append(log: string, events: readonly StoredEvent[], follows: string) {
    const stored = this.events.get(log) ?? [];
    if (events[0].position !== stored.length + 1) throw new AppendConflict(log, events[0].position - 1, stored.length);
    if (follows !== (stored.at(-1)?.hash ?? '')) throw new AppendConflict(log, stored.length, stored.length);
    if (events.reduce((sum, { json }) => sum + Buffer.byteLength(json), 0) > this.maxAppendBytes)
      throw new Error('The append is over the limit');
    this.events.set(log, stored);
    for (const event of events) stored.push(event);
  }

  async head(log: string) {
    return this.events.get(log)?.length ?? 0;
  }

  async headWithHash(log: string) {
    const { position = 0, hash = '' } = this.events.get(log)?.at(-1) ?? {};
    return { position, hash };
  }

  heads(logs: readonly string[]) {
    return Promise.all(logs.map((log) => this.headWithHash(log)));
  }

  async read(log: string, afterPosition: number, limit: number) {
    return this.events.get(log)?.slice(afterPosition, afterPosition + limit) ?? [];
  }

  async readAt(log: string, positions: readonly number[]) {
    return positions.flatMap((position) => this.events.get(log)?.[position - 1] ?? []);
  }

  async readStream(log: string, stream: string, afterRevision: number, limit: number) {
    const own = this.events.get(log)?.filter((event) => event.stream === stream) ?? [];
    return own.slice(afterRevision, afterRevision + limit);
  }

  async logs() {
    return [...this.events.keys()].sort();
  }

  watch(listener: (log: string) => void) {
    this.watchers.add(listener);
  }

  async pulse() {
    const now = this.now();
    const resumedAt = now - this.lastPulse.now > outageGapMs ? now : this.lastPulse.resumedAt;
    return (this.lastPulse = { now, resumedAt });
  }

  async checkWritable() {}

  async close() {}
}

/** Snapshots in memory: the newest of each log. */
export class MemorySnapshots {
  readonly byLog = new Map();

  async newest(log: string, format: string) {
    const { label, parts } = this.byLog.get(log) ?? {};
    if (label?.format !== format) return undefined;
    return {
      ...label,
      async *parts() {
        yield* parts;
      },
    };
  }

  async save(label, coming: AsyncIterable<Uint8Array>) {
    const parts = [];
    for await (const part of coming) parts.push(part);
    this.byLog.set(label.log, { label, parts });
  }

  async drop(log: string) {
    this.byLog.delete(log);
  }
}
