import type { DibsClient } from '#contract/client';
import { parseIdentifier, type Status } from '#contract/vocabulary';
import type { Base } from '#workspace/repository/base';
import { fields, git } from '#workspace/repository/git';
import { isMerged } from '#workspace/repository/merged';
import type { Repository } from '#workspace/repository/repository';
import type { Objection } from '#workspace/worktrees/objections/objection';
import { branchNamesFor } from '#workspace/worktrees/ownership';
import { madeCommit, reflogCommits } from '#workspace/worktrees/reflogs';
import { issueNamed } from '../claims/worktree-reports.js';

type Barred = Extract<Status, 'canceled' | 'review'>;

const states: Record<Barred, string> = { canceled: 'is canceled', review: 'still awaits its review' };

/** Work may build on another issue's branch. But that then lands with it, which some states of that issue forbid. */
export async function carriedWork(
  { client, repository }: { client: DibsClient; repository: Repository },
  { identifier, branch, commit }: { identifier: string; branch: string; commit: string },
  base: Base,
  barred: readonly Barred[],
): Promise<Objection | undefined> {
  const { mainCheckout } = repository;
  const filters = [`--merged=${commit}`, `--no-merged=${base.commit}`, 'refs/heads', 'refs/remotes'];
  const listing = await git(mainCheckout, ['for-each-ref', '--format=%(objectname) %(refname)', ...filters]);
  const pattern = new RegExp(
    String.raw`^(\w+) refs/(?:heads|remotes/[^/]+)/(?:dibs/)?((${parseIdentifier(identifier)!.prefix}-\d+)(?:/.*)?)$`,
    'i',
  );
  for (const line of fields(listing, '\n')) {
    const [, tip, name, named] = pattern.exec(line) ?? [];
    if (!tip || named!.toUpperCase() === identifier) continue;
    const other = await issueNamed({ client }, named!);
    const state = barred.find((status) => status === other?.status);
    if (!other || !state || other.branch !== name) continue;
    if ((await isMerged(repository, tip, base)) || (await wasMadeOn(repository, branch, tip))) continue;
    const cause = `Its branch carries the work of ${other.identifier}, up to ${tip.slice(0, 12)}, which ${states[state]}.`;
    const next =
      state === 'review'
        ? 'Wait for that review, or hand this over for review too'
        : `To land it all as this issue's own, run git rebase --force-rebase ${base.name}`;
    const drop = `To leave it out, run git rebase --onto ${base.name} ${tip.slice(0, 12)} in its worktree`;
    return { reason: 'foreign-work', message: `${cause} ${drop}. ${next}.` };
  }
  return undefined;
}

/** The other branch may only have been moved forward to this issue's work. */
async function wasMadeOn({ mainCheckout }: Repository, branch: string, commit: string): Promise<boolean> {
  for (const name of branchNamesFor(branch))
    if ((await reflogCommits(mainCheckout, `refs/heads/${name}`, madeCommit)).includes(commit)) return true;
  return false;
}
