import { join } from 'node:path';
import { entryAt } from '../files.js';
import { type GitResult, tryGit } from '../repository/git.js';
import { asCommitter } from './commit.js';
import { unmergedFiles } from './conflicts.js';
import { followPointers } from './submodules.js';

/** Merges a commit into a clean worktree, whose submodules follow. A conflict is left in the files, and named. */
export async function mergeInto(
  path: string,
  commit: string,
  message: string,
): Promise<GitResult & { conflicts: string[] }> {
  // The user's settings could replay an old resolution, or leave the merge uncommitted.
  const settings = ['-c', 'rerere.enabled=false', '-c', 'submodule.recurse=false'];
  const flags = ['--no-ff', '--commit', '--no-squash', '--no-edit', '--no-autostash'];
  const result = await tryGit(path, [
    ...(await asCommitter(path)),
    ...settings,
    'merge',
    ...flags,
    '-m',
    message,
    commit,
  ]);
  if (entryAt(join(path, '.gitmodules'))) await followPointers(path);
  return { ...result, conflicts: result.ok ? [] : await unmergedFiles(path) };
}
