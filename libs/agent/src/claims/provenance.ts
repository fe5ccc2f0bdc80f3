import type { DibsClient } from '#contract/client';
import { defaultBase, fetchRemote } from '#workspace/repository/base';
import { askGit } from '#workspace/repository/git';
import { isMerged } from '#workspace/repository/merged';
import { pushRemote, trackedBranches } from '#workspace/repository/remotes';
import { isAncestor, isPushed, type Repository, resolveRef } from '#workspace/repository/repository';
import { shellWords } from '#workspace/shell-words';
import { uncommittedChanges } from '#workspace/worktrees/changes';
import { noteHandover } from '#workspace/worktrees/inspect';
import { requireBranchOf } from '#workspace/worktrees/issue-names';
import { baseOfIssue, updateIssueRecord, withIssueBase } from '#workspace/worktrees/issue-record';
import { objectionTo } from '#workspace/worktrees/own-work';
import { findIssueWork, type IssueWork } from '#workspace/worktrees/ownership';
import { leaveReviewedCommit } from '#workspace/worktrees/reviewed-commit';
import { pushCommand, pushIssueBranch, type TellLater } from '../delivery/branch-push.js';
import { type Finishing, findHandover } from '../delivery/handover.js';
import { deliversFromHere } from '../delivery/keep-landing.js';
import { deliversByLanding } from '../delivery/landings.js';
import type { RepositoryContext } from './context.js';
import { storedClaim } from './held-claim.js';
import { isClosed, orNothing, recognizeIssueBranches, reportWorktrees } from './worktree-reports.js';

export interface Provenance {
  /** Says with each call whether `commit` is pushed. */
  client: DibsClient;
  commit?: string;
  branch?: string;
  /** The commit, where its author now hands it over. */
  handedOver?: string;
  /** Why a teammate could not fetch the work. */
  warnings: string[];
}

/** A call about an issue's work. That of a checkpoint has no `status`. */
export interface Occasion extends Finishing {
  force?: boolean;
  tellLater?: TellLater;
}

/** What this machine has of the work. */
interface Found {
  work: IssueWork;
  commit: string;
  branch?: string;
  /** It has passed the checks of a handover for landing. */
  isToLand: boolean;
  isHandedOver: boolean;
}

export function isHandover(status: Occasion['status']): boolean {
  return status === 'done' || status === 'review';
}

/**
 * Where an issue's work stands, for a checkpoint, a handoff or a closing. Before the last two it reports the worktrees.
 * Where the project delivers by landing, it refuses a handover that could not land, and pushes the issue's branch.
 */
export async function provenanceOf(context: RepositoryContext, occasion: Occasion): Promise<Provenance> {
  const [outcome] = await provenanceOfEach(context, [occasion]);
  if (outcome!.status === 'rejected') throw outcome!.reason;
  return outcome!.value;
}

/** The same for several issues, which share one fetch and one report. */
export async function provenanceOfEach(
  context: RepositoryContext,
  occasions: Occasion[],
): Promise<PromiseSettledResult<Provenance>[]> {
  const { client, repository } = context;
  const identifiers = occasions.map(({ identifier }) => identifier);
  const mayDeliver = occasions.some(({ status }) => isHandover(status)) || deliversFromHere(context);
  const delivers = mayDeliver && (await deliversByLanding(client));
  if (repository) {
    // A landing fetches for itself, so a slow remote need not hold up the handover.
    const closings = occasions.filter(
      ({ status, force }) => isClosed(status) && (!delivers || force || status !== 'done'),
    );
    const bases = closings.map(({ identifier }) => withIssueBase(repository, identifier));
    for (const one of new Map(bases.map((base) => [base.chosenBase, base])).values()) await orNothing(fetchRemote(one));
    await orNothing(recognizeIssueBranches(context, repository, identifiers));
  }
  const outcomes = await Promise.allSettled(occasions.map((occasion) => provenanceAt(context, occasion, delivers)));
  if (occasions.some(({ status }) => status !== undefined)) await orNothing(reportWorktrees(context, identifiers));
  return outcomes;
}

async function provenanceAt(context: RepositoryContext, occasion: Occasion, delivers: boolean): Promise<Provenance> {
  const { client, repository } = context;
  const isChecked = delivers && isHandover(occasion.status) && !occasion.force;
  const handover = isChecked ? await findHandover(context, occasion) : undefined;
  if (handover?.kind === 'settled') return { client, commit: handover.commit, warnings: [] };

  const commit = handover?.commit ?? occasion.commit;
  const isToLand = handover !== undefined;
  const found = repository && (await orNothing(readFromGit(context, repository, { ...occasion, commit }, isToLand)));
  if (!found) return { client, commit, warnings: [] };
  const mayPush = delivers && deliversFromHere(context);
  const pushWarnings = mayPush ? await orNothing(pushOwnWork(context, found, occasion)) : undefined;
  const { pushed, warnings = [] } = (await orNothing(reachOf(context, found, occasion, pushWarnings))) ?? {};
  return {
    client: client.with({ agent: { ...client.options.agent, pushed } }),
    commit: found.commit,
    branch: found.branch,
    handedOver: found.isHandedOver && !occasion.noChange ? found.commit : undefined,
    warnings: [...(handover?.warnings ?? []), ...warnings],
  };
}

