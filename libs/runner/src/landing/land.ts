import { join } from 'node:path';
import { subjectOf } from '#agent/claims/commit-subject';
import type { HoldReason } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import type { Base } from '#workspace/repository/base';
import { deepenUntilRelated } from '#workspace/repository/fetch';
import { git, withoutHooks } from '#workspace/repository/git';
import { isMerged } from '#workspace/repository/merged';
import { isPassingTrouble } from '#workspace/repository/push';
import { requireLandingAllowed } from '#workspace/repository/readiness';
import { resolveCommit } from '#workspace/repository/repository';
import { mergeInto } from '#workspace/worktrees/merge';
import { objectionTo } from '#workspace/worktrees/own-work';
import { inScratchWorktree } from '#workspace/worktrees/scratch';
import type { Place, CommandRunner } from '../commands/command-runner.js';
import { withLock } from '../machine/lock.js';
import { currentBase, patience, type RepositoryContext } from '../repository-context.js';
import { advanceBase, checkoutObstacle } from './advance.js';
import { exitInWords, placeOf, runChecks, tryOnBase } from './checks.js';
import { mayRunHook } from './publish.js';

export interface Candidate {
  identifier: string;
  title: string;
  branch: string;
  commit: string;
}

export interface Landing {
  /** `waiting` is trouble that passes, and is nobody's fault: the work goes on awaiting landing. */
  result: 'landed' | 'waiting' | HoldReason;
  message: string;
  output: string;
  /** The merge that was checked, and the check's exit code. */
  commit?: string;
  exitCode?: number;
}

/** One try at landing on one commit of the base. */
interface Attempt {
  context: RepositoryContext;
  commands: CommandRunner;
  work: Candidate;
  base: Base;
  confirm: () => Promise<void>;
}

/** How often the base may move on under a landing. */
const maxAttempts = 5;

const waiting = (message: string, output = ''): Landing => ({ result: 'waiting', message, output });

/**
 * Merges a commit onto the current base in a scratch worktree, verifies the result, and only then advances the base.
 * One landing at a time runs in a repository. `confirm` rejects if the commit is no longer meant to land.
 */
export function land(
  context: RepositoryContext,
  commands: CommandRunner,
  work: Candidate,
  confirm: () => Promise<void>,
): Promise<Landing> {
  const attempts = async (): Promise<Landing> => {
    let last: { base: Base; landing: Landing } | undefined;
    for (let attempt = 1; attempt <= maxAttempts; attempt++) {
      await confirm();
      const base = await currentBase(context, commands.signal);
      if (base.offline)
        return last?.landing ?? waiting(`${base.offline}\nIt is tried again by dibs land, or a runner with --land.`);
      if (base.commit === last?.base.commit && base.name === last.base.name) return last.landing;
      const landing = await attemptOn({ context, commands, work, base, confirm });
      // A push can fail because the base has moved, or succeed and lose its answer. The next fetch tells.
      if (landing.result !== 'waiting' && landing.result !== 'delivery-refused') return landing;
      last = { base, landing };
    }
    return waiting('The base keeps moving. It is tried again by dibs land, or a runner with --land.');
  };
  commands.enter('land');
  const lock = join(context.repository.commonDir, 'dibs', 'landing');
  return withLock(lock, attempts, commands.signal).catch((error: unknown) => {
    // Git's refusals have this code. A partial clone, or LFS, needs the remote for a checkout too.
    if (error instanceof Refusal && error.code === 'CONFLICT') return gitFailure(error.message, '');
    throw error;
  });
}

function gitFailure(message: string, output: string): Landing {
  return { result: isPassingTrouble(`${message} ${output}`) ? 'waiting' : 'git-failed', message, output };
}

async function attemptOn(attempt: Attempt): Promise<Landing> {
  const { context, commands, work, base } = attempt;
  const { repository } = context;
  const { signal } = commands;
  await requireLandingAllowed(repository, base);
  if (base.remote) await deepenUntilRelated(repository, base.remote, [work.commit, base.commit], patience(signal));
  if (await isMerged(repository, work.commit, base))
    return { result: 'landed', message: `Its work is already in ${base.name}.`, output: '' };
  const objection = await objectionTo(repository, work, base);
  if (objection) return { result: objection.reason, message: objection.message, output: '' };
  const obstacle = base.remote ? undefined : await checkoutObstacle(repository, base.branch!);
  if (obstacle) return waiting(obstacle);

  return inScratchWorktree(repository, { name: 'dibs-landing', commit: base.commit, signal }, async (scratch) => {
    const checked = await mergeAndCheck(attempt, await placeOf(context, commands, work.branch, scratch));
    return checked.result === 'landed' ? advance(attempt, scratch.path, checked) : checked;
  });
}

/** `landed` here means that it may. */
async function mergeAndCheck({ context, commands, work, base }: Attempt, place: Place): Promise<Landing> {
  const { ok, conflicts, stderr } = await mergeInto(place.path, work.commit, `Merge ${subjectOf(work)}`);
  if (conflicts.length > 0)
    return { result: 'merge-conflict', message: `It conflicts with ${base.name}.`, output: conflicts.join('\n') };
  if (!ok) return gitFailure(`Git would not merge it into ${base.name}.`, stderr);
  const commit = (await resolveCommit(place.path, 'HEAD'))!;
  const needsChecks =
    context.options.verify !== undefined || (base.remote !== undefined && (await mayRunHook(context)));
  const check = needsChecks ? await runChecks(context, commands, place) : undefined;
  if (!check || check.ok) {
    const passed = check?.role === 'verify' ? { output: check.output, exitCode: 0 } : undefined;
    const message = `Landed in ${base.name} as ${commit.slice(0, 12)}.`;
    return { result: 'landed', message, commit, output: 'No --verify command checked the merge.', ...passed };
  }

  const { role, fault, output, exitCode } = check;
  const cause = `the ${role} command ${fault ? commands.faultInWords(fault) : exitInWords(check)}`;
  const evidence = { output, commit, exitCode };
  const comparison = { branch: work.branch, baseCommit: base.commit, failure: check };
  if (!fault && (await tryOnBase(context, commands, comparison)) === 'alike')
    return {
      ...waiting(`On ${base.name}, with this work or without it, ${cause}. Mend the base, then run dibs land.`),
      ...evidence,
    };
  const result = fault === 'command-missing' ? fault : 'landing-failed';
  return { result, message: `Merged with ${base.name}, ${cause}.`, ...evidence };
}

async function advance(
  { context, commands, base, confirm }: Attempt,
  from: string,
  checked: Landing,
): Promise<Landing> {
  const commit = checked.commit!;
  if (base.remote && (await mayRunHook(context))) {
    // The hook is to judge the merge, not what the tests left behind.
    await git(from, [...withoutHooks, 'reset', '--quiet', '--hard', '--no-recurse-submodules', commit]);
    await git(from, ['clean', '--quiet', '--force', '-d']);
  }
  await confirm();
  const { result, output } = await advanceBase(context, base, { from, commit, signal: commands.signal });
  if (result === 'advanced') return checked;
  if (!base.remote) return waiting(`${base.name} cannot move now. ${output}`);
  if (result === 'later')
    return waiting(
      `The push to ${base.name} did not get through. It is tried again by dibs land, or a runner with --land.`,
      output,
    );
  return { result: 'delivery-refused', message: `${base.remote} did not take the push to ${base.branch}.`, output };
}
