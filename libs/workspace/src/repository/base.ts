import { Refusal, quoted } from '#contract/refusal';
import { fetchFrom, type FetchOptions } from './fetch.js';
import { askGit, git, tryGit } from './git.js';
import { whileRefsStand } from './ref-cache.js';
import { baseSource, chosenBaseKey, declaredDefault, pushRemote, usualDefaults } from './remotes.js';
import { listBranches, resolveRef, shortRef, type Repository } from './repository.js';

/** Where work starts from and ends up. */
export interface Base {
  /** For people: `origin/main`, `main`, or the ref as it was given. */
  name: string;
  commit: string;
  /** The branch's own name (`main`); absent for a given ref. */
  branch?: string;
  /** Set when the base is a remote's branch. */
  remote?: string;
}

/** `ref` if given, else the base as last fetched: the chosen, tracked or default branch. Never uses the network. */
export async function findBase(repository: Repository, ref?: string): Promise<Base> {
  if (ref !== undefined) {
    const commit = await resolveRef(repository, ref);
    if (commit) return { name: ref, commit };
    throw new Refusal('NOT_FOUND', `${quoted(ref)} names no commit here. Give a branch, a tag or a commit.`);
  }
  const base = await defaultBase(repository);
  if (base) return base;
  throw new Refusal(
    'INVALID',
    `${repository.mainCheckout} has no commit to start from. Make a first commit, then try again.`,
  );
}

/** Undefined before the first commit. */
export function defaultBase(repository: Repository): Promise<Base | undefined> {
  return whileRefsStand(repository, `base ${JSON.stringify(repository.chosenBase)}`, 'branches', () =>
    chooseBase(repository),
  );
}

async function chooseBase(repository: Repository): Promise<Base | undefined> {
  const [source, branches] = await Promise.all([baseSource(repository), listBranches(repository)]);
  const { remote, chosen } = source;
  const firstOf = (names: (string | undefined)[], from?: string): Base | undefined => {
    for (const branch of names) {
      const ref = from ? `refs/remotes/${from}/${branch}` : `refs/heads/${branch}`;
      const commit = branch && branches.get(ref);
      if (commit) return { name: shortRef(ref), commit, branch, remote: from };
    }
    return undefined;
  };
  if (chosen) {
    const base = firstOf([source.branch], remote) ?? (source.mayBeLocal ? firstOf([source.branch]) : undefined);
    if (base) return base;
    const next =
      'Give one such as origin/main with --base, and name the issue if its work has begun. Or go back to the default with dibs bind --base ""';
    throw new Refusal('NOT_FOUND', `The base ${quoted(chosen)} is no branch, as last fetched. ${next}.`);
  }
  const fromRemote = remote && firstOf([source.branch, await declaredDefault(repository, remote)], remote);
  if (fromRemote) return fromRemote;

  const usual = await usualDefaults(repository);
  const byName = firstOf(usual, remote) ?? firstOf(usual);
  if (byName) return byName;

  // An issue's branch is never the base: it would count as merged into itself.
  const current = await askGit(repository.mainCheckout, ['symbolic-ref', '--quiet', 'HEAD']);
  const others = [current ?? '', ...branches.keys()].filter((name) => name.startsWith('refs/heads/')).map(shortRef);
  const candidates = others.filter((name) => !/^(dibs\/)?[a-z][a-z0-9]{1,9}-\d+\//i.test(name)).slice(0, 2);
  const guess = firstOf(candidates);
  return guess && (firstOf([guess.branch], remote) ?? guess);
}

/**
 * Fetches the base's remote, if any, without prompts, and for an issue also the remote that its branch goes to.
 * Being offline is no error: the result is then a warning.
 */
export async function fetchRemote(repository: Repository, options: FetchOptions = {}): Promise<string | undefined> {
  const { remote, branch } = await baseSource(repository);
  if (!remote) return undefined;
  const other = options.identifier === undefined ? remote : await pushRemote(repository);
  const troubles = await Promise.all([
    fetchFrom(repository, remote, branch, options),
    other === remote ? undefined : fetchFrom(repository, other!, undefined, options),
  ]);
  return troubles.find(Boolean);
}

/** Keeps a base for all commands in this repository, once it is known to be a branch. An empty name removes it. */
export async function saveChosenBase(repository: Repository, name: string): Promise<Base | undefined> {
  if (name === '') {
    await tryGit(repository.mainCheckout, ['config', '--local', '--unset-all', chosenBaseKey]);
    return undefined;
  }
  const trial = { ...repository, chosenBase: name };
  await fetchRemote(trial);
  const base = await findBase(trial);
  await git(repository.mainCheckout, ['config', '--local', '--', chosenBaseKey, name]);
  return base;
}
