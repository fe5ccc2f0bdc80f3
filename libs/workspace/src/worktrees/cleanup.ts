import { entryAt, explainFailure, isInside, somePaths } from '../files.js';
import type { Base } from '../repository/base.js';
import { tryGit } from '../repository/git.js';
import { compareWithBase, isMerged } from '../repository/merged.js';
import { resolveCommit, type Repository } from '../repository/repository.js';
import { clearStaleRefLocks } from '../repository/stale-locks.js';
import { shellWords } from '../shell-words.js';
import { leaveAbandonedSandboxes } from '../sandbox/abandoned.js';
import { operationInProgress } from './changes.js';
import { discardWorktree, holdsFiles } from './discard.js';
import { eraseIssueRecord, isIssueRecordOld, readIssueRecord, baseOfIssue } from './issue-record.js';
import { hasLeftovers, type Leftovers, rescueLeftovers, unsavedFiles } from './leftovers.js';
import { movedWorktree, trashOf } from './link.js';
import { isHalfMade } from './half-made.js';
import { listWorktrees, type Worktree } from './list.js';
import { describeOccupants, withWorktreeLock } from './marks.js';
import { isReturnExpected, occupantsOf } from './occupancy.js';
import { sideBranches } from './other-branches.js';
import { findIssueWork, type IssueWork, type IssueWorktree } from './ownership.js';
import { ownLineage, processesIn } from './processes.js';
import { submodulesWithOwnCommits } from './submodules.js';

export interface CleanupOptions {
  /** Default: the repository's base as last fetched. */
  base?: Base;
  /** Only say what would happen. */
  dryRun?: boolean;
  /** This process and the shells above it may stand in the worktree, as for `dibs done`. Their marks still count. */
  leaving?: boolean;
  /** Nobody is told at once, so a worktree stays while an agent may still come back to it. */
  inBackground?: boolean;
}

export interface StayReason {
  code: 'dirty' | 'unmerged' | 'occupied' | 'in-progress' | 'locked' | 'main-checkout' | 'own-checkout' | 'git-refused';
  message: string;
}

export interface Cleanup {
  identifier: string;
  outcome: 'removed' | 'removable' | 'kept' | 'absent';
  paths: string[];
  branches: string[];
  /** Why it was kept. */
  reasons: StayReason[];
  /** What git did not have of the removed worktree. Show it, with `describeLeftovers`. */
  leftovers?: Leftovers;
}

/**
 * Removes an issue's worktree and local branch if they are merged, clean and unoccupied.
 * Call it for closed issues only: a worktree in which work has not begun is merged and clean too.
 */
export function removeWorktree(
  repository: Repository,
  identifier: string,
  options: CleanupOptions = {},
): Promise<Cleanup> {
  return withWorktreeLock(repository, async () => {
    const work = await (options.dryRun ? findIssueWork : workWithSandboxesLeft)(repository, identifier);
    const paths = work.worktrees.map(({ path }) => path);
    const branches = work.branches.map(({ name }) => name);
    const leftovers: Leftovers = { movedAside: [], deleted: [] };
    const result = (outcome: Cleanup['outcome'], reasons: StayReason[] = []): Cleanup => ({
      identifier: work.identifier,
      outcome,
      paths,
      branches,
      reasons,
      ...(hasLeftovers(leftovers) && { leftovers }),
    });
    const isAbsent = paths.length + branches.length === 0;
    if (isAbsent && !readIssueRecord(repository, work.identifier)) return result('absent');
    const base = options.base ?? (await baseOfIssue(repository, work.identifier));
    if (isAbsent) {
      if (!options.dryRun) await forgetIssue(repository, work, base);
      return result('absent');
    }

    const reasons = await unmergedWork(repository, work, base);
    const all = await listWorktrees(repository);
    for (const worktree of work.worktrees) {
      const unreadable = (error: unknown): StayReason[] => [
        { code: 'git-refused', message: explainFailure(worktree.path, error) },
      ];
      reasons.push(...(await reasonsToStay(repository, worktree, all, options).catch(unreadable)));
    }
    if (reasons.length > 0) return result('kept', reasons);
    if (options.dryRun) return result('removable');
    const failure = await remove(repository, work, base, leftovers);
    if (failure) return result('kept', [{ code: 'git-refused', message: failure }]);
    await forgetIssue(repository, work, base);
    return result('removed');
  });
}

/** A killed runner's sandbox may hold work that the worktree does not show. */
async function workWithSandboxesLeft(repository: Repository, identifier: string): Promise<IssueWork> {
  const work = await findIssueWork(repository, identifier);
  let hasChanged = false;
  for (const worktree of work.worktrees) if (await leaveAbandonedSandboxes(repository, worktree)) hasChanged = true;
  return hasChanged ? findIssueWork(repository, identifier) : work;
}

async function unmergedWork(repository: Repository, work: IssueWork, base: Base): Promise<StayReason[]> {
  const tips = new Map<string, string>();
  for (const { commit, path } of work.worktrees)
    if (commit) tips.set(commit, `Commit ${commit.slice(0, 12)} in ${path}`);
  for (const { commit, name } of work.branches) tips.set(commit, name);
  const reasons: StayReason[] = [];
  for (const [commit, name] of tips) {
    const isTheBase = name === base.name;
    if (!isTheBase && (await compareWithBase(repository, commit, base)).merged) continue;
    const next = base.remote ? 'Merge and push it' : 'Merge it';
    reasons.push({
      code: 'unmerged',
      message: `${name} has work that is not in ${base.name}. ${next}, then run dibs tidy --prune.`,
    });
  }
  return reasons;
}