async function readFromGit(
  { server }: RepositoryContext,
  repository: Repository,
  { identifier, status, commit: named }: Occasion,
  isToLand: boolean,
): Promise<Found | undefined> {
  const work = await findIssueWork(repository, identifier);
  if (status === 'todo' || status === 'canceled') updateIssueRecord(repository, identifier, { handedOver: undefined });
  const worktree = work.worktrees.find(({ gitDir }) => gitDir);
  // An author with no branch for the issue works in the checkout. A reviewer's checkout says nothing about the work.
  const claim = storedClaim(server, work.identifier);
  const isAuthor = claim?.isReview === false;
  if (claim?.isReview && status !== undefined) await leaveReviewedCommit(repository, work.identifier);
  const own = named ?? worktree?.commit ?? work.branches[0]?.commit;
  const tip = own ?? (isAuthor ? 'HEAD' : undefined);
  const commit = tip && (await resolveRef(repository, tip));
  if (!commit) return undefined;
  const branch = worktree?.branch ?? work.branches[0]?.name ?? (own ? undefined : await topicBranch(repository));
  if (isAuthor && isHandover(status)) {
    // An issue that needed no change must not wait for the merge of whatever the checkout was on.
    const isWork = own !== undefined || status === 'review' || (await isMadeSince(repository, commit, claim.savedAt));
    if (isWork) await noteHandover(repository, work.identifier, commit);
  }
  return { work, commit, branch, isToLand, isHandedOver: isAuthor && isHandover(status) };
}

/** Resolves to warnings, or to undefined where the commit is not known to be the author's work on this issue. */
async function pushOwnWork(
  context: RepositoryContext,
  { work, commit, isToLand }: Found,
  { status, requireClaim, tellLater }: Occasion,
): Promise<string[] | undefined> {
  const repository = context.repository!;
  const { identifier } = work;
  const [own] = work.branches;
  if (!(await pushRemote(repository))) return undefined;
  if (!isToLand) {
    const isAuthor = requireClaim !== undefined && storedClaim(context.server, identifier)?.isReview === false;
    if (!isAuthor || status === 'canceled' || !own || !(await isAncestor(repository.mainCheckout, commit, own.commit)))
      return undefined;
    const base = await baseOfIssue(repository, identifier);
    if (await isAncestor(repository.mainCheckout, commit, base.commit)) return [];
    // A push cannot be taken back.
    const objection = await objectionTo(repository, { identifier, commit }, base);
    if (objection?.reason === 'foreign-work') return [`Dibs did not push ${own.name}. ${objection.message}`];
  }
  // The branch may have a new holder.
  await requireClaim?.();
  return pushIssueBranch(repository, { identifier, commit, branch: await branchOf(context, work) }, tellLater);
}

/** Whether a teammate could fetch the work. `pushWarnings` are there if Dibs has seen to the push. */
async function reachOf(
  context: RepositoryContext,
  { work, commit, branch, isToLand }: Found,
  { status }: Occasion,
  pushWarnings: string[] | undefined,
): Promise<{ pushed: boolean; warnings: string[] }> {
  const repository = context.repository!;
  const remote = await pushRemote(repository);
  // In a bare or single-branch clone, a push by hand leaves no trace here.
  if (remote && !pushWarnings && (await trackedBranches(repository, remote)) !== 'all')
    await fetchRemote(repository, { identifier: work.identifier, timeoutMs: 5000 });
  const pushed = await isPushed(repository.mainCheckout, commit);

  const warnings = [...(pushWarnings ?? [])];
  const lost = `Commit ${commit.slice(0, 12)} is only on this machine, so a teammate could not fetch it.`;
  if (!remote && status === 'review') warnings.push(`${lost} This repository has no remote.`);
  if (remote && !pushed && !pushWarnings && status !== 'canceled' && !(await isOnRemoteBase(repository, commit))) {
    // HEAD may be on the base, which only a lander may advance.
    const command =
      isToLand && commit !== work.branches[0]?.commit
        ? pushCommand(remote, commit, await branchOf(context, work))
        : shellWords(['git', 'push', '-u', remote, branch ?? 'HEAD']);
    warnings.push(`${lost} Push it: ${command}`);
  }
  const worktree = work.worktrees.find(({ gitDir }) => gitDir);
  if (worktree && !isClosed(status) && (await uncommittedChanges(worktree.path)).files.length > 0)
    warnings.push(`${worktree.path} has uncommitted changes, which a teammate could not fetch. Commit them.`);
  return { pushed, warnings };
}

async function branchOf({ client }: RepositoryContext, { identifier, branches }: IssueWork): Promise<string> {
  const branch = branches[0]?.name ?? (await client.call('get_issue', { identifier })).issue.branch;
  requireBranchOf(identifier, branch);
  return branch;
}

/** The checkout's branch, unless it is the base. */
async function topicBranch(repository: Repository): Promise<string | undefined> {
  const branch = await askGit(repository.root, ['branch', '--show-current']);
  return branch === (await defaultBase(repository))?.branch ? undefined : branch;
}

async function isMadeSince({ mainCheckout }: Repository, commit: string, time: string): Promise<boolean> {
  const seconds = Math.floor(Date.parse(time) / 1000);
  return (
    (await askGit(mainCheckout, ['rev-list', '--max-count=1', `--max-age=${seconds}`, commit, '--'])) !== undefined
  );
}

/** A squash merge leaves the commit itself unpushed. */
async function isOnRemoteBase(repository: Repository, commit: string): Promise<boolean> {
  const base = await defaultBase(repository);
  return base?.remote !== undefined && (await isMerged(repository, commit, base)) === true;
}
