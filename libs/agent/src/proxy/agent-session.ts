import { parseArguments } from '#contract/arguments';
import type { Arguments, OperationName, Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import type { Grant, LandingStatus } from '#contract/results';
import type { RepositoryContext } from '../claims/context.js';
import { hadToken } from '../claims/held-claim.js';
import { orNothing } from '../claims/worktree-reports.js';
import { withLocalAdvice } from '../connection.js';
import { keepLanding } from '../delivery/keep-landing.js';
import { AgentWorktrees } from './agent-worktrees.js';
import type { GatewayConnection } from './gateway-connection.js';
import { HolderWrites, type Outcome } from './holder-writes.js';
import { Holdings } from './holdings.js';
import { withLocalRules } from './local-rules.js';
import { Notices } from './notices.js';
import type { ProxyMode } from './program.js';
import { pullWaiting } from './waiting-pull.js';
import { WorktreeWatch } from './worktree-watch.js';

interface ModelCall {
  startedAt: number;
  signal: AbortSignal;
}

/** Passes the model's calls to the gateway, and adds what only this machine knows. */
export class AgentSession {
  readonly watch: WorktreeWatch;
  readonly holdings: Holdings;
  private readonly notices = new Notices();
  private readonly worktrees?: AgentWorktrees;
  private readonly writes: HolderWrites;

  constructor(
    private readonly connection: GatewayConnection,
    mode: ProxyMode,
  ) {
    const { notices } = this;
    const { folder } = connection;
    const commitsForAgent = mode.commit ?? false;
    this.holdings = new Holdings(connection, notices);
    this.watch = new WorktreeWatch(connection, this.holdings, notices, mode);
    if (mode.worktrees) this.worktrees = new AgentWorktrees(folder, notices, commitsForAgent);
    const { holdings, worktrees } = this;
    this.writes = new HolderWrites({ folder, holdings, notices, worktrees, commitsForAgent });
  }

  stopPreparing(): void {
    this.worktrees?.stop();
  }

  async call(name: OperationName, sent: unknown, signal: AbortSignal): Promise<object> {
    const args = parseArguments(name, sent);
    const call = { startedAt: performance.now(), signal };
    this.connection.callsInFlight++;
    try {
      const context = await this.connection.context(this.worktrees?.bytesPerGrant);
      for (const { claim } of this.holdings.all()) if (claim.context.server === context.server) claim.context = context;
      await orNothing(this.holdings.adoptOwn(context));
      await this.holdings.describeAgain();
      if ('identifier' in args) this.holdings.of(args.identifier)?.noteActivity();
      const { result, warnings } = await this.route(context, name, args, call);
      return signal.aborted ? result : this.notices.attachTo(result, warnings);
    } catch (error) {
      throw withLocalAdvice(error, 'Ask your user to run `dibs bind` in the repository');
    } finally {
      this.connection.callsInFlight--;
    }
  }

  private async route(
    context: RepositoryContext,
    name: OperationName,
    args: object,
    call: ModelCall,
  ): Promise<Outcome> {
    switch (name) {
      case 'next_issue':
        return this.nextIssue(context, args as Arguments<typeof name>, call);
      case 'next_batch':
        return this.nextBatch(context, args as Arguments<typeof name>, call);
      case 'claim_issue':
        return this.claimIssue(context, args as Arguments<typeof name>, call);
      case 'heartbeat':
        return this.heartbeat(context, args, call);
      case 'checkpoint':
        return this.checkpoint(context, args as Arguments<typeof name>);
      case 'release_issue':
        return this.writes.release(context, args as Arguments<typeof name>);
      case 'save_issue':
        return this.writes.saveIssue(context, args);
      case 'finish_batch':
        return this.writes.finishBatch(context, args as Arguments<typeof name>);
      case 'ask_person':
        return this.writes.askPerson(context, args as Arguments<typeof name>);
      case 'whoami':
        return this.whoami(context);
      default:
        return { result: await context.client.call(name, args, call.signal) };
    }
  }

  private async nextIssue(
    context: RepositoryContext,
    args: Arguments<'next_issue'>,
    call: ModelCall,
  ): Promise<Outcome> {
    this.requireMayClaim();
    await orNothing(this.watch.beforePull(context));
    call.signal.throwIfAborted();
    const result = await (args.waitSeconds > 0
      ? this.waitForIssue(context, args, call)
      : context.client.call('next_issue', args));
    if (result.issue !== null) return this.deliver(context, result, [result], call);
    return { result, warnings: await this.landWhatWaits(context, result) };
  }

  private async waitForIssue(
    context: RepositoryContext,
    args: Arguments<'next_issue'>,
    { startedAt, signal }: ModelCall,
  ): Promise<Result<'next_issue'>> {
    // A landing may free what the pull waits for.
    await orNothing(keepLanding(context));
    const giveUpAt = startedAt + args.waitSeconds * 1000;
    const isHeld = (identifier: string): boolean => this.holdings.of(identifier) !== undefined;
    return pullWaiting({ client: context.client, args, giveUpAt, signal, isHeld });
  }

  private async nextBatch(
    context: RepositoryContext,
    args: Arguments<'next_batch'>,
    call: ModelCall,
  ): Promise<Outcome> {
    if (args.claim) this.requireMayClaim();
    await orNothing(this.watch.beforePull(context));
    const result = await context.client.call('next_batch', args);
    if (result.issues.length === 0) await this.landWhatWaits(context, result);
    const grants = result.issues.filter((one) => 'claimToken' in one);
    return this.deliver(context, result, grants, call, true);
  }

  private async claimIssue(
    context: RepositoryContext,
    args: Arguments<'claim_issue'>,
    call: ModelCall,
  ): Promise<Outcome> {
    this.requireMayClaim();
    const resumed = await this.holdings.resume(context, args.identifier, args.claimToken);
    if (resumed) return this.withWorktrees(context, resumed, [resumed], call);
    const result = await context.client.call('claim_issue', args);
    return this.deliver(context, result, [result], call);
  }

  /** For an empty pull, whose answer was written before any lander that this starts. */
  private async landWhatWaits(context: RepositoryContext, { landing }: { landing?: LandingStatus }): Promise<string[]> {
    const started = landing && (await orNothing(keepLanding(context)));
    return started && !landing.lander ? ['Dibs has just started a lander. Call again with waitSeconds.'] : [];
  }

  /** A worker of `dibs run` finds the server's instructions too, which tell it to pull. */
  private requireMayClaim(): void {
    if (!this.worktrees || !process.env.DIBS_STEP) return;
    throw new Refusal(
      'FORBIDDEN',
      '`dibs run` started you, and holds your issue for you. Claim nothing: follow its prompt.',
    );
  }

  /** The gateway cannot know that nobody waits for these grants any more, so the proxy gives them back. */
  private async deliver(
    context: RepositoryContext,
    result: { rules: string },
    grants: Grant[],
    call: ModelCall,
    inWave?: true,
  ): Promise<Outcome> {
    const kept = [];
    for (const grant of grants) kept.push(await this.holdings.keep(context, grant, inWave));
    const outcome = call.signal.aborted ? { result } : await this.withWorktrees(context, result, grants, call);
    if (call.signal.aborted) {
      for (const holding of kept) {
        const { identifier } = holding.claim;
        await orNothing(
          holding.write((claimToken) => context.client.call('release_issue', { identifier, claimToken }), true),
        );
        await holding.end();
      }
    }
    return outcome;
  }

  /** Gives the grants their worktrees, or else the commands that make them. */
  private async withWorktrees(
    context: RepositoryContext,
    result: { rules: string },
    grants: Grant[],
    call: ModelCall,
  ): Promise<Outcome> {
    if (!this.worktrees || !context.repository) return withLocalRules(context, result, grants, this.connection.program);
    const granted = grants.flatMap((grant) => {
      const holding = this.holdings.of(grant.issue.identifier);
      return holding ? [{ grant, holding }] : [];
    });
    const { rules, warnings } = await this.worktrees.provide(context, granted, result.rules, call);
    return { result: { ...result, rules }, warnings };
  }

  private async heartbeat(context: RepositoryContext, args: Arguments<'heartbeat'>, call: ModelCall): Promise<Outcome> {
    const { claimToken: token } = args;
    const all = this.holdings.all();
    const identifier =
      args.identifier ?? all.find(({ claim }) => token && hadToken(claim.record, token))?.claim.identifier;
    const meant = all.filter((holding) => identifier === undefined || holding === this.holdings.of(identifier));
    const warnings = await this.worktrees?.waitUntilReady(meant, call.signal);
    const send = (claimToken?: string): Promise<Result<'heartbeat'>> =>
      context.client.call('heartbeat', { identifier, claimToken });
    if (identifier !== undefined) {
      this.holdings.of(identifier)?.noteActivity();
      return { result: await this.writes.asHolder(context, { identifier, claimToken: token }, send), warnings };
    }
    const result = await send(token);
    for (const holding of all) holding.noteActivity();
    const lapsed = all.filter(({ claim }) => !result.claims.some((one) => one.identifier === claim.identifier));
    for (const holding of lapsed) await orNothing(holding.renew());
    return { result: lapsed.length > 0 ? await send(token) : result, warnings };
  }

  private async checkpoint(context: RepositoryContext, args: Arguments<'checkpoint'>): Promise<Outcome> {
    const outcome = await this.writes.checkpoint(context, args);
    await orNothing(this.watch.afterCheckpoint(context, args.identifier));
    return outcome;
  }

  private async whoami(context: RepositoryContext): Promise<Outcome> {
    const result = await context.client.call('whoami', {});
    const left = (await orNothing(this.holdings.resumable(context))) ?? [];
    const hint = `An agent that has ended still holds ${left.join(', ')}. If that was you, claim_issue takes each back, with no claimToken.`;
    return { result, warnings: left.length > 0 ? [hint] : [] };
  }
}
