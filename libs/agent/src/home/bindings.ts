import { realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { entryAt, readIfPresent } from '#workspace/files';
import { type Binding, readKeystore, updateKeystore } from './keystore.js';

/** A shell may still stand in a worktree that has been removed. */
export function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD ?? '/';
  }
}

/** The git folder that all worktrees of the repository around `folder` share. Every command asks, so this runs no git. */
export function sharedGitFolder(folder: string): string | undefined {
  try {
    const dotGit = join(folder, '.git');
    if (!entryAt(dotGit)) return dirname(folder) === folder ? undefined : sharedGitFolder(dirname(folder));
    const link = entryAt(realpathSync(dotGit))!.isFile() && /^gitdir: (.*)/.exec(readIfPresent(dotGit)!)?.[1];
    const own = link ? resolve(folder, link) : dotGit;
    return realpathSync(resolve(own, readIfPresent(join(own, 'commondir'))?.trim() ?? '.'));
  } catch {
    return undefined;
  }
}

/** Bindings live in the keystore alone, so no file in a repository can say where a key is sent. */
export function findBinding(folder = currentFolder()): Binding | undefined {
  const repository = sharedGitFolder(folder);
  return repository === undefined ? undefined : readKeystore().bindings?.[repository];
}

/** Without a binding, removes the repository's. */
export async function saveBinding(root: string, binding: Binding | undefined): Promise<void> {
  const repository = sharedGitFolder(root)!;
  await updateKeystore((keystore) => {
    if (binding) (keystore.bindings ??= {})[repository] = binding;
    else delete keystore.bindings?.[repository];
  });
}
