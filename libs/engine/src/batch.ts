import { randomUUID } from 'node:crypto';
import { Refusal } from '#contract/refusal';
import { atOnce, isSteps, type Steps } from '#domain/model/steps';
import { type Receipt, serialize } from '#domain/project/envelope';
import type { LogState } from '#domain/model/log-state';
import type { StoredEvent } from '#store/port';
import { chainHash } from './hashing.js';
import type { Receipts } from './receipts.js';

/** An append cannot be cut into slices, so a batch takes no further work once it has this much. */
const fullAt = { events: 1000, bytes: 1024 * 1024 };
const eventsPerStep = 100;

export interface Work<Answer> {
  /** May run more than once, and must leave nothing behind but recorded events. Its answer must survive JSON. */
  decide: () => Answer | Steps<Answer>;
  /** A read is still answered while the store refuses writes. */
  readOnly?: boolean;
  /** The same for a repeated write, which is then applied once. */
  receiptKey?: string | undefined;
  abridgement?: Abridgement<Answer, unknown> | undefined;
  /** Hears that the write is a repeat, and where in the log the first one ended. */
  onRepeat?: (position: number) => void;
  /** Work whose caller has gone is not decided. */
  signal?: AbortSignal | undefined;
}

/** Lets a receipt leave out of an answer what the log tells anyway. */
export interface Abridgement<Answer, Kept> {
  keep(answer: Answer): Kept;
  restore(kept: Kept): Promise<Answer>;
}

export type Outcome = { answer: unknown } | { error: unknown } | { repeatOf: number };

/** The work of one append: decided against the state, and encoded as it goes. */
export class Batch {
  readonly events: StoredEvent[] = [];
  readonly newReceipts = new Map<string, number>();
  private bytes = 0;

  constructor(
    private readonly state: LogState,
    private readonly headHash: string,
    private readonly receipts: Receipts,
    private readonly maxBytes: number,
  ) {}

  /** Undefined if the work must wait for the next batch. A failed decision leaves no event. */
  *add({ decide, receiptKey: key, abridgement, signal }: Work<unknown>): Steps<Outcome | undefined> {
    if (this.events.length >= fullAt.events || this.bytes >= fullAt.bytes) return undefined;
    yield;
    if (signal?.aborted)
      return { error: new Refusal('UNAVAILABLE', 'The call was canceled before it ran. Nothing changed.') };
    const repeatOf =
      key === undefined
        ? undefined
        : (this.newReceipts.get(key) ?? this.receipts.positionOf(key, this.state.steadyNow));
    if (repeatOf !== undefined) return { repeatOf };

    const start = this.state.position;
    try {
      const decided = decide();
      const answer = isSteps(decided) ? yield* decided : decided;
      if (this.state.position === start) return { answer };
      const receipt =
        key === undefined ? undefined : { key, ...(abridgement ? { kept: abridgement.keep(answer) } : { answer }) };
      const fate = yield* this.encodeNewEvents(receipt);
      if (fate === 'kept') return { answer };
      if (fate === 'too large') {
        const message = `This change is over the store's limit of ${this.maxBytes} bytes for one write. Send it in parts.`;
        throw new Refusal('TOO_LARGE', message);
      }
      this.state.rollBackTo(start);
      return undefined;
    } catch (error) {
      this.state.rollBackTo(start);
      return { error };
    }
  }

  /** For a decision whose events each stand alone: keeps as many as fit, and returns whether that is all of them. */
  addWhatFits(decide: () => void): boolean {
    const start = this.state.position;
    decide();
    const end = this.state.position;
    while (this.state.position > start && atOnce(this.encodeNewEvents(undefined)) !== 'kept') {
      this.state.rollBackTo(start + Math.floor((this.state.position - start) / 2));
    }
    return this.state.position === end;
  }

  private *encodeNewEvents(receipt: Receipt | undefined): Steps<'kept' | 'no room' | 'too large'> {
    const commandId = randomUUID();
    const encoded: StoredEvent[] = [];
    let hash = this.events.at(-1)?.hash ?? this.headHash;
    let bytes = 0;
    for (const event of this.state.uncommitted.slice(this.events.length)) {
      const isLast = event.position === this.state.position;
      const json = serialize(event, { commandId, receipt: isLast ? receipt : undefined });
      hash = chainHash(hash, json);
      bytes += Buffer.byteLength(json);
      encoded.push({ position: event.position, stream: event.stream, revision: event.revision, json, hash });
      if (bytes > this.maxBytes) return 'too large';
      if (encoded.length % eventsPerStep === 0) yield;
    }
    if (this.bytes + bytes > this.maxBytes) return 'no room';

    this.bytes += bytes;
    for (const event of encoded) this.events.push(event);
    if (receipt) this.newReceipts.set(receipt.key, this.state.position);
    return 'kept';
  }
}
