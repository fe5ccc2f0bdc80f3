import { askGit } from './git.js';
import type { Repository } from './repository.js';

/** The last line of a lander's squash. It names the commit, which the base's history then lacks. */
export function squashTrailer(commit: string): string {
  return `Squash-of: ${commit}`;
}

/** Whether a lander squashed this commit, whose hash may be shortened, into `base`. It searches no further than `since`. */
export async function wasSquashed(
  { mainCheckout }: Repository,
  commit: string,
  { base, since }: { base: string; since?: string },
): Promise<boolean> {
  if (!/^[0-9a-f]{7,64}$/.test(commit)) return false;
  const search = ['--first-parent', '--max-count=1', '--basic-regexp', `--grep=^${squashTrailer(commit)}`];
  return (await askGit(mainCheckout, ['rev-list', ...search, since ? `${since}..${base}` : base, '--'])) !== undefined;
}
