import { delimiter } from 'node:path';
import { subjectOf } from '#agent/claims/commit-subject';
import { limits } from '#contract/limits';
import {
  type GateName,
  type HoldReason,
  type JobDetail,
  jobLimits,
  type SteeringNote,
} from '#contract/operations/jobs';
import { somePaths } from '#workspace/files';
import { findBase } from '#workspace/repository/base';
import { deepenUntilRelated } from '#workspace/repository/fetch';
import { askGit } from '#workspace/repository/git';
import { compareWithBase } from '#workspace/repository/merged';
import { rewritingFiles } from '#workspace/worktrees/checkout';
import { commitWork, offBranch, Uncommittable } from '#workspace/worktrees/commit';
import { withConflictMarkers } from '#workspace/worktrees/conflicts';
import { checkoutId } from '#workspace/worktrees/inspect';
import { noteBaseCommit } from '#workspace/worktrees/issue-record';
import { linkedGitDir } from '#workspace/worktrees/link';
import { mergeInto } from '#workspace/worktrees/merge';
import { objectionTo } from '#workspace/worktrees/own-work';
import { noteOtherStashes } from '#workspace/worktrees/stashes';
import type { Agent } from '../commands/presets.js';
import { writeTestProgram } from '../commands/test-command.js';
import type { Place, Ran, CommandRunner } from '../commands/command-runner.js';
import { type Check, exitInWords, failsAlikeOnBase } from '../landing/checks.js';
import { currentBase, patience, type RunnerContext } from '../context.js';
import { type AgentRuns, Steered } from './agent-runs.js';
import { type Assignment, reviewerBrief, workerBrief } from './briefs.js';
import { Hold, type JobClaim, Question } from './claim.js';
import { diffFrom } from './diff.js';
import { readStatus, readVerdict, type WorkerStatus } from './last-line.js';

/** A gate's "no", which the worker may mend in another round. */
export class Setback extends Error {
  constructor(
    readonly gate: GateName,
    readonly reason: HoldReason,
    message: string,
    readonly evidence = '',
  ) {
    super(message);
  }
}

/** What the last check left to mend: the job's, or the landing of what an agent or a person handed over. */
export function unmendedSetback({ results }: JobDetail, { feedback = [] }: Assignment): Setback | undefined {
  const last = results.findLast(({ gate }) => gate === 'verify' || gate === 'review' || gate === 'land');
  const returned = feedback.findLast(({ kind }) => kind === 'landing' || kind === 'check');
  if (!last && returned) return new Setback('land', 'landing-failed', 'The branch could not land.', returned.text);
  if (last?.outcome !== 'failed') return undefined;
  if (last.gate === 'land') return new Setback('land', 'landing-failed', 'The branch could not land.', last.output);
  const reason = last.gate === 'verify' ? 'verify-failed' : 'review-findings';
  return new Setback(last.gate, reason, `In an earlier run, the ${last.gate} gate failed.`, last.output);
}

const maxFilesReported = 2000;
const maxQuestionCharacters = 8000;

/** The worker's rounds in one worktree, and the gates that judge each. A gate that fails rejects with a Setback or a Hold. */
export class Rounds {
  /** What the worker last said of its work. */
  account = '';
  /** The commit of the last save. */
  saved: string | undefined;
  private notes: SteeringNote[] = [];
  /** Why the last save committed nothing. */
  private obstacle: Uncommittable | undefined;
  /** Those of the last merge. The worker may commit them with their markers, after which git no longer knows. */
  private conflicts: string[] = [];
  /** Whether a failure of the tests is still to be tried on the base. A resumed job has had that said once. */
  mayBlameBase = true;

  constructor(
    private readonly context: RunnerContext,
    private readonly commands: CommandRunner,
    private readonly claim: JobClaim,
    private readonly agents: AgentRuns,
    /** Replaced before a later round, since people may have edited the issue or commented. */
    public assignment: Assignment,
    readonly place: Place & { branch: string; gitDir: string },
  ) {}

