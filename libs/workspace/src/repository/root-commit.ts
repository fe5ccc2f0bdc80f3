import { rootCommitLength } from '#contract/repositories';
import { defaultBase } from './base.js';
import { askGit } from './git.js';
import type { Repository } from './repository.js';

/**
 * The start of the hash of the base's first commit, which clones and forks share. Only first parents count, since a
 * merged-in history brings a root of its own. Undefined before the first commit, and in a shallow clone, which lacks it.
 */
export async function rootCommitOf(repository: Repository): Promise<string | undefined> {
  const { commonDir } = repository;
  if ((await askGit(commonDir, ['rev-parse', '--is-shallow-repository'])) !== 'false') return undefined;
  // A base that was chosen earlier may be gone.
  const tip = (await defaultBase(repository).catch(() => undefined))?.commit ?? 'HEAD';
  const query = ['--no-replace-objects', 'rev-list', '--first-parent', '--max-parents=0', tip, '--'];
  return (await askGit(commonDir, query))?.slice(0, rootCommitLength);
}
