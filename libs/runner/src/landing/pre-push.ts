import type { Base } from '#workspace/repository/base';
import { git } from '#workspace/repository/git';
import type { Pushed } from '#workspace/repository/push';
import { resolveCommit } from '#workspace/repository/repository';
import { asCommitter } from '#workspace/worktrees/commit';
import type { WarmWorktree } from '#workspace/worktrees/warm';
import type { CommandRunner } from '../commands/command-runner.js';
import type { RunnerContext } from '../context.js';
import type { Advance } from './advance.js';
import { checkWarm } from './checks.js';
import { publish } from './publish.js';

/** What the pre-push hook says to a push without the work: nothing, the same as with it, or something else. */
export type HookOnBase = 'passes' | 'alike' | 'differently';

interface RefusedPush {
  base: Base;
  worktree: WarmWorktree;
  commands: CommandRunner;
  branch: string;
  commit: string;
  output: string;
}

/** Git has a line for each ref that it offered, and offers none after its hook has failed. */
export function isHooksRefusal({ result, output }: Advance | Pushed): boolean {
  return result === 'refused' && !/^!\t/m.test(output) && /^error: failed to push some refs/m.test(output);
}

/** Many hooks forbid every push to the base, which no author can mend. This pushes nothing. */
export async function tryHookOnBase(context: RunnerContext, refused: RefusedPush): Promise<HookOnBase> {
  const { base, worktree, commands } = refused;
  await worktree.renew(base.commit);
  await checkWarm(
    { ...context, options: { ...context.options, verify: undefined } },
    commands,
    refused.branch,
    worktree,
  );
  // Git tells the hook only of a branch that would move.
  const empty = ['commit', '--quiet', '--allow-empty', '--only', `--reuse-message=${refused.commit}`];
  await git(worktree.path, [...(await asCommitter(worktree.path)), ...empty]);
  const pushed = await publish(context, base, {
    from: worktree.path,
    remote: base.remote!,
    branch: base.branch!,
    commit: (await resolveCommit(worktree.path, 'HEAD'))!,
    isDryRun: true,
    signal: commands.signal,
  });
  if (!isHooksRefusal(pushed)) return 'passes';
  return pushed.output === refused.output ? 'alike' : 'differently';
}
