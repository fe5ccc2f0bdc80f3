import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { readRecord, rethrowBugs, writeRecord } from '#workspace/files';
import { isRunning, type ProcessRef, processRef } from '#workspace/worktrees/processes';

/** What the watcher leaves for the repository's other proxies. */
export interface WatchState {
  watcher: ProcessRef;
  /** When it last began or ended a pass. */
  seenAtMs: number;
  /** Between two passes. */
  pauseMs: number;
  /** When all worktrees were last reported, and how long that took. */
  reportedAtMs?: number;
  reportMs: number;
  /** That report had no news, and no agent has pulled or checkpointed since. */
  isStill?: boolean;
  /** The commits of the issues' bases, where holders are told that a base has moved. */
  bases?: string;
}

export const usualPauseMs = 15_000;
export const longestStillPauseMs = 60_000;
/** While nothing changes, looking at the worktrees takes about a hundredth of the time. */
const stillPausePerWork = 100;

/** The clock may have been set back. */
const ageOf = (timeMs = 0): number => Math.abs(Date.now() - timeMs);

/** A watcher that has not been seen for this long is taken to be frozen. */
const patienceMs = ({ pauseMs, reportMs }: WatchState): number => 1.1 * pauseMs + reportMs;

/**
 * Chooses one watcher among a repository's proxies. There is no lock that a frozen process could keep: two that begin
 * at once only do one pass twice.
 */
export class SharedWatch {
  private readonly file: string;

  /** Proxies share a watcher only if they agree in `kind`. */
  constructor(commonDir: string, kind: unknown[]) {
    const name = createHash('sha256').update(JSON.stringify(kind)).digest('hex').slice(0, 16);
    this.file = join(commonDir, 'dibs', 'watchers', `${name}.json`);
  }

  /** Undefined unless the watcher lives. */
  read(): WatchState | undefined {
    const state = readRecord<WatchState>(this.file);
    return isRunning(state?.watcher) ? state : undefined;
  }

  /** Whether this process is to make the next pass. If so, it is on record as the watcher. */
  takeTurn(): boolean {
    const state = this.read();
    if (state && state.watcher.pid !== process.pid && ageOf(state.seenAtMs) < patienceMs(state)) return false;
    this.write({ pauseMs: usualPauseMs, reportMs: 0, ...state, watcher: processRef(), seenAtMs: Date.now() });
    return true;
  }

  /** After a pass that failed, since another proxy may not have this one's trouble. */
  giveUpTurn(): void {
    if (this.read()?.watcher.pid === process.pid) this.note({ seenAtMs: 0 });
  }

  note(change: Partial<WatchState>): void {
    const state = this.read();
    if (state) this.write({ ...state, ...change });
  }

  /** For the other proxies: until the watcher's next pass has ended, or is overdue. They must not all wake at once. */
  waitMs(): number {
    const state = this.read();
    return state ? Math.max(0, patienceMs(state) - ageOf(state.seenAtMs)) + (Math.random() * state.pauseMs) / 10 : 0;
  }

  /** Whether the watcher's pass must look at the worktrees. */
  isReportDue(): boolean {
    const state = this.read();
    if (!state?.isStill) return true;
    // The pass that comes nearest to that time makes the report.
    const stillPauseMs = Math.min(longestStillPauseMs, stillPausePerWork * state.reportMs);
    return ageOf(state.reportedAtMs) + state.pauseMs / 2 >= stillPauseMs;
  }

  /** Whether a pull may rest on the last report. */
  isReportFresh(): boolean {
    const state = this.read();
    return state !== undefined && ageOf(state.reportedAtMs) < patienceMs(state) + state.pauseMs / 5;
  }

  endStillness(): void {
    if (this.read()?.isStill) this.note({ isStill: false });
  }

  private write(state: WatchState): void {
    try {
      writeRecord(this.file, state);
    } catch (error) {
      // Where nothing can be written, each proxy watches for itself.
      rethrowBugs(error);
    }
  }
}
