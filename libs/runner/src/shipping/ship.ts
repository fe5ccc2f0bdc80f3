import type { QueuedLanding } from '#contract/operations/delivery';
import { type Base, fetchRemote, findBase } from '#workspace/repository/base';
import { requireLandingAllowed } from '#workspace/repository/readiness';
import { isAncestor, listBranches, resolveCommit } from '#workspace/repository/repository';
import { conflictsBetween } from '#workspace/repository/trial-merge';
import { shellWords } from '#workspace/shell-words';
import { branchNamesFor } from '#workspace/worktrees/ownership';
import { wasOnBranch } from '#workspace/worktrees/push-branch';
import { patience, type RunnerContext } from '../context.js';
import { publishBranch } from '../landing/publish.js';
import { screen } from '../landing/screening.js';
import { type Verdict, waiting } from '../landing/verdicts.js';

/** A commit that is the tip of its branch on the forge. */
export interface Shipped {
  result: 'shipped';
  head: string;
  branch: string;
  base: string;
}

const triedAgain = 'It is tried again by dibs ship.';

/** Screens the commit as a landing does, and pushes exactly it as the branch. It runs no tests. */
export async function ship(
  context: RunnerContext,
  work: QueuedLanding,
  signal: AbortSignal,
): Promise<Shipped | Verdict> {
  const { repository } = context;
  const offline = await fetchRemote(repository, { ...patience(signal), identifier: work.identifier });
  signal.throwIfAborted();
  if (offline) return waiting('remote-away', `${offline}\n${triedAgain}`);
  const base = await findBase(repository);
  if (!base.remote)
    return waiting('git-failed', `A pull request needs a remote that has ${base.name}. Add one, and push that branch.`);
  await requireLandingAllowed(repository, base);
  const verdict = await screen(context, work, base, { signal, settings: { delivery: 'pr' } });
  if (verdict) return verdict;

  const head = (await resolveCommit(repository.mainCheckout, work.commit))!;
  const conflicts = await conflictsBetween(repository, base.commit, head);
  if (conflicts.length > 0)
    return { result: 'merge-conflict', message: `It conflicts with ${base.name}.`, output: conflicts.join('\n') };
  return push(context, { ...work, commit: head }, base, signal);
}

/** Whether work that is shipped has come to conflict with the base as last fetched. */
export async function hasComeToConflict({ repository }: RunnerContext, work: QueuedLanding): Promise<boolean> {
  // Whoever pushed to its branch may have resolved that.
  if (work.pullRequest?.waitsFor === 'head-moved') return false;
  const base = await findBase(repository).catch(() => undefined);
  const head = base && (await resolveCommit(repository.mainCheckout, work.commit));
  return head !== undefined && (await conflictsBetween(repository, base!.commit, head)).length > 0;
}

async function push(
  context: RunnerContext,
  work: QueuedLanding,
  base: Base,
  signal: AbortSignal,
): Promise<Shipped | Verdict> {
  const { repository } = context;
  const { identifier, commit: head } = work;
  const remote = base.remote!;
  const refs = await listBranches(repository);
  const names = branchNamesFor(work.branch);
  const tipOf = (name: string): string | undefined => refs.get(`refs/remotes/${remote}/${name}`);
  const branch = names.find(tipOf) ?? names.find((name) => refs.has(`refs/heads/${name}`)) ?? work.branch;
  const shipped: Shipped = { result: 'shipped', head, branch, base: base.branch! };
  const tip = tipOf(branch);
  if (tip === head) return shipped;

  const replaced = tip !== undefined && !(await isAncestor(repository.mainCheckout, tip, head)) ? tip : undefined;
  if (replaced && replaced !== work.lastShipped && !(await wasOnBranch(repository, identifier, branch, replaced))) {
    const cause = `${remote}/${branch} has someone else's commits, up to ${replaced.slice(0, 12)}, and Dibs overwrites none.`;
    const next = `Take them in with ${shellWords(['git', 'pull', '--no-rebase', remote, branch])}, and finish again.`;
    return { result: 'merge-conflict', message: `${cause} ${next}`, output: '' };
  }
  const target = { remote, branch, commit: head, expected: replaced, signal };
  const { result, output } = await publishBranch(context, base, identifier, target);
  if (result === 'pushed') return shipped;
  return result === 'away'
    ? waiting('remote-away', `The push of ${branch} did not get through. ${triedAgain}`, output)
    : waiting('git-failed', `The push of ${branch} to ${remote} was refused. Mend that, then run dibs ship.`, output);
}
