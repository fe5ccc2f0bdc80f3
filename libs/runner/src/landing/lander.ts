import { setTimeout as pause } from 'node:timers/promises';
import { type Queue, readQueue } from '#agent/delivery/landings';
import type { QueuedLanding } from '#contract/operations/delivery';
import { Refusal } from '#contract/refusal';
import { findBase } from '#workspace/repository/base';
import { discardWarmWorktrees } from '#workspace/worktrees/warm';
import { contextFor, type Outcome, type RunnerContext } from '../context.js';
import { hasComeToConflict, ship } from '../shipping/ship.js';
import { PullRequestWatch } from '../shipping/watch.js';
import { LandingChanges } from '../waiting.js';
import { LandingLease, LeaseLost, rivalInWords, waitForRival } from './lease.js';
import { Ledger, movedOn } from './ledger.js';
import { MergeQueue } from './merge-queue.js';
import { keyOf, Retries } from './retries.js';
import { gitFailure, type Ruling, waiting } from './verdicts.js';

/** Whose work a lander runs. Where a project delivers, that is its own member's, unless this says more. */
export interface Scope {
  identifier?: string;
  all?: boolean;
}

/** One call of `drain`. */
interface Pass {
  signal: AbortSignal;
  /** Work whose pause ends later is left for another pass, so that a pass in which nothing lands ends. */
  dueBy: number;
  /** What has been due, and has no outcome yet. */
  open: Map<string, QueuedLanding>;
  /** Each with the base of its work. */
  contexts: Map<string, RunnerContext>;
  /** By the base that was chosen for the work. */
  queues: Map<string | undefined, MergeQueue<QueuedLanding>>;
  hasChanged: boolean;
  /** The work that this pass has shipped, by its key. */
  shipped: Set<string>;
}

/** After so long a lander lets another member's have the lease. */
const turnMs = 300_000;
/** Long enough for a lander that waits to take it. */
const betweenTurnsMs = 2000;

/** Works through what awaits landing in one repository. */
export class Lander {
  readonly watch: PullRequestWatch;
  private readonly retries = new Retries();
  private readonly warnings = new Set<string>();
  private member: string | undefined;

  constructor(
    private readonly context: RunnerContext,
    private readonly scope: Scope,
    private readonly report: (outcome: Outcome) => void,
  ) {
    this.watch = new PullRequestWatch(context, report);
  }

  /** What awaits landing and is in its scope, whether or not it may land now. */
  async inScope({ landings, settings }: Queue): Promise<QueuedLanding[]> {
    const { identifier, all } = this.scope;
    if (settings.delivery === 'manual' && this.context.options.endsWithDelivery) return [];
    if (identifier !== undefined) return landings.filter((work) => work.identifier === identifier);
    if (all || settings.delivery === 'manual') return landings;
    const member = (this.member ??= (await this.context.client.call('whoami', {})).member);
    return landings.filter(({ authors }) => authors.includes(member));
  }

  /** Those of them that are a lander's to land, or to ship and then watch. */
  async landable(queue: Queue): Promise<QueuedLanding[]> {
    return (await this.inScope(queue)).filter((work) => work.isShipped || !work.needsApproval);
  }

  /**
   * Lands all that is due, and all that comes meanwhile. What has to wait is due again in a later call. Resolves to
   * whether any issue stopped waiting. With `asksForge`, the gateway looks at pull requests that are open already, too.
   */
  async drain(signal: AbortSignal, { asksForge = false } = {}): Promise<boolean> {
    const pass: Pass = {
      signal,
      dueBy: performance.now(),
      open: new Map(),
      contexts: new Map(),
      queues: new Map(),
      hasChanged: false,
      shipped: new Set(),
    };
    const changes = new LandingChanges(this.context.client);
    let lastRival = '';
    // This also looks again after the lease is given up, for work whose author saw this lander and started none.
    while ((await this.due(pass)).works.length > 0) {
      const lease = await LandingLease.take(this.context);
      if (lease instanceof LandingLease) {
        if (!(await this.takeTurn(pass, lease))) await pause(betweenTurnsMs, undefined, { signal });
        continue;
      }
      if (lease.startedAt !== lastRival) this.context.say(rivalInWords(lease));
      lastRival = lease.startedAt;
      await changes.next(waitForRival(this.context, lease, signal));
    }
    return (await this.seeToPullRequests(signal, asksForge || pass.shipped.size > 0)) || pass.hasChanged;
  }

  private async seeToPullRequests(signal: AbortSignal, asksForge: boolean): Promise<boolean> {
    if (!this.watch.isWatching) return false;
    const trouble = asksForge && (await this.watch.askForRound(signal));
    if (trouble) this.context.say(`warning: ${trouble}`);
    return this.watch.look(await this.inScope(await readQueue(this.context.client, signal)), signal);
  }

  /** Resolves to whether nothing more is due. */
  private async takeTurn(pass: Pass, lease: LandingLease): Promise<boolean> {
    const signal = AbortSignal.any([pass.signal, lease.signal]);
    const endsAt = performance.now() + turnMs;
    let isManual = false;
    try {
      while (performance.now() < endsAt) {
        const { works, settings } = await this.due(pass);
        isManual = settings.delivery === 'manual';
        if (works.length === 0) return true;
        await this.step(pass, works, new Ledger(this.context, lease, settings, signal));
      }
    } catch (error) {
      if (!(lease.signal.reason instanceof LeaseLost)) throw error;
      this.context.say(lease.signal.reason.message);
    } finally {
      // Only a project that delivers lands often enough to be worth a worktree that stays.
      if (isManual) await discardWarmWorktrees(this.context.repository);
      await lease.end();
    }
    return false;
  }

