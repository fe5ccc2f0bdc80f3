import { somePaths } from '../../files.js';
import { listGit } from '../../repository/git.js';
import { unfilteredFiles } from '../filters.js';
import { readWorktreeRecord } from '../record.js';
import { poppedStash, stashesOn } from '../stashes.js';
import type { Objection, Work } from './objection.js';

export async function privateFiles({ repository, commit, base, worktree }: Work): Promise<Objection | undefined> {
  const copied = new Set(readWorktreeRecord(worktree?.gitDir)?.copied);
  if (copied.size === 0) return undefined;
  const log = ['log', '--format=', '--name-only', '-z', '--no-renames', '--no-show-signature', '--diff-filter=A'];
  const added = await listGit(repository.mainCheckout, [...log, `${base.commit}..${commit}`, '--']);
  const leaked = added.filter((file) => copied.has(file));
  if (leaked.length === 0) return undefined;
  const message = `Its commits hold ${somePaths(leaked)}, from the main checkout's ignored files. Take that out of them.`;
  return { reason: 'foreign-work', message };
}

export async function skippedFilters({ repository, commit, base }: Work): Promise<Objection | undefined> {
  const { secrets, large } = await unfilteredFiles(repository.mainCheckout, commit, base.commit);
  if (secrets.length + large.length === 0) return undefined;
  const cause =
    secrets.length > 0
      ? `Its commits hold ${somePaths(secrets)} unencrypted, though git-crypt applies. With git-crypt unlocked`
      : `Its commits hold ${somePaths(large)} whole, though Git LFS applies. After git lfs install`;
  const next = `make them anew in its worktree: git reset --soft to where it left ${base.name}, git add --renormalize those files, and commit`;
  return { reason: 'foreign-work', message: `${cause}, ${next}.` };
}

export async function stashTakenIn({ repository, identifier, commit, base }: Work): Promise<Objection | undefined> {
  const popped = await poppedStash(repository, identifier, commit, base);
  if (!popped) return undefined;
  const cause = `A stash entry that was not this issue's is gone, and the branch changes its files: ${somePaths(popped.files)}.`;
  const next = `Get it back with git stash store ${popped.commit.slice(0, 12)}. If the worker popped it, take its changes out of the commits`;
  return { reason: 'foreign-work', message: `${cause} ${next}.` };
}

export async function stashedWork({ repository, branch }: Work): Promise<Objection | undefined> {
  const names = branch ? await stashesOn(repository, branch) : [];
  if (names.length === 0) return undefined;
  const message = `Part of its work is in ${names.join(', ')}. Pop that in its worktree, or drop it.`;
  return { reason: 'work-left-behind', message };
}
