import { join } from 'node:path';
import { quoted } from '#contract/refusal';
import { entryAt, somePaths } from '../files.js';
import type { Base } from '../repository/base.js';
import { askGit, fields, git, listGit, revisions, tryGit } from '../repository/git.js';
import { isMerged } from '../repository/merged.js';
import { isAncestor, type Repository, resolveCommit } from '../repository/repository.js';
import { unfilteredFiles } from './filters.js';
import { readIssueRecord } from './issue-record.js';
import { homeCheckout } from './list.js';
import { privateBranchTakenIn, type Work } from './other-branches.js';
import { findIssueWork } from './ownership.js';
import { readWorktreeRecord } from './record.js';
import { poppedStash, stashesOn } from './stashes.js';
import { declaredSubmodules, isFetchable, unfetchableInside } from './submodules.js';
import { undoneBaseChanges } from './undone.js';

const maxEarlierBases = 1000;

/** Why a commit must not go into the base, whatever its tests say. */
export interface Objection {
  reason: 'foreign-work' | 'work-left-behind';
  message: string;
}

/** Judges the commits themselves, since a worker may have made them without `commitWork`. */
export async function objectionTo(
  repository: Repository,
  { identifier, commit }: { identifier: string; commit: string },
  base: Base,
): Promise<Objection | undefined> {
  const { worktrees, branches } = await findIssueWork(repository, identifier);
  const worktree = worktrees.find(({ gitDir }) => gitDir);
  const work = { repository, identifier, commit, base, worktree, branch: branches[0]?.name };
  for (const check of [
    foreignCommits,
    privateBranch,
    privateFiles,
    skippedFilters,
    stashTakenIn,
    badPointers,
    baseUndone,
    stashedWork,
  ]) {
    const objection = await check(work);
    if (objection) return objection;
  }
  return undefined;
}

/** Commits that the branch has from a base which no longer has them: a force-pushed one, or another branch. */
async function foreignCommits({
  repository,
  identifier,
  commit,
  base,
  branch,
  worktree,
}: Work): Promise<Objection | undefined> {
  const { mainCheckout } = repository;
  const earlier = [...(readIssueRecord(repository, identifier)?.baseCommits ?? [])];
  if (base.remote) {
    const reflog = ['rev-list', '--walk-reflogs', `--max-count=${maxEarlierBases}`, `refs/remotes/${base.name}`, '--'];
    earlier.push(...fields((await tryGit(mainCheckout, reflog)).stdout, '\n'));
    const unpushed = await resolveCommit(mainCheckout, `refs/heads/${base.branch}`);
    if (unpushed && !(await isAncestor(mainCheckout, commit, unpushed))) earlier.push(unpushed);
  }
  // Only the clone that began the work knows which commit it began at.
  if (!branch) earlier.push(...(await otherRemoteBranches(repository, identifier, commit)));
  // A branch that was stacked on another may land once that one has, even as a squash.
  const start = readWorktreeRecord(worktree?.gitDir)?.startCommit;
  if (start && !(await isMerged(repository, start, base))) earlier.push(start);

  const commitsBeyond = (others: string[]): Promise<string[]> =>
    revisions(mainCheckout, [commit, ...others.map((other) => `^${other}`)], '--topo-order');
  const own = new Set(await commitsBeyond([base.commit, ...earlier]));
  const newest = (await commitsBeyond([base.commit])).find((one) => !own.has(one))?.slice(0, 12);
  if (!newest) return undefined;
  const cause = `Its branch carries commits up to ${newest} that are not this issue's, and that ${base.name} does not have.`;
  const next = `If it was begun for another base, name that with --base. To move it, run git rebase --onto ${base.name} ${newest} in its worktree`;
  return { reason: 'foreign-work', message: `${cause} ${next}.` };
}

/** The tips of those that are neither named for the issue nor hold its work. */
async function otherRemoteBranches(
  { mainCheckout }: Repository,
  identifier: string,
  commit: string,
): Promise<string[]> {
  const query = ['for-each-ref', '--format=%(objectname) %(refname)', `--no-contains=${commit}`, 'refs/remotes'];
  const lines = fields(await git(mainCheckout, query), '\n');
  return lines.filter((line) => !line.includes(`/${identifier.toLowerCase()}/`)).map((line) => line.split(' ')[0]!);
}

async function privateBranch(work: Work): Promise<Objection | undefined> {
  const { baseCommits = [], received } = readIssueRecord(work.repository, work.identifier) ?? {};
  const start = readWorktreeRecord(work.worktree?.gitDir)?.startCommit;
  const name = await privateBranchTakenIn(work, [...baseCommits, received ?? [], start ?? []].flat());
  if (!name) return undefined;
  const cause = `Its branch carries commits of your local branch ${quoted(name)}, which no remote has.`;
  const next = 'Take them out of it. If they are meant to land, push or delete that branch';
  return { reason: 'foreign-work', message: `${cause} ${next}.` };
}

async function privateFiles({ repository, commit, base, worktree }: Work): Promise<Objection | undefined> {
  const copied = new Set(readWorktreeRecord(worktree?.gitDir)?.copied);
  if (copied.size === 0) return undefined;
  const log = ['log', '--format=', '--name-only', '-z', '--no-renames', '--no-show-signature', '--diff-filter=A'];
  const added = await listGit(repository.mainCheckout, [...log, `${base.commit}..${commit}`, '--']);
  const leaked = added.filter((file) => copied.has(file));
  if (leaked.length === 0) return undefined;
  const message = `Its commits hold ${somePaths(leaked)}, from the main checkout's ignored files. Take that out of them.`;
  return { reason: 'foreign-work', message };
}

