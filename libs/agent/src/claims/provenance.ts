import type { DibsClient } from '#contract/client';
import type { Status } from '#contract/vocabulary';
import { defaultBase, fetchRemote } from '#workspace/repository/base';
import { askGit } from '#workspace/repository/git';
import { isMerged } from '#workspace/repository/merged';
import { pushRemote, trackedBranches } from '#workspace/repository/remotes';
import { isPushed, type Repository, resolveRef } from '#workspace/repository/repository';
import { shellWords } from '#workspace/shell-words';
import { uncommittedChanges } from '#workspace/worktrees/changes';
import { noteHandover } from '#workspace/worktrees/inspect';
import { updateIssueRecord, withIssueBase } from '#workspace/worktrees/issue-record';
import { findIssueWork } from '#workspace/worktrees/ownership';
import type { RepositoryContext } from './context.js';
import { storedClaim } from './held-claim.js';
import { isClosed, orNothing, recognizeIssueBranches, reportWorktrees } from './worktree-reports.js';

export interface Provenance {
  /** Says with each call whether `commit` is pushed. */
  client: DibsClient;
  commit?: string;
  branch?: string;
  /** Why a teammate could not fetch the work. */
  warnings: string[];
}

interface Occasion {
  identifier: string;
  /** The status that the call sets. A checkpoint has none. */
  status?: Status;
  /** The caller's own choice. */
  commit?: string;
}

/** Where an issue's work stands, for a checkpoint, a handoff or a closing. Before the last two it reports the worktrees. */
export async function provenanceOf(context: RepositoryContext, occasion: Occasion): Promise<Provenance> {
  const { client, repository } = context;
  if (repository && isClosed(occasion.status))
    await orNothing(fetchRemote(withIssueBase(repository, occasion.identifier)));
  if (repository) await orNothing(recognizeIssueBranches(context, repository));
  const { pushed, ...found } = (repository && (await orNothing(readFromGit(context, repository, occasion)))) ?? {
    warnings: [],
  };
  if (occasion.status !== undefined) await orNothing(reportWorktrees(context));
  return { commit: occasion.commit, ...found, client: client.with({ agent: { ...client.options.agent, pushed } }) };
}

async function readFromGit(
  { server }: RepositoryContext,
  repository: Repository,
  { identifier, status, commit: named }: Occasion,
): Promise<(Omit<Provenance, 'client'> & { pushed?: boolean }) | undefined> {
  const work = await findIssueWork(repository, identifier);
  if (status === 'todo' || status === 'canceled') updateIssueRecord(repository, identifier, { handedOver: undefined });
  const worktree = work.worktrees.find(({ gitDir }) => gitDir);
  // An author with no branch for the issue works in the checkout. A reviewer's checkout says nothing about the work.
  const claim = storedClaim(server, work.identifier);
  const isAuthor = claim?.isReview === false;
  const own = named ?? worktree?.commit ?? work.branches[0]?.commit;
  const tip = own ?? (isAuthor ? 'HEAD' : undefined);
  const commit = tip && (await resolveRef(repository, tip));
  if (!commit) return undefined;
  const branch = worktree?.branch ?? work.branches[0]?.name ?? (own ? undefined : await topicBranch(repository));
  if (isAuthor && (status === 'review' || status === 'done')) {
    // An issue that needed no change must not wait for the merge of whatever the checkout was on.
    const isWork = own !== undefined || status === 'review' || (await isMadeSince(repository, commit, claim.savedAt));
    if (isWork) await noteHandover(repository, work.identifier, commit);
  }
  const remote = await pushRemote(repository);
  // In a bare or single-branch clone, a push leaves no trace here.
  if (remote && (await trackedBranches(repository, remote)) !== 'all')
    await fetchRemote(repository, { identifier: work.identifier, timeoutMs: 5000 });
  const pushed = await isPushed(repository.mainCheckout, commit);

  const warnings: string[] = [];
  const lost = `Commit ${commit.slice(0, 12)} is only on this machine, so a teammate could not fetch it.`;
  if (!remote && status === 'review') warnings.push(`${lost} This repository has no remote.`);
  if (remote && !pushed && status !== 'canceled' && !(await isOnRemoteBase(repository, commit)))
    warnings.push(`${lost} Push it: ${shellWords(['git', 'push', '-u', remote, branch ?? 'HEAD'])}`);
  if (worktree && !isClosed(status) && (await uncommittedChanges(worktree.path)).files.length > 0)
    warnings.push(`${worktree.path} has uncommitted changes, which a teammate could not fetch. Commit them.`);
  return { commit, branch, pushed, warnings };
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
