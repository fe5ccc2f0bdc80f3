import { setTimeout as pause } from 'node:timers/promises';
import { fetchRemote } from '#workspace/repository/base';
import { removeWorktree } from '#workspace/worktrees/cleanup';
import type { WorktreeReport } from '#workspace/worktrees/inspect';
import { occupy } from '#workspace/worktrees/occupancy';
import { describeCleanup } from '../claims/cleanup.js';
import type { RepositoryContext } from '../claims/context.js';
import { isClosed, orNothing, reportWorktrees, statusOf } from '../claims/worktree-reports.js';
import { retryPush } from '../delivery/branch-push.js';
import { deliversFromHere, keepLanding } from '../delivery/keep-landing.js';
import { DriftWatch } from './drift-watch.js';
import type { GatewayConnection } from './gateway-connection.js';
import { proxyOccupant } from './holding.js';
import type { Holdings } from './holdings.js';
import type { Notices } from './notices.js';
import type { ProxyMode } from './program.js';

const longestPauseMs = 15_000;
const fetchEveryMs = 60_000;
/** However large the repository, watching takes about a fifth of the time at most. */
const pausePerWork = 4;

/**
 * What the proxy does without the model: it reports the repository's worktrees, keeps finished work landing, and removes
 * the worktrees of closed issues once they are merged.
 */
export class WorktreeWatch {
  private fetchedAt = -Infinity;
  private isHomeMarked = false;
  private wakeUp = new AbortController();
  private isRetryingPushes = false;
  private readonly drift: DriftWatch;

  constructor(
    private readonly connection: GatewayConnection,
    private readonly holdings: Holdings,
    private readonly notices: Notices,
    mode: ProxyMode,
  ) {
    this.drift = new DriftWatch(holdings, notices, mode);
  }

  async run(signal: AbortSignal): Promise<void> {
    let pauseMs = 1000;
    while (!signal.aborted) {
      this.wakeUp = new AbortController();
      // Whatever goes wrong here, the model's calls and the renewals go on.
      pauseMs =
        (await orNothing(this.pass()).catch((error: Error) => this.connection.program.say(`dibs: ${error.message}`))) ??
        pauseMs;
      await pause(pauseMs, undefined, { signal: AbortSignal.any([signal, this.wakeUp.signal]) }).catch(() => undefined);
    }
  }

  /** Ends the pause, so that the next pass comes now, and off the path of any call. */
  wake(): void {
    this.wakeUp.abort();
  }

  async report(context: RepositoryContext): Promise<WorktreeReport[]> {
    const reports = await reportWorktrees(context);
    for (const report of reports) await this.holdings.of(report.identifier)?.noteReport(report);
    return reports;
  }

  /** Resolves to the pause before the next. */
  private async pass(): Promise<number> {
    const context = await this.connection.context();
    const { repository, client } = context;
    if (repository && repository.root !== repository.mainCheckout && !this.isHomeMarked) {
      this.isHomeMarked = true;
      await orNothing(occupy(repository, repository.root, proxyOccupant));
    }
    const { leaseSeconds, idleSeconds } = (await client.call('whoami', {})).settings!;
    await orNothing(this.holdings.adoptOwn(context));
    const startedAt = performance.now();
    const reports = await this.report(context);
    const workMs = performance.now() - startedAt;
    await orNothing(keepLanding(context));
    await orNothing(this.drift.look(context, reports));
    void this.retryPushes(context, reports);
    await this.sweep(context, reports);
    return Math.max(pausePerWork * workMs, Math.min(longestPauseMs, (Math.min(leaseSeconds, idleSeconds) * 1000) / 3));
  }

  /** A remote that does not answer must not hold up the passes. */
  private async retryPushes(context: RepositoryContext, reports: WorktreeReport[]): Promise<void> {
    if (this.isRetryingPushes) return;
    this.isRetryingPushes = true;
    try {
      if (!deliversFromHere(context)) return;
      for (const { identifier } of reports) await orNothing(retryPush(context, identifier));
    } catch (error) {
      this.connection.program.say(`dibs: ${(error as Error).message}`);
    } finally {
      this.isRetryingPushes = false;
    }
  }

  private async sweep(context: RepositoryContext, reports: WorktreeReport[]): Promise<void> {
    for (const { identifier, dirty, merged } of reports) {
      if (dirty || this.holdings.of(identifier) || !isClosed(await statusOf(context, identifier))) continue;
      if (merged) {
        const cleanup = await removeWorktree(context.repository!, identifier, { inBackground: true });
        if (cleanup.leftovers) this.notices.tell(describeCleanup(cleanup));
      } else if (performance.now() - this.fetchedAt > fetchEveryMs) {
        // It may have been merged on the remote, which the next pass then sees.
        this.fetchedAt = performance.now();
        await fetchRemote(context.repository!);
      }
    }
  }
}
