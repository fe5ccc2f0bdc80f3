import { join, posix } from 'node:path';
import { entryAt } from '../files.js';
import { fields, git, listGit, tryGit } from '../repository/git.js';

export interface Uncommitted {
  files: string[];
  /** Those of them that are repositories of their own, which git does not track. */
  repositories: string[];
  /** The newest change among them, in milliseconds since 1970. */
  changedAtMs?: number;
}

/** Staged, unstaged and new files, whatever the user's status settings hide. Takes no index lock. */
export async function uncommittedChanges(path: string): Promise<Uncommitted> {
  const status = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=none'];
  const entries = fields(await git(path, status, { encoding: 'latin1' }), '\0');
  const rawNames = entries.map((entry) => entry.slice(3).replace(/\/$/, ''));
  const newest = rawNames.reduce((time, name) => Math.max(time, changeTimeMs(path, name)), 0);
  const files = rawNames.map((name) => Buffer.from(name, 'latin1').toString());
  return {
    files,
    repositories: files.filter((_, index) => entries[index]!.endsWith('/')),
    changedAtMs: newest || undefined,
  };
}

/** A deletion shows in the time of the nearest folder that is left. */
function changeTimeMs(root: string, rawName: string): number {
  const entry = entryAt(Buffer.concat([Buffer.from(`${root}/`), Buffer.from(rawName, 'latin1')]));
  if (entry || rawName === '.') return entry?.mtimeMs ?? 0;
  return changeTimeMs(root, posix.dirname(rawName));
}

/** Leaves out of `files` those that an unfinished merge has only brought in, and which are therefore nobody's edits. */
export async function withoutMergedIn(
  { path, gitDir }: { path: string; gitDir: string },
  files: string[],
): Promise<string[]> {
  if (operationInProgress(gitDir) !== 'merge') return files;
  const names = (command: string, ...refs: string[]): Promise<string[]> =>
    listGit(path, [command, '-r', '-z', '--name-only', '--no-renames', ...refs, '--']);
  const theirs = new Set(await names('diff-tree', 'HEAD', 'MERGE_HEAD'));
  for (const file of await names('diff-index', 'MERGE_HEAD')) theirs.delete(file);
  return files.filter((file) => !theirs.has(file));
}

/** Edited files that git status passes over because they are marked assume-unchanged or skip-worktree. */
export async function hiddenEdits(path: string): Promise<string[]> {
  const edited: string[] = [];
  for (const entry of fields(await git(path, ['ls-files', '-z', '-v', '--stage']), '\0')) {
    const [, mark, blob, file] = /^([a-zS]) \d+ (\w+) \d\t(.*)$/s.exec(entry) ?? [];
    // A file with skip-worktree may be absent, as in a sparse checkout.
    if (!file || (mark !== 'h' && !entryAt(join(path, file)))) continue;
    if ((await tryGit(path, ['hash-object', '--', file])).stdout.trim() !== blob) edited.push(file);
  }
  return edited;
}

const operations = {
  'rebase-merge': 'rebase',
  'rebase-apply/applying': 'git am',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or revert',
  BISECT_LOG: 'bisect',
};

export function operationInProgress(gitDir: string): string | undefined {
  return Object.entries(operations).find(([file]) => entryAt(join(gitDir, file)))?.[1];
}

/** Whether the operation in progress has more commits to apply, so that one commit would not conclude it. */
export function hasStepsLeft(gitDir: string): boolean {
  return ['rebase-merge', 'rebase-apply', 'sequencer'].some((folder) => entryAt(join(gitDir, folder)));
}
