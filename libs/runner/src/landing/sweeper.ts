import type { JobSummary } from '#contract/operations/jobs';
import { fetchRemote } from '#workspace/repository/base';
import { type Outcome, patience, type RepositoryContext } from '../repository-context.js';
import { landAwaiting } from './awaiting.js';
import { awaitingLanding, closeMerged, removeIfFinished } from './close.js';
import { lacksPullRequest, retryPullRequest } from './pull-request-retry.js';

/** Each try costs a run of the tests, so the pause after a failed one doubles. */
const firstPauseMs = 10_000;
const longestPauseMs = 120_000;

/** Looks after the issues that await landing, for as long as a runner runs. */
export class Sweeper {
  /** By commit. */
  private readonly retries = new Map<string, { atMs: number; pauseMs: number }>();
  private wasOffline = false;

  constructor(
    private readonly context: RepositoryContext,
    private readonly report: (outcome: Outcome) => void,
  ) {}

  /** Closes what is in the base, and with `--land` lands the rest. Resolves to whether the queue changed. */
  async sweep(signal: AbortSignal): Promise<boolean> {
    const { context } = this;
    const jobs = await awaitingLanding(context.client, signal);
    if (jobs.length === 0) return false;
    const offline = await fetchRemote(context.repository, patience(signal));
    signal.throwIfAborted();
    const closed = await closeMerged(context.client, context.repository, jobs);
    for (const identifier of closed) {
      await removeIfFinished(context, identifier);
      this.report({ identifier, outcome: 'merged', message: 'Its work is in the base, so it is done.' });
    }
    const due = jobs.filter((job) => !closed.includes(job.identifier) && this.isDue(job));
    if (offline && !this.wasOffline)
      for (const { identifier } of due) this.report({ identifier, outcome: 'awaiting-landing', message: offline });
    this.wasOffline = offline !== undefined;

    let hasChanged = closed.length > 0;
    for (const job of offline ? [] : due) {
      const outcome = await (context.options.delivery === 'land' ? landAwaiting : retryPullRequest)(
        context,
        job,
        signal,
      );
      if (outcome.outcome === 'awaiting-landing') this.postpone(job, outcome);
      else hasChanged = true;
      this.report(outcome);
    }
    return hasChanged;
  }

  private isDue(job: JobSummary): boolean {
    const { delivery } = this.context.options;
    const isOwed = delivery === 'land' || (delivery === 'pull-request' && lacksPullRequest(job));
    return isOwed && Date.now() >= (this.retries.get(job.commit!)?.atMs ?? 0);
  }

  private postpone({ commit }: JobSummary, { reason }: Outcome): void {
    const doubled = 2 * (this.retries.get(commit!)?.pauseMs ?? firstPauseMs / 2);
    const pauseMs = reason ? longestPauseMs : Math.min(doubled, longestPauseMs);
    this.retries.set(commit!, { atMs: Date.now() + pauseMs, pauseMs });
  }
}
