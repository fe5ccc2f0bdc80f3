import type { Advice } from '#contract/advice';
import { quoted, Refusal } from '#contract/refusal';
import type { Status } from '#contract/vocabulary';
import { somePaths } from '#workspace/files';
import { type Base, fetchRemote } from '#workspace/repository/base';
import { reachCommit } from '#workspace/repository/fetch';
import { askGit, fields, git } from '#workspace/repository/git';
import { compareWithBase, isMerged } from '#workspace/repository/merged';
import { isAncestor, type Repository, resolveCommit, resolveRef } from '#workspace/repository/repository';
import { operationInProgress, uncommittedChanges } from '#workspace/worktrees/changes';
import { withConflictMarkers } from '#workspace/worktrees/conflicts';
import { baseOfIssue, readIssueRecord, updateIssueRecord, withIssueBase } from '#workspace/worktrees/issue-record';
import { unsavedFiles } from '#workspace/worktrees/leftovers';
import { listWorktrees, type Worktree } from '#workspace/worktrees/list';
import { objectionTo } from '#workspace/worktrees/own-work';
import { findIssueWork } from '#workspace/worktrees/ownership';
import { madeCommit, reflogCommits } from '#workspace/worktrees/reflogs';
import type { RepositoryContext } from '../claims/context.js';
import { storedClaim } from '../claims/held-claim.js';
import { carriedWork } from './carried-work.js';
import { landingOf } from './landings.js';

// Which commit `done` or `review` hands over, in a project that delivers by landing.

export interface Finishing {
  identifier: string;
  status?: Status;
  /** The caller's own choice. */
  commit?: string;
  noChange?: boolean;
  /** Absent for a caller who has no claim. Rejects once it is lost. */
  requireClaim?: () => Promise<unknown>;
}

/** `work` is a commit that is fit to land. `settled` leaves nothing to push or to look for. */
export type Handover = { kind: 'work'; commit: string; warnings: string[] } | { kind: 'settled'; commit?: string };

/** Where the author's work is. */
interface Work {
  commit?: string;
  /** The newest commit there, which a named one need not be. */
  tip?: string;
  checkout?: Worktree & { isDibs?: boolean };
  branch?: string;
}

const fetchPatience = { timeoutMs: 5000 };

/** Refuses work that could not land whole. Undefined where the call is no author's handover. */
export async function findHandover(context: RepositoryContext, finishing: Finishing): Promise<Handover | undefined> {
  const { client, repository } = context;
  const { issue, holder } = await client.call('get_issue', { identifier: finishing.identifier });
  const { identifier } = issue;
  if (issue.waitingFor === 'landing' && finishing.status === 'done') {
    await finishing.requireClaim?.();
    return { kind: 'settled', commit: await landedCommit(context, identifier) };
  }
  const isAuthors = issue.work && ['todo', 'doing', 'blocked'].includes(issue.status) && issue.waitingFor !== 'landing';
  if (!repository || !isAuthors || (holder && !finishing.requireClaim)) return undefined;
  try {
    return await checkWork(context, repository, { ...finishing, identifier }, issue.branch);
  } catch (error) {
    // Only the server knows whether this resumes a review that was parked, which needs no commit.
    if (error instanceof Refusal && issue.status === 'blocked' && finishing.status === 'review')
      return { kind: 'settled' };
    // Whoever has lost the claim must learn that, and not be told to commit.
    await finishing.requireClaim?.();
    throw error;
  }
}

/** To name the commit of work that awaits landing says that it is in the base, so that must be true. */
async function landedCommit({ client, repository }: RepositoryContext, identifier: string): Promise<string> {
  const commit = (await landingOf(client, identifier))?.commit;
  if (repository && commit) {
    await fetchRemote(withIssueBase(repository, identifier), { identifier });
    if (await isMerged(repository, commit, await baseOfIssue(repository, identifier))) return commit;
  }
  const cause = `${identifier} awaits landing, and is done once its commit is in the base.`;
  throw Refusal.advising('NOT_ELIGIBLE', cause, 'awaitLanding');
}

