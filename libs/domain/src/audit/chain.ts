import type { LogHead } from '#contract/operations/audit';
import type { Recorded } from '../model/log-state.js';
import { deserialize, NewerEventVersion } from '../project/envelope.js';

/** An event as a store or an export holds it. A store also has columns that repeat its place. */
export interface Link extends Partial<Pick<Recorded, 'position' | 'stream' | 'revision'>> {
  json: string;
  hash: string;
}

export type ChainHash = (previousHash: string, json: string) => string;

/** Follows one log's hashes, positions and revisions. */
export class Chain {
  /** The last event that was in order. */
  readonly head: LogHead;
  private readonly revisions = new Map<string, number>();

  constructor(
    log: string,
    private readonly chainHash: ChainHash,
  ) {
    this.head = { log, position: 0, hash: '' };
  }

  /** Returns the event, or what is wrong with it. Throws NewerEventVersion. */
  add(link: Link): Recorded | string {
    const position = this.head.position + 1;
    if ((link.position ?? position) !== position) return 'is missing';
    if (this.chainHash(this.head.hash, link.json) !== link.hash)
      return 'does not match its hash: it was changed, or an event before it was added or removed';
    const event = eventIn(link.json);
    if (!event) return 'is not an event';
    const { stream, revision } = event;
    if (event.position !== position) return `says that it is event ${event.position}`;
    if (revision !== (this.revisions.get(stream) ?? 0) + 1) return `is not the next revision of ${stream}`;
    if ((link.stream ?? stream) !== stream || (link.revision ?? revision) !== revision)
      return 'is stored under another stream or revision than its own';
    this.revisions.set(stream, revision);
    [this.head.position, this.head.hash] = [position, link.hash];
    return event;
  }
}

function eventIn(json: string): Recorded | undefined {
  try {
    const event = deserialize(json);
    const hasParts = [event.type, event.stream, event.actor.member].every((part) => typeof part === 'string');
    return hasParts && typeof event.data === 'object' && event.data !== null && event.at >= 0 ? event : undefined;
  } catch (error) {
    if (error instanceof NewerEventVersion) throw error;
    return undefined;
  }
}
