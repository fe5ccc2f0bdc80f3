import { mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { isInside } from '../files.js';
import type { Repository } from '../repository/repository.js';
import { siblingPath } from '../worktrees/issue-names.js';
import { registeredPaths } from '../worktrees/link.js';
import { credentialPaths } from './credentials.js';
import { isFolder, type Mounts } from './mounts.js';
import { cacheHome, configHome, dataHome, stateHome, userHome } from './user-folders.js';

/** Package managers must write to these, and what they find there runs. So the user's own are not shared. */
const cachesInHome = [
  ...['.npm', '.pnpm-store', '.yarn/berry', '.bun/install/cache', '.node-gyp', '.cargo/registry', '.cargo/git'],
  ...['go/pkg', '.m2/repository', '.gradle', '.ivy2', '.nuget/packages', '.bundle/cache'],
];
const cacheVariables = [
  'npm_config_cache',
  'NPM_CONFIG_CACHE',
  'GOCACHE',
  'GOMODCACHE',
  'PIP_CACHE_DIR',
  'UV_CACHE_DIR',
];
/** Installed once by the user, and only read by tests. */
const installedInCache = ['ms-playwright', 'puppeteer', 'Cypress'];

/** Hides the user's logins and every checkout of the repository. */
export function hideUsersOwn(mounts: Mounts, repository: Repository, more: string[]): void {
  const { mainCheckout, commonDir } = repository;
  // Hiding one sibling also hides those that are made later.
  const checkouts = [mainCheckout, siblingPath(repository, 'dibs-landing'), ...registeredPaths(commonDir)];
  for (const path of [...credentialPaths(), ...checkouts, ...more]) mounts.hide(path);
}

/** Programs may make files in the home and temporary folders, which nobody else sees. The latter hold sockets too. */
export function layOutTemporaryFolders(mounts: Mounts): void {
  for (const folder of [userHome(), configHome(), dataHome(), stateHome()])
    if (isFolder(folder)) mounts.layer(folder, () => true);
  for (const folder of ['/tmp', '/var/tmp', '/run', '/run/user', tmpdir(), process.env.XDG_RUNTIME_DIR ?? ''])
    if (isFolder(folder)) mounts.makePrivate(resolve(folder));
  // It is often a link into /run.
  mounts.read('/etc/resolv.conf');
}

/** Gives the sandbox caches of its own in `folder`, except where the user shares theirs. */
export function layOutCaches(mounts: Mounts, folder: string, shared: string[]): void {
  const home = userHome();
  const named = cacheVariables.map((name) => process.env[name] ?? '').filter((path) => isFolder(path));
  const caches = [cacheHome(), join(dataHome(), 'pnpm', 'store'), ...cachesInHome.map((name) => join(home, name))];
  for (const cache of [...caches, ...named].map((path) => resolve(path))) {
    if (shared.some((path) => isInside(path, cache)) || !(isInside(home, cache) || isFolder(cache))) continue;
    const source = join(folder, encodeURIComponent(cache).slice(-200));
    mkdirSync(source, { recursive: true });
    // Such as ~/.cargo, in which Cargo also makes a lock file.
    for (let up = dirname(cache); up !== home && isInside(home, up); up = dirname(up))
      if (isFolder(up)) mounts.layer(up, () => true);
    mounts.makePrivate(cache, source);
  }
  for (const name of installedInCache) mounts.reveal(join(cacheHome(), name));
}

/** Programs, and the files that the command names, may lie in a folder that is private. */
export function revealNeeds(mounts: Mounts, repository: Repository, command: string, env: NodeJS.ProcessEnv): void {
  const named = [...command.matchAll(/'(\/[^']*)'|"(\/[^"]*)"|(?<![\w.~/$}-])(\/[^\s'";|&<>()]+)/g)];
  const paths = [
    ...[userHome(), repository.mainCheckout, process.execPath, ...(env.PATH ?? '').split(delimiter)],
    ...['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE'].map((name) => env[name] ?? ''),
    ...named.map((match) => match[1] ?? match[2] ?? match[3]!),
  ];
  for (const path of paths) if (isAbsolute(path)) mounts.reveal(resolve(path));
}
