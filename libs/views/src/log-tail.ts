import type { Recorded } from '#domain/model/log-state';
import type { ProjectEvent } from '#domain/project/catalogue';

/** A committed event, with its hash and the length of its JSON. */
export interface LoggedEvent {
  event: Recorded<ProjectEvent>;
  hash: string;
  characters: number;
}

const maxCharacters = 4_000_000;

/** The events that this gateway has just appended, so that its follower need not read them back. */
export class LogTail {
  private events: LoggedEvent[] = [];
  private characters = 0;

  add(events: LoggedEvent[]): void {
    const goesOn = this.events.at(-1)?.event.position === events[0]!.event.position - 1;
    if (!goesOn || this.characters > maxCharacters) [this.events, this.characters] = [[], 0];
    for (const logged of events) {
      this.events.push(logged);
      this.characters += logged.characters;
    }
  }

  /** Undefined unless it has the very next event. */
  after(position: number, limit: number): LoggedEvent[] | undefined {
    this.forgetUpTo(position);
    return this.events[0]?.event.position === position + 1 ? this.events.slice(0, limit) : undefined;
  }

  forgetUpTo(position: number): void {
    const passed = position + 1 - (this.events[0]?.event.position ?? Infinity);
    for (const { characters } of this.events.splice(0, Math.max(0, passed))) this.characters -= characters;
  }
}
