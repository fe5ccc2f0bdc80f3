import { subjectOf } from '#agent/claims/commit-subject';
import { Refusal } from '#contract/refusal';
import type { Settings } from '#contract/settings';
import type { Base } from '#workspace/repository/base';
import { git, withoutHooks } from '#workspace/repository/git';
import { requireLandingAllowed } from '#workspace/repository/readiness';
import { resolveCommit } from '#workspace/repository/repository';
import { hasHadSandbox } from '#workspace/sandbox/abandoned';
import { mergeInto, squashInto } from '#workspace/worktrees/merge';
import { inWarmWorktree, type WarmWorktree } from '#workspace/worktrees/warm';
import type { CommandRunner } from '../commands/command-runner.js';
import { withSandboxOf } from '../commands/sandboxing.js';
import { currentBase, type RunnerContext } from '../context.js';
import { advanceBase, checkoutObstacle } from './advance.js';
import { Batching } from './batching.js';
import { areAlike, type Check, checkWarm, failureInWords } from './checks.js';
import { isHooksRefusal, tryHookOnBase } from './pre-push.js';
import { mayRunHook } from './publish.js';
import { pushVerdict } from './push-verdict.js';
import { screen } from './screening.js';
import {
  type Candidate,
  type Evidence,
  gitFailure,
  type Ruling,
  triedAgain,
  type Verdict,
  waiting,
} from './verdicts.js';

/** What the merge queue needs of whoever holds the landing lease. */
export interface Witness<Work> {
  settings: Pick<Settings, 'delivery' | 'mergeMethod'>;
  signal: AbortSignal;
  commandsFor(work: Work): CommandRunner;
  testing(batch: Work[]): Promise<void>;
  failed(batch: Work[], evidence: Evidence): Promise<void>;
  /** The base advances only if this resolves to true. */
  passed(batch: Work[], evidence: Evidence, isFlaky: boolean): Promise<boolean>;
}

/** A batch, merged onto one commit of the base. */
interface Trial<Work> {
  witness: Witness<Work>;
  base: Base;
  worktree: WarmWorktree;
  batch: Work[];
  commands: CommandRunner;
  commit: string;
  tree: string;
}

/** How often in a row the base may move on under a batch. */
const maxRaces = 5;

/** Lands work on one base, a batch at a time. The base advances only to a commit that has passed. */
export class MergeQueue<Work extends Candidate> {
  private readonly batching = new Batching<Work>();
  /** A tree that passes after all is flaky. */
  private readonly failedTrees = new Set<string>();
  /** Each is a commit of the base and one that may be merged onto it. */
  private readonly screened = new Set<string>();
  private failingBase: { commit: string; check: Check } | undefined;
  private races = 0;

  /** That of the batch in hand, which is sandboxed if any of its work is. */
  private context: RunnerContext;

  constructor(private readonly given: RunnerContext) {
    this.context = given;
  }

  /** Tries the next batch of `queue`, which is in dispatch order. Call it again for all that gets no ruling. */
  async step(queue: Work[], witness: Witness<Work>): Promise<Ruling<Work> | undefined> {
    const base = await currentBase(this.context, witness.signal);
    if (base.offline) return { works: queue, verdict: waiting('remote-away', `${base.offline}\n${triedAgain}`) };
    await requireLandingAllowed(this.context.repository, base);
    // On a failing base only the work that mends it can pass, so each is tried alone.
    const batch = this.failingBase?.commit === base.commit ? queue.slice(0, 1) : this.batching.next(queue);
    this.context = withSandboxOf(
      this.given,
      batch.map(({ identifier }) => identifier),
    );
    const ruling = await this.tryBatch(batch, base, witness).catch((error: unknown) => {
      // Git's refusals have this code. A partial clone, or LFS, needs the remote for a checkout too.
      if (!(error instanceof Refusal) || error.code !== 'CONFLICT') throw error;
      return this.narrow(batch, gitFailure(error.message, ''));
    });
    return ruling && { ...ruling, base };
  }

