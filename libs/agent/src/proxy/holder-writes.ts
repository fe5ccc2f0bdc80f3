import { nextAfterHandover } from '#contract/finishing';
import type { Arguments, Result } from '#contract/operations';
import type { Finished } from '#contract/operations/delivery';
import { Refusal } from '#contract/refusal';
import { warningsIn } from '#contract/warnings';
import { cleanUpAfterEach, describeCleanup } from '../claims/cleanup.js';
import type { RepositoryContext } from '../claims/context.js';
import { HeldClaim, storedClaim } from '../claims/held-claim.js';
import { isHandover, type Occasion, type Provenance, provenanceOf, provenanceOfEach } from '../claims/provenance.js';
import { isClosed, orNothing } from '../claims/worktree-reports.js';
import { alignWorktree } from '../delivery/align-worktree.js';
import { seeToLanding } from '../delivery/keep-landing.js';
import { uploadDiffs } from '../delivery/upload-diffs.js';
import { previewAuthorsHandover } from '../previews/at-handover.js';
import type { AgentWorktrees } from './agent-worktrees.js';
import { commitForAgent } from './commit-for-agent.js';
import type { Holdings } from './holdings.js';
import type { Notices } from './notices.js';

export interface Outcome {
  result: object;
  warnings?: string[];
}

type Held = { identifier: string; claimToken?: string };
type Saving = Held & Pick<Arguments<'save_issue'>, 'note' | 'commit' | 'status' | 'noChange' | 'force'>;

interface Parts {
  /** Where the agent was started. */
  folder: string;
  holdings: Holdings;
  notices: Notices;
  worktrees?: AgentWorktrees;
  commitsForAgent: boolean;
}

/** So that a wave's refusals fit in one result. */
const refusalCharacters = 700;

/** The model's calls that save or end its work on an issue. */
export class HolderWrites {
  constructor(private readonly parts: Parts) {}

  async checkpoint(context: RepositoryContext, args: Arguments<'checkpoint'>): Promise<Outcome> {
    const { client, commit, warnings } = await this.savedWork(context, args);
    const result = await this.asHolder(context, args, (claimToken) =>
      client.call('checkpoint', { ...args, commit, claimToken }),
    );
    // This agent cannot merge, and its worktree is clean only now.
    const { commitsForAgent, worktrees, holdings } = this.parts;
    if (commitsForAgent && !worktrees?.isPreparing(holdings.of(args.identifier)))
      warnings.push(...(await alignWorktree(context, args.identifier)));
    return { result, warnings };
  }

  async release(context: RepositoryContext, { note, ...args }: Arguments<'release_issue'>): Promise<Outcome> {
    const { identifier, force } = args;
    const { client, commit, warnings } = await this.savedWork(context, { ...args, note, status: 'todo' });
    const send = async (claimToken?: string): Promise<object> => {
      // Only a checkpoint can carry the commit.
      if (note !== undefined && !force)
        warnings.unshift(...warningsIn(await client.call('checkpoint', { identifier, note, commit, claimToken })));
      return client.call('release_issue', { identifier, claimToken, force, note: force ? note : undefined });
    };
    return { result: await this.asHolder(context, args, send, true), warnings };
  }

  /** Whoever gets the answer may be on another machine, so the work is saved as for a release. */
  async askPerson(context: RepositoryContext, args: Arguments<'ask_person'>): Promise<Outcome> {
    const { client, warnings } = await this.savedWork(context, { ...args, status: 'blocked' });
    const send = (claimToken?: string): Promise<object> => client.call('ask_person', { ...args, claimToken });
    return { result: await this.asHolder(context, args, send, true), warnings };
  }

  async saveIssue(context: RepositoryContext, args: Arguments<'save_issue'>): Promise<Outcome> {
    const { identifier, status, claimToken: token } = args;
    const ends = status !== undefined && status !== 'doing';
    if (identifier === undefined || (!ends && token === undefined))
      return { result: await context.client.call('save_issue', args) };

    const isOwn = token !== undefined || this.parts.holdings.of(identifier) !== undefined;
    const { client, commit, handedOver, warnings }: Provenance =
      ends && isOwn
        ? await this.savedWork(context, { ...args, identifier })
        : { client: context.client, commit: args.commit, warnings: [] };
    const send = (claimToken?: string): Promise<Result<'save_issue'>> =>
      client.call('save_issue', { ...args, commit, claimToken });
    const result = await this.asHolder(context, { identifier, claimToken: token }, send, ends);
    warnings.push(...(await previewAuthorsHandover(context, result.issue, handedOver)));
    return { result, warnings: [...warnings, ...(ends ? await this.followUp(context, [result.issue]) : [])] };
  }

