import { setTimeout as pause } from 'node:timers/promises';
import type { DibsClient } from '#contract/client';
import { whyEmpty } from '#contract/empty-pull';
import type { HoldReason } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import { noteGrant } from '#workspace/worktrees/start';
import type { Agent } from './commands/presets.js';
import type { Allowance } from './jobs/agent-runs.js';
import type { Assignment } from './jobs/briefs.js';
import type { Hold } from './jobs/claim.js';
import { Job } from './jobs/job.js';
import { type Taken, takeOver } from './jobs/take.js';
import { Sweeper } from './landing/sweeper.js';
import type { Admission, Slot } from './machine/admission.js';
import type { Staff } from './org/staff.js';
import { defaultLimitWaitSeconds, ProviderLimits } from './usage/provider-limits.js';
import { RunBudget, type RunLimits } from './usage/run-budget.js';
import { waitForWork } from './waiting.js';
import type { Outcome, RunnerContext } from './context.js';

export interface RunOrder {
  staff: Staff;
  jobs: number;
  untilEmpty: boolean;
  /** Run this issue alone, once. */
  issue?: string;
  labels?: string[];
  limits?: RunLimits;
  /** The first wait at a provider's usage limit. */
  limitWaitSeconds?: number;
  /** Is called once the first look at the queue, and its claim, have gone well. */
  onUnderWay?: () => void;
  /** Reads all of what a grant may have cut. */
  assignmentOf: (grant: Taken) => Promise<Assignment>;
  onOutcome: (outcome: Outcome) => void;
}

const idleMs = 2000;
const sweepEveryMs = 15_000;
/** So many issues in a row held for one reason point at a command, not at the issues. */
const maxHoldsInARow = 3;

/** Keeps up to `jobs` jobs going in one repository. */
export class Runner {
  readonly jobs = new Set<Job>();
  /** Why no further job starts at the moment. */
  waitingFor = '';
  readonly budget: RunBudget;
  readonly providers: ProviderLimits;
  private readonly allowance: Allowance;
  private readonly tasks = new Set<Promise<void>>();
  private readonly stopping = new AbortController();
  private readonly sweeper: Sweeper;
  private nap = new AbortController();
  private failure: Error | undefined;
  private holds: HoldReason[] = [];
  private sweeping: Promise<boolean> | undefined;
  private sweptAt = -Infinity;
  private hasTakenNamed = false;
  /** Whether a job has left work for the next sweep. */
  private hasParked = false;

  constructor(
    private readonly context: RunnerContext,
    private readonly admission: Admission,
    private readonly order: RunOrder,
  ) {
    this.sweeper = new Sweeper(context, order.onOutcome, { identifier: order.issue });
    this.budget = new RunBudget(order.limits ?? {}, context.say, order.issue === undefined ? order.jobs : 1);
    this.providers = new ProviderLimits(1000 * (order.limitWaitSeconds ?? defaultLimitWaitSeconds));
    // A named issue is meant for this worker, so it waits with it.
    const givenBack = order.issue === undefined ? new Map() : undefined;
    this.allowance = { budget: this.budget, providers: this.providers, givenBack };
  }

  /** Every job saves its work and gives its issue back. `run` then rejects with the failure, if there is one. */
  stop(failure?: unknown): void {
    if (!this.stopping.signal.aborted) this.failure = failure as Error | undefined;
    this.stopping.abort();
    this.nap.abort();
    for (const job of this.jobs) job.interrupt(this.budget.spent.aborted ? this.budget.end?.message : undefined);
  }

  async run(): Promise<void> {
    const { minutes } = this.budget.limits;
    const endOfTime = (): void => {
      this.budget.reach('minutes');
      this.stop();
    };
    const timer = minutes === undefined ? undefined : setTimeout(endOfTime, 60_000 * minutes);
    do {
      this.hasTakenNamed = false;
      await this.dispatch().catch((error: unknown) => this.stop(error));
      await Promise.all([...this.tasks, this.sweeping]);
    } while (await this.landNamed().catch((error: unknown) => this.stop(error)));
    clearTimeout(timer);
    if (this.failure) throw this.failure;
  }

