import type { QueuedLanding, WaitReason } from '#contract/operations/delivery';
import type { Ruling } from './verdicts.js';

interface Retry {
  atMs: number;
  pauseMs: number;
  /** The commit of the base that failed. Any other ends the pause. */
  failingBase?: string;
}

/** A try that runs no tests is cheap. */
const cheapReasons: WaitReason[] = ['remote-away', 'commit-unreachable', 'base-busy'];
const cheapPauses = { firstMs: 2000, longestMs: 60_000 };
const costlyPauses = { firstMs: 30_000, longestMs: 900_000 };

/** When work that had to wait is tried again. Each pause is twice the last. */
export class Retries {
  private readonly retries = new Map<string, Retry>();

  postpone(work: QueuedLanding, { verdict, base }: Ruling<QueuedLanding>): void {
    const reason = verdict.result === 'waiting' ? verdict.reason : undefined;
    const { firstMs, longestMs } = reason && cheapReasons.includes(reason) ? cheapPauses : costlyPauses;
    const doubled = 2 * (this.retries.get(keyOf(work))?.pauseMs ?? 0);
    const pauseMs = Math.min(Math.max(firstMs, doubled), longestMs);
    const failingBase = reason === 'base-failing' || reason === 'command-missing' ? base?.commit : undefined;
    this.retries.set(keyOf(work), { atMs: performance.now() + pauseMs, pauseMs, failingBase });
  }

  /** Whether its pause had ended at `timeMs`. It asks for the base's commit only where that matters. */
  async isDue(work: QueuedLanding, timeMs: number, baseCommit: () => Promise<string | undefined>): Promise<boolean> {
    const retry = this.retries.get(keyOf(work));
    if (!retry || retry.atMs <= timeMs) return true;
    return retry.failingBase !== undefined && retry.failingBase !== ((await baseCommit()) ?? retry.failingBase);
  }
}

/** The same commit, handed over again, starts afresh. */
export function keyOf({ identifier, since }: QueuedLanding): string {
  return `${identifier} ${since}`;
}
