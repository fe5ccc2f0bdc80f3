import { join, resolve } from 'node:path';
import { readIfPresent } from '../files.js';
import { git } from '../repository/git.js';
import { whileRefsStand } from '../repository/ref-cache.js';
import { shortRef, type Repository } from '../repository/repository.js';
import { clearStillbornWorktrees } from '../repository/stale-locks.js';
import { gitsOwnLock } from './half-made.js';
import { linkedGitDir } from './link.js';
import { readWorktreeRecord } from './record.js';

export interface Worktree {
  path: string;
  /** Absent when the folder is gone or has lost its link, and for a bare repository. */
  gitDir?: string;
  /** Absent before the first commit. */
  commit?: string;
  /** Absent when detached. */
  branch?: string;
  isMain: boolean;
  /** By a person. Git's own lock on a worktree that it is making does not count. */
  locked: boolean;
}

export async function listWorktrees(repository: Repository): Promise<Worktree[]> {
  await clearStillbornWorktrees(repository);
  const output = await whileRefsStand(repository, 'worktrees', 'worktrees', () =>
    git(repository.mainCheckout, ['worktree', 'list', '--porcelain']),
  );
  return output
    .trimEnd()
    .split('\n\n')
    .map((entry, index) => {
      const value = (name: string): string | undefined => new RegExp(`^${name} (.*)$`, 'm').exec(entry)?.[1];
      const isMain = index === 0;
      const commit = value('HEAD');
      const ref = value('branch');
      const path = isMain ? repository.mainCheckout : resolve(value('worktree') ?? '');
      const mainGitDir = /^bare$/m.test(entry) ? undefined : repository.commonDir;
      return {
        path,
        gitDir: isMain ? mainGitDir : linkedGitDir(path, repository.commonDir),
        commit: commit && /[^0]/.test(commit) ? commit : undefined,
        branch: ref && shortRef(ref),
        isMain,
        locked: /^locked\b/m.test(entry) && value('locked') !== gitsOwnLock,
      };
    });
}

/** The checkout with the user's ignored files and hooks. A bare repository has its default branch in a worktree. */
export async function homeCheckout(repository: Repository): Promise<string> {
  const [main, ...linked] = await listWorktrees(repository);
  if (main!.gitDir) return repository.mainCheckout;
  const head = readIfPresent(join(repository.commonDir, 'HEAD'))?.trim();
  const own = linked.filter(({ gitDir, branch }) => gitDir && branch && !readWorktreeRecord(gitDir));
  return (own.find(({ branch }) => head === `ref: refs/heads/${branch}`) ?? own[0] ?? main!).path;
}
