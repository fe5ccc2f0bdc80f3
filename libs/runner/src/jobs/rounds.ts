import { randomUUID } from 'node:crypto';
import { delimiter } from 'node:path';
import { type GateName, type HoldReason, jobLimits, type SteeringNote } from '#contract/operations/jobs';
import { limits } from '#contract/limits';
import { findBase } from '#workspace/repository/base';
import { compareWithBase } from '#workspace/repository/merged';
import type { Agent, AgentRun, Conversation } from '../commands/presets.js';
import { testCommandsFor, writeTestProgram } from '../commands/test-command.js';
import type { Place, Ran, Workbench } from '../commands/workbench.js';
import { currentBase, type Site } from '../site.js';
import { type Assignment, reviewerBrief, workerBrief } from './briefs.js';
import { Hold, type JobClaim } from './claim.js';
import { commitAll, diffFrom, isOnBranch, merge, subjectOf, unmergedFiles, withConflictMarkers } from './commits.js';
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

const maxFilesReported = 2000;

/** The worker's rounds in one worktree, and the gates that judge each. A gate that fails rejects with a Setback or a Hold. */
export class Rounds {
  /** What the worker last said of its work. */
  account = '';
  private conversation: Omit<Conversation, 'ask'> | undefined;
  private notes: SteeringNote[] = [];
  private conflicts: string[] = [];

  constructor(
    private readonly site: Site,
    private readonly bench: Workbench,
    private readonly claim: JobClaim,
    private readonly assignment: Assignment,
    readonly place: Place & { branch: string },
  ) {}

  /** Resolves to the commit that holds all of the work so far. */
  async work(
    worker: Agent,
    setback: Pick<Setback, 'gate' | 'message' | 'evidence'> | undefined,
  ): Promise<{ commit: string; status?: WorkerStatus }> {
    const { bench, claim, place } = this;
    bench.round++;
    bench.enter('work');
    const feedback = [setback?.message, setback?.evidence, setback?.gate === 'land' && (await this.takeInBase())];
    const { notes } = await claim.state();
    this.notes = [...new Map([...this.notes, ...notes].map((note) => [note.position, note])).values()];

    const { verify } = this.site.options;
    const brief = workerBrief(this.assignment, this.notes, { feedback: feedback.filter(Boolean).join('\n\n'), verify });
    const ran = await this.runWorker(worker, brief);
    const { status, account } = readStatus(ran.stdout);
    this.account = account.slice(-jobLimits.gateOutputCharacters);
    // A preset exits with 0 whatever its model says.
    const isFinished = ran.ok && (status === undefined ? !worker.isPreset : status !== 'question');
    const commit = await this.save();
    const notesUpTo = ran.ok ? notes.at(-1)?.position : undefined;
    await claim.record({ ...ran, outcome: isFinished && commit ? 'passed' : 'failed', commit, notesUpTo });
    this.holdOnFault('worker', ran);
    if (status === 'question') throw new Hold('question', `The worker asks: ${this.account || '(it printed nothing)'}`);
    if (!ran.ok) throw new Hold('worker-failed', `The worker ${exitInWords(ran)}.`, ran.output);
    if (!isFinished) throw new Setback('work', 'no-status', 'The worker did not end on a STATUS line.', this.account);
    if (commit) return { commit, status };
    if (!(await isOnBranch(place.path, place.branch)))
      throw new Hold('off-branch', `The worker left the worktree off ${place.branch}. See git status there.`);
    const marked = withConflictMarkers(place.path, this.conflicts).join('\n');
    throw new Setback('work', 'merge-conflict', 'These files still hold conflict markers.', marked);
  }

  /** Commits what the worker left. Undefined where that would be on another branch, or with conflict markers. */
  async save(): Promise<string | undefined> {
    const { path, branch } = this.place;
    if (!(await isOnBranch(path, branch))) return undefined;
    this.conflicts = withConflictMarkers(path, [...this.conflicts, ...(await unmergedFiles(path))]);
    return this.conflicts.length > 0 ? undefined : commitAll(path, subjectOf(this.assignment.issue));
  }

