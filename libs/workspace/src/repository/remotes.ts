import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { askGit, fields, tryGit } from './git.js';
import { whileRefsStand } from './ref-cache.js';
import { listBranches, type Repository } from './repository.js';

/** Where `dibs bind --base` keeps the user's choice, so that every worktree and command sees it. */
export const chosenBaseKey = 'dibs.base';

/** Where the base is to be found, which the configuration alone decides. */
export interface BaseSource {
  /** Absent without a remote. */
  remote?: string;
  /** Absent where the remote's default branch is meant. */
  branch?: string;
  /** What the user wrote after `--base`. */
  chosen?: string;
  /** A chosen name without a remote, or an upstream of that name, may be a branch that exists only here. */
  mayBeLocal?: boolean;
  /** Nothing speaks for `remote` except that it is the first of several. */
  isGuess?: boolean;
}

class Config {
  readonly remotes: string[];

  constructor(private readonly entries: [key: string, value: string][]) {
    this.remotes = [...new Set(entries.flatMap(([key]) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []))];
  }

  all(key: string): string[] {
    return this.entries.filter(([name]) => name === key).map(([, value]) => value);
  }

  get(key: string): string | undefined {
    return this.all(key).at(-1);
  }

  /** The remote that a setting names. It may also hold a URL, or a dot for this repository. */
  remoteAt(key: string): string | undefined {
    return this.remotes.find((remote) => remote === this.get(key));
  }

  upstreamOf(local: string): { remote: string; branch: string } | undefined {
    const remote = this.remoteAt(`branch.${local}.remote`);
    const branch = this.get(`branch.${local}.merge`)?.replace(/^refs\/heads\//, '');
    return remote && branch ? { remote, branch } : undefined;
  }

  get origin(): string | undefined {
    return this.remotes.includes('origin') ? 'origin' : this.remotes[0];
  }
}

function readConfig(repository: Repository): Promise<Config> {
  return whileRefsStand(repository, 'config', ['config', 'HEAD'], async () => {
    const query = ['config', '-z', '--get-regexp', String.raw`^(remote|branch|init|dibs)\.`];
    const entries = fields((await tryGit(repository.mainCheckout, query)).stdout, '\0');
    return new Config(entries.map((entry) => entry.split('\n', 2) as [string, string]));
  });
}

/** The default branch that a remote named when it was last asked. */
export async function declaredDefault(repository: Repository, remote: string): Promise<string | undefined> {
  const start = `refs/remotes/${remote}/`;
  const ask = (): Promise<string | undefined> =>
    askGit(repository.mainCheckout, ['symbolic-ref', '--quiet', `${start}HEAD`]);
  return (await whileRefsStand(repository, `${start}HEAD`, [`${start}HEAD`], ask))?.slice(start.length);
}

export async function usualDefaults(repository: Repository): Promise<string[]> {
  const configured = (await readConfig(repository)).get('init.defaultbranch');
  return [...(configured ? [configured] : []), 'main', 'master', 'trunk'];
}

/** The local branch that stands for the default one, whose settings say where work comes from and goes. */
async function localDefault(repository: Repository, config: Config): Promise<string | undefined> {
  const declared = config.origin && (await declaredDefault(repository, config.origin));
  const branches = await listBranches(repository);
  const names = [...(declared ? [declared] : []), ...(await usualDefaults(repository))];
  return names.find((name) => branches.has(`refs/heads/${name}`));
}

export async function baseSource(repository: Repository): Promise<BaseSource> {
  const config = await readConfig(repository);
  const chosen = repository.chosenBase ?? config.get(chosenBaseKey);
  const usual = { remote: config.origin, isGuess: config.remotes.length > 1 && config.origin !== 'origin' };
  if (chosen) {
    const remote = config.remotes.find((name) => chosen.startsWith(`${name}/`));
    if (remote) return { chosen, remote, branch: chosen.slice(remote.length + 1) };
    // After `git switch -c topic origin/main`, the upstream of topic is main, which the user did not choose.
    const upstream = config.upstreamOf(chosen);
    return upstream?.branch === chosen
      ? { chosen, ...upstream }
      : { chosen, ...usual, branch: chosen, mayBeLocal: true };
  }
  if (config.remotes.length < 2) return usual;
  const local = await localDefault(repository, config);
  const tracked = local === undefined ? undefined : config.upstreamOf(local);
  if (!tracked) return usual;
  return tracked.remote === config.origin ? { remote: config.origin } : tracked;
}

/** Where issue branches go. In a fork's clone that is not where the base is. */
export async function pushRemote(repository: Repository): Promise<string | undefined> {
  const config = await readConfig(repository);
  if (config.remotes.length < 2) return config.origin;
  const local = await localDefault(repository, config);
  return (
    config.remoteAt(`branch.${local}.pushremote`) ??
    config.remoteAt('remote.pushdefault') ??
    (config.origin === 'origin' ? config.origin : (await baseSource(repository)).remote)
  );
}

export async function listRemotes(repository: Repository): Promise<string[]> {
  return (await readConfig(repository)).remotes;
}

/** Which of a remote's branches git keeps under `refs/remotes`. For a bare clone it keeps none. */
export async function trackedBranches(repository: Repository, remote: string): Promise<'all' | 'some' | 'none'> {
  const refspecs = (await readConfig(repository)).all(`remote.${remote}.fetch`);
  if (!refspecs.some((refspec) => refspec.includes(':refs/remotes/'))) return 'none';
  const isWide = refspecs.some((refspec) => refspec.endsWith(`refs/heads/*:refs/remotes/${remote}/*`));
  return isWide && !refspecs.some((refspec) => refspec.startsWith('^')) ? 'all' : 'some';
}

/** Git looks for a remote such as `../shop.git` from the checkout that it runs in. These options mend that. */
export async function fromAnyWorktree(repository: Repository, remote: string): Promise<string[]> {
  const config = await readConfig(repository);
  const addresses = [...config.all(`remote.${remote}.url`), ...config.all(`remote.${remote}.pushurl`)];
  return addresses
    .filter((address) => /^\.\.?\//.test(address))
    .flatMap((address) => {
      // `-c` ends its key at the first equals sign.
      const url = pathToFileURL(resolve(repository.mainCheckout, address)).href.replaceAll('=', '%3D');
      return ['-c', `url.${url}.insteadOf=${address}`];
    });
}

/** Whether a push goes to another address than a fetch comes from, by `pushurl` or `pushInsteadOf`. */
export async function hasPushUrl(repository: Repository, remote: string): Promise<boolean> {
  const address = (...flags: string[]): Promise<string | undefined> =>
    askGit(repository.mainCheckout, ['remote', 'get-url', ...flags, '--', remote]);
  return (await address('--push')) !== (await address());
}
