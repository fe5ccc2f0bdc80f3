import type { Recorded } from '#domain/model/log-state';
import type { ProjectEvent } from '#domain/project/catalogue';

/** Something with effects outside Dibs, which follows one project's log: at least once, and in order. */
export interface Reactor<Item = unknown> {
  /** Unique in the installation. Letters, digits and hyphens. */
  name: string;
  /**
   * A batch waits until no item has come for `quietMs`, but no longer than `maxMs` after its first. An event that
   * `promisesMore` breaks the quiet without being an item.
   */
  gather?: { quietMs: number; maxMs: number; promisesMore?(event: ProjectEvent): boolean };
  /** What it needs of an event, or undefined to pass over it. A batch keeps many of these, so they should be small. */
  select(event: Recorded<ProjectEvent>): Item | undefined;
  /**
   * If it rejects, or its gateway dies, it is called again later with the same items, less those that it has passed.
   * The rejection's message is stored and shown, so it must hold no secret.
   */
  react(items: Item[], progress: Progress): Promise<void>;
}

export interface Progress {
  /** Aborts when the lease is lost or the gateway stops. */
  readonly signal: AbortSignal;
  /** Stores that the events up to that position are dealt with. Rejects if the lease is lost. */
  pass(position: number): Promise<void>;
}

/** A failure for which the other side has named the time of the next try. */
export class RetryLater extends Error {
  constructor(
    message: string,
    readonly afterMs: number,
  ) {
    super(message);
  }
}

/** A failure after which no try is made until `Reactors.noteTry` reports a success. */
export class SwitchOff extends Error {}
