import { setTimeout as pause } from 'node:timers/promises';
import type { DibsClient } from '#contract/client';
import { type GateName, type JobDetail, jobLimits } from '#contract/operations/jobs';
import type { RoleBrief } from '#contract/org';
import { Refusal } from '#contract/refusal';
import { findBase } from '#workspace/repository/base';
import { isMerged } from '#workspace/repository/merged';
import { isPassingTrouble } from '#workspace/repository/push';
import { resolveCommit } from '#workspace/repository/repository';
import { uncommittedChanges } from '#workspace/worktrees/changes';
import { updateIssueRecord } from '#workspace/worktrees/issue-record';
import { baseBranchName } from '#workspace/worktrees/job-base';
import { vacate } from '#workspace/worktrees/occupancy';
import { type OpenedWorktree, openWorktree } from '#workspace/worktrees/open';
import type { ProcessRef } from '#workspace/worktrees/processes';
import { readWorktreeRecord, updateWorktreeRecord } from '#workspace/worktrees/record';
import type { Agent } from '../commands/presets.js';
import { CommandRunner } from '../commands/command-runner.js';
import { noteSandbox } from '../commands/sandboxing.js';
import { exitInWords } from '../landing/checks.js';
import { closeLanded } from '../landing/close.js';
import { type Outcome, patience, type RunnerContext, contextFor } from '../context.js';
import { asRole } from '../org/as-role.js';
import { previewAfterJob } from '../previews/after-job.js';
import { AgentRuns, type Allowance, Steered } from './agent-runs.js';
import type { Assignment } from './briefs.js';
import { Hold, Interruption, JobClaim } from './claim.js';
import { deliver, type Delivered } from './deliver.js';
import { isUnchangedParent, settleUnchanged } from './no-change.js';
import { Rounds, Setback, unmendedSetback } from './rounds.js';
import { settle } from './settle.js';

export interface JobOrder {
  /** For the job's own agent session. */
  client: DibsClient;
  issue: { identifier: string; title: string; branch: string };
  claimToken: string;
  assignment: () => Promise<Assignment>;
  worker: Agent;
  /** As its grant had it. */
  role?: RoleBrief | null;
  allowance: Allowance;
  onCommand: (leader: ProcessRef) => void;
  /** Whether the runner is stopping for a cause that this job need not be held for as well. */
  isStopping: (hold: Hold) => boolean;
}

/** With pauses that double, that is about four minutes. */
const maxTries = 9;

/** One claimed issue, from its worktree to its delivery or its hold. */
export class Job {
  readonly commands: CommandRunner;
  readonly startedAt = Date.now();
  private readonly ending = new AbortController();
  private readonly claim: JobClaim;
  private readonly agents: AgentRuns;
  private rounds: Rounds | undefined;

  constructor(
    private context: RunnerContext,
    readonly order: JobOrder,
  ) {
    const { client, issue, claimToken: token, onCommand: onStart } = order;
    this.commands = new CommandRunner(context, issue.identifier, this.ending.signal, { token, onStart });
    this.claim = new JobClaim(client, this.commands, token);
    this.agents = new AgentRuns(context, this.commands, this.claim, order.allowance);
  }

  /** Ends its command, saves what there is, and gives the issue back. */
  interrupt(why?: string): void {
    this.ending.abort(new Interruption(why));
  }

  /** Rejects only where the queue could not be told, so that the claim is left for the next runner. */
  async run(): Promise<Outcome> {
    const { issue } = this.order;
    const done = new AbortController();
    let keepingAlive: Promise<void> | undefined;
    try {
      const ended = await (async () => {
        await this.start();
        keepingAlive = this.claim.keepAlive(done.signal, (cause) => this.ending.abort(cause));
        return this.pursuePatiently();
      })().catch((error: unknown) => this.settle(error));
      return { identifier: issue.identifier, ...ended };
    } finally {
      done.abort();
      await this.commands.access?.close();
      await keepingAlive;
      if (this.rounds) await vacate(this.context.repository, this.rounds.place.path);
    }
  }

  /** Settles the job's base, and tells the queue, so that every clone keeps to it. */
  private async start(): Promise<void> {
    const {
      client,
      worker,
      issue: { identifier },
    } = this.order;
    const { signal } = this.ending;
    const { job } = await client.call('get_job', { identifier }, signal);
    this.context = await contextFor(this.context, { identifier, base: job?.base }, signal);
    await noteSandbox(this.context, identifier);
    this.context = asRole(this.context, this.commands, this.order.role);
    const base = await baseBranchName(this.context.repository);
    await client.call('start_job', { ...this.claim.held, worker: worker.name, base }, signal);
  }

