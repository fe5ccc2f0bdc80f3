import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { entryAt, isInside } from '../files.js';
import { askGit } from './git.js';
import type { Repository } from './repository.js';

export interface HooksFolder {
  /** As the given checkout has it. */
  path: string;
  /** Set where `core.hooksPath` names a folder of whichever checkout git runs in, so that a branch can change it. */
  inCheckout?: string;
}

export async function hooksFolder({ commonDir }: Repository, checkout: string): Promise<HooksFolder> {
  const configured = await askGit(checkout, ['config', '--type=path', 'core.hooksPath']);
  if (!configured) return { path: join(commonDir, 'hooks') };
  const path = resolve(checkout, configured);
  const isAmongFiles = !isAbsolute(configured) && isInside(checkout, path) && !isInside(join(checkout, '.git'), path);
  return { path, inCheckout: isAmongFiles ? configured : undefined };
}

/** Husky's hooks lie in `.husky/_`, and run the scripts beside that. */
export function withItsScripts(folder: string): string {
  return basename(folder) === '_' ? dirname(folder) : folder;
}

export function hasHook(folder: string, name: string): boolean {
  return entryAt(join(folder, name)) !== undefined;
}
