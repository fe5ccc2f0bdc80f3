import { fields, tryGit } from './git.js';
import type { Repository } from './repository.js';

/** The files in which two commits conflict, found without a checkout. None where git cannot tell, as before 2.38. */
export async function conflictsBetween({ commonDir }: Repository, one: string, other: string): Promise<string[]> {
  // In the git folder no .gitattributes applies, so no merge driver runs, as on a forge.
  const trial = ['--git-dir=.', '--bare', 'merge-tree', '--write-tree', '--name-only', '--no-messages', '-z'];
  const { stdout } = await tryGit(commonDir, [...trial, one, other]);
  return [...new Set(fields(stdout, '\0').slice(1))];
}
