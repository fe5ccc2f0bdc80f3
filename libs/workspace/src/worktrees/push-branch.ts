import { revisions, tryGit, withoutHooks } from '../repository/git.js';
import { hooksFolder } from '../repository/hooks.js';
import { pushCommit, type Pushed } from '../repository/push.js';
import { pushRemote } from '../repository/remotes.js';
import { isAncestor, listBranches, type Repository } from '../repository/repository.js';
import { requireBranchOf } from './issue-names.js';
import { pushLockOf, readIssueRecord, updateIssueRecord } from './issue-record.js';
import { homeCheckout } from './list.js';
import { withMarkLock } from './marks.js';
import { findIssueWork } from './ownership.js';
import { reflogCommits } from './reflogs.js';

export interface BranchPushed extends Omit<Pushed, 'result'> {
  /** `diverged`: the remote's branch has a commit that this clone's never had. */
  result: Pushed['result'] | 'diverged';
  remote: string;
  branch: string;
}

/** The push stays owed until a remote has answered, so that any process in this clone can try it again. */
export function owePush(repository: Repository, identifier: string, push: { branch: string; commit: string }): void {
  requireBranchOf(identifier, push.branch);
  updateIssueRecord(repository, identifier, { owedPush: push });
}

/** Pushes the latest commit that is owed for an issue. Undefined if none is, or if there is no remote. */
export async function pushOwed(
  repository: Repository,
  identifier: string,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<BranchPushed | undefined> {
  const remote = await pushRemote(repository);
  const push = async (): Promise<BranchPushed | undefined> => {
    const owed = readIssueRecord(repository, identifier)?.owedPush;
    if (!remote || !owed) return undefined;
    const pushed = await pushBranch(repository, identifier, { ...owed, remote, timeoutMs, signal });
    // Another process would try a role's push again with the user's login.
    if (
      (pushed.result !== 'away' || repository.pushAs) &&
      readIssueRecord(repository, identifier)?.owedPush?.commit === owed.commit
    )
      updateIssueRecord(repository, identifier, { owedPush: undefined });
    return { ...pushed, remote, branch: owed.branch };
  };
  // One lock for each issue, so that an older commit never follows a newer one.
  return withMarkLock(pushLockOf(repository, identifier), push, { maxWaitMs: timeoutMs });
}

async function pushBranch(
  repository: Repository,
  identifier: string,
  target: { remote: string; branch: string; commit: string; timeoutMs: number; signal?: AbortSignal },
): Promise<Pick<BranchPushed, 'result' | 'output'>> {
  const { mainCheckout } = repository;
  const { remote, branch, commit } = target;
  const tracking = `refs/remotes/${remote}/${branch}`;
  const branches = await listBranches(repository);
  const known = branches.get(tracking);
  const isRewrite = known !== undefined && !(await isAncestor(mainCheckout, known, commit));
  // An earlier commit of the branch is on the remote already, and the later ones stay there.
  if (isRewrite && commit !== branches.get(`refs/heads/${branch}`) && (await isAncestor(mainCheckout, commit, known)))
    return { result: 'pushed', output: '' };

  const home = await homeCheckout(repository);
  const worktree = (await findIssueWork(repository, identifier)).worktrees.find(({ gitDir }) => gitDir);
  // The user's own copy of the hook, never the branch's.
  const hooksPath = (await hooksFolder(repository, home)).path;
  const sandbox = worktree && readIssueRecord(repository, identifier)?.sandbox;
  const push = { ...target, from: worktree?.path ?? home, hooksPath, sandbox };
  const expected = isRewrite && (await wasOnBranch(repository, identifier, branch, known)) ? known : undefined;
  let pushed = await pushCommit(repository, { ...push, expected });
  // The remote's branch has moved, or is gone. Without force, git tells which.
  if (pushed.output.includes('(stale info)')) pushed = await pushCommit(repository, push);
  if (/\((fetch first|non-fast-forward)\)/.test(pushed.output)) return { ...pushed, result: 'diverged' };
  if (pushed.result !== 'pushed') return pushed;

  updateIssueRecord(repository, identifier, { pushed: commit });
  // In a bare or single-branch clone, git keeps no trace of a push.
  if ((await listBranches(repository)).get(tracking) !== commit)
    await tryGit(mainCheckout, [...withoutHooks, 'update-ref', tracking, commit], { outlivesCaller: true });
  return pushed;
}

/** A fetch shows a commit to nobody. It has been seen only if the local branch once had it. */
export async function wasOnBranch(
  repository: Repository,
  identifier: string,
  branch: string,
  commit: string,
): Promise<boolean> {
  const { mainCheckout } = repository;
  const { pushed, received } = readIssueRecord(repository, identifier) ?? {};
  const tips = [...(await reflogCommits(mainCheckout, `refs/heads/${branch}`)), pushed ?? [], received ?? []].flat();
  return (await revisions(mainCheckout, [commit, ...tips.map((tip) => `^${tip}`)], '--max-count=1')).length === 0;
}
