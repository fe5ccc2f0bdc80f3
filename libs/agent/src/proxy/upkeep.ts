import { fetchRemote } from '#workspace/repository/base';
import type { WorktreeReport } from '#workspace/worktrees/report';
import { cleanUpAfter, describeCleanup } from '../claims/cleanup.js';
import type { RepositoryContext } from '../claims/context.js';
import { isClosed, orNothing, statusOf } from '../claims/worktree-reports.js';
import { retryPush } from '../delivery/branch-push.js';
import { deliversFromHere, keepLanding } from '../delivery/keep-landing.js';
import type { Holdings } from './holdings.js';
import type { Notices } from './notices.js';
import type { Program } from './program.js';

const fetchEveryMs = 60_000;

/** Keeps finished work landing, and removes the worktrees of closed issues once they are merged. */
export class Upkeep {
  private fetchedAt = -Infinity;
  private isRetryingPushes = false;

  constructor(
    private readonly program: Program,
    private readonly holdings: Holdings,
    private readonly notices: Notices,
  ) {}

  async seeTo(context: RepositoryContext, reports: WorktreeReport[]): Promise<void> {
    await orNothing(keepLanding(context));
    void this.retryPushes(context, reports);
    await this.sweep(context, reports);
  }

  /** A remote that does not answer must not hold up the passes. */
  private async retryPushes(context: RepositoryContext, reports: WorktreeReport[]): Promise<void> {
    if (this.isRetryingPushes) return;
    this.isRetryingPushes = true;
    try {
      if (!deliversFromHere(context)) return;
      for (const { identifier } of reports) await orNothing(retryPush(context, identifier));
    } catch (error) {
      this.program.say(`dibs: ${(error as Error).message}`);
    } finally {
      this.isRetryingPushes = false;
    }
  }

  private async sweep(context: RepositoryContext, reports: WorktreeReport[]): Promise<void> {
    for (const { identifier, dirty, merged } of reports) {
      if (dirty || this.holdings.of(identifier) || !isClosed(await statusOf(context, identifier))) continue;
      if (merged) {
        const cleanup = await cleanUpAfter(context, identifier, { inBackground: true });
        if (cleanup?.leftovers) this.notices.tell(describeCleanup(cleanup));
      } else if (performance.now() - this.fetchedAt > fetchEveryMs) {
        // It may have been merged on the remote, which the next pass then sees.
        this.fetchedAt = performance.now();
        await fetchRemote(context.repository!);
      }
    }
  }
}
