import type { Base } from '#workspace/repository/base';
import { deepenUntilRelated, reachCommit } from '#workspace/repository/fetch';
import { fields, git } from '#workspace/repository/git';
import { isMerged } from '#workspace/repository/merged';
import { type Repository, shortRef } from '#workspace/repository/repository';
import { wasSquashed } from '#workspace/repository/squashes';
import { objectionTo } from '#workspace/worktrees/own-work';
import { branchNamesFor } from '#workspace/worktrees/ownership';
import { madeCommit, reflogCommits } from '#workspace/worktrees/reflogs';
import { patience, type RunnerContext } from '../context.js';
import { type Candidate, type Verdict, waiting } from './verdicts.js';

/** The verdict that git alone can give, without running any of the work's code. Undefined if it may be merged. */
export async function screen(
  { repository }: RunnerContext,
  work: Candidate,
  base: Base,
  signal: AbortSignal,
): Promise<Verdict | undefined> {
  const { commit } = work;
  const merged: Verdict = { result: 'merged', message: `Its work is already in ${base.name}.`, output: '' };
  if (!(await reachCommit(repository, commit, patience(signal))))
    return (await wasSquashed(repository, commit, { base: base.commit })) ? merged : unreachable(work);
  if (base.remote) await deepenUntilRelated(repository, base.remote, [commit, base.commit], patience(signal));
  if (await isMerged(repository, commit, base)) return merged;
  const madeOn = work.hasJob === false ? await branchThatMade(repository, work, base) : undefined;
  const objection = await objectionTo(repository, { ...work, madeOn }, base);
  return objection && { result: objection.reason, message: objection.message, output: '' };
}

/** An agent or a person may have made the branch by hand, and under any name. */
async function branchThatMade(
  { mainCheckout }: Repository,
  { commit, branch }: Candidate,
  base: Base,
): Promise<string | undefined> {
  const query = ['for-each-ref', '--format=%(refname)', `--contains=${commit}`, 'refs/heads'];
  const holders = fields(await git(mainCheckout, query), '\n').map(shortRef);
  const own = branchNamesFor(branch).find((name) => holders.includes(name));
  if (own) return own;
  for (const name of holders.filter((holder) => holder !== base.branch)) {
    const made = await reflogCommits(mainCheckout, `refs/heads/${name}`, madeCommit);
    if (made.some((one) => one.startsWith(commit))) return name;
  }
  return undefined;
}

function unreachable({ commit, branch, machine }: Candidate): Verdict {
  const next = `Land it on ${machine ?? 'the machine that made it'}, or push ${branch} from there.`;
  const cause = `No remote has ${commit.slice(0, 12)}: the branch was never pushed, or was force-pushed or deleted since.`;
  return waiting('commit-unreachable', `Its commit is not here. ${next} ${cause}`);
}
