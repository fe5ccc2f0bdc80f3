import { realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { quoted } from '#contract/refusal';
import { entryAt, namesIn } from '../files.js';
import { askGit, fields, git, listGit, tryGit, withoutHooks } from '../repository/git.js';
import { isPushed, resolveCommit } from '../repository/repository.js';
import { uncommittedChanges } from './changes.js';

const updateTimeoutMs = 600_000;

/** An entry of the index that points at another repository's commit. */
export interface Submodule {
  name: string;
  folder: string;
  pointer: string;
  /** Absent while it is not checked out. */
  head?: string;
}

/** Those in conflict are left out. */
export async function listSubmodules(path: string): Promise<Submodule[]> {
  const submodules: Submodule[] = [];
  for (const entry of await listGit(path, ['ls-files', '-z', '--stage'])) {
    const [, pointer, name] = /^160000 (\w+) 0\t(.*)$/s.exec(entry) ?? [];
    if (!pointer || !name) continue;
    const folder = join(path, name);
    // Git follows no link to a submodule either. It could lead to a repository whose settings name a command.
    const isHere = entryAt(join(folder, '.git')) && realpathSync(folder) === join(realpathSync(path), name);
    const head = isHere ? await resolveCommit(folder, 'HEAD') : undefined;
    submodules.push({ name, folder, pointer, head });
  }
  return submodules;
}

/** The paths that `.gitmodules` gives an address for. Without one, nobody can fetch what a pointer names. */
export async function declaredSubmodules(path: string, commit?: string): Promise<Set<string>> {
  const source = commit ? ['--blob', `${commit}:.gitmodules`] : ['--file', '.gitmodules'];
  const query = ['config', '-z', ...source, '--get-regexp', String.raw`^submodule\..*\.path$`];
  const entries = fields((await tryGit(path, query)).stdout, '\0');
  return new Set(entries.map((entry) => entry.slice(entry.indexOf('\n') + 1)));
}

/** What a submodule's folder holds that no commit of the outer repository would carry, in words. */
export async function workInSubmodule({ folder, pointer, head }: Submodule): Promise<string | undefined> {
  // Git does not look into the folder of a submodule that is not checked out.
  if (!head) return namesIn(folder).length > 0 ? 'has files, but is not checked out' : undefined;
  if ((await uncommittedChanges(folder)).files.length > 0) return 'has uncommitted changes';
  if (head === pointer) return undefined;
  if (!(await isFetchable(folder, head))) return 'is at a commit that its remote lacks';
  const inner = await unfetchableInside(folder, head, pointer);
  return inner && `has the submodule ${quoted(inner)} at a commit that its remote lacks`;
}

/** A submodule's own submodule, at any depth, that `commit` has moved since `earlier` to a commit nobody else can fetch. */
export async function unfetchableInside(path: string, commit: string, earlier?: string): Promise<string | undefined> {
  for (const { name, folder, head } of await listSubmodules(path)) {
    if (!head) continue;
    const pointer = await askGit(path, ['rev-parse', `${commit}:${name}`]);
    const before = earlier && (await askGit(path, ['rev-parse', `${earlier}:${name}`]));
    if (!pointer || pointer === before) continue;
    if (!(await isFetchable(folder, pointer))) return name;
    const inner = await unfetchableInside(folder, pointer, before);
    if (inner) return `${name}/${inner}`;
  }
  return undefined;
}

/** Whether a submodule's remote has the commit, as last seen or else as it answers now. */
export async function isFetchable(folder: string, commit: string): Promise<boolean> {
  const options = { networkTimeoutMs: 60_000 };
  if (!(await resolveCommit(folder, commit))) await tryGit(folder, [...withoutHooks, 'fetch', '--quiet'], options);
  if (!(await resolveCommit(folder, commit))) return false;
  if (await isPushed(folder, commit)) return true;
  const { stdout } = await tryGit(folder, ['ls-remote', '--quiet'], options);
  const input = fields(stdout, '\n')
    .map((line) => `^${line.split('\t')[0]}\n`)
    .join('');
  return (await git(folder, ['rev-list', '--max-count=1', '--ignore-missing', commit, '--stdin'], { input })) === '';
}

/**
 * A merge moves a submodule's pointer, but not its checkout. Committing that checkout would revert the merge.
 * It lags if it stands on an earlier pointer, and was never on the present one.
 */
export async function isLagging(path: string, { name, folder, pointer, head }: Submodule): Promise<boolean> {
  if (!head || head === pointer) return false;
  const visits = fields((await askGit(folder, ['reflog', '--format=%H %gs', 'HEAD'])) ?? '', '\n');
  if (visits.some((visit) => visit.startsWith(pointer) && !visit.startsWith(`${pointer} clone:`))) return false;
  const history = ['log', '--full-history', '-m', '--format=', '--raw', '--no-abbrev', 'HEAD', '--', name];
  return (await git(path, ['--literal-pathspecs', ...history])).includes(head);
}

/** Checks out these submodules at their pointers. Resolves to git's complaint, if any. */
async function updateSubmodules(path: string, names: string[]): Promise<string | undefined> {
  if (names.length === 0) return undefined;
  const update = ['--literal-pathspecs', 'submodule', 'update', '--quiet', '--init', '--checkout', '--recursive'];
  const options = { networkTimeoutMs: updateTimeoutMs };
  const { ok, stderr } = await tryGit(path, [...withoutHooks, ...update, '--', ...names], options);
  return ok ? undefined : stderr;
}

/** After a merge. One that cannot follow is emptied, if that loses nothing, so that no commit can pick it up. */
export async function followPointers(path: string): Promise<void> {
  for (const submodule of await listSubmodules(path)) {
    const { name, folder, head, pointer } = submodule;
    if (!head || head === pointer || !(await updateSubmodules(path, [name]))) continue;
    await emptyIfNothingIsLost(folder);
  }
}

/** Its clone stays in the git folder, with all its commits. */
async function emptyIfNothingIsLost(folder: string): Promise<boolean> {
  if (!(await holdsOnlyCommittedFiles(folder))) return false;
  for (const entry of namesIn(folder)) rmSync(join(folder, entry), { recursive: true });
  return true;
}

async function holdsOnlyCommittedFiles(path: string): Promise<boolean> {
  if (entryAt(join(path, '.git'))?.isDirectory()) return false;
  const status = await tryGit(path, ['status', '--porcelain', '--ignored', '-unormal', '--ignore-submodules=none']);
  if (!status.ok || status.stdout !== '') return false;
  for (const { folder, head } of await listSubmodules(path))
    if (head ? !(await holdsOnlyCommittedFiles(folder)) : namesIn(folder).length > 0) return false;
  return true;
}

/**
 * Runs a merge of `commit`, and has the submodules follow it. Git itself would leave the checkout of one that is removed
 * or moved, as an untracked repository, and would not check out one that is new.
 */
export async function withSubmodulesFollowing<T>(path: string, commit: string, merge: () => Promise<T>): Promise<T> {
  const hasSubmodules = (): boolean => entryAt(join(path, '.gitmodules')) !== undefined;
  const before = hasSubmodules() ? await listSubmodules(path) : [];
  const fork = before.length > 0 ? await askGit(path, ['merge-base', 'HEAD', commit]) : undefined;
  const emptied = new Set<string>();
  for (const { name, folder, head } of before) {
    const isRemoved = head && fork && !(await hasPointer(path, commit, name)) && (await hasPointer(path, fork, name));
    if (isRemoved && (await emptyIfNothingIsLost(folder))) emptied.add(name);
  }
  const result = await merge();
  if (!hasSubmodules()) return result;
  await followPointers(path);
  const known = new Set(before.map(({ name }) => name));
  const missing = wantedSubmodules(await listSubmodules(path), before).filter(
    ({ name, head }) => !head && (emptied.has(name) || !known.has(name)),
  );
  for (const { name } of missing) await updateSubmodules(path, [name]);
  return result;
}

async function hasPointer(path: string, commit: string, name: string): Promise<boolean> {
  return (await git(path, ['--literal-pathspecs', 'ls-tree', commit, '--', name])).startsWith('160000 ');
}

/** Those that are checked out in `model`, and those that it does not have yet, unless it leaves out all that it has. */
function wantedSubmodules(submodules: Submodule[], model: Submodule[]): Submodule[] {
  const isCheckedOut = new Map(model.map(({ name, head }) => [name, head !== undefined]));
  const takesNew = model.length === 0 || model.some(({ head }) => head);
  return submodules.filter(({ name, folder }) => entryAt(folder) && (isCheckedOut.get(name) ?? takesNew));
}

/** A worktree has its own clone of each submodule, whose branches and stashes would go with it. */
export async function submodulesWithOwnCommits(path: string): Promise<string[]> {
  const names: string[] = [];
  for (const { name, folder, head, pointer } of await listSubmodules(path)) {
    if (!head) continue;
    const own = ['rev-list', '--max-count=1', '--ignore-missing', '--branches', 'HEAD', 'refs/stash'];
    if (await git(folder, [...own, '--not', '--remotes', pointer, '--'])) names.push(name);
    else for (const inner of await submodulesWithOwnCommits(folder)) names.push(`${name}/${inner}`);
  }
  return names;
}

/** Checks out those submodules that the user has checked out in `home`, and new ones. Resolves to git's complaint, if any. */
export async function checkOutSubmodules(path: string, home: string): Promise<string | undefined> {
  const declared = await declaredSubmodules(path);
  const submodules = (await listSubmodules(path)).filter(({ name }) => declared.has(name));
  const wanted = wantedSubmodules(submodules, await listSubmodules(home));
  return updateSubmodules(
    path,
    wanted.map(({ name }) => name),
  );
}
