import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, expect } from '@jest/globals';
import { scratchFolder } from '../../../../test/support/scratch.js';
import { requireRepository } from '../repository/repository.js';
import { openWorktree, type OpenRequest } from '../worktrees/open.js';

for (const name of Object.keys(process.env)) if (name.startsWith('GIT_')) delete process.env[name];
const home = scratchFolder();
Object.assign(process.env, { HOME: home, XDG_CONFIG_HOME: home, GIT_CONFIG_NOSYSTEM: '1' });
writeFileSync(
  join(home, '.gitconfig'),
  '[user]\nname = Test\nemail = test@example.invalid\n[maintenance]\nauto = false\n[protocol "file"]\nallow = always\n',
);

export { scratchFolder };

export function git(folder: string, ...args: string[]) {
  return execFileSync('git', args, { cwd: folder, env: process.env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function write(folder: string, files: Record<string, string>, mode?: number) {
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), text, { mode });
  }
}

export const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

export function commit(folder: string, files: Record<string, string>, message = 'Change files') {
  write(folder, files);
  git(folder, 'add', '--all');
  git(folder, 'commit', '--allow-empty', '-m', message);
  return git(folder, 'rev-parse', 'HEAD');
}

/** Every test repository has a name that a careless shell command would trip over. */
export const awkwardName = `-it's a "repo" $(touch pwned)`;

export async function emptyRepository(branch = 'main') {
  const root = join(scratchFolder(), awkwardName);
  mkdirSync(root);
  git(root, 'init', '-b', branch);
  return requireRepository(root);
}

export async function localRepository(files: Record<string, string> = { 'a.txt': 'a\n' }, branch = 'main') {
  const repository = await emptyRepository(branch);
  commit(repository.root, files);
  return repository;
}

/** A clone, and the repository that is its origin. */
export async function clonedRepository(...cloneOptions: string[]) {
  const origin = (await localRepository(undefined, 'develop')).root;
  const root = join(scratchFolder(), awkwardName);
  git(origin, 'clone', ...cloneOptions, origin, root);
  return { repository: await requireRepository(root), origin };
}

/** A bare remote with the branch `main`, a teammate's clone of it, and a way to make the user's. */
export async function team(files: Record<string, string> = { 'a.txt': 'a\n' }) {
  const teammate = (await localRepository(files)).root;
  const remote = join(scratchFolder(), 'remote.git');
  git(teammate, 'clone', '--bare', teammate, remote);
  git(teammate, 'remote', 'add', 'origin', remote);
  const push = (changes: Record<string, string>) => {
    git(teammate, 'pull', '--ff-only', 'origin', 'main');
    const made = commit(teammate, changes);
    git(teammate, 'push', 'origin', 'main');
    return made;
  };
  const clone = (...options: string[]) => {
    const root = join(scratchFolder(), awkwardName);
    git(teammate, 'clone', ...options, `file://${remote}`, root);
    return requireRepository(root);
  };
  return { remote, teammate, push, clone };
}

/** A repository with the submodule `lib`, and the repository that the submodule comes from. */
export async function repositoryWithSubmodule() {
  const repository = await localRepository();
  const library = (await localRepository({ 'lib.txt': 'one\n' })).root;
  git(repository.root, 'submodule', 'add', library, 'lib');
  commit(repository.root, {});
  /** Moves the pointer on the default branch to a new commit of the library. */
  const upgrade = (files: Record<string, string> = {}) => {
    const pointer = commit(library, { 'lib.txt': 'two\n' });
    git(join(repository.root, 'lib'), 'pull');
    commit(repository.root, files);
    return pointer;
  };
  return { repository, library, upgrade };
}

export const issue = (number: number) => ({ identifier: `ACME-${number}`, branch: `acme-${number}/fix` });

export function open(repository: Parameters<typeof openWorktree>[0], number: number, more: Partial<OpenRequest> = {}) {
  return openWorktree(repository, { ...issue(number), ...more });
}

const children: ChildProcess[] = [];
afterEach(() => children.splice(0).forEach((child) => child.kill('SIGKILL')));

export async function otherProcess(cwd = home) {
  const child = spawn('cat', { cwd });
  children.push(child);
  await once(child, 'spawn');
  return { pid: child.pid!, kill: () => (child.kill('SIGKILL'), once(child, 'exit')) };
}

export const refusal = (code: string, message: RegExp) => ({ code, message: expect.stringMatching(message) });
