import { fields, tryGit } from '../repository/git.js';

// A commit does not say which branch it was made on, but the reflogs do.

export const madeCommit =
  /^(commit|cherry-pick|revert|am|.*\((pick|reword|edit|squash|fixup|continue)\))[^:]*: (?!fast-forward$)|: Merge made by /;

/** The commits that a ref has pointed at, newest first, as far as `action` matches the step that put it there. */
export async function reflogCommits(folder: string, ref: string, action = /^/): Promise<string[]> {
  const query = ['log', '--walk-reflogs', '--no-show-signature', '--format=%H %gs', ref, '--'];
  const { stdout } = await tryGit(folder, query);
  const entries = fields(stdout, '\n').filter((entry) => action.test(entry.slice(entry.indexOf(' ') + 1)));
  return entries.map((entry) => entry.slice(0, entry.indexOf(' ')));
}
