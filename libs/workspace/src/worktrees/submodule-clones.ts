import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt, namesIn } from '../files.js';
import { askGit, fields, tryGit } from '../repository/git.js';

/** A clone's own setting names a checkout that may be gone. */
const inClone = ['--git-dir=.', '--work-tree=.'];

/**
 * A worktree's git folder has a clone of each submodule that was ever checked out there. This copies those with commits
 * that exist nowhere else, such as one left on a detached HEAD or in a removed submodule, and resolves to their names.
 */
export async function keepSubmoduleClones(gitDir: string, to: string): Promise<string[]> {
  const kept: string[] = [];
  for (const name of clonesIn(gitDir, 'modules')) {
    const commit = await ownCommit(join(gitDir, name));
    if (!commit) continue;
    const copy = `${name}-${commit.slice(0, 12)}.git`;
    cpSync(join(gitDir, name), join(to, copy), { recursive: true, force: false, verbatimSymlinks: true });
    const config = ['config', '--file', join(to, copy, 'config')];
    await tryGit(to, [...config, '--unset', 'core.worktree']);
    await tryGit(to, [...config, 'core.bare', 'true']);
    await tryGit(join(to, copy), ['--git-dir=.', 'update-ref', 'refs/heads/dibs-kept', commit]);
    kept.push(copy);
  }
  return kept;
}

function clonesIn(gitDir: string, name: string): string[] {
  const folder = join(gitDir, name);
  if (!entryAt(folder)?.isDirectory()) return [];
  if (entryAt(join(folder, 'HEAD'))?.isFile()) return [name, ...clonesIn(gitDir, `${name}/modules`)];
  return namesIn(folder).flatMap((inner) => clonesIn(gitDir, `${name}/${inner}`));
}

async function ownCommit(clone: string): Promise<string | undefined> {
  const reflog = ['log', '--walk-reflogs', '--no-show-signature', '--format=%gs', 'HEAD', '--'];
  const steps = fields((await tryGit(clone, [...inClone, ...reflog])).stdout, '\n');
  // A pointer that was fetched by its id is on no remote branch either.
  if (steps.every((step) => /^(clone|checkout):/.test(step))) return undefined;
  const left = steps.flatMap((step) => /(?<=^checkout: moving from )[0-9a-f]{40,64}(?= to )/.exec(step) ?? []);
  const tips = ['--branches', 'HEAD', 'refs/stash', ...new Set(left)];
  const query = ['rev-list', '--max-count=1', '--ignore-missing', ...tips, '--not', '--remotes', '--tags', '--'];
  return (await askGit(clone, [...inClone, ...query])) || undefined;
}