  async verify(commit: string): Promise<void> {
    const { bench, claim, site } = this;
    bench.enter('verify');
    const { merged, files } = await compareWithBase(site.repository, commit, await findBase(site.repository));
    if (merged || files.length === 0) {
      const message = 'The branch changes nothing, and no change is not a success.';
      await claim.record({ outcome: 'failed', commit, output: message });
      throw new Setback('verify', 'no-change', message, this.account);
    }
    const changedFiles = files.filter((file) => file.length <= limits.pathCharacters).slice(0, maxFilesReported);
    const worktrees = [{ identifier: bench.identifier, dirty: false, merged: false, changedFiles }];
    await claim.client.call('report_worktrees', { worktrees }, bench.signal);
    await this.requirePassingTests(commit);
  }

  async requirePassingTests(commit: string): Promise<void> {
    const { bench, claim, site } = this;
    if (bench.step !== 'verify') bench.enter('verify');
    const command = site.options.verify;
    if (!command) return claim.record({ outcome: 'skipped', commit, output: 'No --verify command was given.' });
    const ran = await bench.run(command, this.place);
    await claim.record({ ...ran, outcome: ran.ok ? 'passed' : 'failed', commit });
    this.holdOnFault('verify command', ran);
    if (!ran.ok) throw new Setback('verify', 'verify-failed', `The verify command ${exitInWords(ran)}.`, ran.output);
  }

  async review(commit: string): Promise<void> {
    const { bench, claim, site, place } = this;
    const { reviewer } = site.options;
    bench.enter('review');
    if (!reviewer) return claim.record({ outcome: 'skipped', commit, output: 'No --reviewer command was given.' });
    const base = await findBase(site.repository);
    const diff = await diffFrom(place.path, base, commit);
    const brief = reviewerBrief(this.assignment, this.notes, diff, `${base.commit}...${commit}`);

    // The worker cannot mend an unreadable verdict, so only the reviewer tries again.
    for (let retries = 0; ; retries++) {
      const ran = await bench.run(reviewer.command(this.agentRun()), place, brief);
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

  /** The command that reopens the conversation of the worker's latest round, where that is known. */
  async reopenCommand({ reopen }: Agent): Promise<string | undefined> {
    const ask = (command: string): Promise<string> => this.bench.ask(command, this.place);
    return this.conversation && reopen?.({ ...this.conversation, ask });
  }

  holdOnFault(role: string, { fault, output }: Ran): void {
    if (fault) throw new Hold(fault, `The ${role} ${this.bench.faultInWords(fault)}.`, output);
  }

  private async runWorker(worker: Agent, brief: string): Promise<Ran> {
    const { bench, place } = this;
    const { verify } = this.site.options;
    const run = this.agentRun();
    const env: Place['env'] = { ...place.env, DIBS_CONVERSATION: run.conversation };
    if (verify) env.PATH = [process.env.PATH, writeTestProgram(bench.folder, verify, place.path)].join(delimiter);
    this.conversation = { id: run.conversation, opening: '' };
    const ran = await bench.run(worker.command(run), { ...place, env }, brief);
    this.conversation.opening = ran.opening;
    return ran;
  }

  private agentRun(): AgentRun {
    const { scratch, folder } = this.bench;
    return { conversation: randomUUID(), scratch, folder, testCommands: testCommandsFor(this.site.options.verify) };
  }

  /** So that the worker sees what the landing saw. Resolves to what it should know of that. */
  private async takeInBase(): Promise<string> {
    const [{ path }, base] = [this.place, await currentBase(this.site)];
    if (!(await this.save())) return 'An earlier merge or rebase is unfinished here. See git status, and finish it.';
    const { ok, conflicts, stderr } = await merge(path, base.commit, `Merge ${base.name} into ${this.place.branch}`);
    if (ok) return `${base.name} has been merged into this branch.`;
    if (conflicts.length === 0) throw new Hold('git-failed', `Git would not merge ${base.name}.`, stderr);
    this.conflicts = conflicts;
    return `A merge of ${base.name} into this branch has begun. Resolve the conflicts in:\n${conflicts.join('\n')}`;
  }
}

export function exitInWords({ exitCode }: Ran): string {
  return exitCode === undefined ? 'was ended by a signal' : `exited with ${exitCode}`;
}
