import { askGit, type GitResult, tryGit, withoutHooks } from './git.js';
import { declaredDefault, listRemotes, trackedBranches, usualDefaults } from './remotes.js';
import { resolveCommit, type Repository } from './repository.js';
import { clearStaleRefLocks, clearStillbornWorktrees } from './stale-locks.js';
import { type BranchFilter, TrackingRefs } from './tracking-refs.js';

export interface FetchOptions {
  /** Default 10 s. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Also fetches this issue's branches into a single-branch clone. */
  identifier?: string;
  /** Fetches all branches, with their tags, whatever the clone is set to. */
  everything?: boolean;
}

type RemoteCall = (args: string[]) => Promise<GitResult>;

const fetch = ['fetch', '--quiet', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc', '--no-prune'];
const maxTries = 3;

/** All calls share one deadline. */
function remoteCalls({ mainCheckout }: Repository, { timeoutMs = 10_000, signal }: FetchOptions): RemoteCall {
  const deadline = performance.now() + timeoutMs;
  return (args) =>
    tryGit(mainCheckout, [...withoutHooks, ...args], {
      networkTimeoutMs: Math.max(Math.ceil(deadline - performance.now()), 1),
      signal,
    });
}

/**
 * Asks a remote what it has today, and brings `refs/remotes` in line with that. Resolves to the trouble, if any.
 * `baseBranch` is the base, where that is not the remote's default branch.
 */
export async function fetchFrom(
  repository: Repository,
  remote: string,
  baseBranch: string | undefined,
  options: FetchOptions,
): Promise<string | undefined> {
  const call = remoteCalls(repository, options);
  const trouble = ({ stderr }: GitResult): string =>
    `Could not fetch ${remote}, so its branches may be out of date: ${stderr.split('\n')[0]}`;
  const listed = await call(['ls-remote', '--symref', '--', remote, 'HEAD', 'refs/heads/*']);
  if (!listed.ok) return trouble(listed);
  const tracking = new TrackingRefs(repository, remote, listed.stdout);
  const declared = await declaredDefault(repository, remote);
  const possibleBases = [baseBranch, tracking.remoteDefault, declared, ...(await usualDefaults(repository))];
  const isNeeded = neededBranches(possibleBases, options.identifier);

  await clearStillbornWorktrees(repository);
  const failure = (await fetchOutdated(call, tracking, isNeeded, options)) ?? (await tracking.followDefault(declared));
  if (failure) return trouble(failure);
  // A branch that the remote has dropped must not serve as the base or as the issue's work, or it would come back.
  await tracking.forgetDropped(isNeeded);
  return undefined;
}

/** Whatever may serve as the base, and the issue's own branches. */
function neededBranches(possibleBases: (string | undefined)[], identifier: string | undefined): BranchFilter {
  const issue = identifier?.toLowerCase();
  const issueStems = issue ? [`${issue}/`, `dibs/${issue}/`] : [];
  return (branch) => possibleBases.includes(branch) || issueStems.some((stem) => branch.startsWith(stem));
}

/** Resolves to the failed call, if a needed branch could not be fetched. */
async function fetchOutdated(
  call: RemoteCall,
  tracking: TrackingRefs,
  isNeeded: BranchFilter,
  { everything }: FetchOptions,
): Promise<GitResult | undefined> {
  const { repository, remote } = tracking;
  const isWide = everything || (await trackedBranches(repository, remote)) !== 'some';
  let wanted = (await tracking.outdated()).filter((branch) => isWide || isNeeded(branch));
  if (wanted.length === 0 && !everything) return undefined;
  // Git cannot make `origin/release/1.0` while it has an `origin/release` that the remote has dropped.
  await tracking.forgetDropped((branch) => wanted.some((one) => isNeeded(one) && areNested(one, branch)));

  for (let tries = 1; ; tries++) {
    const names = isWide && tries === 1 ? ['*'] : wanted;
    const refspecs = names.map((name) => `+refs/heads/${name}:${tracking.refOf(name)}`);
    // With the configured refmap, a fetch into a mirror would overwrite the local branches.
    const result = await call([...fetch, '--refmap=', '--', remote, ...refspecs]);
    if (result.ok) return undefined;
    // Another fetch may have been writing the same ref, and trouble with someone's other branch does not matter.
    wanted = (await tracking.outdated()).filter(isNeeded);
    if (wanted.length === 0) return undefined;
    if (tries === maxTries || !/\block\b/.test(result.stderr)) return result;
    await tracking.clearStaleLocks(wanted);
  }
}

function areNested(one: string, other: string): boolean {
  return one.startsWith(`${other}/`) || other.startsWith(`${one}/`);
}

/** Whether the commit is here, or could be fetched from any remote, under whatever branch name. */
export async function reachCommit(
  repository: Repository,
  commit: string,
  options: FetchOptions = {},
): Promise<boolean> {
  // A name that merely resolves, such as a branch's, is not that commit.
  const isHere = async (): Promise<boolean> =>
    (await resolveCommit(repository.mainCheckout, commit))?.startsWith(commit) === true;
  if (!/^[0-9a-f]{7,64}$/.test(commit)) return false;
  if (await isHere()) return true;
  for (const remote of await listRemotes(repository)) {
    await fetchFrom(repository, remote, undefined, { ...options, everything: true });
    // A forge keeps the commits of pull requests on no branch.
    if (!(await isHere())) await remoteCalls(repository, options)([...fetch, '--', remote, commit]);
    if (await isHere()) return true;
  }
  return false;
}

/** In a shallow clone, fetches older history until the two commits have an ancestor in common. */
export async function deepenUntilRelated(
  repository: Repository,
  remote: string,
  commits: [string, string],
  options: FetchOptions,
): Promise<void> {
  const { mainCheckout } = repository;
  for (const depth of ['--deepen=100', '--deepen=2000', '--unshallow']) {
    if ((await askGit(mainCheckout, ['rev-parse', '--is-shallow-repository'])) !== 'true') return;
    if (await askGit(mainCheckout, ['merge-base', ...commits])) return;
    await clearStaleRefLocks(repository, []);
    await remoteCalls(repository, options)([...fetch, depth, '--refmap=', '--', remote, commits[1]]);
  }
}