  private async tryBatch(batch: Work[], base: Base, witness: Witness<Work>): Promise<Ruling<Work> | undefined> {
    const { repository } = this.context;
    const { signal } = witness;
    for (const work of batch) {
      const pair = `${base.commit} ${work.identifier} ${work.commit}`;
      const verdict = this.screened.has(pair) ? undefined : await screen(this.context, work, base, witness);
      signal.throwIfAborted();
      if (verdict) return { works: [work], verdict };
      this.screened.add(pair);
    }
    const obstacle = base.remote ? undefined : await checkoutObstacle(repository, base.branch!);
    if (obstacle) return { works: batch, verdict: waiting('base-busy', obstacle) };

    return inWarmWorktree(repository, { commit: base.commit, signal }, async (worktree) => {
      // What a sandbox has left there must not run outside, and a setup outside fills no sandbox's caches.
      if (worktree.isWarm && hasHadSandbox(worktree.scratch.gitDir) !== Boolean(this.context.options.sandbox))
        await worktree.renew(base.commit);
      const merged = await mergeAll(worktree, batch, base, witness.settings);
      if (!Array.isArray(merged)) return { works: batch.slice(0, 1), verdict: merged };
      const [commit, tree] = (await git(worktree.path, ['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
      const commands = witness.commandsFor(merged[0]!);
      return this.judge({ witness, base, worktree, batch: merged, commands, commit: commit!, tree: tree! });
    });
  }

  private async judge(trial: Trial<Work>): Promise<Ruling<Work> | undefined> {
    const { batch, base, worktree, commit } = trial;
    let check = await this.check(trial);
    if (check?.ok === false && batch.length === 1 && this.failingBase?.commit !== base.commit) {
      // In a new worktree, so that nobody is blamed for what an earlier setup left.
      await worktree.renew(commit);
      check = await this.check(trial);
    }
    if (!check || check.ok) return this.advance(trial, check);
    this.batching.failed(batch);
    return batch.length > 1 ? undefined : { works: batch, verdict: await this.blame(trial, check) };
  }

  /** Undefined where there is nothing to run. */
  private async check(trial: Trial<Work>): Promise<Check | undefined> {
    const { context } = this;
    const { witness, base, worktree, batch, commands } = trial;
    if (context.options.verify === undefined && !(base.remote && (await mayRunHook(context)))) return undefined;
    await witness.testing(batch);
    const check = await checkWarm(context, commands, batch[0]!.branch, worktree);
    if (check?.ok === false) {
      this.failedTrees.add(trial.tree);
      await witness.failed(batch, evidenceOf(trial, check));
    }
    return check;
  }

  /** Whose fault it is that one piece of work fails with the base. */
  private async blame(trial: Trial<Work>, check: Check): Promise<Verdict> {
    const { witness, base, commands } = trial;
    const evidence = evidenceOf(trial, check);
    const isManual = witness.settings.delivery === 'manual';
    if (isManual && check.fault === 'command-missing') return { ...waiting('command-missing', ''), ...evidence };
    const onBase = isManual && check.fault ? undefined : await this.failureOfBase(trial);
    // Without delivery, work answers for any failure but the very same, as in a job's own check.
    if (!onBase || (isManual && !areAlike(onBase, check))) return { result: 'landing-failed', ...evidence };

    const isMissing = onBase.fault === 'command-missing';
    const next = `Mend the ${isMissing ? 'command' : 'base'}, then run dibs land.`;
    const message = `On ${base.name}, with this work or without it, ${failureInWords(commands, onBase)}. ${next}`;
    const verdict = waiting(isMissing ? 'command-missing' : 'base-failing', message, onBase.output);
    return { ...verdict, commit: base.commit, exitCode: onBase.exitCode };
  }

  /** A pass is not remembered, since what the tests need of this machine may have broken since. */
  private async failureOfBase({ base, worktree, batch, commands }: Trial<Work>): Promise<Check | undefined> {
    if (this.failingBase?.commit === base.commit) return this.failingBase.check;
    commands.transcript.add(`\n--- the same on the untouched base, ${base.commit.slice(0, 12)} ---\n`);
    await worktree.renew(base.commit);
    const check = await checkWarm(this.context, commands, batch[0]!.branch, worktree);
    this.failingBase = check?.ok === false ? { commit: base.commit, check } : undefined;
    return this.failingBase?.check;
  }

  private async advance(trial: Trial<Work>, check: Check | undefined): Promise<Ruling<Work> | undefined> {
    const { context } = this;
    const { witness, base, worktree, batch, commit } = trial;
    const { signal } = witness;
    const hasHook = base.remote !== undefined && (await mayRunHook(context));
    if (hasHook) {
      // The hook is to judge the merge, not what the tests left behind.
      await git(worktree.path, [...withoutHooks, 'reset', '--quiet', '--hard', '--no-recurse-submodules', commit]);
      await git(worktree.path, ['clean', '--quiet', '--force', '-d']);
    }
    const tested = check?.role === 'verify' && { output: check.output, exitCode: 0 };
    const message = `Landed in ${base.name} as ${commit.slice(0, 12)}.`;
    const evidence = { message, commit, output: 'No --verify command checked the merge.', ...tested };
    if (!(await witness.passed(batch, evidence, this.failedTrees.has(trial.tree)))) {
      // The rest may be built on what was canceled.
      this.screened.clear();
      return undefined;
    }

    const advance = await advanceBase(context, base, { from: worktree.path, commit, signal });
    if (advance.result === 'advanced') {
      this.races = 0;
      this.batching.passed(batch);
      return { works: batch, verdict: { result: 'landed', ...evidence } };
    }
    // A push can fail because the base has moved, or succeed and lose its answer. The next fetch tells.
    const now = await currentBase(context, signal);
    if (!now.offline && (now.commit !== base.commit || now.name !== base.name)) {
      if (++this.races < maxRaces) return undefined;
      this.races = 0;
      return { works: batch, verdict: waiting('base-busy', `The base keeps moving. ${triedAgain}`) };
    }
    const blamesHook = hasHook && witness.settings.delivery !== 'manual' && isHooksRefusal(advance);
    const refused = { ...trial, branch: batch[0]!.branch, output: advance.output };
    const { verdict, mayBeOneAlone } = pushVerdict(
      base,
      advance,
      blamesHook ? await tryHookOnBase(context, refused) : undefined,
    );
    return mayBeOneAlone ? this.narrow(batch, verdict) : { works: batch, verdict };
  }

  /** For trouble that one piece of work may cause, and that must not hold up the rest. */
  private narrow(batch: Work[], verdict: Verdict): Ruling<Work> | undefined {
    if (verdict.result === 'waiting' && verdict.reason === 'remote-away') return { works: batch, verdict };
    this.batching.failed(batch);
    return batch.length > 1 ? undefined : { works: batch, verdict };
  }
}

/**
 * Resolves to the work that is now merged, or to why the first cannot be. Later work that cannot be merged is only
 * left out, since the cause may be earlier work that never lands.
 */
async function mergeAll<Work extends Candidate>(
  worktree: WarmWorktree,
  batch: Work[],
  base: Base,
  settings: Pick<Settings, 'mergeMethod'>,
): Promise<Work[] | Verdict> {
  const merged: Work[] = [];
  for (const work of batch) {
    const before = (await resolveCommit(worktree.path, 'HEAD'))!;
    const { ok, conflicts, stderr } = await (settings.mergeMethod === 'squash'
      ? squashInto(worktree.path, work.commit, subjectOf(work))
      : mergeInto(worktree.path, work.commit, `Merge ${subjectOf(work)}`));
    if (ok) merged.push(work);
    else if (merged.length > 0) await worktree.undoMerge(before);
    else if (conflicts.length > 0)
      return { result: 'merge-conflict', message: `It conflicts with ${base.name}.`, output: conflicts.join('\n') };
    else if (!worktree.isWarm) return gitFailure(`Git would not merge it into ${base.name}.`, stderr);
    else {
      // A file that the setup made may be in the way.
      await worktree.renew(before);
      return mergeAll(worktree, batch, base, settings);
    }
  }
  return merged;
}

function evidenceOf<Work>({ base, commands, commit }: Trial<Work>, check: Check): Evidence {
  const message = `Merged with ${base.name}, ${failureInWords(commands, check)}.`;
  return { message, output: check.output, commit, exitCode: check.exitCode };
}
