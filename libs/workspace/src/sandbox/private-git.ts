import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { namesIn, readIfPresent } from '../files.js';
import { askGit, fields, git } from '../repository/git.js';
import { type Repository, resolveCommit } from '../repository/repository.js';
import { listStashes } from '../worktrees/stashes.js';
import { type Mounts, reachable } from './mounts.js';

// In a sandbox, the repository's git folder is a copy that borrows the real objects. So git can do anything there, and
// no hook, setting or ref that it writes is seen outside. `take-back.ts` brings the work out.

export interface Checkout {
  repository: Repository;
  path: string;
  gitDir: string;
}

/** Where the worktree stood when the copy was made. */
export interface GitStart {
  /** The full name. Absent on a detached HEAD. */
  branch?: string;
  commit: string;
  /** The stash entries that were made on the branch, oldest first. */
  stashes: string[];
}

/** Git LFS looks for its objects beside those of git. */
const borrowed = '/run/dibs/git';
const notCopied = /^(dibs|modules|config\.worktree|refs|reftable|lfs|.*\.lock|.*\.ipc)$/;

function copy(from: string, to: string): void {
  reachable(() => cpSync(from, to, { recursive: true, dereference: true, preserveTimestamps: true }));
}

function otherObjectFolders({ commonDir }: Repository): string[] {
  const objects = join(commonDir, 'objects');
  const lines = fields(readIfPresent(join(objects, 'info', 'alternates')) ?? '', '\n');
  return lines.filter((line) => !line.startsWith('#')).map((line) => resolve(objects, line));
}

export async function makePrivateGit(checkout: Checkout, folder: string, settings: string): Promise<GitStart> {
  const { repository, path, gitDir } = checkout;
  const { commonDir } = repository;
  const own = join(folder, relative(commonDir, gitDir));
  const [branch, commit, refs, allStashes] = await Promise.all([
    askGit(path, ['symbolic-ref', '--quiet', 'HEAD']),
    resolveCommit(path, 'HEAD'),
    git(path, ['for-each-ref', '--format=%(objectname) %(refname)'], { encoding: 'latin1' }),
    listStashes(repository),
  ]);
  for (const name of ['objects/info', 'refs', 'logs/refs', 'hooks']) mkdirSync(join(folder, name), { recursive: true });
  mkdirSync(own, { recursive: true });
  for (const name of namesIn(gitDir)) if (!notCopied.test(name)) copy(join(gitDir, name), join(own, name));
  const hooks = namesIn(join(commonDir, 'hooks')).filter((name) => !name.endsWith('.sample'));
  for (const name of ['info', 'shallow', ...hooks.map((hook) => join('hooks', hook))])
    copy(join(commonDir, name), join(folder, name));

  const head = `${branch ? `ref: ${branch}` : commit}\n`;
  const alternates = [join(borrowed, 'objects'), ...otherObjectFolders(repository)];
  writeFileSync(join(folder, 'HEAD'), `${commit}\n`);
  writeFileSync(join(own, 'HEAD'), head);
  writeFileSync(join(folder, 'config'), `${settings}[gc]\nauto = 0\n[maintenance]\nauto = false\n`);
  writeFileSync(join(folder, 'objects/info/alternates'), `${alternates.join('\n')}\n`);
  writeFileSync(join(folder, 'packed-refs'), refs.replace(/^\w+ refs\/stash\n/m, ''), 'latin1');

  const name = branch?.replace('refs/heads/', '');
  const stashes = allStashes.filter((stash) => name && stash.branch === name).map((stash) => stash.commit);
  stashes.reverse();
  if (stashes.length > 0) {
    const entry = (stash: string, index: number): string =>
      `${stashes[index - 1] ?? '0'.repeat(stash.length)} ${stash} Dibs <dibs@localhost> 1 +0000\tOn ${name}: earlier\n`;
    writeFileSync(join(folder, 'logs/refs/stash'), stashes.map(entry).join(''));
    writeFileSync(join(folder, 'refs/stash'), `${stashes.at(-1)}\n`);
  }
  return { branch, commit: commit!, stashes };
}

export function mountPrivateGit(mounts: Mounts, repository: Repository, folder: string): void {
  const { commonDir } = repository;
  mounts.write(commonDir, folder);
  for (const name of ['objects', 'lfs/objects']) mounts.read(join(borrowed, name), join(commonDir, name));
  for (const other of otherObjectFolders(repository)) mounts.read(other);
}