async function checkWork(
  context: RepositoryContext,
  repository: Repository,
  finishing: Finishing,
  branch: string,
): Promise<Handover> {
  const { identifier, noChange } = finishing;
  const refusal = (cause: string, next: Advice): Refusal => Refusal.advising('COMMIT_REQUIRED', cause, next);
  const base = await baseOfIssue(repository, identifier);
  const claimedAt = storedClaim(context.server, identifier)?.savedAt;
  const work = await findWork(repository, finishing, { base, claimedAt });
  const { commit, tip, checkout } = work;

  const unfinished = checkout && (await unfinishedWork(repository, identifier, checkout, claimedAt));
  if (unfinished) throw refusal(unfinished, noChange ? 'commitOrUndo' : 'commitRest');
  if (noChange) {
    const changes = tip === undefined ? undefined : await compareWithBase(repository, tip, base);
    if (!changes || changes.merged || changes.files.length === 0) {
      // The files of a handover that the server refused would still be reported.
      updateIssueRecord(repository, identifier, { handedOver: undefined });
      return { kind: 'settled' };
    }
    const cause = `The branch of ${identifier} changes ${somePaths(changes.files)}, so it cannot finish with no change.`;
    throw refusal(cause, 'commitOrUndo');
  }

  if (!commit) {
    const cause =
      finishing.commit === undefined
        ? `This repository has no branch of ${identifier}, and no commit that is clearly its work.`
        : `${quoted(finishing.commit)} names no commit, here or on a remote.`;
    throw refusal(cause, 'sendCommit');
  }
  if (!(await hasOwnWork(repository, { ...work, commit }, base)))
    throw refusal(`Commit ${commit.slice(0, 12)} holds no work that ${base.name} lacks.`, 'sendCommit');
  // A reviewer reads all that the commit would bring.
  const barred = finishing.status === 'review' ? (['canceled'] as const) : (['canceled', 'review'] as const);
  const objection =
    (await objectionTo(repository, { identifier, commit, madeOn: work.branch }, base)) ??
    (await carriedWork({ ...context, repository }, { identifier, branch, commit }, base, barred));
  if (objection) throw refusal(`${identifier} could not land. ${objection.message}`, 'mendWork');
  const left = `Only commit ${commit.slice(0, 12)} lands. The newest commit of ${identifier}, ${tip?.slice(0, 12)}, stays behind.`;
  return { kind: 'work', commit, warnings: tip === commit ? [] : [left] };
}

async function findWork(
  repository: Repository,
  { identifier, commit: named, noChange }: Finishing,
  { base, claimedAt }: { base: Base; claimedAt?: string },
): Promise<Work> {
  const { worktrees, branches } = await findIssueWork(repository, identifier);
  const worktree = worktrees.find(({ gitDir }) => gitDir);
  const tip = worktree?.commit ?? branches[0]?.commit;
  const commit = named === undefined || noChange ? tip : await resolveNamed(repository, named, worktree);
  if (tip && (!commit || (await isAncestor(repository.mainCheckout, commit, tip))))
    return { commit, tip, checkout: worktree, branch: worktree?.branch ?? branches[0]?.name };

  // The holder works in a checkout of their own.
  const checkouts = (await listWorktrees(repository)).filter(({ gitDir }) => gitDir);
  const here = checkouts.find(({ path }) => path === repository.root);
  if (commit) {
    const checkout = [...(here ? [here] : []), ...checkouts].find((one) => one.commit === commit);
    return { commit, tip: commit, checkout: checkout ?? worktree, branch: checkout?.branch };
  }
  if (claimedAt === undefined || (named !== undefined && !noChange)) return {};
  const own =
    here?.commit && (await isAllMadeSince(repository, here.commit, base, claimedAt)) ? here.commit : undefined;
  return { commit: own, tip: own, checkout: here, branch: here?.branch };
}

/** HEAD is that of the issue's worktree, wherever the caller was started. */
async function resolveNamed(repository: Repository, named: string, worktree?: Worktree): Promise<string | undefined> {
  const resolve = (): Promise<string | undefined> =>
    worktree ? resolveCommit(worktree.path, named) : resolveRef(repository, named);
  return (await resolve()) ?? ((await reachCommit(repository, named, fetchPatience)) ? resolve() : undefined);
}

/** What a checkout had before the claim is the user's own, and may be private. */
async function isAllMadeSince(repository: Repository, commit: string, base: Base, time: string): Promise<boolean> {
  const listing = await git(repository.mainCheckout, ['rev-list', '--timestamp', commit, `^${base.commit}`, '--']);
  return fields(listing, '\n').every((line) => Number.parseInt(line) >= Math.floor(Date.parse(time) / 1000));
}

/** Why a commit of this checkout would not hold all of the work. */
async function unfinishedWork(
  repository: Repository,
  identifier: string,
  { path, gitDir, isDibs }: NonNullable<Work['checkout']>,
  claimedAt: string | undefined,
): Promise<string | undefined> {
  const operation = operationInProgress(gitDir!);
  if (operation) return `A ${operation} in ${path} is not finished.`;
  const files = isDibs ? await unsavedFiles(path) : await changedSince(path, claimedAt);
  if (files.length > 0) return `${path} has uncommitted changes: ${somePaths(files)}.`;
  const marked = withConflictMarkers(path, readIssueRecord(repository, identifier)?.conflicts ?? []);
  return marked.length > 0 ? `Conflict markers are left in ${somePaths(marked)}.` : undefined;
}

/** The user's own checkout may have loose ends from before the claim. */
async function changedSince(path: string, time: string | undefined): Promise<string[]> {
  const { files, changedAtMs = 0 } = await uncommittedChanges(path);
  return time === undefined || changedAtMs >= Date.parse(time) ? files : [];
}

async function hasOwnWork(repository: Repository, work: Work & { commit: string }, base: Base): Promise<boolean> {
  const { mainCheckout } = repository;
  const { commit, branch } = work;
  const { merged, files } = await compareWithBase(repository, commit, base);
  if (files.length > 0) return true;
  // In a shallow clone the two may seem unrelated. The lander fetches what joins them.
  if (!merged) return (await askGit(mainCheckout, ['merge-base', commit, base.commit])) === undefined;
  // Someone may have merged it already.
  if (branch === undefined || branch === base.branch) return false;
  return (await reflogCommits(mainCheckout, `refs/heads/${branch}`, madeCommit)).includes(commit);
}
