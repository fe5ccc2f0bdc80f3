import type { Base } from '../repository/base.js';
import { fields, tryGit } from '../repository/git.js';
import { compareWithBase, filesBetween } from '../repository/merged.js';
import { type Repository, resolveCommit } from '../repository/repository.js';
import { readIssueRecord, updateIssueRecord } from './issue-record.js';

// All worktrees share one stash. A worker can leave its work there, or pop the user's.

const maxStashesNoted = 50;

interface Stash {
  commit: string;
  /** Such as `stash@{0}`. */
  name: string;
  /** The branch that it was made on. */
  branch?: string;
}

/** Newest first. */
export async function listStashes({ mainCheckout }: Repository): Promise<Stash[]> {
  const query = ['log', '--walk-reflogs', '--no-show-signature', '--format=%H %s', 'refs/stash', '--'];
  return fields((await tryGit(mainCheckout, query)).stdout, '\n').map((line, index) => ({
    commit: line.split(' ')[0]!,
    name: `stash@{${index}}`,
    branch: /^\w+ (?:WIP on|On) ([^:]+):/.exec(line)?.[1],
  }));
}

/** The names of the entries that were made on a branch. */
export async function stashesOn(repository: Repository, branch: string): Promise<string[]> {
  return (await listStashes(repository)).filter((stash) => stash.branch === branch).map(({ name }) => name);
}

/** Call it before a worker starts, so that `poppedStash` can tell what has gone. */
export async function noteOtherStashes(repository: Repository, identifier: string, branch: string): Promise<void> {
  const others = (await listStashes(repository)).filter((stash) => stash.branch !== branch).map(({ commit }) => commit);
  if (others.length === 0) return;
  const earlier = readIssueRecord(repository, identifier)?.otherStashes ?? [];
  const otherStashes = [...new Set([...others.slice(0, maxStashesNoted / 2), ...earlier])].slice(0, maxStashesNoted);
  updateIssueRecord(repository, identifier, { otherStashes });
}

/** A noted entry that has left the stash, and all of whose files the issue's commit changes. */
export async function poppedStash(
  repository: Repository,
  identifier: string,
  commit: string,
  base: Base,
): Promise<{ commit: string; files: string[] } | undefined> {
  const noted = readIssueRecord(repository, identifier)?.otherStashes ?? [];
  if (noted.length === 0) return undefined;
  const present = new Set((await listStashes(repository)).map((stash) => stash.commit));
  const gone = noted.filter((stash) => !present.has(stash));
  const changed = new Set(gone.length > 0 ? (await compareWithBase(repository, commit, base)).files : []);
  for (const stash of gone) {
    const files = await stashedFiles(repository, stash);
    if (files.length > 0 && files.every((file) => changed.has(file))) return { commit: stash, files };
  }
  return undefined;
}

/** None for an entry that git has pruned. */
async function stashedFiles(repository: Repository, stash: string): Promise<string[]> {
  const { mainCheckout } = repository;
  if (!(await resolveCommit(mainCheckout, stash))) return [];
  // Only an entry with untracked files has a third parent.
  const untracked = await tryGit(mainCheckout, ['ls-tree', '-r', '-z', '--name-only', `${stash}^3`]);
  return [...(await filesBetween(repository, `${stash}^`, stash)), ...fields(untracked.stdout, '\0')];
}