  /** Resolves to the commit that holds all of the work so far. */
  async work(
    worker: Agent,
    setback: Pick<Setback, 'gate' | 'message' | 'evidence'> | undefined,
  ): Promise<{ commit: string; status?: WorkerStatus }> {
    const { commands, claim, place } = this;
    await this.requireOnBranch();
    commands.round++;
    commands.enter('work');
    const mending = [setback?.message, setback?.evidence, setback?.gate === 'land' && (await this.takeInBase())];
    const { notes } = await claim.state();
    this.notes = [...new Map([...this.notes, ...notes].map((note) => [note.position, note])).values()];

    const { verify } = this.context.options;
    const brief = workerBrief(this.assignment, this.notes, {
      setback: mending.filter(Boolean).join('\n\n'),
      verify,
      scratch: commands.scratch,
      env: place.env,
    });
    await noteOtherStashes(this.context.repository, commands.identifier, place.branch);
    const ran = await this.runWorker(worker, brief);
    const { status, account } = readStatus(ran.stdout);
    this.account = account.slice(-jobLimits.gateOutputCharacters);
    // A preset exits with 0 whatever its model says.
    const isFinished = ran.ok && (status === undefined ? !worker.isPreset : status !== 'question');
    const commit = await this.save();
    const notesUpTo = ran.ok ? notes.at(-1)?.position : undefined;
    await claim.record({ ...ran, outcome: isFinished && commit ? 'passed' : 'failed', commit, notesUpTo });
    this.holdOnFault('worker', ran);
    if (status === 'question') throw new Question(account.slice(-maxQuestionCharacters) || '(it printed nothing)');
    if (!ran.ok) throw new Hold('worker-failed', `The worker ${exitInWords(ran)}.`, ran.output);
    if (!isFinished) throw new Setback('work', 'no-status', 'The worker did not end on a STATUS line.', this.account);
    if (commit) return { commit, status };
    const { obstacle, message, paths } = this.obstacle!;
    if (obstacle === 'off-branch') throw new Hold('off-branch', `The worker left its branch. ${message}`);
    if (obstacle === 'left-behind') throw new Hold('work-left-behind', message);
    const advice = 'These files still hold conflict markers, or an unresolved conflict. Edit, delete or git add each.';
    throw new Setback('work', 'merge-conflict', advice, paths.join('\n'));
  }

  /** On another branch, a command could commit to what is the user's own. */
  async requireOnBranch(): Promise<void> {
    const trouble = await offBranch(this.place);
    if (trouble) throw new Hold('off-branch', trouble);
  }

  /** Commits what the worker left. Undefined where that cannot be done whole. */
  async save(): Promise<string | undefined> {
    const { path, branch, gitDir } = this.place;
    if (linkedGitDir(path, this.context.repository.commonDir) !== gitDir)
      throw new Hold('git-failed', `${path} has lost its link to the repository. Run git worktree repair.`);
    this.conflicts = withConflictMarkers(path, this.conflicts);
    try {
      if (this.conflicts.length > 0)
        throw new Uncommittable(
          'conflicts',
          `Conflict markers are left in ${somePaths(this.conflicts)}.`,
          this.conflicts,
        );
      const subject = subjectOf(this.assignment.issue);
      this.saved = (await commitWork(path, branch, subject, this.commands.access?.asAuthor)).commit;
      return this.saved;
    } catch (error) {
      if (!(error instanceof Uncommittable)) throw error;
      this.obstacle = error;
      if (error.obstacle === 'conflicts') this.conflicts = error.paths;
      return undefined;
    }
  }

  async verify(commit: string): Promise<void> {
    const { commands, claim, context } = this;
    commands.enter('verify');
    const { repository } = context;
    const base = await findBase(repository);
    if (base.remote)
      await deepenUntilRelated(repository, base.remote, [commit, base.commit], patience(commands.signal));
    const objection = await objectionTo(repository, { identifier: commands.identifier, commit }, base);
    if (objection) throw new Hold(objection.reason, objection.message);
    const { merged, files } = await compareWithBase(repository, commit, base);
    if (merged || files.length === 0) {
      const message = 'The branch changes nothing, and no change is not a success.';
      await claim.record({ outcome: 'failed', commit, output: message });
      throw new Setback('verify', 'no-change', message, this.account);
    }
    const changedFiles = files.filter((file) => file.length <= limits.pathCharacters).slice(0, maxFilesReported);
    const worktrees = [{ identifier: commands.identifier, dirty: false, merged: false, changedFiles, commit }];
    await claim.client.call('report_worktrees', { worktrees, checkout: checkoutId(repository) }, commands.signal);
    await this.requirePassingTests(commit);
  }

  async requirePassingTests(commit: string): Promise<void> {
    const { commands, claim, context } = this;
    if (commands.step !== 'verify') commands.enter('verify');
    const command = context.options.verify;
    if (!command) return claim.record({ outcome: 'skipped', commit, output: 'No --verify command was given.' });
    const ran = await commands.run(command, this.place);
    await claim.record({ ...ran, outcome: ran.ok ? 'passed' : 'failed', commit });
    this.holdOnFault('verify command', ran);
    if (ran.ok) return;
    await this.holdIfBaseFails(commit, { ...ran, role: 'verify', path: this.place.path });
    throw new Setback('verify', 'verify-failed', `The verify command ${exitInWords(ran)}.`, ran.output);
  }

