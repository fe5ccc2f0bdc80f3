import { parseArguments } from '#contract/arguments';
import type { Arguments, OperationName, Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import type { Grant } from '#contract/results';
import type { Status } from '#contract/vocabulary';
import { hadToken, HeldClaim, storedClaim } from '../claims/held-claim.js';
import { type Provenance, provenanceOf } from '../claims/provenance.js';
import type { Site } from '../claims/site.js';
import { cleanUpAfter, describeCleanup } from '../claims/tidy.js';
import { isClosed, orNothing } from '../claims/worktree-reports.js';
import { withLocalAdvice } from '../connection.js';
import { AgentWorktrees } from './agent-worktrees.js';
import { commitForAgent } from './commit-for-agent.js';
import { Holdings } from './holdings.js';
import { withLocalRules } from './local-rules.js';
import { Notices } from './notices.js';
import type { Uplink } from './uplink.js';
import { WorktreeWatch } from './worktree-watch.js';

export interface ProxyMode {
  /** Make each granted issue's worktree. */
  worktrees?: boolean;
  /** Commit it for the agent. */
  commit?: boolean;
}

interface ModelCall {
  startedAt: number;
  signal: AbortSignal;
}

interface Outcome {
  result: object;
  warnings?: string[];
}

/** A long wait is made of short pulls, so that a canceled one ends soon, and yet no grant is ever cut off on its way. */
const waitSliceSeconds = 1;

/** Passes the model's calls to the gateway, and adds what only this machine knows. */
export class AgentSession {
  readonly watch: WorktreeWatch;
  readonly holdings: Holdings;
  private readonly notices = new Notices();
  private readonly worktrees?: AgentWorktrees;

  constructor(
    private readonly uplink: Uplink,
    private readonly mode: ProxyMode,
  ) {
    this.holdings = new Holdings(uplink, this.notices);
    this.watch = new WorktreeWatch(uplink, this.holdings, this.notices);
    if (mode.worktrees) this.worktrees = new AgentWorktrees(uplink.folder, this.notices, mode.commit ?? false);
  }

  stopPreparing(): void {
    this.worktrees?.stop();
  }

  async call(name: OperationName, sent: unknown, signal: AbortSignal): Promise<object> {
    const args = parseArguments(name, sent);
    const call = { startedAt: performance.now(), signal };
    this.uplink.callsInFlight++;
    try {
      const site = await this.uplink.site(this.worktrees?.bytesPerGrant);
      for (const { claim } of this.holdings.all()) if (claim.site.server === site.server) claim.site = site;
      await orNothing(this.holdings.adoptOwn(site));
      await this.holdings.describeAgain();
      if ('identifier' in args) this.holdings.of(args.identifier)?.noteActivity();
      const { result, warnings } = await this.route(site, name, args, call);
      return signal.aborted ? result : this.notices.attachTo(result, warnings);
    } catch (error) {
      throw withLocalAdvice(error, 'Ask your user to run `dibs bind` in the repository');
    } finally {
      this.uplink.callsInFlight--;
    }
  }

  private async route(site: Site, name: OperationName, args: object, call: ModelCall): Promise<Outcome> {
    switch (name) {
      case 'next_issue':
        return this.nextIssue(site, args as Arguments<typeof name>, call);
      case 'next_batch':
        return this.nextBatch(site, args as Arguments<typeof name>, call);
      case 'claim_issue':
        return this.claimIssue(site, args as Arguments<typeof name>, call);
      case 'heartbeat':
        return this.heartbeat(site, args, call);
      case 'checkpoint':
        return this.checkpoint(site, args as Arguments<typeof name>);
      case 'release_issue':
        return this.release(site, args as Arguments<typeof name>);
      case 'save_issue':
        return this.saveIssue(site, args);
      case 'whoami':
        return this.whoami(site);
      default:
        return { result: await site.client.call(name, args, call.signal) };
    }
  }

  private async nextIssue(site: Site, args: Arguments<'next_issue'>, call: ModelCall): Promise<Outcome> {
    this.requireMayClaim();
    const giveUpAt = call.startedAt + args.waitSeconds * 1000;
    await orNothing(this.watch.report(site));
    for (;;) {
      call.signal.throwIfAborted();
      const waitSeconds = Math.min(waitSliceSeconds, Math.max(0, giveUpAt - performance.now()) / 1000);
      const result = await site.client.call('next_issue', { ...args, waitSeconds });
      if (result.issue !== null) return this.deliver(site, result, [result], call);
      if (performance.now() >= giveUpAt) return { result };
    }
  }

  private async nextBatch(site: Site, args: Arguments<'next_batch'>, call: ModelCall): Promise<Outcome> {
    if (args.claim) this.requireMayClaim();
    await orNothing(this.watch.report(site));
    const result = await site.client.call('next_batch', args);
    const grants = result.issues.filter((one) => 'claimToken' in one);
    return this.deliver(site, result, grants, call, true);
  }

  private async claimIssue(site: Site, args: Arguments<'claim_issue'>, call: ModelCall): Promise<Outcome> {
    this.requireMayClaim();
    const resumed = await this.holdings.resume(site, args.identifier, args.claimToken);
    if (resumed) return this.withWorktrees(site, resumed, [resumed], call);
    const result = await site.client.call('claim_issue', args);
    return this.deliver(site, result, [result], call);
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
    site: Site,
    result: { rules: string },
    grants: Grant[],
    call: ModelCall,
    inWave?: true,
  ): Promise<Outcome> {
    const kept = [];
    for (const grant of grants) kept.push(await this.holdings.keep(site, grant, inWave));
    const outcome = call.signal.aborted ? { result } : await this.withWorktrees(site, result, grants, call);
    if (call.signal.aborted) {
      for (const holding of kept) {
        const { identifier } = holding.claim;
        await orNothing(
          holding.write((claimToken) => site.client.call('release_issue', { identifier, claimToken }), true),
        );
        await holding.end();
      }
    }
    return outcome;
  }

  /** Gives the grants their worktrees, or else the commands that make them. */
  private async withWorktrees(
    site: Site,
    result: { rules: string },
    grants: Grant[],
    call: ModelCall,
  ): Promise<Outcome> {
    if (!this.worktrees || !site.repository) return withLocalRules(site, result, grants);
    const granted = grants.flatMap((grant) => {
      const holding = this.holdings.of(grant.issue.identifier);
      return holding ? [{ grant, holding }] : [];
    });
    const { rules, warnings } = await this.worktrees.provide(site, granted, result.rules, call);
    return { result: { ...result, rules }, warnings };
  }

  private async heartbeat(site: Site, args: Arguments<'heartbeat'>, call: ModelCall): Promise<Outcome> {
    const { claimToken: token } = args;
    const all = this.holdings.all();
    const identifier =
      args.identifier ?? all.find(({ claim }) => token && hadToken(claim.record, token))?.claim.identifier;
    const meant = all.filter((holding) => identifier === undefined || holding === this.holdings.of(identifier));
    const warnings = await this.worktrees?.waitUntilReady(meant, call.signal);
    const send = (claimToken?: string): Promise<Result<'heartbeat'>> =>
      site.client.call('heartbeat', { identifier, claimToken });
    if (identifier !== undefined) {
      this.holdings.of(identifier)?.noteActivity();
      return { result: await this.asHolder(site, { identifier, claimToken: token }, send), warnings };
    }
    const result = await send(token);
    for (const holding of all) holding.noteActivity();
    const lapsed = all.filter(({ claim }) => !result.claims.some((one) => one.identifier === claim.identifier));
    for (const holding of lapsed) await orNothing(holding.renew());
    return { result: lapsed.length > 0 ? await send(token) : result, warnings };
  }

  private async checkpoint(site: Site, args: Arguments<'checkpoint'>): Promise<Outcome> {
    const { client, commit, warnings } = await this.savedWork(site, args);
    const result = await this.asHolder(site, args, (claimToken) =>
      client.call('checkpoint', { ...args, commit, claimToken }),
    );
    await orNothing(this.watch.report(site));
    return { result, warnings };
  }

  private async release(site: Site, { note, ...args }: Arguments<'release_issue'>): Promise<Outcome> {
    const { identifier, force } = args;
    const { client, commit, warnings } = await this.savedWork(site, { ...args, note, status: 'todo' });
    const send = async (claimToken?: string): Promise<object> => {
      // Only a checkpoint can carry the commit.
      if (note !== undefined && !force) await client.call('checkpoint', { identifier, note, commit, claimToken });
      return client.call('release_issue', { identifier, claimToken, force, note: force ? note : undefined });
    };
    return { result: await this.asHolder(site, args, send, true), warnings };
  }

  private async saveIssue(site: Site, args: Arguments<'save_issue'>): Promise<Outcome> {
    const { identifier, status, claimToken: token } = args;
    const ends = status !== undefined && status !== 'doing';
    if (identifier === undefined || (!ends && token === undefined))
      return { result: await site.client.call('save_issue', args) };

    const isOwn = token !== undefined || this.holdings.of(identifier) !== undefined;
    const { client, commit, warnings } =
      ends && isOwn
        ? await this.savedWork(site, { ...args, identifier })
        : { client: site.client, commit: args.commit, warnings: [] };
    const send = (claimToken?: string): Promise<object> => client.call('save_issue', { ...args, commit, claimToken });
    const result = await this.asHolder(site, { identifier, claimToken: token }, send, ends);
    const cleanup = isClosed(status) ? await cleanUpAfter(site, identifier) : undefined;
    if (cleanup?.outcome === 'kept') warnings.push(describeCleanup(cleanup));
    if (cleanup?.outcome === 'removed')
      warnings.push(
        `${describeCleanup(cleanup)} Go on from ${this.worktrees ? this.uplink.folder : site.repository!.mainCheckout}.`,
      );
    if (cleanup?.outcome === 'removed' && this.worktrees) await orNothing(this.worktrees.clearIfEmpty(site));
    return { result, warnings };
  }

  /** Where the holder's work stands, after the commit that `--commit` makes of it. */
  private async savedWork(
    site: Site,
    args: { identifier: string; claimToken?: string; note?: string; commit?: string; status?: Status; force?: boolean },
  ): Promise<Provenance> {
    const { identifier, note, status } = args;
    const isHandover = status === 'done' || status === 'review';
    const isPreparing = this.worktrees?.isPreparing(this.holdings.of(identifier));
    if (!this.mode.commit || status === 'canceled' || args.force) return provenanceOf(site, args);
    if (isPreparing && isHandover)
      throw new Refusal('CONFLICT', `The worktree of ${identifier} is not ready. Call heartbeat until it is.`);
    if (isPreparing) return provenanceOf(site, args);

    const requireClaim = (): Promise<object> =>
      this.asHolder(site, args, (claimToken) => site.client.call('heartbeat', { identifier, claimToken }));
    const made = await commitForAgent(site, { identifier, note, isHandover, requireClaim });
    const provenance = await provenanceOf(site, { identifier, status, commit: made.commit ?? args.commit });
    return { ...provenance, warnings: [...made.warnings, ...provenance.warnings] };
  }

  private async whoami(site: Site): Promise<Outcome> {
    const result = await site.client.call('whoami', {});
    const left = (await orNothing(this.holdings.resumable(site))) ?? [];
    const hint = `An agent that has ended still holds ${left.join(', ')}. If that was you, claim_issue takes each back, with no claimToken.`;
    return { result, warnings: left.length > 0 ? [hint] : [] };
  }

  /** Sends a holder's write with the claim's current token, which the model may never have seen. */
  private async asHolder(
    site: Site,
    { identifier, claimToken }: { identifier: string; claimToken?: string },
    send: (claimToken?: string) => Promise<object>,
    ends = false,
  ): Promise<object> {
    const holding = await this.holdings.behind(site, identifier, claimToken);
    if (holding) return holding.write(send, ends);
    const stored = storedClaim(site.server, identifier);
    const result = await send(claimToken);
    if (ends && stored) await orNothing(new HeldClaim(site, stored).forget());
    return result;
  }
}
