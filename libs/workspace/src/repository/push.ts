import { join } from 'node:path';
import { namesIn } from '../files.js';
import { withHook } from '../sandbox/hooks.js';
import type { SandboxPolicy } from '../sandbox/policy.js';
import { askGit, type GitResult, tryGit, withoutHooks } from './git.js';
import { fromAnyWorktree } from './remotes.js';
import type { Repository } from './repository.js';

export interface Push {
  /** The checkout that has the commit, in which the pre-push hook runs. */
  from: string;
  hooksPath: string;
  /** Where the hook runs, if the commit is sandboxed work. */
  sandbox?: SandboxPolicy;
  remote: string;
  branch: string;
  commit: string;
  /** The commit that the push may replace. It then fails if the branch is anywhere else, or is gone. */
  expected?: string;
  /** Only asks the pre-push hook. */
  isDryRun?: boolean;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Pushed {
  /** `away` is trouble that passes. The remote may even have taken the commit. */
  result: 'pushed' | 'away' | 'refused';
  output: string;
}

/** Pushes one commit with its LFS objects, and nothing else, whatever the user's settings would add. */
export async function pushCommit(repository: Repository, push: Push): Promise<Pushed> {
  const { from, remote, branch, commit, expected } = push;
  const { pushAs } = repository;
  const environment = await pushAs?.environmentFor(from);
  const options = { networkTimeoutMs: push.timeoutMs, signal: push.signal, environment };
  const failure = ({ stdout, stderr }: GitResult): Pushed => {
    const output = `${stdout.replace(/^Done$/m, '').trim()}\n${stderr}`.trim();
    return { result: isPassingTrouble(output) ? 'away' : 'refused', output: pushAs?.hide(output) ?? output };
  };

  const address = await fromAnyWorktree(repository, remote);
  // The hook that would upload them may be missing, or replaced by the user's own.
  if (!push.isDryRun && (await hasLfsObjects(repository))) {
    const uploaded = await tryGit(from, [...address, ...withoutHooks, 'lfs', 'push', remote, commit], options);
    if (!uploaded.ok) return failure(uploaded);
  }
  const ref = `refs/heads/${branch}`;
  const flags = ['--porcelain', '--no-follow-tags', '--recurse-submodules=no', ...(push.isDryRun ? ['--dry-run'] : [])];
  const lease = expected ? [`--force-with-lease=${ref}:${expected}`] : [];
  const pushed = await withHook(repository, { ...push, name: 'pre-push', path: from }, (hooksPath) => {
    const settings = ['-c', `core.hooksPath=${hooksPath}`, '-c', `remote.${remote}.mirror=false`];
    return tryGit(
      from,
      [...address, ...settings, 'push', ...flags, ...lease, '--', remote, `${commit}:${ref}`],
      options,
    );
  });
  return pushed.ok ? { result: 'pushed', output: '' } : failure(pushed);
}

async function hasLfsObjects({ commonDir, mainCheckout }: Repository): Promise<boolean> {
  if (!(await askGit(mainCheckout, ['config', 'filter.lfs.clean']))) return false;
  const isElsewhere = (await askGit(mainCheckout, ['config', 'lfs.storage'])) !== undefined;
  return isElsewhere || namesIn(join(commonDir, 'lfs', 'objects')).length > 0;
}

const denial = /permission (denied|to .* denied)|authentication failed|prompts disabled|error: 40[13]|hook declined/i;
const outage = new RegExp(
  [
    'no answer within',
    'could not read from remote',
    'unable to (access|connect|look up)',
    'could not resolve',
    'hung up',
    'unexpected disconnect',
    'early eof',
    'rpc failed',
    'connection (refused|reset|closed|timed out)',
    'dial tcp',
    'promisor remote',
    'remote failure',
    'unpacker error',
    'internal server error',
    '(cannot|failed to) (lock|update) ref',
    'stale info',
  ].join('|'),
  'i',
);

/** Whether git's complaint is about a remote that is slow, away or busy. A refusal will not go away by waiting. */
export function isPassingTrouble(complaint: string): boolean {
  return outage.test(complaint) && !denial.test(complaint);
}
