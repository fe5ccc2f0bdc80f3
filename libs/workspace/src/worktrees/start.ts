import type { Grant } from '#contract/results';
import type { Base } from '../repository/base.js';
import { isMerged } from '../repository/merged.js';
import { isAncestor, isPushed, type Repository, resolveCommit } from '../repository/repository.js';
import { type EarlierWork, readIssueRecord, updateIssueRecord } from './issue-record.js';
import { branchNamesFor } from './ownership.js';

/** Keeps the commit that a grant names, for whichever process then makes the worktree. */
export function noteGrant(repository: Repository, grant: Pick<Grant, 'issue' | 'handedOver' | 'checkpoint'>): void {
  const { commit, machine } = grant.handedOver ?? grant.checkpoint ?? {};
  const isReview = grant.issue.status === 'review';
  const earlier = commit !== undefined && /^[0-9a-f]{7,64}$/.test(commit) ? { commit, machine, isReview } : undefined;
  const handedOver = isReview ? grant.handedOver?.commit : undefined;
  const { identifier, branch } = grant.issue;
  // A project that was made anew counts from 1 again, and its issues must not get the bases of those that are gone.
  const recorded = readIssueRecord(repository, identifier)?.branch;
  const isOtherIssue = recorded !== undefined && !branchNamesFor(branch).includes(recorded);
  updateIssueRecord(repository, identifier, { earlier, handedOver, ...(isOtherIssue && { chosenBase: undefined }) });
}

/** Keeps what a grant says of the base that its work needs, for `lagBehindBase`. */
export function noteNeedOfBase(repository: Repository, { issue, feedback = [], closedBlockers }: Grant): void {
  const isWork = issue.status !== 'review';
  const hasComeBack = feedback.some(({ kind }) => kind === 'landing' || kind === 'check');
  const commits = closedBlockers.flatMap(({ outcome, commit }) => (outcome === 'done' && commit) || []);
  updateIssueRecord(repository, issue.identifier, {
    needsBase: (isWork && hasComeBack) || undefined,
    blockerCommits: isWork && commits.length > 0 ? commits : undefined,
  });
}

export interface Start {
  /** Where the branch must be put. Absent if it can stay, or start, where it would anyway. */
  commit?: string;
  warnings: string[];
}

interface Situation {
  identifier: string;
  branch: string;
  base: Base;
  /** Where the branch would be otherwise; absent for a new one from the base. */
  tip?: string;
  /** Whether `tip` is only the remote's. */
  isRemote?: boolean;
}

/** Makes sure that the holder gets an earlier holder's commit, or learns why not. No commit is lost by following it. */
export async function startFor(repository: Repository, earlier: EarlierWork, situation: Situation): Promise<Start> {
  const { mainCheckout } = repository;
  const { identifier, branch, base, tip, isRemote } = situation;
  const name = `commit ${earlier.commit.slice(0, 12)}`;
  const commit = await resolveCommit(mainCheckout, earlier.commit);
  if (!commit) {
    const where = earlier.machine ? `on ${earlier.machine}` : 'with its author';
    const next = earlier.isReview ? 'Do not accept it unseen. Have it pushed' : 'To build on it, have it pushed';
    const cause = `The work of ${identifier}, ${name}, is out of reach: no remote has it, and it was last seen ${where}.`;
    return { warnings: [`${cause} ${next}, then claim the issue again.`] };
  }
  if (commit === tip || (await isAncestor(mainCheckout, commit, base.commit))) return { warnings: [] };
  if (tip && (await isAncestor(mainCheckout, commit, tip))) {
    const later = earlier.isReview ? [`${branch} has moved on since ${name}, which is what was handed over.`] : [];
    return { commit: earlier.isReview && isRemote ? commit : undefined, warnings: later };
  }
  // A holder with no worktree names the HEAD of their own checkout, which may be a private branch.
  if (!earlier.isReview && !(await isPushed(mainCheckout, commit))) {
    const isRewritten = tip !== undefined && !(await isAncestor(mainCheckout, tip, commit));
    if (isRewritten || (await isMerged(repository, commit, base))) return { warnings: [] };
    return {
      warnings: [`The last holder was at ${name}, which is not on ${branch}. Merge it if it is this issue's work.`],
    };
  }

  // Whoever rewrote what this clone had received or pushed had it in front of them.
  const { received, pushed } = readIssueRecord(repository, identifier) ?? {};
  const hasNothingToLose =
    tip === undefined ||
    (isRemote && earlier.isReview) ||
    tip === received ||
    (tip === pushed && !(await isPushed(mainCheckout, tip))) ||
    (await isAncestor(mainCheckout, tip, commit)) ||
    (await isAncestor(mainCheckout, tip, base.commit));
  return hasNothingToLose ? { commit, warnings: [] } : { warnings: [lacksCommit(branch, commit)] };
}

export function lacksCommit(branch: string, commit: string): string {
  return `${branch} lacks commit ${commit.slice(0, 12)}, which the last holder left. Look at it with git show, or merge it.`;
}
