import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../files.js';
import { environmentWithoutKeys } from '../repository/git.js';
import { hasHook, withItsScripts } from '../repository/hooks.js';
import type { Repository } from '../repository/repository.js';
import { shellWords } from '../shell-words.js';
import { linkedGitDir, registeredPaths } from '../worktrees/link.js';
import { readWorktreeRecord } from '../worktrees/record.js';
import type { SandboxPolicy } from './policy.js';

export interface Hook {
  name: 'pre-push' | 'post-checkout';
  hooksPath: string;
  /** The checkout in which git runs it. */
  path: string;
  sandbox?: SandboxPolicy;
}

/**
 * A hook of the user's often runs the tests, which a sandboxed worker may have edited. `use` gets the folder to give git
 * as `core.hooksPath`, so that git keeps the user's credentials and the hook has none.
 */
export async function withHook<Result>(
  repository: Repository,
  { name, hooksPath, path, sandbox: policy }: Hook,
  use: (hooksPath: string) => Promise<Result>,
): Promise<Result> {
  // The user's own checkout has none of the work's files.
  if (!policy || !hasHook(hooksPath, name) || path === repository.mainCheckout) return use(hooksPath);
  // Every command loads this file, and few need a sandbox.
  const { enterSandbox } = await import('./sandbox.js');
  const hook = shellWords([join(hooksPath, name)]);
  // Dibs uploads the objects of Git LFS itself.
  const env = { ...environmentWithoutKeys(), GIT_LFS_SKIP_PUSH: '1' };
  const sandbox = await enterSandbox({
    repository,
    path,
    policy,
    env,
    command: `[ ! -x ${hook} ] || ${hook} "$@"`,
    readable: needsOf(repository, hooksPath),
    hasTerminal: true,
  });
  const folder = mkdtempSync(join(linkedGitDir(path)!, 'dibs', 'hook-'));
  try {
    // Git adds its own settings and the remote's address, and either may hold a login.
    const unset = [
      ...Object.keys(env).filter((one) => !(one in sandbox.env)),
      'GIT_CONFIG_PARAMETERS',
      'GIT_CONFIG_COUNT',
    ];
    const set = ['GOFLAGS', 'GIT_LFS_SKIP_PUSH'];
    const words = [
      '/usr/bin/env',
      ...unset.flatMap((one) => ['-u', one]),
      ...set.map((one) => `${one}=${sandbox.env[one]}`),
    ];
    const script = [
      '#!/bin/sh',
      'for word; do shift; case $word in *://*@*) word=${word%%://*}://${word##*@};; esac; set -- "$@" "$word"; done',
      `exec ${shellWords([...words, '/bin/sh', '-c', sandbox.command, 'sh'])} "$@"\n`,
    ];
    writeFileSync(join(folder, name), script.join('\n'), { mode: 0o700 });
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
    await sandbox.leave();
  }
}

/** The sandbox's git folder has its own copy of the hooks. In a checkout of the base, a hook may read any file. */
function needsOf({ commonDir }: Repository, hooksPath: string): string[] {
  if (isInside(commonDir, hooksPath)) return [];
  const isBase = (path: string): boolean =>
    isInside(path, hooksPath) && readWorktreeRecord(linkedGitDir(path))?.isScratch === true;
  return [registeredPaths(commonDir).find(isBase) ?? withItsScripts(hooksPath)];
}
