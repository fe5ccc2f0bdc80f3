import type { DibsClient } from '#contract/client';
import type { Result } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import type { Grant } from '#contract/results';
import { rethrowBugs } from '#workspace/files';
import { leaveReviewedCommit } from '#workspace/worktrees/reviewed-commit';
import { noteGrant, noteNeedOfBase } from '#workspace/worktrees/start';
import { readKeystore, type ServerName, type StoredClaim, updateKeystore } from '../home/keystore.js';
import type { RepositoryContext } from './context.js';
import { isClaimLost } from './lease-keeper.js';

/** Who keeps a claim, as far as this machine knows. */
export type Keepers = Pick<StoredClaim, 'proxy' | 'shell' | 'window' | 'resumeId' | 'inWave'>;

const keptMs = 30 * 24 * 60 * 60 * 1000;
const maxEarlierTokens = 50;
/** On a stalled machine a short lease can lapse again before the write goes out. */
const maxTries = 5;

export function storedClaims(server: ServerName): StoredClaim[] {
  return (readKeystore().claims ?? []).filter((claim) => claim.server === server);
}

export function storedClaim(server: ServerName, identifier: string): StoredClaim | undefined {
  return storedClaims(server).find((claim) => claim.identifier === identifier.trim().toUpperCase());
}

export function hadToken(claim: StoredClaim, token: string): boolean {
  return claim.token === token.trim() || claim.earlierTokens.includes(token.trim());
}

/** A claim whose current token is in the keystore, where the command line and the proxy both find it. */
export class HeldClaim {
  constructor(
    public context: RepositoryContext,
    private known: StoredClaim,
  ) {}

  /** A claim whose token cannot be kept is given back, since no later command could use it. */
  static async keep(context: RepositoryContext, grant: Grant, keepers: Keepers = {}): Promise<HeldClaim> {
    const { issue, branch, claimToken: token } = grant;
    const { server, client, repository } = context;
    const claim = new HeldClaim(context, {
      server,
      identifier: issue.identifier,
      branch,
      token,
      earlierTokens: [],
      session: client.options.session!,
      savedAt: new Date().toISOString(),
      repository: repository?.commonDir,
      isReview: issue.status === 'review',
      ...keepers,
    });
    await claim.save().catch(async (error: unknown) => {
      await client.call('release_issue', { identifier: issue.identifier, claimToken: token });
      throw error;
    });
    try {
      if (repository) {
        noteGrant(repository, grant);
        noteNeedOfBase(repository, grant);
        await leaveReviewedCommit(repository, issue.identifier);
      }
    } catch (error) {
      // A repository that cannot be written to gets no worktree either.
      rethrowBugs(error);
    }
    return claim;
  }

  get identifier(): string {
    return this.known.identifier;
  }

  /** Follows what other processes did with this claim, but not a later claim on the same issue. */
  get record(): StoredClaim {
    const stored = storedClaim(this.known.server, this.identifier);
    if (stored && hadToken(stored, this.known.token)) this.known = stored;
    return this.known;
  }

  /** Whether a process on this machine has ended the claim on purpose. */
  get isForgotten(): boolean {
    return storedClaim(this.known.server, this.identifier) === undefined;
  }

  /** Runs a holder's write with the current token. If the lease has lapsed and nobody took the issue, claims it again first. */
  async use<Answer>(write: (claimToken: string) => Promise<Answer>): Promise<Answer> {
    for (let tries = 1; ; tries++) {
      const { token } = this.record;
      try {
        return await write(token);
      } catch (error) {
        if (!isClaimLost(error) || tries === maxTries) throw error;
        if (this.record.token === token) await this.claimAgain();
        if (this.record.token === token) throw error;
      }
    }
  }

  /** Moves the lease to this context's agent session. */
  async takeOver(keepers: Keepers): Promise<Result<'claim_issue'>> {
    const { identifier } = this;
    const grant = await this.use((claimToken) => this.context.client.call('claim_issue', { identifier, claimToken }));
    await this.succeed(grant, keepers);
    return grant;
  }

  async release(): Promise<void> {
    await this.context.client.call('release_issue', { identifier: this.identifier, claimToken: this.record.token });
    await this.forget();
  }

  async forget(): Promise<void> {
    await updateKeystore((keystore) => {
      keystore.claims = keystore.claims?.filter((claim) => !hadToken(claim, this.known.token));
    });
  }

  private async claimAgain(): Promise<void> {
    const { client } = this.context;
    if (!(await lapsedUntouched(client, this.record))) return;
    try {
      // Its files are already changed, so waiting would undo no overlap.
      await this.succeed(await client.call('claim_issue', { identifier: this.identifier, allowOverlap: true }), {});
    } catch (error) {
      if (!(error instanceof Refusal) || error.httpStatus !== 409) throw error;
    }
  }

  private async succeed({ claimToken }: Grant, keepers: Keepers): Promise<void> {
    const before = this.record;
    this.known = {
      ...before,
      ...keepers,
      token: claimToken,
      earlierTokens: [...before.earlierTokens, before.token].slice(-maxEarlierTokens),
      session: this.context.client.options.session!,
      savedAt: new Date().toISOString(),
    };
    await this.save();
  }

  private async save(): Promise<void> {
    const { server, identifier } = this.known;
    const stays = (other: StoredClaim): boolean =>
      (other.server !== server || other.identifier !== identifier) && Date.parse(other.savedAt) > Date.now() - keptMs;
    await updateKeystore((keystore) => (keystore.claims = [...(keystore.claims ?? []).filter(stays), this.known]));
  }
}

/** Whether this claim was the issue's last, and ended by lapsing. One that a person ended stays ended. */
async function lapsedUntouched(client: DibsClient, { identifier, session }: StoredClaim): Promise<boolean> {
  let isOurs = false;
  let wasEnded = false;
  let cursor: string | undefined;
  do {
    const { events, nextCursor } = await client.call('issue_history', { identifier, cursor });
    for (const { type, actor, data } of events) {
      if (type === 'IssueClaimed' || type === 'ClaimRebound') {
        isOurs = actor.session === `${actor.keyId}:${session}`;
        wasEnded = false;
      } else if (type !== 'LeaseExpired' && data.status !== undefined) wasEnded = true;
    }
    cursor = nextCursor ?? undefined;
  } while (cursor !== undefined);
  return isOurs && !wasEnded;
}
