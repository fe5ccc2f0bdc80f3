import { type Dirent, mkdirSync, writeFileSync } from 'node:fs';
import { chmod, lstat, mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Refusal } from '#contract/refusal';
import { entryAt, isInside, readIfPresent, realTarget } from '../files.js';
import { listGit } from '../repository/git.js';
import { readGitSettings } from './git-settings.js';
import { pin } from './guarded-files.js';
import { type Mounts, reachable } from './mounts.js';
import type { Checkout } from './private-git.js';

// Git outside runs what the settings of a repository in the worktree name, as soon as that is taken for a submodule.

/** Holds a `.git` that a sandbox made, while no sandbox is at work. */
const cover = '.git-sandboxed';

export interface Submodules {
  /** The folders of those that are checked out. Their `.git` cannot change. */
  checkedOut: string[];
  /** The folders of the others, which are read-only. */
  empty: string[];
}

/** A sandbox may edit a submodule's files, and read its history. `run` is a folder for this command. */
export async function guardSubmodules(mounts: Mounts, { path, gitDir }: Checkout, run: string): Promise<Submodules> {
  const submodules: Submodules = { checkedOut: [], empty: [] };
  const clones = join(gitDir, 'modules');
  const guardIn = async (checkout: string): Promise<void> => {
    const entries = await listGit(checkout, ['ls-files', '-z', '--stage']);
    for (const entry of entries.filter((one) => one.startsWith('160000 '))) {
      const folder = join(checkout, entry.slice(entry.indexOf('\t') + 1));
      reachable(() => realTarget(folder) === folder && mkdirSync(folder, { recursive: true }));
      if (reachable(() => realTarget(folder)) !== folder || !entryAt(folder)?.isDirectory()) {
        const next = 'Make it a folder, or remove the submodule with git rm --cached';
        throw new Refusal('CONFLICT', `The submodule ${folder} is no folder, so no sandbox can guard it. ${next}.`);
      }
      const link = entryAt(join(folder, '.git'))?.isFile() ? readIfPresent(join(folder, '.git')) : undefined;
      const clone = resolve(folder, /^gitdir: (.*)/.exec(link ?? '')?.[1] ?? '.');
      if (!isInside(clones, clone) || !entryAt(join(clone, 'config'))) {
        pin(mounts, path, folder);
        submodules.empty.push(folder);
        continue;
      }
      pin(mounts, path, join(folder, '.git'));
      const settings = join(run, `submodule-${submodules.checkedOut.push(folder)}`);
      writeFileSync(settings, (await readGitSettings(folder)).local);
      mounts.read(join(clone, 'config'), settings);
      await guardIn(folder);
    }
  };
  mounts.read(clones);
  await guardIn(path);
  return submodules;
}

const inside = (folder: Buffer, name: string | Buffer): Buffer =>
  Buffer.concat([folder, Buffer.from('/'), Buffer.from(name)]);

/** The folders that have an entry called `name`. Names need not be UTF-8, and a folder may have been made unreadable. */
async function foldersWith(name: string, folder: Buffer, found: Buffer[] = []): Promise<Buffer[]> {
  const list = (): Promise<Dirent<Buffer>[]> => readdir(folder, { withFileTypes: true, encoding: 'buffer' });
  const entries = await list().catch(async ({ code }: NodeJS.ErrnoException) => {
    if (code !== 'EACCES') return [];
    await chmod(folder, 0o700).catch(() => undefined);
    return list().catch(() => []);
  });
  const names = entries.map((entry) => entry.name.toString('latin1'));
  if (names.includes(name)) found.push(folder);
  const below = entries.filter(
    (entry, index) => entry.isDirectory() && names[index] !== '.git' && names[index] !== cover,
  );
  await Promise.all(below.map((entry) => foldersWith(name, inside(folder, entry.name), found)));
  return found;
}

/** Afterwards git finds no repository in the worktree but the real submodules. */
export async function coverInnerRepositories(path: string, { checkedOut }: Submodules): Promise<void> {
  for (const folder of await foldersWith('.git', Buffer.from(path))) {
    if ([path, ...checkedOut].some((own) => folder.equals(Buffer.from(own)))) continue;
    const covered = inside(folder, cover);
    await chmod(folder, (await lstat(folder)).mode | 0o700);
    await rm(covered, { recursive: true, force: true });
    await mkdir(covered);
    await writeFile(inside(covered, '.gitignore'), '*\n');
    if ((await lstat(inside(folder, '.git'))).isDirectory()) await chmod(inside(folder, '.git'), 0o700);
    await rename(inside(folder, '.git'), inside(covered, 'git'));
  }
}

/** A setup may have cloned a dependency, which the tests need as it was. */
export async function uncoverInnerRepositories(path: string, { empty }: Submodules): Promise<void> {
  for (const folder of await foldersWith(cover, Buffer.from(path))) {
    const covered = inside(folder, cover);
    if (empty.some((one) => isInside(one, folder.toString())) || !entryAt(covered)?.isDirectory()) continue;
    if (entryAt(inside(folder, '.git')) || !entryAt(inside(covered, 'git'))) continue;
    await rename(inside(covered, 'git'), inside(folder, '.git'));
    await rm(covered, { recursive: true, force: true });
  }
}