  /** Sees the one named issue through the merge queue. Resolves to whether it came back for a fix round. */
  private async landNamed(): Promise<boolean> {
    const { client, options } = this.context;
    const { signal } = this.stopping;
    const identifier = this.order.issue;
    if (identifier === undefined || options.delivery !== 'land' || !this.hasParked || signal.aborted) return false;
    this.hasParked = false;
    if ((await client.call('get_settings', {}, signal)).settings.delivery === 'manual') return false;
    await this.sweeper.lander.drain(signal);
    const { job } = await client.call('get_job', { identifier }, signal);
    return job?.state === 'queued' && !this.budget.spent.aborted;
  }

  private async dispatch(): Promise<void> {
    const { issue, untilEmpty, jobs } = this.order;
    while (!this.stopping.signal.aborted && !this.hasTakenNamed) {
      this.nap = new AbortController();
      const wasIdle = this.tasks.size === 0 && !this.sweeping;
      const found = this.tasks.size < jobs ? await this.startOne() : 'no room';
      this.order.onUnderWay?.();
      if (found === 'started') continue;
      if ((found === 'spent' || (found === 'empty' && untilEmpty)) && wasIdle) {
        if (await this.sweep()) continue;
        return;
      }
      if (issue === undefined && (this.hasParked || performance.now() >= this.sweptAt + sweepEveryMs))
        void this.sweep();
      const { signal } = this.nap;
      await (found === 'empty' ? this.waitForWork(signal) : pause(idleMs, undefined, { signal })).catch(
        (error: unknown) => {
          if (!signal.aborted) throw error;
        },
      );
    }
  }

  /** Until the next sweep at the latest. One that is under way ends the wait itself. */
  private waitForWork(signal: AbortSignal): Promise<void> {
    const maxMs = this.sweeping ? Infinity : this.sweptAt + sweepEveryMs - performance.now();
    const filter = { kind: 'work' as const, labels: this.order.labels };
    return waitForWork(this.context.client, filter, { signal, maxMs, isOverHere: () => this.admission.hasOrphans() });
  }

  private sweep(): Promise<boolean> {
    if (!this.sweeping) this.hasParked = false;
    return (this.sweeping ??= this.sweeper
      .sweep(this.stopping.signal)
      .catch((error: unknown) => Boolean(this.stop(error)))
      .finally(() => {
        this.sweeping = undefined;
        this.sweptAt = performance.now();
        this.nap.abort();
      }));
  }

  /** A slot comes before a claim, so that work beyond the budget stays in the queue. */
  private async startOne(): Promise<'started' | 'empty' | 'no room' | 'spent'> {
    const { admission, order, context, budget } = this;
    // The one named issue may come back from its landing for a fix round.
    if (order.issue === undefined ? budget.end : budget.spent.aborted) return 'spent';
    const filter = { kind: 'work' as const, labels: order.labels };
    if (order.issue === undefined && !admission.hasOrphans()) {
      const peek = await context.client.call('next_batch', { n: 1, ...filter }, this.stopping.signal);
      if (peek.issues.length === 0) return this.wait('empty', `${whyEmpty(peek)}.`);
    }
    if (this.providers.pausedUntil()) return this.wait('no room', 'No issue starts until the usage limit has passed.');
    const admitted = await admission.admit(({ identifier }) => (order.issue ?? identifier) === identifier);
    if ('full' in admitted) return this.wait('no room', `Work stays in the queue: ${admitted.full}.`);

    const { slot, isOrphan } = admitted;
    const client = context.client.with({ session: slot.session });
    const grant = isOrphan ? await takeOver(client, slot) : await this.claim(client, slot, filter);
    const worker = grant && order.staff.workerFor(grant.role);
    if (!grant) admission.free(slot);
    else if (!worker) {
      // A dead runner had a worker that this one lacks, or the server knows nothing of charts.
      await client.call('release_issue', { identifier: grant.issue.identifier, claimToken: grant.claimToken });
      admission.free(slot);
      const cause = `${grant.issue.identifier} is back in the queue, since this runner has no worker for it.`;
      if (!isOrphan) throw new Refusal('INVALID', `${cause} Name one with --worker.`);
      context.say(cause);
    } else {
      this.hasTakenNamed = order.issue !== undefined;
      this.waitingFor = '';
      budget.take(grant.issue.identifier);
      context.say(`${grant.issue.identifier} ${isOrphan ? 'resumed' : 'started'}: ${grant.issue.title}`);
      for (const warning of grant.warnings ?? []) context.say(`warning: ${warning}`);
      this.start(client, { ...slot, identifier: grant.issue.identifier, claimToken: grant.claimToken }, grant, worker);
    }
    return 'started';
  }