async function reasonsToStay(
  repository: Repository,
  worktree: IssueWorktree,
  all: Worktree[],
  { leaving, inBackground }: CleanupOptions,
): Promise<StayReason[]> {
  const { path, gitDir } = worktree;
  if (worktree.isMain)
    return [{ code: 'main-checkout', message: `${path} is the main checkout. Switch it to another branch.` }];
  if (!worktree.isDibs)
    return [
      { code: 'own-checkout', message: `${path} is your own worktree. Remove it, or switch it to another branch.` },
    ];
  const reasons: StayReason[] = [];
  const stay = (code: StayReason['code'], message: string): number => reasons.push({ code, message });
  if (worktree.locked) stay('locked', `${path} is locked. Release it with git worktree unlock.`);
  if (!gitDir) {
    if (holdsFiles(path)) stay('git-refused', `${path} has lost its link to the repository. Run git worktree repair.`);
    const moved = movedWorktree(repository.commonDir, path, repository.root);
    if (moved) {
      const repair = shellWords(['git', '-C', moved, 'worktree', 'repair']);
      stay('git-refused', `${path} was moved to ${moved}. Run ${repair}, then dibs tidy --prune.`);
    }
    return reasons;
  }

  const operation = operationInProgress(gitDir);
  if (operation) stay('in-progress', `A ${operation} is in progress in ${path}. Finish or abort it.`);

  // What a half-made worktree has of its own is moved aside.
  if (!isHalfMade(gitDir)) {
    const files = await unsavedFiles(path);
    if (files.length > 0)
      stay('dirty', `${path} has uncommitted changes: ${somePaths(files, 3)}. Commit or discard them.`);
    const unpushed = await submodulesWithOwnCommits(path);
    if (unpushed.length > 0)
      stay('unmerged', `The submodule ${somePaths(unpushed)} in ${path} has commits that its remote lacks. Push them.`);
  }

  // In an ignored folder it would be deleted unseen.
  const nested = all.find((other) => other.path !== path && other.gitDir && isInside(path, other.path));
  if (nested) stay('occupied', `${path} holds another worktree, ${nested.path}. Move or remove that one first.`);

  const marked = occupantsOf(worktree).filter(({ pid }) => pid !== process.pid);
  const passedOver = new Set([...marked.map(({ pid }) => pid), ...(leaving ? ownLineage() : [])]);
  const unmarked = processesIn(path).flatMap(({ pid, name }) => (passedOver.has(pid) ? [] : [{ pid, label: name }]));
  const occupants = [...marked, ...unmarked];
  if (occupants.length > 0) {
    stay('occupied', `${path} is in use by ${describeOccupants(occupants)}. Run dibs tidy --prune once it is free.`);
  } else if (inBackground && isReturnExpected(repository, path)) {
    stay('occupied', `An agent's shell may still stand in ${path}. It is removed once that agent has moved on.`);
  }
  return reasons;
}

/** Resolves to what stopped it. A run that is killed leaves what the next one takes up. */
async function remove(
  repository: Repository,
  work: IssueWork,
  base: Base,
  leftovers: Leftovers,
): Promise<string | undefined> {
  const { mainCheckout } = repository;
  for (const { path, gitDir, commit } of work.worktrees) {
    if (gitDir && commit && (await resolveCommit(path, 'HEAD')) !== commit)
      return `${path} has just got a new commit. Try again.`;
    try {
      if (gitDir) await rescueLeftovers(repository, work.identifier, { path, gitDir }, leftovers);
      const branches = gitDir && commit ? await sideBranches(path, base) : [];
      const others = branches.filter((name) => !work.branches.some((own) => own.name === name));
      if (others.length > 0) (leftovers.sideBranches ??= []).push(...others);
      if (!entryAt(path) && !entryAt(trashOf(path))) leftovers.missing = path;
      await discardWorktree(repository, path);
    } catch (error) {
      return explainFailure(path, error);
    }
  }
  for (const { name, commit } of work.branches) {
    await clearStaleRefLocks(repository, [`refs/heads/${name}`]);
    if ((await resolveCommit(mainCheckout, `refs/heads/${name}`)) !== commit)
      return `${name} has just got a new commit. Try again.`;
    // Git's own -d does not recognise a squash merge.
    const { ok, stderr } = await tryGit(mainCheckout, ['branch', '-D', '--', name], { outlivesCaller: true });
    if (!ok) return `Git would not delete ${name}: ${stderr}`;
  }
  return undefined;
}

/** An unmerged handover stays on record, so that its merge is still reported. */
async function forgetIssue(repository: Repository, { identifier, handedOver }: IssueWork, base: Base): Promise<void> {
  const isAwaited = handedOver !== undefined && !(await isMerged(repository, handedOver, base));
  if (!isAwaited || isIssueRecordOld(repository, identifier)) eraseIssueRecord(repository, identifier);
}