  /** Each entry is sent as a `save_issue` of its own, since each has its own current token and provenance. */
  async finishBatch(context: RepositoryContext, args: Arguments<'finish_batch'>): Promise<Outcome> {
    const saved = await this.savedWorkOfEach(context, args.issues);
    const issues: Finished[] = [];
    const allWarnings: string[] = [];
    let outage: Refusal | undefined;
    for (const [index, entry] of args.issues.entries()) {
      try {
        const work = saved[index]!;
        if (work.status === 'rejected') throw work.reason;
        // Each would be retried for as long as a client waits.
        if (outage) throw outage;
        const { client, commit, handedOver, warnings } = work.value;
        const send = (claimToken?: string): Promise<Result<'save_issue'>> =>
          client.call('save_issue', { ...entry, commit, claimToken });
        const result = await this.asHolder(context, entry, send, true);
        const { identifier, status, waitingFor } = result.issue;
        issues.push({ identifier, status, waitingFor });
        allWarnings.push(...warningsIn(result), ...warnings);
        allWarnings.push(...(await previewAuthorsHandover(context, result.issue, handedOver)));
      } catch (error) {
        if (!(error instanceof Refusal) || error.code === 'UNAUTHORIZED') throw error;
        if (error.code === 'UNAVAILABLE') outage = error;
        const message = error.message.slice(0, refusalCharacters);
        issues.push({ identifier: entry.identifier, error: { code: error.code, message } });
      }
    }
    const finished = issues.filter((one) => 'status' in one);
    const next = finished.some(({ waitingFor }) => waitingFor === 'landing') ? nextAfterHandover : undefined;
    if (!outage) allWarnings.push(...(await this.followUp(context, finished)));
    return { result: { issues, next }, warnings: [...new Set(allWarnings)] };
  }

  /** Sends a holder's write with the claim's current token, which the model may never have seen. */
  async asHolder<Answer>(
    context: RepositoryContext,
    { identifier, claimToken }: Held,
    send: (claimToken?: string) => Promise<Answer>,
    ends = false,
  ): Promise<Answer> {
    const holding = await this.parts.holdings.behind(context, identifier, claimToken);
    if (holding) return holding.write(send, ends);
    const stored = storedClaim(context.server, identifier);
    const result = await send(claimToken);
    if (ends && stored) await orNothing(new HeldClaim(context, stored).forget());
    return result;
  }

  /** Uploads diffs, has what awaits landing landed, and removes the worktrees of what is closed. Resolves to warnings. */
  private async followUp(
    context: RepositoryContext,
    issues: Exclude<Finished, { error: object }>[],
  ): Promise<string[]> {
    const { worktrees, folder } = this.parts;
    const warnings = [...(await uploadDiffs(context, issues)), ...(await seeToLanding(context, issues))];
    const closed = issues.flatMap(({ identifier, status }) => (isClosed(status) ? identifier : []));
    for (const cleanup of await cleanUpAfterEach(context, closed)) {
      const isRemoved = cleanup.outcome === 'removed';
      const next = isRemoved ? ` Go on from ${worktrees ? folder : context.repository!.mainCheckout}.` : '';
      warnings.push(describeCleanup(cleanup) + next);
      if (isRemoved && worktrees) await orNothing(worktrees.clearIfEmpty(context));
    }
    return warnings;
  }

  /** Where the holder's work stands, after the commit that `--commit` makes of it. */
  private async savedWork(context: RepositoryContext, args: Saving): Promise<Provenance> {
    const { occasion, warnings } = await this.committed(context, args);
    const provenance = await provenanceOf(context, occasion);
    return { ...provenance, warnings: [...warnings, ...provenance.warnings] };
  }

  private async savedWorkOfEach(
    context: RepositoryContext,
    all: Saving[],
  ): Promise<PromiseSettledResult<Provenance>[]> {
    const commits = [];
    // One at a time, since a batch may name a worktree twice.
    for (const args of all) commits.push(...(await Promise.allSettled([this.committed(context, args)])));
    const occasions = commits.flatMap((one) => (one.status === 'fulfilled' ? one.value.occasion : []));
    const provenances = await provenanceOfEach(context, occasions);
    return commits.map((one) => {
      if (one.status === 'rejected') return one;
      const provenance = provenances.shift()!;
      if (provenance.status === 'fulfilled') provenance.value.warnings.unshift(...one.value.warnings);
      return provenance;
    });
  }

  private async committed(
    context: RepositoryContext,
    args: Saving,
  ): Promise<{ occasion: Occasion; warnings: string[] }> {
    const { worktrees, holdings, notices, commitsForAgent } = this.parts;
    const { identifier, note, status, commit, noChange, force } = args;
    const requireClaim = (): Promise<object> =>
      this.asHolder(context, args, (claimToken) => context.client.call('heartbeat', { identifier, claimToken }));
    const tellLater = (warning: string): void => notices.tell(warning);
    const occasion = { identifier, status, commit, noChange, force, requireClaim, tellLater };
    if (!commitsForAgent || status === 'canceled' || force || noChange) return { occasion, warnings: [] };
    if (worktrees?.isPreparing(holdings.of(identifier))) {
      if (!isHandover(status)) return { occasion, warnings: [] };
      throw new Refusal('CONFLICT', `The worktree of ${identifier} is not ready. Call heartbeat until it is.`);
    }
    const made = await commitForAgent(context, { identifier, note, isHandover: isHandover(status), requireClaim });
    return { occasion: { ...occasion, commit: made.commit ?? commit }, warnings: made.warnings };
  }
}
