import { jsonBytes } from '#contract/bytes';
import { type EventsOf, eventType } from '../model/events.js';
import { put, type Recorded, type Undo } from '../model/log-state.js';
import type { Instant } from '../model/time.js';
import { quote } from '../model/words.js';

export const messageEvents = {
  MessageSent: eventType<{ to: string; address: string; body: string }>({
    version: 1,
    texts: ['body'],
    words: ({ to, body }) => `wrote to ${to}: ${quote(body)}`,
  }),
  MessagesRead: eventType<{ addresses: string[]; upTo: number }>({
    version: 1,
    words: ({ upTo }) => `read messages up to event ${upTo}`,
  }),
};

export interface Letter {
  address: string;
  position: number;
  at: Instant;
  sender: string | null;
  bytes: number;
}

/** Where each message is in the log, and how far each agent session has read. Bodies stay in the log. */
export class Mailboxes {
  readonly letters: Letter[] = [];
  readonly lettersByAddress = new Map<string, Letter[]>();
  /** By session and address. */
  readonly readMarks = new Map<string, number>();
  /** The same letters, by sending session and address. */
  private readonly lettersBySender = new Map<string, Letter[]>();

  readUpTo(session: string, address: string): number {
    return this.readMarks.get(`${session} ${address}`) ?? 0;
  }

  fold(event: Recorded<EventsOf<typeof messageEvents>>): Undo {
    if (event.type === 'MessagesRead') {
      const { addresses, upTo } = event.data;
      const steps = addresses.map((address) => put(this.readMarks, `${event.actor.session} ${address}`, upTo));
      return () => steps.forEach((undo) => undo());
    }
    const { position, at, actor, data } = event;
    return this.add({ address: data.address, position, at, sender: actor.session, bytes: jsonBytes(data.body) });
  }

  add(letter: Letter): Undo {
    const { address } = letter;
    this.letters.push(letter);
    const steps = [
      () => this.letters.pop(),
      append(this.lettersByAddress, address, letter),
      append(this.lettersBySender, `${letter.sender} ${address}`, letter),
    ];
    return () => steps.forEach((undo) => undo());
  }

  /** Every letter keeps its age through a jump of the clock, so their times still rise along each list. */
  moveBy(ms: number): Undo {
    for (const letters of [this.letters, ...this.lettersByAddress.values(), ...this.lettersBySender.values()])
      letters.forEach((letter, index) => (letters[index] = { ...letter, at: letter.at + ms }));
    return () => this.moveBy(-ms);
  }

  sentBy(session: string, address: string): Letter[] {
    return this.lettersBySender.get(`${session} ${address}`) ?? [];
  }
}

function append(lists: Map<string, Letter[]>, key: string, letter: Letter): Undo {
  const letters = lists.get(key) ?? [];
  lists.set(key, letters);
  letters.push(letter);
  return () => {
    letters.pop();
    if (letters.length === 0) lists.delete(key);
  };
}
