import type { Actor } from '#contract/results';
import {
  type ClockCorrected,
  clockCorrected,
  type Correction,
  correctionOf,
  isClockCorrected,
  type Jump,
  sizeOf,
} from './clock.js';
import type { Instant } from './time.js';

export interface DomainEvent {
  type: string;
  data: object;
}

/** An event with its place in a log. */
export type Recorded<Event extends DomainEvent = DomainEvent> = Event & {
  position: number;
  stream: string;
  revision: number;
  at: Instant;
  actor: Actor;
};

const maxTouchedStreams = 50_000;

export type Undo = () => void;

/** The actor of what nobody asked for, such as a lapse. */
export const systemActor: Actor = { member: 'dibs', keyId: null, session: null };

/**
 * The fold of one log. New events take effect at once, so that each decision sees those before it, and they can be
 * taken back until they are committed.
 */
export abstract class LogState<Event extends DomainEvent = DomainEvent> {
  position = 0;
  /** It runs backwards only after a jump of the clock. */
  now: Instant = 0;
  /** The time of the last committed event. */
  committedAt: Instant = 0;
  /** Oldest first. Never changed in place. */
  corrections: readonly Correction[] = [];
  /** The sum of their jumps. */
  protected correctedMs = 0;
  readonly uncommitted: Recorded<Event>[] = [];
  private readonly undoSteps: Undo[] = [];
  protected readonly revisions = new Map<string, number>();
  private touchedStreams: Set<string> | undefined;

  protected abstract readonly clockStream: string;

  protected abstract fold(event: Recorded<Exclude<Event, ClockCorrected>>): Undo;

  /** Moves the times that the state holds. */
  protected abstract retime(correction: Correction): Undo;

  /** `now` without the jumps. Only the span between two such times means anything. */
  get steadyNow(): number {
    return this.steady(this.now);
  }

  /** For a time since the last correction. */
  steady(at: Instant): number {
    return at - this.correctedMs;
  }

  advanceTo(now: Instant): void {
    this.now = Math.max(this.now, now);
  }

  /** For a clock that has gone back, though not behind the log. */
  turnBackTo(now: Instant): void {
    this.now = Math.max(this.committedAt, now);
  }

  correctClock(jump: Jump): void {
    this.add(this.clockStream, clockCorrected(jump, this.corrections) as Event, systemActor, jump.to);
  }

  /** Folds an event that is already in the store. */
  replay(event: Recorded<Event>): void {
    this.now = Math.max(this.now, event.at);
    this.apply(event);
    this.committedAt = event.at;
  }

  /** Folds a new event, and returns its position. */
  record(stream: string, event: Event, actor: Actor): number {
    return this.add(stream, event, actor, this.now);
  }

  rollBackTo(position: number): void {
    while (this.position > position) {
      const event = this.uncommitted.pop()!;
      this.undoSteps.pop()!();
      this.setRevision(event.stream, event.revision - 1);
      this.touch(event.stream);
      this.position--;
    }
  }

  markCommitted(): void {
    this.committedAt = this.uncommitted.at(-1)?.at ?? this.committedAt;
    this.uncommitted.length = 0;
    this.undoSteps.length = 0;
  }

  /** Finds out what a decision would give, and keeps none of its events. */
  dryRun<Answer>(decide: () => Answer): Answer {
    const start = this.position;
    try {
      return decide();
    } finally {
      this.rollBackTo(start);
    }
  }

  /**
   * The streams whose events were folded or taken back since the last call, for one view that is brought up to date
   * only when someone asks. Undefined at the first call, and if there were too many to remember.
   */
  takeTouchedStreams(): Set<string> | undefined {
    const touched = this.touchedStreams;
    this.touchedStreams = new Set();
    return touched;
  }

  protected revisionOf(stream: string): number {
    return this.revisions.get(stream) ?? 0;
  }

  protected setRevision(stream: string, revision: number): void {
    this.revisions.set(stream, revision);
  }

  protected setCorrections(corrections: readonly Correction[]): void {
    this.corrections = corrections;
    this.correctedMs = corrections.reduce((sum, jump) => sum + sizeOf(jump), 0);
  }

  private add(stream: string, event: Event, actor: Actor, at: Instant): number {
    const revision = this.revisionOf(stream) + 1;
    const recorded = { position: this.position + 1, stream, revision, at, actor, ...event };
    this.undoSteps.push(this.apply(recorded));
    this.uncommitted.push(recorded);
    return recorded.position;
  }

  private foldCorrection(correction: Correction): Undo {
    const { now, corrections } = this;
    this.now = correction.to;
    this.setCorrections([...corrections, correction]);
    const undo = this.retime(correction);
    // Any issue may have changed.
    this.touchedStreams = undefined;
    return () => {
      undo();
      this.setCorrections(corrections);
      this.now = now;
      this.touchedStreams = undefined;
    };
  }

  private apply(event: Recorded<Event>): Undo {
    const undo = isClockCorrected(event)
      ? this.foldCorrection(correctionOf(event))
      : this.fold(event as Recorded<Exclude<Event, ClockCorrected>>);
    this.position = event.position;
    this.setRevision(event.stream, event.revision);
    this.touch(event.stream);
    return undo;
  }

  private touch(stream: string): void {
    if (this.touchedStreams?.add(stream).size === maxTouchedStreams) this.touchedStreams = undefined;
  }
}

/** Sets or, with `undefined`, deletes an entry, and returns the way back. */
export function put<Key, Value>(map: Map<Key, Value>, key: Key, value: Value | undefined): Undo {
  const before = map.get(key);
  if (value === undefined) map.delete(key);
  else map.set(key, value);
  return () => put(map, key, before);
}

export function together(steps: Undo[]): Undo {
  return () => steps.toReversed().forEach((undo) => undo());
}
