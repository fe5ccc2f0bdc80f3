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
  position: number;
  at: Instant;
  sender: string | null;
  bytes: number;
}

/** Where each message is in the log, and how far each agent session has read. Bodies stay in the log. */
export class Mailboxes {
  readonly lettersByAddress = new Map<string, Letter[]>();
  /** By session and address. */
  readonly readMarks = new Map<string, number>();

  readUpTo(session: string, address: string): number {
    return this.readMarks.get(`${session} ${address}`) ?? 0;
  }

  fold(event: Recorded<EventsOf<typeof messageEvents>>): Undo {
    if (event.type === 'MessagesRead') {
      const { addresses, upTo } = event.data;
      const steps = addresses.map((address) => put(this.readMarks, `${event.actor.session} ${address}`, upTo));
      return () => steps.forEach((undo) => undo());
    }
    const letters = this.lettersByAddress.get(event.data.address) ?? [];
    this.lettersByAddress.set(event.data.address, letters);
    letters.push({
      position: event.position,
      at: event.at,
      sender: event.actor.session,
      bytes: jsonBytes(event.data.body),
    });
    return () => {
      letters.pop();
      if (letters.length === 0) this.lettersByAddress.delete(event.data.address);
    };
  }
}
