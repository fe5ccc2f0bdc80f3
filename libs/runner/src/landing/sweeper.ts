import { readQueue } from '#agent/delivery/landings';
import type { JobSummary } from '#contract/operations/jobs';
import { fetchRemote } from '#workspace/repository/base';
import { type Outcome, patience, type RunnerContext } from '../context.js';
import { closeMerged, removeIfFinished } from './close.js';
import { Lander, type Scope } from './lander.js';
import { jobsLackingPullRequest, retryPullRequest } from './pull-request-retry.js';

/** The pause after a failed try at a pull request doubles. */
const firstPauseMs = 10_000;
const longestPauseMs = 120_000;

/** Looks after the issues that await landing, for as long as a runner or a background lander runs. */
export class Sweeper {
  readonly lander: Lander;
  /** By commit. */
  private readonly retries = new Map<string, { atMs: number; pauseMs: number }>();
  /** By issue. A wait that goes on is told once. */
  private readonly lastWaits = new Map<string, string>();

  constructor(
    private readonly context: RunnerContext,
    private readonly onOutcome: (outcome: Outcome) => void,
    scope: Scope = {},
  ) {
    this.lander = new Lander(context, scope, (outcome) => this.report(outcome));
  }

  /** Closes what is in the base, and if it lands, lands the rest. Resolves to whether the queue changed. */
  async sweep(signal: AbortSignal): Promise<boolean> {
    const { context } = this;
    const queue = await readQueue(context.client, signal);
    if (queue.landings.length === 0 && !this.lander.watch.isWatching) return false;
    const offline = await fetchRemote(context.repository, patience(signal));
    signal.throwIfAborted();
    const closed = await closeMerged(context.client, context.repository, queue);
    for (const identifier of closed) {
      this.lander.watch.forget(identifier);
      await removeIfFinished(context, identifier);
      this.report({ identifier, outcome: 'merged', message: 'Its work is in the base, so it is done.' });
    }
    if (context.options.delivery === 'pull-request') await this.openPullRequests(offline, signal);
    const hasLanded = context.options.delivery === 'land' && (await this.lander.drain(signal));
    return hasLanded || closed.length > 0;
  }

  private async openPullRequests(offline: string | undefined, signal: AbortSignal): Promise<void> {
    for (const job of await jobsLackingPullRequest(this.context.client, signal)) {
      if (performance.now() < (this.retries.get(job.commit!)?.atMs ?? 0)) continue;
      if (offline) this.report({ identifier: job.identifier, outcome: 'awaiting-landing', message: offline });
      else {
        this.report(await retryPullRequest(this.context, job, signal));
        this.postpone(job);
      }
    }
  }

  private postpone({ commit }: JobSummary): void {
    const pauseMs = Math.min(2 * (this.retries.get(commit!)?.pauseMs ?? firstPauseMs / 2), longestPauseMs);
    this.retries.set(commit!, { atMs: performance.now() + pauseMs, pauseMs });
  }

  private report(outcome: Outcome): void {
    const { identifier, message } = outcome;
    if (outcome.outcome !== 'awaiting-landing') this.lastWaits.delete(identifier);
    else if (this.lastWaits.get(identifier) === message) return;
    else this.lastWaits.set(identifier, message);
    this.onOutcome(outcome);
  }
}
