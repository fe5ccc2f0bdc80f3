/** One event as it is stored. A store never looks inside `json`, and returns it byte for byte. */
export interface StoredEvent {
  /** Gapless within its log, from 1. */
  position: number;
  stream: string;
  /** Gapless within its stream, from 1. */
  revision: number;
  json: string;
  /** SHA-256, in hex, of the previous event's hash followed by `json`. */
  hash: string;
}

/** The last event of a log, or 0 and '' for an empty one. */
export type Head = Pick<StoredEvent, 'position' | 'hash'>;

export interface Pulse {
  /** The store's time, in milliseconds since 1970. */
  now: number;
  /** When the latest period ended in which no gateway sent a pulse. */
  resumedAt: number;
}

/** Gateways pulse several times within this span, so a longer silence means that none could commit. */
export const outageGapMs = 2000;

/** A record that was never written has version 0. One that was erased keeps counting. */
export interface VersionedRecord {
  version: number;
  value: string | null;
}

/**
 * Bounded values that change in place: secrets, diffs, and reactors' positions and leases. They are as durable as the
 * logs, but have no history and are in no export.
 */
export interface RecordStore {
  /** It includes every acknowledged write. A key is made of letters, digits and hyphens. */
  read(key: string): Promise<VersionedRecord>;
  /**
   * Stores a JSON text, or erases with null, and raises the version by one. False if the version was not the expected
   * one. Rejects with StoreUnavailable or OutcomeUnknown.
   */
  write(key: string, expectedVersion: number, value: string | null): Promise<boolean>;
}

export interface EventStore {
  readonly records: RecordStore;
  /** True when no other process can append, so that what this one has folded is always current. */
  readonly exclusive: boolean;
  /** The most `json` bytes that one append may hold. */
  readonly maxAppendBytes: number;
  /**
   * Appends all of the events or none, and resolves once they are durable. Their positions and revisions are the
   * expectation: each must be the next of its log and of its stream. `follows` is the hash of the event before
   * them, or '' at the start: after a store has lost a commit, another event may stand at that position.
   * Rejects with AppendConflict, StoreUnavailable or OutcomeUnknown.
   */
  append(log: string, events: readonly StoredEvent[], follows: string): Promise<void>;
  /** The position of the last event, or 0. */
  head(log: string): Promise<number>;
  headWithHash(log: string): Promise<Head>;
  /** The heads of many logs, in the same order. */
  heads(logs: readonly string[]): Promise<Head[]>;
  /** Up to `limit` events in order. It may return fewer to bound memory, but none only at the head. */
  read(log: string, afterPosition: number, limit: number): Promise<StoredEvent[]>;
  /** The events at those positions, in any order. */
  readAt(log: string, positions: readonly number[]): Promise<StoredEvent[]>;
  /** Like `read`, for one stream. It includes every acknowledged append. */
  readStream(log: string, stream: string, afterRevision: number, limit: number): Promise<StoredEvent[]>;
  /** The logs that hold an event, sorted. */
  logs(): Promise<string[]>;
  /** Hints that another process appended to a log. Hints may be lost, so readers poll as well. */
  watch(listener: (log: string) => void): void;
  /** Rejects, with the cause, if an append would fail now. It changes no log. */
  checkWritable(): Promise<void>;
  /** Records that a gateway is able to commit now. */
  pulse(): Promise<Pulse>;
  close(): Promise<void>;
}

/** The log or a stream is not where the append expected it. Nothing was written. */
export class AppendConflict extends Error {
  constructor(
    readonly subject: string,
    readonly expected: number,
    readonly actual: number,
  ) {
    super(
      actual === expected
        ? `${subject} has another event at ${actual} than the append follows`
        : `${subject} is at ${actual}, not at ${expected}`,
    );
  }
}

/** The store cannot be reached or cannot take the write. Nothing was written. */
export class StoreUnavailable extends Error {}

/** The append was sent and its answer was lost: it may or may not have been written. */
export class OutcomeUnknown extends Error {}

/** The store cannot be opened as it is. The message says what to do. */
export class StoreRefused extends Error {}

/** Reads a log from a position to its head, a page at a time. */
export async function* pagesOf(store: EventStore, log: string, afterPosition = 0): AsyncGenerator<StoredEvent[]> {
  for (let position = afterPosition; ;) {
    const page = await store.read(log, position, 1000);
    if (page.length === 0) return;
    yield page;
    position += page.length;
  }
}

/** Whether the log no longer holds that event. Only a shared store can lose one under a running gateway. */
export async function hasLost(store: EventStore, log: string, { position, hash }: Head): Promise<boolean> {
  if (store.exclusive || position === 0) return false;
  return (await store.readAt(log, [position]))[0]?.hash !== hash;
}

/** How many of the first events it takes to pass that length, or all of them. */
export function countToFill(events: StoredEvent[], maxCharacters: number): number {
  let characters = 0;
  const last = events.findIndex(({ json }) => (characters += json.length) > maxCharacters);
  return last < 0 ? events.length : last + 1;
}