  private async claim(client: DibsClient, slot: Slot, filter: { kind: 'work' }): Promise<Taken | undefined> {
    const identifier = this.order.issue;
    try {
      const grant = await (identifier ? client.call('claim_issue', { identifier }) : client.call('next_issue', filter));
      return grant.issue ? grant : undefined;
    } catch (error) {
      // Without an answer there may be a claim, which the next runner finds through the slot.
      if (error instanceof Refusal && error.code !== 'UNAVAILABLE') this.admission.free(slot);
      throw error;
    }
  }

  private wait<Found>(found: Found, cause: string): Found {
    if (cause !== this.waitingFor && (found !== 'empty' || this.tasks.size === 0)) this.context.say(cause);
    this.waitingFor = cause;
    return found;
  }

  private start(client: DibsClient, slot: Slot, grant: Taken, worker: Agent): void {
    const { admission, order } = this;
    admission.save(slot);
    noteGrant(this.context.repository, grant);
    const job: Job = new Job(this.context, {
      client,
      issue: grant.issue,
      claimToken: grant.claimToken,
      worker,
      role: grant.role,
      allowance: this.allowance,
      assignment: () => order.assignmentOf(grant),
      onCommand: (command) => admission.save({ ...slot, command }),
      isStopping: (hold) => this.noteHold(hold),
    });
    if (this.stopping.signal.aborted) job.interrupt();
    const task = job
      .run()
      .then((outcome) => {
        admission.free(slot);
        if (!['held', 'lost', 'released'].includes(outcome.outcome)) this.holds = [];
        this.hasParked ||= outcome.outcome === 'awaiting-landing' && this.context.options.delivery === 'land';
        order.onOutcome(outcome);
      })
      .catch((error: unknown) => {
        this.context.say(`${slot.identifier} is left for the next dibs run: ${(error as Error).message}`);
        this.stop(error);
      })
      .finally(() => {
        this.jobs.delete(job);
        this.tasks.delete(task);
        this.nap.abort();
      });
    this.jobs.add(job);
    this.tasks.add(task);
  }

  /** Stops the runner where a command looks broken. Returns whether an earlier hold had already done so. */
  private noteHold({ reason, message }: Hold): boolean {
    if (reason === 'stopped' || reason === 'question') return false;
    if (this.failure) return true;
    this.holds = [...this.holds.filter((earlier) => earlier === reason), reason];
    if (reason === 'command-missing' || this.holds.length >= maxHoldsInARow) {
      const cause = reason === 'command-missing' ? '' : `${maxHoldsInARow} issues in a row were held as ${reason}. `;
      const advice =
        'The runner stopped, so as not to park the whole backlog. Mend the command, and run it again. ' +
        'A held issue waits until you resume it with `dibs run --issue ID`.';
      this.stop(new Refusal('INVALID', `${cause}${message} ${advice}`));
    }
    return false;
  }
}
