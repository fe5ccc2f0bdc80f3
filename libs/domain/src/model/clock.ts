import { type Instant, iso } from './time.js';

// What a jump of the clock means for the times that a log's state holds. A time is one of three kinds:
// a deadline keeps the time that is left, a start keeps its age, and a date goes by the calendar.

/** A smaller step, as NTP makes them, is no jump: it is waited out or let pass. */
export const clockToleranceMs = 5000;

/** The clock read `to` at the moment when it should have read `from`. */
export interface Jump {
  from: Instant;
  to: Instant;
}

export interface Correction extends Jump {
  position: number;
  /** The earlier jump that this one takes back. The clock was wrong between the two. */
  undoes: Jump | undefined;
}

type StoredJump = Record<keyof Jump, string>;

export interface ClockCorrected {
  type: 'ClockCorrected';
  data: StoredJump & { undoes?: StoredJump };
}

/** A date, and what it was before a jump back pulled it in. That is kept in case the clock was the one at fault. */
export interface Dated {
  at: Instant;
  before?: Instant | undefined;
}

export const sizeOf = ({ from, to }: Jump): number => to - from;

export function isClockCorrected<Event extends { type: string }>(event: Event): event is Event & ClockCorrected {
  return event.type === 'ClockCorrected';
}

export function clockCorrected(jump: Jump, earlier: readonly Correction[]): ClockCorrected {
  const stored = ({ from, to }: Jump): StoredJump => ({ from: iso(from), to: iso(to) });
  const undone = jumpsInDoubt(earlier, jump.from).find((doubted) => takesBack(jump, doubted));
  return { type: 'ClockCorrected', data: { ...stored(jump), ...(undone && { undoes: stored(undone) }) } };
}

export function correctionOf({ position, data }: ClockCorrected & { position: number }): Correction {
  const parsed = ({ from, to }: StoredJump): Jump => ({ from: Date.parse(from), to: Date.parse(to) });
  return { position, ...parsed(data), undoes: data.undoes && parsed(data.undoes) };
}

/** A jump is believed once the clock has run on for as long as it was. */
export const isDoubted = (jump: Jump, now: Instant): boolean => now - jump.to <= Math.abs(sizeOf(jump));

/** The jumps that may yet be taken back, largest first. */
export function jumpsInDoubt(corrections: readonly Correction[], now: Instant): Jump[] {
  const length = (jump: Jump): number => Math.abs(sizeOf(jump));
  return corrections
    .slice(corrections.findLastIndex(({ undoes }) => undoes) + 1)
    .filter((jump) => isDoubted(jump, now))
    .sort((a, b) => length(b) - length(a));
}

function takesBack(jump: Jump, earlier: Jump): boolean {
  return sizeOf(jump) / sizeOf(earlier) <= -0.5 && jump.to >= earlier.from - clockToleranceMs;
}

export function movedDeadline(at: Instant, jump: Jump): Instant {
  return at + sizeOf(jump);
}

/** A start that a jump back leaves in the past stays: the clock may have gone ahead unseen after it. */
export function movedStart(at: Instant, correction: Pick<Correction, keyof Jump | 'undoes'>): Instant {
  const stays = sizeOf(correction) < 0 && at <= correction.to && !correction.undoes;
  return stays ? at : at + sizeOf(correction);
}

export function movedDate(date: Dated, { to, undoes }: Correction): Dated {
  if (undoes && date.at >= undoes.to) {
    const restored = sizeOf(undoes) < 0 ? date.before : undefined;
    return { at: Math.min(restored ?? date.at - sizeOf(undoes), to) };
  }
  return date.at > to ? { at: to, before: date.at } : date;
}

/** `movedDate` changes no date before this one. */
export function earliestMovedDate({ from, to, undoes }: Correction): Instant {
  return Math.min(undoes?.to ?? Infinity, to < from ? to : Infinity);
}

/** When an event happened, as far as the corrections after it tell. Unlike its own time, that never falls along a log. */
export function dateOf(event: { position: number; at: Instant }, corrections: readonly Correction[]): Instant {
  return corrections.filter(({ position }) => position > event.position).reduce<Dated>(movedDate, { at: event.at }).at;
}
