import { readFileSync, readlinkSync } from 'node:fs';
import { join, posix } from 'node:path';
import { entryAt, namesIn, somePaths } from '../files.js';
import { askGit, git, listGit, tryGit, withoutHooks } from '../repository/git.js';
import type { Repository } from '../repository/repository.js';
import { asideFolder, moveAside } from './aside.js';
import { hiddenEdits, uncommittedChanges } from './changes.js';
import { strayFiles } from './checkout.js';
import { isHalfMade } from './half-made.js';
import { homeCheckout } from './list.js';
import { keepSubmoduleClones } from './submodule-clones.js';
import { isLagging, listSubmodules } from './submodules.js';

/** Beyond these, an ignored file or folder is taken for something that a tool made, and can make again. */
const maxFileBytes = 5 * 2 ** 20;
const maxFolderBytes = 20 * 2 ** 20;
const maxFolderEntries = 200;

/** What a removed worktree had that neither git nor the user's checkout has. */
export interface Leftovers {
  movedAside: string[];
  /** Where those are now, with any from an earlier attempt. */
  folder?: string;
  deleted: string[];
  /** New refs, for commits that were made on no branch. */
  refs?: string[];
  /** Other branches, which stay, with commits that were made in the worktree and are not in the base. */
  sideBranches?: string[];
  /** The worktree's folder, if that was gone already. */
  missing?: string;
}

export function hasLeftovers({ folder, deleted, refs, sideBranches, missing }: Leftovers): boolean {
  return folder !== undefined || deleted.length > 0 || (refs ?? sideBranches ?? missing) !== undefined;
}

export function describeLeftovers({ movedAside, folder, deleted, refs, sideBranches, missing }: Leftovers): string {
  const what = movedAside.length > 0 ? somePaths(movedAside) : 'some files';
  return [
    folder && `Moved ${what}, which only the worktree had, to ${folder}.`,
    deleted.length > 0 && `Deleted what was ignored and large: ${somePaths(deleted, Infinity)}.`,
    refs && `Kept commits that were on no branch as ${refs.join(', ')}.`,
    sideBranches && `Commits that were made in the worktree, and have not landed, stay on ${sideBranches.join(', ')}.`,
    missing && `${missing} was missing. If you moved it, its files are untouched, but are no longer a git worktree.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Uncommitted changes, including those that git status does not show. A submodule that merely lags is none. */
export async function unsavedFiles(path: string): Promise<string[]> {
  const files = new Set([...(await uncommittedChanges(path)).files, ...(await hiddenEdits(path))]);
  for (const submodule of await listSubmodules(path)) {
    const { name, folder, head } = submodule;
    const hasWork = head ? (await unsavedFiles(folder)).length > 0 : namesIn(folder).length > 0;
    if (hasWork) files.add(name);
    else if (await isLagging(path, submodule)) files.delete(name);
  }
  return [...files];
}

/** Before a worktree is deleted: moves aside what is small and found nowhere else, and notes the rest. */
export async function rescueLeftovers(
  repository: Repository,
  identifier: string,
  { path, gitDir }: { path: string; gitDir: string },
  leftovers: Leftovers,
): Promise<void> {
  const home = await homeCheckout(repository);
  const worthKeeping = isHalfMade(gitDir) ? await strayFiles(repository, path, gitDir) : [];
  for (const entry of await unknownToGit(path)) {
    const files = smallFilesAt(path, entry);
    if (!files) leftovers.deleted.push(entry);
    worthKeeping.push(...(files ?? []).filter((file) => !areSame(join(path, file), join(home, file))));
  }
  const folder = asideFolder(repository, identifier);
  const files = [...new Set(worthKeeping)];
  moveAside(path, files, folder);
  leftovers.movedAside.push(...files, ...(await keepSubmoduleClones(gitDir, folder)));
  if (entryAt(folder)) leftovers.folder = folder;
  for (const commit of await strandedCommits(path)) {
    const ref = `refs/dibs/kept/${identifier.toLowerCase()}/${commit.slice(0, 12)}`;
    await git(path, [...withoutHooks, 'update-ref', ref, commit], { outlivesCaller: true });
    (leftovers.refs ??= []).push(ref);
  }
}

/** Where a detached HEAD was left, if only this worktree's reflog still leads there. */
async function strandedCommits(path: string): Promise<string[]> {
  const { stdout } = await tryGit(path, ['log', '--walk-reflogs', '--no-show-signature', '--format=%gs', 'HEAD', '--']);
  const stranded: string[] = [];
  for (const commit of new Set(stdout.match(/(?<=^checkout: moving from )[0-9a-f]{40,64}(?= to )/gm))) {
    const query = ['rev-list', '--max-count=1', commit, '--not', '--branches', '--remotes', '--tags', '--'];
    if (await askGit(path, query)) stranded.push(commit);
  }
  return stranded;
}

/** Ignored files and folders, also those of submodules, and repositories that were begun in a tracked folder. */
async function unknownToGit(path: string): Promise<string[]> {
  const status = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored=matching'];
  const ignored = (await listGit(path, status)).filter((entry) => entry.startsWith('!! '));
  const entries = ignored.map((entry) => entry.slice(3).replace(/\/$/, ''));

  const folders = new Set<string>();
  for (const file of await listGit(path, ['ls-files', '-z']))
    for (let up = posix.dirname(file); up !== '.' && !folders.has(up); up = posix.dirname(up)) folders.add(up);
  for (const folder of folders) if (entryAt(join(path, folder, '.git'))) entries.push(`${folder}/.git`);

  for (const { name, folder, head } of await listSubmodules(path))
    if (head) for (const inner of await unknownToGit(folder)) entries.push(`${name}/${inner}`);
  return entries;
}

/** Undefined for what is large. A repository may hold commits, so it counts as one small file, whatever its size. */
function smallFilesAt(root: string, start: string): string[] | undefined {
  const files: string[] = [];
  const queue = [start];
  let bytes = 0;
  for (const name of queue) {
    const entry = entryAt(join(root, name));
    // A name that is not UTF-8 cannot be opened by its text.
    if (!entry) return undefined;
    const isRepository = posix.basename(name) === '.git' || entryAt(join(root, name, '.git'))?.isDirectory();
    if (entry.isDirectory() && !isRepository) {
      const names = namesIn(join(root, name));
      if (queue.length + names.length > maxFolderEntries) return undefined;
      queue.push(...names.map((inner) => `${name}/${inner}`));
    } else if (entry.isDirectory() || entry.isFile() || entry.isSymbolicLink()) {
      bytes += entry.size;
      if (entry.size > maxFileBytes || bytes > maxFolderBytes) return undefined;
      files.push(name);
    }
  }
  return files;
}

function areSame(one: string, other: string): boolean {
  const first = entryAt(one);
  const second = entryAt(other);
  if (first?.isSymbolicLink() && second?.isSymbolicLink()) return readlinkSync(one) === readlinkSync(other);
  if (!first?.isFile() || !second?.isFile() || first.size !== second.size) return false;
  return readFileSync(one).equals(readFileSync(other));
}
