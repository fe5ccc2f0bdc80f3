import type { Base } from '#workspace/repository/base';
import { deepenUntilRelated, reachCommit } from '#workspace/repository/fetch';
import { isMerged } from '#workspace/repository/merged';
import { wasSquashed } from '#workspace/repository/squashes';
import { objectionTo } from '#workspace/worktrees/own-work';
import { patience, type RepositoryContext } from '../repository-context.js';
import { type Candidate, type Verdict, waiting } from './verdicts.js';

/** The verdict that git alone can give, without running any of the work's code. Undefined if it may be merged. */
export async function screen(
  { repository }: RepositoryContext,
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
  const objection = await objectionTo(repository, work, base);
  return objection && { result: objection.reason, message: objection.message, output: '' };
}

function unreachable({ commit, branch, machine }: Candidate): Verdict {
  const next = `Land it on ${machine ?? 'the machine that made it'}, or push ${branch} from there.`;
  const cause = `No remote has ${commit.slice(0, 12)}: the branch was never pushed, or was force-pushed or deleted since.`;
  return waiting('commit-unreachable', `Its commit is not here. ${next} ${cause}`);
}