  /** Fix rounds cannot be expected to mend what was broken before the work began, such as a wrong command. */
  private async holdIfBaseFails(commit: string, failure: Check): Promise<void> {
    if (!this.mayBlameBase) return;
    this.mayBlameBase = false;
    const { context, commands, place } = this;
    const base = await findBase(context.repository);
    const baseCommit = (await askGit(place.path, ['merge-base', commit, base.commit])) ?? base.commit;
    if (!(await failsAlikeOnBase(context, commands, { branch: place.branch, baseCommit, failure }))) return;
    const cause = `The verify command ${exitInWords(failure)}, and fails in the same way on the untouched base, ${base.name}.`;
    const next =
      'It runs at the root of the worktree. Mend the command or the base, or resume the issue to have its worker mend it.';
    throw new Hold('base-failing', `${cause} ${next}`, failure.output);
  }

  async review(commit: string): Promise<void> {
    const { commands, claim, context, place } = this;
    const { reviewer } = context.options;
    commands.enter('review');
    if (!reviewer) return claim.record({ outcome: 'skipped', commit, output: 'No --reviewer command was given.' });
    const base = await findBase(context.repository);
    const diff = await diffFrom(place.path, base, commit);
    const brief = reviewerBrief(this.assignment, this.notes, diff, `${base.commit}...${commit}`);

    // The worker cannot mend an unreadable verdict, so only the reviewer tries again.
    for (let retries = 0; ; retries++) {
      const ran = await this.agents.run({ agent: reviewer, place, brief });
      const verdict = readVerdict(ran.stdout);
      const isApproved = ran.ok && verdict === 'approve';
      await claim.record({ ...ran, outcome: isApproved ? 'passed' : 'failed', commit });
      this.holdOnFault('reviewer', ran);
      if (isApproved) return;
      if (verdict === 'changes')
        throw new Setback('review', 'review-findings', 'The reviewer asks for changes.', ran.stdout);
      if (retries === jobLimits.fixRounds) {
        const message = 'The reviewer must exit with 0, and end on the line "VERDICT: approve" or "VERDICT: changes".';
        throw new Hold('review-unreadable', message, ran.output);
      }
    }
  }

  holdOnFault(role: string, { fault, output }: Ran): void {
    if (fault) throw new Hold(fault, `The ${role} ${this.commands.faultInWords(fault)}.`, output);
  }

  /** A note that interrupts the worker ends the round. What the worker has done is committed. */
  private async runWorker(agent: Agent, brief: string): Promise<Ran> {
    const { commands, place } = this;
    const { verify } = this.context.options;
    const env: Place['env'] = { ...place.env };
    if (verify) env.PATH = [process.env.PATH, writeTestProgram(commands.folder, verify, place.path)].join(delimiter);
    const work = { notesUpTo: this.notes.at(-1)?.position ?? 0, save: () => this.save() };
    try {
      return await this.agents.run({ agent, place: { ...place, env }, brief, work });
    } catch (error) {
      if (error instanceof Steered)
        await this.claim.record({ outcome: 'skipped', commit: await this.save(), output: 'A note interrupted it.' });
      throw error;
    }
  }

  /** So that the worker sees what the landing saw. Resolves to what it should know of that. */
  private async takeInBase(): Promise<string> {
    const { context, commands } = this;
    const { path, branch, gitDir } = this.place;
    const base = await currentBase(context, commands.signal);
    if (!(await this.save())) return `${base.name} could not be merged in. ${this.obstacle!.message}`;
    noteBaseCommit(context.repository, commands.identifier, base.commit);
    const { ok, conflicts } = await rewritingFiles(gitDir, async () => {
      const merged = await mergeInto(path, base.commit, `Merge ${base.name} into ${branch}`, commands.access?.asAuthor);
      if (merged.ok || merged.conflicts.length > 0) return merged;
      throw new Hold('git-failed', `Git would not merge ${base.name}.`, merged.stderr);
    });
    if (ok) return `${base.name} has been merged into this branch.`;
    this.conflicts = conflicts;
    return `A merge of ${base.name} into this branch has begun. Resolve the conflicts in:\n${conflicts.join('\n')}`;
  }
}