async function skippedFilters({ repository, commit, base }: Work): Promise<Objection | undefined> {
  const { secrets, large } = await unfilteredFiles(repository.mainCheckout, commit, base.commit);
  if (secrets.length + large.length === 0) return undefined;
  const cause =
    secrets.length > 0
      ? `Its commits hold ${somePaths(secrets)} unencrypted, though git-crypt applies. With git-crypt unlocked`
      : `Its commits hold ${somePaths(large)} whole, though Git LFS applies. After git lfs install`;
  const next = `make them anew in its worktree: git reset --soft to where it left ${base.name}, git add --renormalize those files, and commit`;
  return { reason: 'foreign-work', message: `${cause}, ${next}.` };
}

async function stashTakenIn({ repository, identifier, commit, base }: Work): Promise<Objection | undefined> {
  const popped = await poppedStash(repository, identifier, commit, base);
  if (!popped) return undefined;
  const cause = `A stash entry that was not this issue's is gone, and the branch changes its files: ${somePaths(popped.files)}.`;
  const next = `Get it back with git stash store ${popped.commit.slice(0, 12)}. If the worker popped it, take its changes out of the commits`;
  return { reason: 'foreign-work', message: `${cause} ${next}.` };
}

async function stashedWork({ repository, branch }: Work): Promise<Objection | undefined> {
  const names = branch ? await stashesOn(repository, branch) : [];
  if (names.length === 0) return undefined;
  const message = `Part of its work is in ${names.join(', ')}. Pop that in its worktree, or drop it.`;
  return { reason: 'work-left-behind', message };
}

async function baseUndone({ repository, identifier, commit, base }: Work): Promise<Objection | undefined> {
  const began = readIssueRecord(repository, identifier)?.baseCommits ?? [];
  const undone = await undoneBaseChanges(repository, commit, base, began);
  if (!undone) return undefined;
  const cause = `In taking in ${base.name}, commit ${undone.by.slice(0, 12)} undid its changes to ${somePaths(undone.files)}.`;
  const next = `Commit those files as ${undone.takenIn.slice(0, 12)} has them. If undoing is meant, do it in a commit after that`;
  return { reason: 'foreign-work', message: `${cause} ${next}.` };
}

async function badPointers(work: Work): Promise<Objection | undefined> {
  const { repository, commit, base, worktree } = work;
  const { mainCheckout } = repository;
  const fork = await askGit(mainCheckout, ['merge-base', commit, base.commit]);
  const moved = fork ? await pointersMoved(mainCheckout, fork, commit) : new Map<string, string>();
  if (moved.size === 0) return undefined;
  const declared = await declaredSubmodules(mainCheckout, commit);
  const places = [worktree?.path, await homeCheckout(repository)].flatMap((place) => place ?? []);

  for (const [name, pointer] of moved) {
    const leftBehind = (cause: string): Objection => ({
      reason: 'work-left-behind',
      message: `${quoted(name)} ${cause}.`,
    });
    if (!declared.has(name))
      return leftBehind(
        'is committed as a pointer to a repository of its own, without its files. Commit them in its place',
      );
    const folder = places.map((place) => join(place, name)).find((place) => entryAt(join(place, '.git')));
    // With nothing to look into, the check on the author's machine stands.
    if (!folder && !worktree) continue;
    if (!folder) return leftBehind('points at another commit, and is not checked out to show that others can fetch it');
    if (!(await isFetchable(folder, pointer)))
      return leftBehind(`points at ${pointer.slice(0, 12)}, which the submodule's remote lacks. Push that commit`);
    const inner = await unfetchableInside(
      folder,
      pointer,
      await askGit(mainCheckout, ['rev-parse', `${fork}:${name}`]),
    );
    if (inner)
      return leftBehind(`has the submodule ${quoted(inner)} at a commit that its remote lacks. Push that commit`);
    const upgrade = await upgradeTakenIn(work, name);
    if (upgrade && !(await isAncestor(folder, upgrade, pointer))) {
      const message = `It would undo the base's move of the submodule ${quoted(name)} to ${upgrade.slice(0, 12)}. Point it there again.`;
      return { reason: 'foreign-work', message };
    }
  }
  return undefined;
}

/** Where the base had last moved a submodule to, when the branch merged it in. */
async function upgradeTakenIn(
  { repository: { mainCheckout }, commit, base }: Work,
  name: string,
): Promise<string | undefined> {
  const merges = await git(mainCheckout, [
    'rev-list',
    '--merges',
    '--parents',
    '--topo-order',
    `${base.commit}..${commit}`,
  ]);
  for (const merge of fields(merges, '\n')) {
    const [, ours, theirs] = merge.split(' ') as [string, string, string];
    const fork = await askGit(mainCheckout, ['merge-base', ours, theirs]);
    const upgrade = fork && (await pointersMoved(mainCheckout, fork, theirs)).get(name);
    if (upgrade) return upgrade;
  }
  return undefined;
}

/** The submodules that `to` adds or moves, each with its new commit. */
export async function pointersMoved(folder: string, from: string, to: string): Promise<Map<string, string>> {
  const diff = await listGit(folder, [
    'diff-tree',
    '-r',
    '-z',
    '--no-renames',
    '--ignore-submodules=none',
    from,
    to,
    '--',
  ]);
  const moved = new Map<string, string>();
  for (let index = 0; index < diff.length; index += 2) {
    const [, mode, , pointer] = diff[index]!.split(' ');
    if (mode === '160000') moved.set(diff[index + 1]!, pointer!);
  }
  return moved;
}
