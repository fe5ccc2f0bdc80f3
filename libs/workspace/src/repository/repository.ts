import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { Refusal } from '#contract/refusal';
import { askGit, type EnvironmentChange, fields, git, tryGit } from './git.js';
import { whileRefsStand } from './ref-cache.js';

export interface Repository {
  /** The top of the checkout or worktree that the search began in. */
  root: string;
  /** The same from every worktree. For a bare repository, its git folder. */
  mainCheckout: string;
  /** The git folder that all worktrees share: the repository's identity on this machine. */
  commonDir: string;
  /** The branch that `--base` named for this command. It outranks that of `dibs bind`. Empty for the default base. */
  chosenBase?: string;
  /** The one issue that this command is about. For that one, `chosenBase` also outranks the base that it began with. */
  namedIssue?: string;
  /** Set where pushes are made with an org role's access, and not the user's. */
  pushAs?: { environmentFor(checkout: string): Promise<EnvironmentChange>; hide(output: string): string };
}

/** Undefined outside a checkout. Other trouble, such as no git or a repository that git distrusts, is a refusal. */
export async function findRepository(folder: string): Promise<Repository | undefined> {
  const query = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
  const { ok, stdout, stderr } = await tryGit(folder, query, { searchesUpward: true });
  if (!ok && /not a git repository|must be run in a work tree|cannot change to/.test(stderr)) return undefined;
  const [root, gitDir, commonDir, ...rest] = fields(stdout, '\n').map((path) => resolve(path));
  if (!ok || !root || !commonDir || rest.length > 0) {
    const cause = stderr || 'Dibs needs git 2.31 or later, and a path without line breaks.';
    throw new Refusal('INVALID', `Cannot use the repository at ${folder}: ${cause}`);
  }
  return { root, commonDir, mainCheckout: gitDir === commonDir ? root : await mainCheckoutOf(commonDir) };
}

async function mainCheckoutOf(commonDir: string): Promise<string> {
  if (basename(commonDir) === '.git') return dirname(commonDir);
  // A submodule's git folder lies elsewhere, and names its checkout.
  return resolve(commonDir, (await askGit(commonDir, ['config', 'core.worktree'])) ?? '.');
}

export async function requireRepository(folder: string): Promise<Repository> {
  const repository = await findRepository(folder);
  if (repository) return repository;
  throw new Refusal('INVALID', `${folder} is not in a git repository. Change to one, or run git init.`);
}

export function resolveCommit(folder: string, ref: string): Promise<string | undefined> {
  return askGit(folder, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]).then((commit) =>
    // `^main` verifies too, as an exclusion.
    commit && /^[0-9a-f]+$/.test(commit) ? commit : undefined,
  );
}

/** As seen from `root`, so that HEAD is the caller's own, unless that worktree has since been removed. */
export function resolveRef({ root, mainCheckout }: Repository, ref: string): Promise<string | undefined> {
  return resolveCommit(existsSync(root) ? root : mainCheckout, ref);
}

/** Local and remote-tracking branches: full ref name to commit, newest commit first. */
export async function listBranches(repository: Repository): Promise<Map<string, string>> {
  const query = [
    'for-each-ref',
    '--sort=-committerdate',
    '--format=%(refname) %(objectname)',
    'refs/heads',
    'refs/remotes',
  ];
  const lines = fields(
    await whileRefsStand(repository, 'branches', 'branches', () => git(repository.mainCheckout, query)),
    '\n',
  );
  return new Map(lines.map((line) => line.split(' ') as [string, string]));
}

export async function isAncestor(folder: string, older: string, newer: string): Promise<boolean> {
  return older === newer || (await tryGit(folder, ['merge-base', '--is-ancestor', older, newer])).ok;
}

export function shortRef(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, '');
}

/** Whether a remote had the commit at the last fetch or push. */
export async function isPushed(folder: string, commit: string): Promise<boolean> {
  return (await git(folder, ['rev-list', '--max-count=1', commit, '--not', '--remotes', '--'])) === '';
}
