import { carriedWork } from '#agent/delivery/carried-work';
import type { Settings } from '#contract/settings';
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
import { predatesClaim } from './stale-commit.js';
import { type Candidate, type Verdict, waiting } from './verdicts.js';

/** The verdict that can be given without running any of the work's code. Undefined if it may be merged. */
export async function screen(
  context: RunnerContext,
  work: Candidate,
  base: Base,
  { signal, settings }: { signal: AbortSignal; settings: Pick<Settings, 'delivery'> },
): Promise<Verdict | undefined> {
  const { repository } = context;
  const { commit } = work;
  const merged: Verdict = { result: 'merged', message: `Its work is already in ${base.name}.`, output: '' };
  if (!(await reachCommit(repository, commit, patience(signal))))
    return (await wasSquashed(repository, commit, { base: base.commit })) ? merged : unreachable(work);
  if (base.remote) await deepenUntilRelated(repository, base.remote, [commit, base.commit], patience(signal));
  if (await isMerged(repository, commit, base))
    return (await predatesClaim(context.client, repository, work)) ? noWork(work, base) : merged;
  const madeOn = work.hasJob === false ? await branchThatMade(repository, work, base) : undefined;
  const objection =
    (await objectionTo(repository, { ...work, madeOn }, base)) ??
    (settings.delivery === 'manual' ? undefined : await carriedWork(context, work, base, ['canceled']));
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

function noWork({ commit }: Candidate, base: Base): Verdict {
  const cause = `Commit ${commit.slice(0, 12)} is older than the issue's claim and is in ${base.name} already, so it holds none of the work.`;
  const next = 'Commit the work and hand that over, or finish with no change if nothing had to change.';
  return { result: 'work-left-behind', message: `${cause} ${next}`, output: '' };
}

function unreachable({ commit, branch, machine }: Candidate): Verdict {
  const next = `Land it on ${machine ?? 'the machine that made it'}, or push ${branch} from there.`;
  const cause = `No remote has ${commit.slice(0, 12)}: the branch was never pushed, or was force-pushed or deleted since.`;
  return waiting('commit-unreachable', `Its commit is not here. ${next} ${cause}`);
}
