import { join } from 'node:path';
import { quoted } from '#contract/refusal';
import { entryAt } from '../../files.js';
import { askGit, fields, git, listGit } from '../../repository/git.js';
import { isAncestor } from '../../repository/repository.js';
import { homeCheckout } from '../list.js';
import { declaredSubmodules, isFetchable, unfetchableInside } from '../submodules.js';
import type { Objection, Work } from './objection.js';

export async function badPointers(work: Work): Promise<Objection | undefined> {
  const { repository, commit, base, worktree } = work;
  const { mainCheckout } = repository;
  const fork = await askGit(mainCheckout, ['merge-base', commit, base.commit]);
  const moved = fork ? await pointersMoved(mainCheckout, fork, commit) : new Map<string, string>();
  if (moved.size === 0) return undefined;
  const declared = await declaredSubmodules(mainCheckout, commit);
  const places = [worktree?.path, await homeCheckout(repository)].flatMap((place) => place ?? []);

  for (const [name, pointer] of moved) {
    const leftBehind = (cause: string): Objection => ({
      reason: 'work-left-behind',
      message: `${quoted(name)} ${cause}.`,
    });
    if (!declared.has(name))
      return leftBehind(
        'is committed as a pointer to a repository of its own, without its files. Commit them in its place',
      );
    const folder = places.map((place) => join(place, name)).find((place) => entryAt(join(place, '.git')));
    // With nothing to look into, the check on the author's machine stands.
    if (!folder && !worktree) continue;
    if (!folder) return leftBehind('points at another commit, and is not checked out to show that others can fetch it');
    if (!(await isFetchable(folder, pointer)))
      return leftBehind(`points at ${pointer.slice(0, 12)}, which the submodule's remote lacks. Push that commit`);
    const inner = await unfetchableInside(
      folder,
      pointer,
      await askGit(mainCheckout, ['rev-parse', `${fork}:${name}`]),
    );
    if (inner)
      return leftBehind(`has the submodule ${quoted(inner)} at a commit that its remote lacks. Push that commit`);
    const upgrade = await upgradeTakenIn(work, name);
    if (upgrade && !(await isAncestor(folder, upgrade, pointer))) {
      const message = `It would undo the base's move of the submodule ${quoted(name)} to ${upgrade.slice(0, 12)}. Point it there again.`;
      return { reason: 'foreign-work', message };
    }
  }
  return undefined;
}

/** Where the base had last moved a submodule to, when the branch merged it in. */
async function upgradeTakenIn(
  { repository: { mainCheckout }, commit, base }: Work,
  name: string,
): Promise<string | undefined> {
  const merges = await git(mainCheckout, [
    'rev-list',
    '--merges',
    '--parents',
    '--topo-order',
    `${base.commit}..${commit}`,
  ]);
  for (const merge of fields(merges, '\n')) {
    const [, ours, theirs] = merge.split(' ') as [string, string, string];
    const fork = await askGit(mainCheckout, ['merge-base', ours, theirs]);
    const upgrade = fork && (await pointersMoved(mainCheckout, fork, theirs)).get(name);
    if (upgrade) return upgrade;
  }
  return undefined;
}

/** The submodules that `to` adds or moves, each with its new commit. */
export async function pointersMoved(folder: string, from: string, to: string): Promise<Map<string, string>> {
  const diff = await listGit(folder, [
    'diff-tree',
    '-r',
    '-z',
    '--no-renames',
    '--ignore-submodules=none',
    from,
    to,
    '--',
  ]);
  const moved = new Map<string, string>();
  for (let index = 0; index < diff.length; index += 2) {
    const [, mode, , pointer] = diff[index]!.split(' ');
    if (mode === '160000') moved.set(diff[index + 1]!, pointer!);
  }
  return moved;
}
