import type { Result } from '#contract/operations';
import type { Grant } from '#contract/results';
import { issueOfCheckout } from '#workspace/worktrees/issue-names';
import { isRunning, processRef } from '#workspace/worktrees/processes';
import type { RepositoryContext } from '../claims/context.js';
import { hadToken, HeldClaim, type Keepers, storedClaim, storedClaims } from '../claims/held-claim.js';
import { isClaimLost } from '../claims/lease-keeper.js';
import { orNothing } from '../claims/worktree-reports.js';
import type { StoredClaim } from '../home/keystore.js';
import type { GatewayConnection } from './gateway-connection.js';
import { Holding } from './holding.js';
import type { Notices } from './notices.js';
import { isSameProcess } from './window.js';

/** The claim of an agent that has ended, which no shell keeps either. */
const isOrphan = ({ proxy, shell }: StoredClaim): boolean =>
  proxy !== undefined && !isRunning(proxy) && !isRunning(shell);

function claimsHere({ server, project, repository }: RepositoryContext): StoredClaim[] {
  return storedClaims(server).filter(
    (claim) => claim.identifier.startsWith(`${project}-`) && claim.repository === repository?.commonDir,
  );
}

/** The claims of this agent session, and the ways in which earlier ones become its own. */
export class Holdings {
  private readonly held = new Map<string, Holding>();
  private readonly triedTokens = new Set<string>();
  private adoption?: Promise<void>;

  constructor(
    private readonly connection: GatewayConnection,
    private readonly notices: Notices,
  ) {}

  all(): Holding[] {
    return [...this.held.values()].filter(({ isLive }) => isLive);
  }

  of(identifier: string | undefined): Holding | undefined {
    const holding = this.held.get(identifier?.trim().toUpperCase() ?? '');
    return holding?.isLive ? holding : undefined;
  }

  async keep(context: RepositoryContext, grant: Grant, inWave?: true): Promise<Holding> {
    await this.of(grant.issue.identifier)?.end();
    return this.hold(await HeldClaim.keep(context, grant, { ...this.keepers(context), inWave }), grant);
  }

  /** The holding for which a call speaks. Subagents share the session, so a wave's claim answers only to its token. */
  async behind(
    context: RepositoryContext,
    identifier: string,
    token: string | undefined,
  ): Promise<Holding | undefined> {
    const holding = this.of(identifier);
    if (holding) {
      const { record } = holding.claim;
      return (token === undefined ? !record.inWave : hadToken(record, token)) ? holding : undefined;
    }
    const stored = storedClaim(context.server, identifier);
    if (stored && token !== undefined && hadToken(stored, token) && isOrphan(stored)) await this.adopt(context, stored);
    return this.of(identifier);
  }

  /** `claim_issue` for a claim that this machine already has. Undefined where the server must decide. */
  async resume(
    context: RepositoryContext,
    identifier: string,
    token: string | undefined,
  ): Promise<Result<'claim_issue'> | undefined> {
    const stored = storedClaim(context.server, identifier);
    const holding = this.of(identifier);
    if (!stored || (token !== undefined && !hadToken(stored, token))) return undefined;
    if (holding && (token !== undefined || holding.isUnannounced)) {
      holding.isUnannounced = false;
      return holding.inTurn(() => holding.claim.takeOver(this.keepers(context)));
    }
    const isFree = token === undefined ? isOrphan(stored) : !isRunning(stored.proxy);
    return isFree ? this.adopt(context, stored) : undefined;
  }

  /** Takes over the claim on the worktree in which the agent was started, and those of the conversation that it resumes. */
  adoptOwn(context: RepositoryContext): Promise<void> {
    return (this.adoption ??= this.findAndAdopt(context).finally(() => (this.adoption = undefined)));
  }

  /** Keeps the server's record of each claim's conversation true, so that the Dash's resume command works. */
  async describeAgain(): Promise<void> {
    if (this.all().length > 0) this.connection.refreshResumeId();
    for (const holding of this.all()) await orNothing(holding.describeAgain(this.keepers(holding.claim.context)));
  }

  async dropEndedElsewhere(): Promise<void> {
    for (const holding of this.all()) await orNothing(holding.endIfEndedElsewhere());
  }

  /** What agents that have ended still hold in this repository. */
  async resumable(context: RepositoryContext): Promise<string[]> {
    const found: string[] = [];
    for (const { identifier, session } of claimsHere(context).filter(isOrphan).slice(-10)) {
      const { holder } = await context.client.call('check_claim', { identifier });
      if (holder?.session.endsWith(`:${session}`)) found.push(identifier);
    }
    return found;
  }

  /** Every call comes here, so it runs no git, and asks only about the processes of claims that could be its own. */
  private async findAndAdopt(context: RepositoryContext): Promise<void> {
    const untried = claimsHere(context).filter(
      ({ token, proxy }) => !this.triedTokens.has(token) && !isSameProcess(proxy, processRef()),
    );
    if (untried.length === 0) return;
    const here = context.repository && (await issueOfCheckout(context.repository, context.project));
    const { resumeId } = this.keepers(context);
    for (const stored of untried) {
      const isOwn = stored.identifier === here || (resumeId !== undefined && stored.resumeId === resumeId);
      if (!isOwn || isRunning(stored.proxy)) continue;
      const grant = await this.adopt(context, stored);
      this.triedTokens.add(stored.token);
      const { identifier, branch } = stored;
      if (grant) this.of(identifier)!.isUnannounced = true;
      this.notices.tell(
        grant
          ? `You hold ${identifier} (branch ${branch}) from before, and need no claimToken for it. Call claim_issue for its grant, and go on with it.`
          : `The earlier claim on ${identifier} has ended. Call claim_issue before you edit, or next_issue for other work.`,
      );
    }
  }

  private async adopt(context: RepositoryContext, stored: StoredClaim): Promise<Result<'claim_issue'> | undefined> {
    const claim = new HeldClaim(context, stored);
    try {
      const grant = await claim.takeOver({ ...this.keepers(context), inWave: undefined });
      this.hold(claim, grant);
      return grant;
    } catch (error) {
      if (isClaimLost(error)) return undefined;
      throw error;
    }
  }

  private hold(claim: HeldClaim, grant: Grant): Holding {
    const holding = new Holding(claim, grant, this.notices);
    this.held.set(claim.identifier, holding);
    return holding;
  }

  private keepers({ client }: RepositoryContext): Keepers {
    return { proxy: processRef(), window: this.connection.window, resumeId: client.options.agent?.resumeId };
  }
}
