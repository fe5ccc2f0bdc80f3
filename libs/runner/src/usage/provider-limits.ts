import { setTimeout as pause } from 'node:timers/promises';

export const defaultLimitWaitSeconds = 60;
const maxWaitMs = 30 * 60_000;
/** A limit can be lifted before its time, as when credit is bought. */
const maxNamedWaitMs = 6 * 3_600_000;
/** A longer wait is a used-up allowance rather than a burst of requests. */
const maxShortWaitMs = 5 * 60_000;

interface Wait {
  since: number;
  until: number;
  refusals: number;
}

/** A wait that has not begun is over: the clock has jumped back. */
const endOf = (wait: Wait | undefined, now: number): number => (wait && wait.since <= now ? wait.until : 0);

/** The runtimes whose providers refuse for now, and when each is tried again. */
export class ProviderLimits {
  private readonly waits = new Map<string, Wait>();

  constructor(private readonly firstWaitMs: number) {}

  /** Undefined unless some runtime is waited for. */
  pausedUntil(now = Date.now()): number | undefined {
    const until = Math.max(...[...this.waits.values()].map((wait) => endOf(wait, now)));
    return until > now ? until : undefined;
  }

  /** Returns the time of the next try. Jobs that run into one limit together share one wait. */
  refused(runtime: string, resetsAt = 0, now = Date.now()): number {
    const wait = this.waits.get(runtime) ?? { since: 0, until: 0, refusals: 0 };
    if (endOf(wait, now) <= now) {
      wait.since = now;
      const doubledMs = Math.min(this.firstWaitMs * 2 ** wait.refusals++, maxWaitMs);
      wait.until = now + Math.max(this.firstWaitMs, doubledMs);
    }
    wait.until = Math.max(wait.until, Math.min(resetsAt, now + maxNamedWaitMs));
    this.waits.set(runtime, wait);
    return wait.until;
  }

  isLongWait(runtime: string, now = Date.now()): boolean {
    return endOf(this.waits.get(runtime), now) > now + maxShortWaitMs;
  }

  served(runtime: string, now = Date.now()): void {
    if (endOf(this.waits.get(runtime), now) <= now) this.waits.delete(runtime);
  }

  /** Resolves when the runtime may be tried, when the signal aborts, or with `onlyShort` when the wait has become long. */
  async waitFor(runtime: string, signal: AbortSignal, onlyShort = false): Promise<void> {
    while (!signal.aborted && !(onlyShort && this.isLongWait(runtime))) {
      const leftMs = endOf(this.waits.get(runtime), Date.now()) - Date.now();
      if (leftMs <= 0) return;
      // In short steps, since a timer stands still while the machine sleeps.
      await pause(Math.min(leftMs, 60_000), undefined, { signal }).catch(() => undefined);
    }
  }
}
