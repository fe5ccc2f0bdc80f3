import { somePaths } from '../files.js';
import type { Base } from '../repository/base.js';
import { compareWithBase, isMerged } from '../repository/merged.js';
import { isAncestor, type Repository } from '../repository/repository.js';
import { shellWords } from '../shell-words.js';
import { operationInProgress } from './changes.js';
import { moveHead, rewritingFiles } from './checkout.js';
import { unmergedFiles, withoutOwnMarkers } from './conflicts.js';
import { isHalfMade } from './half-made.js';
import { baseOfIssue, noteBaseCommit, readIssueRecord, updateIssueRecord } from './issue-record.js';
import { unsavedFiles } from './leftovers.js';
import { mergeInto } from './merge.js';
import { findIssueWork } from './ownership.js';

// Brings the base into work that is resumed, where its holder needs that.

/** For conflict markers, when the work is next handed over. */
const maxFilesChecked = 200;

export interface Lag {
  identifier: string;
  path: string;
  gitDir: string;
  /** What the worktree is on. */
  branch?: string;
  commit: string;
  base: Base;
  isDibs: boolean;
  isOnBranch: boolean;
}

/**
 * Undefined unless an issue's worktree needs the base as last fetched: its work came back from a landing, lacks a
 * blocker's, or holds nothing that the base lacks.
 */
export async function lagBehindBase(repository: Repository, identifier: string): Promise<Lag | undefined> {
  const { worktrees, branches } = await findIssueWork(repository, identifier);
  const { path, gitDir, commit, branch, isDibs } = worktrees.find((one) => one.gitDir) ?? {};
  if (!path || !gitDir || !commit || isHalfMade(gitDir)) return undefined;
  const base = await baseOfIssue(repository, identifier);
  if (await isAncestor(path, base.commit, commit)) {
    updateIssueRecord(repository, identifier, { needsBase: undefined, blockerCommits: undefined });
    return undefined;
  }
  const isOnBranch = branches.some(({ name }) => name === branch);
  const lag = { identifier, path, gitDir, branch, commit, base, isDibs: isDibs!, isOnBranch };
  const { needsBase, blockerCommits = [] } = readIssueRecord(repository, identifier) ?? {};
  if (needsBase) return lag;
  for (const blocker of blockerCommits)
    if (!(await isMerged(repository, blocker, { name: identifier, commit }))) return lag;
  return (await compareWithBase(repository, commit, base)).merged ? lag : undefined;
}

/** Merges the base in, unless that could harm uncommitted work. Resolves to what the holder must know. */
export async function catchUp(repository: Repository, lag: Lag): Promise<string[]> {
  const { identifier, path, gitDir, branch, commit, base } = lag;
  const byHand = (cause: string, first: string): string[] => [
    `${identifier} needs the latest ${base.name}, which Dibs did not merge because ${cause}. ` +
      `${first}, then run: ${shellWords(['git', '-C', path, 'merge', base.name])}`,
  ];
  const operation = operationInProgress(gitDir);
  const open = operation === 'merge' ? await unmergedFiles(path) : [];
  if (open.length > 0) return [`A merge is under way in ${path}. ${resolving(open)}`];
  if (operation) return byHand(`a ${operation} is under way in ${path}`, 'Finish it');
  if (!lag.isOnBranch) return byHand(`${path} is not on its branch`, 'Switch back');
  if (!lag.isDibs) return byHand(`${path} is your own checkout`, 'Commit what is there');
  if ((await unsavedFiles(path)).length > 0) return byHand(`${path} has uncommitted changes`, 'Commit them');

  noteBaseCommit(repository, identifier, base.commit);
  const done = { needsBase: undefined, blockerCommits: undefined };
  if (await isAncestor(path, commit, base.commit)) {
    await moveHead({ path, gitDir }, base.commit);
    updateIssueRecord(repository, identifier, done);
    return [];
  }
  const { ok, conflicts, stderr } = await rewritingFiles(gitDir, () =>
    mergeInto(path, base.commit, `Merge ${base.name} into ${branch}`),
  );
  if (!ok && conflicts.length === 0) return byHand(`git refused (${stderr.split('\n')[0]})`, 'Mend that');
  const toCheck = ok
    ? undefined
    : await withoutOwnMarkers(path, conflicts.slice(0, maxFilesChecked), [commit, base.commit]);
  updateIssueRecord(repository, identifier, { ...done, conflicts: toCheck });
  if (ok) return [`Dibs has merged ${base.name} into ${branch}, so ${identifier} goes on from the latest code.`];
  return [`Dibs has begun to merge ${base.name} into ${branch}, in ${path}. ${resolving(conflicts)}`];
}

function resolving(conflicts: string[]): string {
  return `Resolve the conflicts in ${somePaths(conflicts, 20)}, keeping what both sides meant, and commit.`;
}
