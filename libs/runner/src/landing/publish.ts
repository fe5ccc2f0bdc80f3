import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { maskSecrets } from '#domain/model/masking';
import { entryAt } from '#workspace/files';
import type { Base } from '#workspace/repository/base';
import { listGit } from '#workspace/repository/git';
import { hasHook, hooksFolder } from '#workspace/repository/hooks';
import { type Push, pushCommit, type Pushed } from '#workspace/repository/push';
import { homeCheckout } from '#workspace/worktrees/list';
import { findIssueWork } from '#workspace/worktrees/ownership';
import { inScratchWorktree } from '#workspace/worktrees/scratch';
import { secretsInEnvironment } from '../commands/environment.js';
import { sandboxOf, withSandboxOf } from '../commands/sandboxing.js';
import type { RunnerContext } from '../context.js';

const pushTimeoutMs = 120_000;

/** Whether a push may run a hook, which may need what the setup installs. */
export async function mayRunHook({ repository }: RunnerContext): Promise<boolean> {
  const hooks = await hooksFolder(repository, await homeCheckout(repository));
  return hooks.inCheckout !== undefined || hasHook(hooks.path, 'pre-push');
}

/** Pushes a commit as its issue's branch, from a checkout of that commit, which the pre-push hook then judges. */
export async function publishBranch(
  context: RunnerContext,
  base: Base,
  identifier: string,
  push: Omit<Push, 'from' | 'hooksPath' | 'timeoutMs'>,
): Promise<Pushed> {
  const { repository } = context;
  const { commit, signal } = push;
  const pushFrom = ({ path }: { path: string }): Promise<Pushed> =>
    publish(withSandboxOf(context, [identifier]), base, { ...push, from: path });
  const { worktrees } = await findIssueWork(repository, identifier);
  const own = worktrees.find((worktree) => worktree.isDibs && worktree.gitDir && worktree.commit === commit);
  return own ? pushFrom(own) : inScratchWorktree(repository, { name: 'dibs-landing', commit, signal }, pushFrom);
}

/** Pushes with the user's pre-push hook. It runs in `from`, and so judges what is pushed, but is never the branch's own. */
export async function publish(
  context: RunnerContext,
  base: Base,
  push: Omit<Push, 'hooksPath' | 'timeoutMs'>,
): Promise<Pushed> {
  const { client, repository, options } = context;
  const home = await homeCheckout(repository);
  const { path, inCheckout } = await hooksFolder(repository, home);
  const timeoutMs = Math.max(pushTimeoutMs, (await mayRunHook(context)) ? options.timeoutSeconds * 1000 : 0);
  const sandbox = sandboxOf(context, []);
  const pushWith = async (hooksPath: string): Promise<Pushed> => {
    const { result, output } = await pushCommit(repository, { ...push, hooksPath, timeoutMs, sandbox });
    // What the hook printed goes to the server.
    return { result, output: maskSecrets(output, [client.options.key, ...secretsInEnvironment()]) };
  };
  if (inCheckout === undefined) return pushWith(path);

  // The whole base, since a hook may read scripts beside it.
  const request = { name: 'dibs-base' as const, commit: base.commit, signal: push.signal };
  return inScratchWorktree(repository, request, async (scratch) => {
    // A hook manager such as husky installs files that git does not track.
    const untracked = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', inCheckout];
    for (const file of entryAt(path) ? await listGit(home, untracked) : [])
      cpSync(join(home, file), join(scratch.path, file), { recursive: true, force: false, verbatimSymlinks: true });
    return pushWith(join(scratch.path, inCheckout));
  });
}
