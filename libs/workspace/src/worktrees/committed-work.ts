import type { Base } from '../repository/base.js';
import { askGit, git } from '../repository/git.js';
import { compareWithBase, filesBetween } from '../repository/merged.js';
import { listBranches, type Repository } from '../repository/repository.js';
import { stampOf } from '../repository/stamps.js';

/** What some commits have that the base lacks. */
export interface CommittedWork {
  isMerged: boolean;
  files: string[];
  /** The time of the newest of them, or 0. */
  newestMs: number;
}

interface Commits {
  tips: string[];
  base: Base;
  /** Where the branch began, if that was not the base. */
  start?: string;
}

/** Commits never change, but git may have failed to read one. */
const keptMs = 600_000;
const maxKept = 500;
const kept = new Map<string, { work: CommittedWork; madeAt: number }>();

/** Runs no git for commits that it has compared before, which is most of what a watcher asks. */
export async function committedWork(repository: Repository, commits: Commits): Promise<CommittedWork> {
  const { commonDir } = repository;
  const { tips, base, start } = commits;
  // The local default branch may be ahead of the remote's, with commits that are not this either.
  const localBase = (await listBranches(repository)).get(`refs/heads/${base.branch}`);
  const others = [base.commit, start, localBase].filter((commit) => commit !== undefined);
  const key = JSON.stringify([commonDir, tips, base.commit, start, localBase, stampOf(`${commonDir}/shallow`)]);
  const last = kept.get(key);
  if (last && performance.now() - last.madeAt < keptMs) return last.work;
  const work = await compare(repository, commits, others);
  if (kept.size >= maxKept) kept.clear();
  kept.set(key, { work, madeAt: performance.now() });
  return work;
}

async function compare(
  repository: Repository,
  { tips, base, start }: Commits,
  others: string[],
): Promise<CommittedWork> {
  const unmerged: string[] = [];
  const fileLists: string[][] = [];
  for (const tip of tips) {
    const { merged, files } = await compareWithBase(repository, tip, base);
    if (merged) continue;
    unmerged.push(tip);
    const fork = start && (await askGit(repository.mainCheckout, ['merge-base', tip, base.commit, start]));
    fileLists.push(fork ? await filesBetween(repository, fork, tip) : files);
  }
  if (unmerged.length === 0) return { isMerged: true, files: [], newestMs: 0 };
  const query = ['rev-list', '--ignore-missing', '--timestamp', '--max-count=1', ...unmerged, '--not', ...others, '--'];
  const newestMs = Number((await git(repository.mainCheckout, query)).split(' ')[0]) * 1000;
  return { isMerged: false, files: fileLists.flat(), newestMs };
}
