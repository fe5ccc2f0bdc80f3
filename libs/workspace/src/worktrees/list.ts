import { basename, dirname, join, resolve } from 'node:path';
import { Refusal, quoted } from '#contract/refusal';
import { parseIdentifier } from '#contract/vocabulary';
import { entryAt, readIfPresent, replaceFile } from '../files.js';
import { git } from '../repository/git.js';
import { whileRefsStand } from '../repository/ref-cache.js';
import { findRepository, shortRef, type Repository } from '../repository/repository.js';
import { clearStillbornWorktrees } from '../repository/stale-locks.js';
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

export function requireIdentifier(text: string): { identifier: string; prefix: string } {
  const prefix = parseIdentifier(text)?.prefix;
  if (!prefix) throw new Refusal('INVALID', `${quoted(text)} is no issue identifier. Write one like ACME-27.`);
  return { identifier: text.trim().toUpperCase(), prefix };
}

export function siblingPath({ mainCheckout }: Repository, identifier: string): string {
  const name = basename(mainCheckout).replace(/(.)\.git$/, '$1');
  return join(dirname(mainCheckout), `${name}-${identifier.toLowerCase()}`);
}

/** The issue that a branch's name suggests. That is no evidence of whose work it is. */
export function issueOfBranch(branch: string, prefix: string): string | undefined {
  const [, identifier, found] = /^(?:DIBS\/)?(([A-Z0-9]+)-\d+)(\/|$)/.exec(branch.toUpperCase()) ?? [];
  return found === prefix.toUpperCase() ? identifier : undefined;
}

export async function listWorktrees(repository: Repository): Promise<Worktree[]> {
  await clearStillbornWorktrees(repository);
  const output = await whileRefsStand(repository, 'worktrees', () =>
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

const gitsOwnLock = 'initializing';

/** Whether git is still making this linked worktree, or was killed at that. */
export function isLockedByGit(gitDir: string): boolean {
  return readIfPresent(join(gitDir, 'locked'))?.trim() === gitsOwnLock;
}

export function lockAsGitDoes(gitDir: string): void {
  if (!entryAt(join(gitDir, 'locked'))) replaceFile(join(gitDir, 'locked'), gitsOwnLock);
}

/** Whether a linked worktree's files are not to be trusted, because git has not finished writing them. */
export function isHalfMade(gitDir: string): boolean {
  // Git writes the index last.
  return !entryAt(join(gitDir, 'index')) || isLockedByGit(gitDir) || readWorktreeRecord(gitDir)?.unfinished === true;
}

/** The checkout with the user's ignored files and hooks. A bare repository has its default branch in a worktree. */
export async function homeCheckout(repository: Repository): Promise<string> {
  const [main, ...linked] = await listWorktrees(repository);
  if (main!.gitDir) return repository.mainCheckout;
  const head = readIfPresent(join(repository.commonDir, 'HEAD'))?.trim();
  const own = linked.filter(({ gitDir, branch }) => gitDir && branch && !readWorktreeRecord(gitDir));
  return (own.find(({ branch }) => head === `ref: refs/heads/${branch}`) ?? own[0] ?? main!).path;
}

/** The issue that a command in `folder` is about, if it names none. Nothing is adopted on these grounds. */
export async function issueOfFolder(folder: string, prefix: string): Promise<string | undefined> {
  const repository = await findRepository(folder);
  const worktree = repository && (await listWorktrees(repository)).find(({ path }) => path === repository.root);
  if (!worktree) return undefined;
  const names = [readWorktreeRecord(worktree.gitDir)?.identifier, worktree.branch];
  const identifier = names.map((name) => issueOfBranch(name ?? '', prefix)).find(Boolean);
  return identifier ?? issueOfSiblingPath(repository, worktree.path, prefix);
}

export function issueOfSiblingPath(repository: Repository, path: string, prefix: string): string | undefined {
  const identifier = issueOfBranch(/[a-z0-9]+-\d+$/.exec(path)?.[0] ?? '', prefix);
  return identifier && path === siblingPath(repository, identifier) ? identifier : undefined;
}
