import type { Grant } from '#contract/results';
import { knownRuntime } from '#contract/runtimes';
import type { WorktreeReport } from '#workspace/worktrees/report';
import { expectReturn, occupy, vacate } from '#workspace/worktrees/occupancy';
import { findIssueWork } from '#workspace/worktrees/ownership';
import { type HeldClaim, type Keepers } from '../claims/held-claim.js';
import { isClaimLost, keepLease } from '../claims/lease-keeper.js';
import { orNothing } from '../claims/worktree-reports.js';
import type { Notices } from './notices.js';

export const proxyOccupant = { pid: process.pid, label: 'dibs mcp' };

/** One claim that the proxy keeps alive for its model. */
export class Holding {
  /** Taken over without the model, which has therefore not seen the grant. */
  isUnannounced = false;
  private readonly ended = new AbortController();
  private activeAt = performance.now();
  private isIdle = false;
  private wasFoundForgotten = false;
  private lastReport?: string;
  private markedPath?: string;
  /** The runtime and conversation that the server has for this claim. */
  private described: string;
  private writes: Promise<unknown> = Promise.resolve();

  constructor(
    readonly claim: HeldClaim,
    grant: Grant,
    private readonly notices: Notices,
  ) {
    this.described = this.description();
    void keepLease({
      grant,
      client: () => claim.context.client.with({ retryMs: 0 }),
      renew: ({ idleSeconds }) => this.renewUnlessIdle(idleSeconds),
      signal: this.ended.signal,
    }).then((lost) => {
      if (!lost) return;
      this.ended.abort();
      if (claim.isForgotten) return void this.leaveWorktree();
      // Until the model knows, it may still be editing there.
      notices.tell(`CLAIM_LOST: ${lost.message}`, () => void this.leaveWorktree());
    });
  }

  get isLive(): boolean {
    return !this.ended.signal.aborted;
  }

  /** Aborts when the claim ends. */
  get signal(): AbortSignal {
    return this.ended.signal;
  }

  /** Tells the server of a conversation that is not the one in which the issue was claimed, as after /clear. */
  async describeAgain(keepers: Keepers): Promise<void> {
    const before = this.described;
    const now = this.description();
    if (before === now || this.isIdle) return;
    this.described = now;
    try {
      await this.inTurn(async () => this.isLive && this.claim.takeOver(keepers));
    } catch (error) {
      // The renewal reports a lost claim.
      if (!isClaimLost(error)) this.described = before;
      throw error;
    }
  }

  /** A subagent's own proxy or the command line may end the claim. Until the next renewal, its worktree would look in use. */
  async endIfEndedElsewhere(): Promise<void> {
    if (this.wasFoundForgotten || !this.claim.isForgotten) return;
    this.wasFoundForgotten = true;
    try {
      await this.renew();
    } catch (error) {
      if (!isClaimLost(error)) throw error;
      await this.end();
    }
  }

  /** For a worktree that was opened with the proxy as its occupant. */
  async noteOpened(path: string): Promise<void> {
    this.markedPath = path;
    this.noteActivity();
    if (!this.isLive) await this.leaveWorktree();
  }

  noteActivity(): void {
    this.activeAt = performance.now();
    this.isIdle = false;
  }

  async noteReport(report: WorktreeReport): Promise<void> {
    const text = JSON.stringify(report);
    if (text !== this.lastReport) this.noteActivity();
    this.lastReport = text;
    await this.enterWorktree();
  }

  /** A write by the model. `ends` says that it ends the claim. */
  async write<Answer>(send: (claimToken: string) => Promise<Answer>, ends = false): Promise<Answer> {
    try {
      return await this.inTurn(async () => {
        const answer = await this.claim.use(send);
        if (ends) this.ended.abort();
        return answer;
      });
    } catch (error) {
      if (isClaimLost(error)) this.ended.abort();
      throw error;
    } finally {
      if (!this.isLive) await this.end();
    }
  }

  /** In turn with the writes, so that no renewal mistakes the model's own closing for a lost claim. */
  inTurn<Answer>(work: () => Promise<Answer>): Promise<Answer> {
    const turn = this.writes.then(work);
    this.writes = turn.catch(() => undefined);
    return turn;
  }

  async end(): Promise<void> {
    this.ended.abort();
    await orNothing(this.claim.forget());
    await this.leaveWorktree();
  }

  /** One heartbeat, which also takes a lapsed claim again. */
  async renew(): Promise<void> {
    const { identifier, context } = this.claim;
    const heartbeat = (claimToken: string): Promise<unknown> =>
      context.client.with({ retryMs: 0 }).call('heartbeat', { identifier, claimToken });
    await this.inTurn(async () => this.isLive && this.claim.use(heartbeat));
  }

  private description(): string {
    const { runtime, resumeId } = this.claim.context.client.options.agent ?? {};
    return JSON.stringify([runtime, resumeId]);
  }

  private async renewUnlessIdle(idleSeconds: number): Promise<void> {
    const { identifier } = this.claim;
    if (performance.now() - this.activeAt <= idleSeconds * 1000) await this.renew();
    else if (!this.isIdle) {
      this.isIdle = true;
      this.notices.tell(
        `${identifier} had no call and no change in its worktree for ${idleSeconds} s, so Dibs stopped renewing its lease. ` +
          'If you are still working on it, call checkpoint before you edit.',
      );
      await this.leaveWorktree();
    }
  }

  private async enterWorktree(): Promise<void> {
    const { repository } = this.claim.context;
    if (!repository || this.markedPath || this.isIdle) return;
    const path = (await findIssueWork(repository, this.claim.identifier)).worktrees.find(({ gitDir }) => gitDir)?.path;
    if (!path || !this.isLive) return;
    await occupy(repository, path, proxyOccupant);
    this.markedPath = path;
    if (!this.isLive) await this.leaveWorktree();
  }

  /** The worktree in which the agent was started stays marked for as long as it runs. */
  private async leaveWorktree(): Promise<void> {
    const { repository, client } = this.claim.context;
    const path = this.markedPath;
    this.markedPath = undefined;
    if (!repository || !path || path === repository.root) return;
    if (knownRuntime(client.options.agent?.runtime ?? '')?.keepsFolder) expectReturn(repository, path);
    await orNothing(vacate(repository, path));
  }
}