  /** In a partial clone, or with LFS, any git command may need the remote. The job then goes on as after a crash. */
  private async pursuePatiently(): Promise<Delivered> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.pursue();
      } catch (error) {
        if (tries === maxTries || !lacksRemote(error)) throw error;
        this.context.say(`${this.commands.identifier}: The remote is away, and git needs files from it. Trying again.`);
        await pause(500 * 2 ** tries, undefined, { signal: this.ending.signal });
      }
    }
  }

  private async pursue(): Promise<Delivered> {
    const { context, commands, claim, order } = this;
    const earlier = await claim.state();
    const assignment = await order.assignment();
    const worktree = await this.openWorktree();
    this.noteDependencies(assignment);
    const rounds = (this.rounds = new Rounds(context, commands, claim, this.agents, assignment, worktree));
    rounds.mayBlameBase = !earlier.results.some(({ gate, outcome }) => gate === 'verify' && outcome === 'failed');
    const landed = await this.alreadyLanded(earlier, worktree.path);
    if (landed) {
      await closeLanded(context, { ...claim, commit: landed, note: 'Its work was found in the base.' });
      return { outcome: 'merged', message: 'Its work is already in the base.' };
    }
    await rounds.requireOnBranch();
    await this.setUp(rounds);

    const { fixRounds = jobLimits.fixRounds } = context.options;
    const failures = new Map<GateName, number>();
    let setback = unmendedSetback(earlier, assignment);
    for (; ; rounds.assignment = await order.assignment()) {
      try {
        const { commit, status } = await rounds.work(order.worker, setback);
        setback = undefined;
        if (status === 'no-change' || (status === 'done' && (await isUnchangedParent(context, rounds, commit))))
          return await settleUnchanged(context, claim, rounds, commit);
        await rounds.verify(commit);
        await rounds.review(commit);
        const { notes, needsReview } = await claim.state();
        // A note that came during the last round gets a round of its own.
        if (notes.length > 0) continue;
        const work = { ...order.issue, branch: worktree.branch, commit, account: rounds.account, needsReview };
        const delivered = await deliver(context, commands, claim, work);
        await previewAfterJob(context, { ...work, isRolesWork: commands.access !== undefined }, delivered);
        return delivered;
      } catch (error) {
        if (error instanceof Steered) {
          context.say(`${commands.identifier}: A note has interrupted the worker, which goes on with it.`);
          continue;
        }
        if (!(error instanceof Setback)) throw error;
        const count = (failures.get(error.gate) ?? 0) + 1;
        failures.set(error.gate, count);
        if (count > fixRounds)
          throw new Hold(error.reason, `${error.message} ${fixRoundsInWords(fixRounds)}`, error.evidence);
        context.say(`${commands.identifier}: ${error.message} Fix round ${count} of ${fixRounds}.`);
        setback = error;
      }
    }
  }

  /** The work may build on the branches of the issue's blockers and children, though no remote has them. */
  private noteDependencies({ closedBlockers, children }: Assignment): void {
    const dependsOn = [...closedBlockers, ...children].map((issue) => issue.identifier);
    updateIssueRecord(this.context.repository, this.commands.identifier, { dependsOn });
  }

  private async openWorktree(): Promise<OpenedWorktree> {
    const { identifier, branch } = this.order.issue;
    try {
      const occupant = { pid: process.pid, label: 'dibs run' };
      const request = { identifier, branch, occupant, patience: patience(this.ending.signal) };
      const opened = await openWorktree(this.context.repository, request);
      for (const warning of opened.warnings) this.context.say(`${identifier}: ${warning}`);
      return opened;
    } catch (error) {
      throw error instanceof Refusal ? new Hold('no-worktree', error.message) : error;
    }
  }

  /** A runner may have died between advancing the base and closing the issue, or a person merged held work. */
  private async alreadyLanded({ gates, notes, needsReview }: JobDetail, path: string): Promise<string | undefined> {
    const commit = gates.find(({ gate, outcome }) => gate === 'verify' && outcome !== 'failed')?.commit;
    if (!commit || needsReview || notes.length > 0 || commit !== (await resolveCommit(path, 'HEAD'))) return undefined;
    if ((await uncommittedChanges(path)).files.length > 0) return undefined;
    return (await isMerged(this.context.repository, commit, await findBase(this.context.repository)))
      ? commit
      : undefined;
  }

  private async setUp(rounds: Rounds): Promise<void> {
    const { setup } = this.context.options;
    if (!setup) return;
    const { gitDir } = rounds.place;
    if (readWorktreeRecord(gitDir)?.setupDone) return;
    this.commands.enter('setup');
    const ran = await this.commands.run(setup, rounds.place);
    await this.claim.record({ ...ran, outcome: ran.ok ? 'passed' : 'failed' });
    rounds.holdOnFault('setup command', ran);
    if (!ran.ok) throw new Hold('setup-failed', `The setup command ${exitInWords(ran)}.`, ran.output);
    updateWorktreeRecord(gitDir, { setupDone: true });
  }

  private settle(error: unknown): Promise<Delivered> {
    const { commands, claim, rounds, context } = this;
    const { worker, role, isStopping } = this.order;
    const { signal } = this.ending;
    const reopen = this.agents.reopenCommand(worker);
    const job = {
      commands,
      claim,
      rounds,
      reopen,
      isStopping,
      worker: context.org && role?.worker ? undefined : worker,
    };
    return settle(job, signal.aborted ? signal.reason : error);
  }
}

function fixRoundsInWords(count: number): string {
  if (count === 0) return 'The run allows no fix round (--fix-rounds).';
  return `${count} fix round${count === 1 ? '' : 's'} did not mend that.`;
}

function lacksRemote(error: unknown): boolean {
  if (error instanceof Refusal) return error.code === 'CONFLICT' && isPassingTrouble(error.message);
  const isGits = error instanceof Hold && (error.reason === 'no-worktree' || error.reason === 'git-failed');
  return isGits && isPassingTrouble(`${error.message} ${error.evidence}`);
}
