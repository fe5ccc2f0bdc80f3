import type { Base } from '#workspace/repository/base';
import { git, type GitResult, tryGit, withoutHooks } from '#workspace/repository/git';
import { hasPushUrl } from '#workspace/repository/remotes';
import { isAncestor, type Repository, resolveCommit } from '#workspace/repository/repository';
import { clearStaleRefLocks } from '#workspace/repository/stale-locks';
import { operationInProgress } from '#workspace/worktrees/changes';
import { listWorktrees, type Worktree } from '#workspace/worktrees/list';
import { plainMerge } from '#workspace/worktrees/merge';
import { pointersMoved } from '#workspace/worktrees/objections/pointers';
import { currentBase, type RunnerContext } from '../context.js';
import { publish } from './publish.js';

/** During a rebase or a bisection, the main checkout is on no branch but may well return to this one. */
async function checkoutOf(repository: Repository, branch: string): Promise<Worktree | undefined> {
  const worktrees = (await listWorktrees(repository)).filter(({ gitDir }) => gitDir);
  return (
    worktrees.find((worktree) => worktree.branch === branch) ??
    worktrees.find((worktree) => worktree.isMain && !worktree.branch && operationInProgress(worktree.gitDir!))
  );
}

/** Why the local branch must not move now. Untracked files are no obstacle, since git refuses to overwrite them. */
export async function checkoutObstacle(repository: Repository, branch: string): Promise<string | undefined> {
  const checkout = await checkoutOf(repository, branch);
  if (!checkout) return undefined;
  const operation = operationInProgress(checkout.gitDir!);
  if (operation) return `A ${operation} is in progress in ${checkout.path}. Finish it, then run dibs land.`;
  if ((await git(checkout.path, ['status', '--porcelain', '--untracked-files=no', '--ignore-submodules=all'])) === '')
    return undefined;
  return `${checkout.path} has uncommitted changes on ${branch}. Commit or stash them, then run dibs land.`;
}

export interface Advance {
  /** `later` is trouble that passes: the remote is away, or a local base cannot move now. */
  result: 'advanced' | 'later' | 'refused';
  output: string;
}

/**
 * Moves the base forward to a commit that descends from it, which is checked out in `from`.
 * Changes nothing if the base has moved in any way.
 */
export async function advanceBase(
  context: RunnerContext,
  base: Base,
  { from, commit, signal }: { from: string; commit: string; signal: AbortSignal },
): Promise<Advance> {
  const { repository } = context;
  const { remote } = base;
  const branch = base.branch!;
  if (!remote) {
    if ((await resolveCommit(repository.mainCheckout, `refs/heads/${branch}`)) !== base.commit)
      return { result: 'later', output: 'It has moved.' };
    const { ok, stderr } = await fastForward(repository, branch, commit);
    return { result: ok ? 'advanced' : 'later', output: stderr };
  }
  const { result, output } = await publish(context, base, {
    from,
    remote,
    branch,
    commit,
    expected: base.commit,
    signal,
  });
  if (result !== 'pushed') return { result: result === 'away' ? 'later' : result, output };
  if (await hasPushUrl(repository, remote)) {
    const now = await currentBase(context, signal);
    if (now.offline || !(await isAncestor(repository.mainCheckout, commit, now.commit)))
      return {
        result: 'later',
        output: `The push went to the pushurl or pushInsteadOf address of ${remote}, and ${base.name} does not show it.`,
      };
  }
  // Git does this itself only where a refspec says so, which a bare clone lacks.
  await tryGit(
    repository.mainCheckout,
    [...withoutHooks, 'update-ref', `refs/remotes/${base.name}`, commit, base.commit],
    {
      outlivesCaller: true,
    },
  );
  await followLocally(repository, branch, commit);
  return { result: 'advanced', output };
}

/** The remote has the commit, so the local branch follows only as a courtesy. */
async function followLocally(repository: Repository, branch: string, commit: string): Promise<void> {
  const { mainCheckout } = repository;
  const local = await resolveCommit(mainCheckout, `refs/heads/${branch}`);
  if (!local) return;
  // A submodule's checkout would stay behind, and the user's next commit of everything would undo its move or removal.
  const moves = async (from: string, to: string): Promise<boolean> =>
    (await pointersMoved(mainCheckout, from, to)).size > 0;
  if ((await checkoutOf(repository, branch)) && ((await moves(local, commit)) || (await moves(commit, local)))) return;
  await fastForward(repository, branch, commit);
}

async function fastForward(repository: Repository, branch: string, commit: string): Promise<GitResult> {
  const obstacle = await checkoutObstacle(repository, branch);
  if (obstacle) return { ok: false, stdout: '', stderr: obstacle };
  const checkout = await checkoutOf(repository, branch);
  const merge = ['--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore', commit];
  // Without a plus, a fetch moves a branch only forward.
  const move = [
    'fetch',
    '--quiet',
    '--no-write-fetch-head',
    '--no-auto-gc',
    '--no-recurse-submodules',
    '.',
    `${commit}:refs/heads/${branch}`,
  ];
  await clearStaleRefLocks(repository, [`refs/heads/${branch}`]);
  // A kill must not leave the user's checkout half moved.
  const command = [...withoutHooks, ...(checkout ? [...(await plainMerge(checkout.path)), ...merge] : move)];
  return tryGit(checkout?.path ?? repository.mainCheckout, command, { outlivesCaller: true });
}
