import { realpathSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import type { Grant } from '#contract/results';
import { withWorktreeStep } from '#contract/rules';
import { agentWorktreePath, clearAgentFolder, prepareAgentFolder } from '#workspace/clients/agent-folder';
import { isInside, rethrowBugs } from '#workspace/files';
import type { Repository } from '#workspace/repository/repository';
import { moveWorktree } from '#workspace/worktrees/move';
import { openWorktree } from '#workspace/worktrees/open';
import { planWorktree } from '#workspace/worktrees/plan';
import { unmergedBlockerWarnings } from '../claims/blockers.js';
import type { RepositoryContext } from '../claims/context.js';
import { orNothing } from '../claims/worktree-reports.js';
import { alignWorktree } from '../delivery/align-worktree.js';
import { type Holding, proxyOccupant } from './holding.js';
import type { Notices } from './notices.js';
import { stillPreparing, type WorktreeFields, worktreeRules } from './worktree-rules.js';

/** A worktree that is being made or set up. */
interface Preparation {
  fields: WorktreeFields;
  /** Resolves to what the model should know. */
  ended: Promise<string[]>;
  hasEnded: boolean;
  /** Whether a grant went out that called it not ready. */
  isAwaited: boolean;
}

/** Counted from the start of the call. Some clients give up on one after 60 s. */
const grantWaitMs = 1000 * (Number(process.env.DIBS_GRANT_WAIT_SECONDS) || 40);
/** For a grant that came at the end of a long wait for work. */
const shortestWaitMs = Math.min(2000, grantWaitMs);
const setupOutputCharacters = 1000;

/** Makes the worktree of each granted issue below the folder in which the agent was started, for `--worktrees`. */
export class AgentWorktrees {
  private readonly preparations = new Map<Holding, Preparation>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly folder: string,
    private readonly notices: Notices,
    private readonly commitsForAgent: boolean,
  ) {}

  /** The room that a grant's result must leave. */
  get bytesPerGrant(): number {
    return Buffer.byteLength(JSON.stringify(this.folder)) + 130;
  }

  /** Adds the worktree to each grant, and resolves to the rules and warnings that go with them. */
  async provide(
    context: RepositoryContext,
    granted: { grant: Grant; holding: Holding }[],
    rules: string,
    call: { startedAt: number; signal: AbortSignal },
  ): Promise<{ rules: string; warnings: string[] }> {
    const all = granted.map(
      ({ grant, holding }) => this.preparations.get(holding) ?? this.begin(context, grant, holding),
    );
    await waitFor(all, Math.max(shortestWaitMs, call.startedAt + grantWaitMs - performance.now()), call.signal);

    const finished = all.filter(({ hasEnded, isAwaited }) => hasEnded && !isAwaited);
    for (const [index, preparation] of all.entries()) {
      preparation.isAwaited ||= !preparation.hasEnded;
      Object.assign(granted[index]!.grant, preparation.fields);
    }
    const grants = granted.map(({ grant }) => grant as Grant & WorktreeFields);
    const step = worktreeRules(grants, this.commitsForAgent);
    const warnings = (await Promise.all(finished.map(({ ended }) => ended))).flat();
    return { rules: withWorktreeStep(rules, step), warnings: [...new Set(warnings)] };
  }

  isPreparing(holding: Holding | undefined): boolean {
    return holding !== undefined && this.preparations.has(holding);
  }

  /** Lets a model wait for its worktrees without calling again and again. Resolves to a warning if that was too short. */
  async waitUntilReady(holdings: Holding[], signal: AbortSignal): Promise<string[]> {
    const preparations = holdings.flatMap((holding) => this.preparations.get(holding) ?? []);
    await waitFor(preparations, grantWaitMs / 4, signal);
    const pending = holdings.filter((holding) => this.isPreparing(holding));
    return pending.length > 0 ? [stillPreparing(pending.map(({ claim }) => claim.identifier))] : [];
  }

  /** A setup command would outlive the proxy. It runs again when the issue is next claimed. */
  stop(): void {
    this.stopping.abort();
  }

  async clearIfEmpty({ repository }: RepositoryContext): Promise<void> {
    if (repository && this.preparations.size === 0) clearAgentFolder(repository, realpathSync(this.folder));
  }

  private begin(context: RepositoryContext, grant: Grant, holding: Holding): Preparation {
    const { identifier } = grant.issue;
    const fields: WorktreeFields = { worktree: null, worktreeReady: false };
    const failed = (error: unknown): string[] => {
      rethrowBugs(error);
      fields.worktree = null;
      const next =
        'If you cannot mend that and call claim_issue again, edit nothing: call release_issue, and tell your user';
      return [`${identifier} has no worktree. ${error.message} ${next}.`];
    };
    const end = (warnings: string[]): string[] => {
      preparation.hasEnded = true;
      this.preparations.delete(holding);
      if (!preparation.isAwaited || !holding.isLive) return warnings;
      if (fields.worktreeReady) this.notices.tell(`The worktree of ${identifier} is ready: ${fields.worktree}`);
      for (const warning of warnings) this.notices.tell(warning);
      return warnings;
    };
    const ended = this.prepare(context, grant, holding, fields).catch(failed).then(end);
    const preparation: Preparation = { fields, ended, hasEnded: false, isAwaited: false };
    this.preparations.set(holding, preparation);
    return preparation;
  }

  /** Fills in `fields` as it learns them. */
  private async prepare(
    context: RepositoryContext,
    grant: Grant,
    holding: Holding,
    fields: WorktreeFields,
  ): Promise<string[]> {
    const repository = context.repository!;
    const { identifier } = grant.issue;
    const start = realpathSync(this.folder);
    const request = { identifier, branch: grant.branch, path: agentWorktreePath(start, identifier) };
    fields.worktree = request.path;
    const planned = (await planWorktree(repository, request)).path;
    const isInReach = isInside(start, planned) || isInside(planned, start);
    if (planned === request.path || !isInReach) prepareAgentFolder(repository, start);
    const outOfReach = isInReach ? [] : await bringInReach(repository, planned, request.path);
    if (isInReach || outOfReach.length > 0) fields.worktree = planned;

    const signal = AbortSignal.any([holding.signal, this.stopping.signal]);
    const setup = context.setup ? { command: context.setup, signal } : undefined;
    const opened = await openWorktree(repository, { ...request, setup, occupant: proxyOccupant });
    await holding.noteOpened(opened.path);
    const aligned = opened.source === 'base' || !holding.isLive ? [] : await alignWorktree(context, identifier);
    const blockers = (await orNothing(unmergedBlockerWarnings(context, grant))) ?? [];
    Object.assign(fields, { worktree: opened.path, worktreeReady: true, ports: opened.ports });
    const output = opened.setup?.ok === false && opened.setup.outputTail.trim().slice(-setupOutputCharacters);
    return [
      ...outOfReach,
      ...opened.warnings,
      ...aligned,
      ...(output ? [`Its output ended:\n${output}`] : []),
      ...blockers,
    ];
  }
}

/** Earlier work may lie where `dibs next`, the runner or an agent in another folder left it. Resolves to a warning. */
async function bringInReach(repository: Repository, from: string, to: string): Promise<string[]> {
  const obstacle = await moveWorktree(repository, from, to);
  if (!obstacle) return [];
  const next = 'If you may not edit there, edit nothing else: call release_issue, and ask your user to start you in it';
  return [`${from} is outside the folder that you were started in, and stays there because ${obstacle}. ${next}.`];
}

async function waitFor(preparations: Preparation[], limitMs: number, signal: AbortSignal): Promise<void> {
  const allEnded = new AbortController();
  const limit = pause(limitMs, undefined, { signal: AbortSignal.any([signal, allEnded.signal]) }).catch(
    () => undefined,
  );
  await Promise.race([Promise.all(preparations.map(({ ended }) => ended)), limit]).finally(() => allEnded.abort());
}