  private async step(pass: Pass, due: QueuedLanding[], ledger: Ledger): Promise<void> {
    const ships = ledger.settings.delivery === 'pr';
    if (!ships && ledger.settings.requireVerify && !this.context.options.verify) {
      const { message } = noTests();
      await ledger.settle({ works: due, verdict: waiting('no-tests', message) });
      throw noTests();
    }
    const context = await this.contextOf(due[0]!, pass);
    const { chosenBase } = context.repository;
    const works: QueuedLanding[] = [];
    for (const work of ships ? due.slice(0, 1) : due)
      if ((await this.contextOf(work, pass)).repository.chosenBase === chosenBase) works.push(work);
    works.forEach((work) => this.warnOf(work));
    const queue = pass.queues.get(chosenBase) ?? new MergeQueue(context);
    pass.queues.set(chosenBase, queue);

    const attempt = ships ? this.ship(pass, context, works[0]!, ledger) : queue.step(works, ledger);
    const ruling = await attempt.catch(async (error: unknown): Promise<Ruling<QueuedLanding>> => {
      if (error instanceof Refusal && error.code === 'CONFLICT')
        return { works, verdict: gitFailure(error.message, '') };
      if (!(error instanceof Refusal) || (error.code !== 'NOT_FOUND' && error.code !== 'INVALID')) throw error;
      // There is no telling where to land. Only a base that was chosen for some issues alone lets the others go on.
      const stuck = { works, verdict: waiting('git-failed', error.message) };
      if (error.code === 'NOT_FOUND' && context.repository !== this.context.repository) return stuck;
      await ledger.settle(stuck);
      throw error;
    });
    if (!ruling) return;
    if (ruling.verdict.result === 'landed') pass.dueBy = performance.now();
    for (const outcome of await ledger.settle(ruling)) {
      const work = ruling.works.find(({ identifier }) => identifier === outcome.identifier)!;
      pass.open.delete(keyOf(work));
      this.watch.forget(work.identifier);
      if (outcome.outcome === 'awaiting-landing') this.retries.postpone(work, ruling);
      else pass.hasChanged = true;
      this.report(outcome);
    }
  }

  private async ship(
    pass: Pass,
    context: RunnerContext,
    work: QueuedLanding,
    ledger: Ledger,
  ): Promise<Ruling<QueuedLanding> | undefined> {
    const verdict = await ship(context, work, ledger.signal);
    if (verdict.result !== 'shipped') return { works: [work], verdict };
    await ledger.shipped(work, verdict);
    pass.shipped.add(keyOf(work));
    pass.open.delete(keyOf(work));
    this.watch.add(work);
    return undefined;
  }

  /** Work that is shipped needs a lander again only to send it back, with the files that conflict. */
  private async needsLander(work: QueuedLanding, pass: Pass): Promise<boolean> {
    if (pass.shipped.has(keyOf(work))) return false;
    if (!work.isShipped) return true;
    this.watch.add(work);
    return hasComeToConflict(await this.contextOf(work, pass), work);
  }

  private warnOf({ warning }: QueuedLanding): void {
    if (warning === undefined || this.warnings.has(warning)) return;
    this.warnings.add(warning);
    this.context.say(`warning: ${warning}`);
  }

  private async due(pass: Pass): Promise<{ works: QueuedLanding[]; settings: Queue['settings'] }> {
    const queue = await readQueue(this.context.client, pass.signal);
    await this.reportGone(pass, queue);
    const works: QueuedLanding[] = [];
    for (const work of await this.landable(queue)) {
      const baseCommit = async (): Promise<string | undefined> =>
        (await findBase((await this.contextOf(work, pass)).repository).catch(() => undefined))?.commit;
      if ((await this.needsLander(work, pass)) && (await this.retries.isDue(work, pass.dueBy, baseCommit)))
        works.push(work);
    }
    for (const work of works) pass.open.set(keyOf(work), work);
    return { works, settings: queue.settings };
  }

  /** Another lander has dealt with these, or someone has canceled or reopened them. */
  private async reportGone(pass: Pass, { landings }: Queue): Promise<void> {
    const present = new Set(landings.map(keyOf));
    for (const [key, { identifier }] of pass.open) {
      if (present.has(key)) continue;
      pass.open.delete(key);
      this.watch.forget(identifier);
      pass.hasChanged = true;
      const { status } = (await this.context.client.call('get_issue', { identifier }, pass.signal)).issue;
      const landed = { outcome: 'landed' as const, message: 'Someone else has finished its landing.' };
      this.report({ identifier, ...(status === 'done' ? landed : movedOn(`It is now ${status}.`)) });
    }
  }

  private async contextOf(work: QueuedLanding, { signal, contexts }: Pass): Promise<RunnerContext> {
    const context = contexts.get(keyOf(work)) ?? (await contextFor(this.context, work, signal));
    contexts.set(keyOf(work), context);
    return context;
  }
}

export function noTests(): Refusal {
  return new Refusal('VERIFY_REQUIRED', 'This project requires a passing check. Name the tests with --verify.');
}
