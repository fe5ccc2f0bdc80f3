import type { Base } from '../repository/base.js';
import { askGit, fields, tryGit } from '../repository/git.js';
import { filesBetween } from '../repository/merged.js';
import type { Repository } from '../repository/repository.js';

export interface Drift {
  /** The files that both the base and the work have changed since they parted. */
  files: string[];
  /** Those in which a merge of the work's commit would conflict. Undefined before git 2.38, which cannot try one. */
  conflicts?: string[];
  /** Whether the base changed one of `files` after `since`. */
  isNews: boolean;
}

/** Compares work with a base that has moved. It touches no worktree, index or ref. */
export async function driftOf(
  repository: Repository,
  work: { commit: string; changedFiles: string[] },
  { base, since }: { base: Base; since?: string },
): Promise<Drift | undefined> {
  const fork = await askGit(repository.mainCheckout, ['merge-base', work.commit, base.commit]);
  if (!fork || fork === base.commit) return undefined;
  const own = new Set(work.changedFiles);
  const sharedSince = async (commit: string): Promise<string[]> =>
    (await filesBetween(repository, commit, base.commit)).filter((file) => own.has(file));
  const files = await sharedSince(fork);
  if (files.length === 0) return undefined;
  const isNews = since === undefined || (since !== base.commit && (await sharedSince(since)).length > 0);
  return { files, isNews, conflicts: fork === work.commit ? [] : await conflictsOf(repository, work.commit, base) };
}

async function conflictsOf(repository: Repository, commit: string, base: Base): Promise<string[] | undefined> {
  // In the git folder no .gitattributes applies, so no merge driver runs.
  const trial = ['--git-dir=.', '--bare', 'merge-tree', '--write-tree', '-z', '--name-only', '--no-messages'];
  const [tree, ...conflicts] = fields(
    (await tryGit(repository.commonDir, [...trial, base.commit, commit])).stdout,
    '\0',
  );
  return tree === undefined ? undefined : conflicts;
}
