import { mkdirSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { clientFiles } from '../clients/table.js';
import { entryAt, isInside, namesIn, realTarget, somePaths } from '../files.js';
import { hooksFolder, withItsScripts } from '../repository/hooks.js';
import { asideFolder, moveAside } from '../worktrees/aside.js';
import { homeCheckout } from '../worktrees/list.js';
import { type Mounts, reachable } from './mounts.js';
import type { Checkout } from './private-git.js';

// Some of a worktree's files name commands that git or a coding agent runs unasked, outside the sandbox.

/** By path in the worktree: `mounted` cannot change. A mount cannot hold what is absent, or a link. */
export type Guards = Record<string, 'mounted' | 'absent' | { link: string }>;

const hookManagerFiles = [
  '.pre-commit-config.yaml',
  ...['lefthook', '.lefthook', 'lefthook-local', '.lefthook-local'].flatMap((name) =>
    ['', '.yml', '.yaml', '.toml', '.json'].map((ending) => name + ending),
  ),
];
const clientSettings = ['.opencode', ...clientFiles.map((file) => file.split('/')[0]!)];

/** Mounts each folder on the way too, since a mount cannot be renamed, and so replaced. */
export function pin(mounts: Mounts, worktree: string, path: string): void {
  const names = relative(worktree, path).split('/');
  for (let length = 1; length < names.length; length++) mounts.pin(join(worktree, ...names.slice(0, length)));
  if (!mounts.isHidden(path)) mounts.read(path);
}

/** The hooks that the user's checkout has among its files. */
async function hooksAmongFiles({ repository, path }: Checkout): Promise<string[]> {
  const home = await homeCheckout(repository);
  const folders = [await hooksFolder(repository, home), await hooksFolder(repository, path)];
  const linked = (reachable(() => namesIn(folders[0]!.path)) ?? []).flatMap(
    (name) => reachable(() => realTarget(join(folders[0]!.path, name))) ?? [],
  );
  const inHome = [withItsScripts(folders[0]!.path), ...linked]
    .filter((one) => isInside(home, one) && !isInside(repository.commonDir, one))
    .map((one) => relative(home, one));
  const configured = folders.flatMap(({ inCheckout }) =>
    inCheckout ? relative(path, withItsScripts(join(path, inCheckout))) : [],
  );
  // Git finds no hooks in an empty folder, and commits none.
  for (const name of configured)
    if (reachable(() => realTarget(join(path, name))) === join(path, name))
      reachable(() => mkdirSync(join(path, name), { recursive: true }));
  return [...configured, ...inHome].filter(Boolean);
}

/** The runner's own `git add` would run a filter's script. */
function scriptsAmong(words: string[], worktree: string): string[] {
  return words
    .map((word) => relative(worktree, resolve(worktree, word)))
    .filter((name) => isInside(worktree, join(worktree, name)) && !name.startsWith('.git/'))
    .filter((name) => reachable(() => statSync(join(worktree, name)).isFile()));
}

/** `commandWords` are those of git's settings. `opened` are the paths that the user lets a sandbox write. */
export async function guardFiles(
  mounts: Mounts,
  checkout: Checkout,
  { commandWords, opened }: { commandWords: string[]; opened: string[] },
): Promise<Guards> {
  const { path: worktree } = checkout;
  const guards: Guards = {};
  const guard = (name: string): void => {
    const parts = name.split('/');
    for (let length = 1; length <= parts.length; length++) {
      const part = parts.slice(0, length).join('/');
      const path = join(worktree, part);
      const entry = entryAt(path);
      if (part in guards) return;
      if (!entry) return void (guards[name] = 'absent');
      if (entry.isSymbolicLink()) {
        guards[part] = { link: readlinkSync(path) };
        const target = reachable(() => realTarget(join(worktree, name)));
        return target && target !== worktree && isInside(worktree, target)
          ? guard(relative(worktree, target))
          : undefined;
      }
    }
    guards[name] = 'mounted';
    pin(mounts, worktree, join(worktree, name));
  };
  const scripts = [...(await hooksAmongFiles(checkout)), ...scriptsAmong(commandWords, worktree)];
  for (const name of ['.git', ...scripts, ...hookManagerFiles, ...clientSettings])
    if (name === '.git' || !opened.includes(join(worktree, name))) guard(name);
  return guards;
}

/** Undoes what no mount could prevent. Returns notices. */
export function restoreGuarded({ repository, path: worktree }: Checkout, guards: Guards): string[] {
  const folder = asideFolder(repository, basename(worktree));
  const planted: string[] = [];
  for (const [name, was] of Object.entries(guards)) {
    if (was === 'mounted') continue;
    if (was !== 'absent' && reachable(() => readlinkSync(join(worktree, name))) === was.link) continue;
    // Nothing is moved through a link, which may lead anywhere.
    const parts = name.split('/');
    const culprit = parts
      .map((_, index) => parts.slice(0, index + 1).join('/'))
      .find((part) => part === name || entryAt(join(worktree, part))?.isDirectory() === false)!;
    if (entryAt(join(worktree, culprit))) {
      moveAside(worktree, [culprit], folder);
      planted.push(culprit);
    }
    if (was !== 'absent') reachable(() => symlinkSync(was.link, join(worktree, name)));
  }
  if (planted.length === 0) return [];
  return [`A sandbox may not add hooks or a coding agent's settings. Moved ${somePaths(planted)} to ${folder}.`];
}
