import { askGit, type EnvironmentChange, fields, git, type GitResult, tryGit } from '../repository/git.js';
import { shortRef } from '../repository/repository.js';
import { squashTrailer } from '../repository/squashes.js';
import { asCommitter } from './commit.js';
import { unmergedFiles } from './conflicts.js';
import { withSubmodulesFollowing } from './submodules.js';

/** Merges a commit into a clean worktree, whose submodules follow. A conflict is left in the files, and named. */
export async function mergeInto(
  path: string,
  commit: string,
  message: string,
  asAuthor?: EnvironmentChange,
): Promise<GitResult & { conflicts: string[] }> {
  // The user's settings could replay an old resolution, hide a conflict, or leave the merge uncommitted.
  const settings = ['-c', 'rerere.enabled=false', '-c', 'submodule.recurse=false', '-c', 'merge.default=text'];
  const flags = ['--no-ff', '--commit', '--no-squash', '--no-edit', '--no-autostash', '--no-log'];
  const merge = [
    ...(await asCommitter(path)),
    ...settings,
    ...(await withoutOneSidedDrivers(path)),
    ...(await plainMerge(path)),
    ...flags,
    '-m',
    message,
    commit,
  ];
  const result = await withSubmodulesFollowing(path, commit, () => tryGit(path, merge, { environment: asAuthor }));
  return { ...result, conflicts: result.ok ? [] : await unmergedFiles(path) };
}

/** As `mergeInto`, but the result is one commit by the work's author, without the work's history. */
export async function squashInto(
  path: string,
  commit: string,
  subject: string,
): Promise<GitResult & { conflicts: string[] }> {
  const before = (await git(path, ['rev-parse', 'HEAD'])).trim();
  const merged = await mergeInto(path, commit, subject);
  if (!merged.ok) return merged;
  const facts = ['rev-list', '--max-count=1', '--format=%H%n%an <%ae>', commit, '--'];
  const [, hash, author] = (await git(path, facts)).split('\n');
  const committer = await asCommitter(path);
  await git(path, [...committer, 'reset', '--quiet', '--soft', before]);
  const message = ['--cleanup=whitespace', '-m', subject, '-m', squashTrailer(hash!)];
  const squash = ['commit', '--quiet', '--allow-empty', `--author=${author}`, ...message];
  return { ...(await tryGit(path, [...committer, ...squash])), conflicts: [] };
}

/**
 * `git merge` with git's own strategy, and without the options that the user has set for the branch.
 * `pull.twohead=ours` or `branch.NAME.mergeOptions` could drop one side, even from a fast-forward.
 */
export async function plainMerge(path: string): Promise<string[]> {
  const head = shortRef((await askGit(path, ['symbolic-ref', '--quiet', 'HEAD'])) ?? 'HEAD');
  const isBeforeOrt = /^git version 2\.3[1-3]\./.test((await askGit(path, ['version'])) ?? '');
  return ['-c', `branch.${head}.mergeOptions=`, 'merge', `--strategy=${isBeforeOrt ? 'recursive' : 'ort'}`];
}

/** A merge driver that does nothing, as is usual for `merge=ours`, would drop one side's edits unseen. */
async function withoutOneSidedDrivers(path: string): Promise<string[]> {
  const query = [
    'config',
    '--name-only',
    '--get-regexp',
    String.raw`^merge\..+\.driver$`,
    '^((/usr)?/bin/)?(true|:|exit 0)$',
  ];
  const drivers = fields((await tryGit(path, query)).stdout, '\n');
  return drivers.flatMap((key) => ['-c', `${key}=git merge-file -L ours -L base -L theirs %A %O %B || exit 1`]);
}
