import type { Base } from '../repository/base.js';
import { askGit, fields, git, listGit } from '../repository/git.js';
import { filesBetween } from '../repository/merged.js';
import { isAncestor, type Repository } from '../repository/repository.js';

/** One of a branch's commits that moved it from an older commit of the base to a newer one. */
interface Intake {
  by: string;
  older: string;
  takenIn: string;
}

/**
 * Finds files that a branch put back as they were before, in the very commit that took in the base's changes to them.
 * `git merge -s ours` does that, and so does `git reset --soft origin/main` after a fetch. A file that a later commit
 * changes is the author's decision. `began` holds the base's commits that the branch is known to have stood on.
 */
export async function undoneBaseChanges(
  repository: Repository,
  commit: string,
  base: Base,
  began: string[],
): Promise<(Intake & { files: string[] }) | undefined> {
  for (const intake of await intakes(repository, commit, base, began)) {
    const { by, older, takenIn } = intake;
    const changedByBase = await filesBetween(repository, older, takenIn);
    const kept = new Set(await filesBetween(repository, older, by));
    const lost = changedByBase.filter((file) => !kept.has(file));
    if (lost.length === 0) continue;

    const renamed = await renamedFiles(repository, takenIn, by);
    const later = await filesChangedSince(repository, by, commit, base);
    const unlikeBase = new Set(await filesBetween(repository, base.commit, commit));
    const files = lost.filter((file) => unlikeBase.has(file) && !renamed.has(file) && !later.has(file));
    if (files.length > 0) return { ...intake, files };
  }
  return undefined;
}

async function intakes({ mainCheckout }: Repository, commit: string, base: Base, began: string[]): Promise<Intake[]> {
  const lines = fields(await git(mainCheckout, ['rev-list', '--parents', `${base.commit}..${commit}`, '--']), '\n');
  const commits = lines.map((line) => line.split(' ') as [string, ...string[]]);
  const own = new Set(commits.map(([id]) => id));
  const found: Intake[] = [];
  for (const [by, ...parents] of commits) {
    const takenIn = parents.findLast((parent) => !own.has(parent));
    if (!takenIn) continue;
    const other = parents.find((parent) => parent !== takenIn);
    const fork = other && (await askGit(mainCheckout, ['merge-base', other, takenIn]));
    for (const older of fork ? [fork] : began)
      if (older !== takenIn && (await isAncestor(mainCheckout, older, takenIn))) found.push({ by, older, takenIn });
  }
  return found;
}

/** By their old names. A file that the base added may have followed a folder that the branch moved. */
async function renamedFiles({ mainCheckout }: Repository, from: string, to: string): Promise<Set<string>> {
  const query = ['diff-tree', '-r', '-z', '--name-status', '--find-renames', '--diff-filter=R', from, to, '--'];
  return new Set((await listGit(mainCheckout, query)).filter((_, index) => index % 3 === 1));
}

/** Also those that were changed and changed back. */
async function filesChangedSince(repository: Repository, from: string, to: string, base: Base): Promise<Set<string>> {
  const log = ['log', '--format=', '--name-only', '-z', '--no-renames', '--no-show-signature', '--no-merges'];
  const touched = await listGit(repository.mainCheckout, [...log, `${from}..${to}`, `^${base.commit}`, '--']);
  return new Set([...touched, ...(await filesBetween(repository, from, to))]);
}
