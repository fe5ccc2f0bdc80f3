// Reads the facts that the checker judges, with git and the file system alone.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const lines = (text) => text.split('\n').filter(Boolean);
const textOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);

function branchesOf(world, repository) {
  const listed = world.git(repository, 'for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads');
  return Object.fromEntries(lines(listed).map((line) => line.split(' ')));
}

/** Path to text, for all that a clone tracks. A submodule's text is `commit ID`. */
export function filesOf(world, clone) {
  const entries = lines(world.git(clone, 'ls-files', '--stage')).map((line) => line.split(/\s/));
  return Object.fromEntries(
    entries.map(([mode, id, , path]) => [path, mode === '160000' ? `commit ${id}` : textOf(join(clone, path))]),
  );
}

export function observeUser(world) {
  const folders = [world.checkout, world.path('desk/spike')].filter(existsSync);
  const checkouts = folders.map((path) => {
    // As after a pull, a submodule's folder may be behind a base that has moved.
    const status = ['status', '--porcelain', '--ignored', '--untracked-files=all', '--ignore-submodules=all'];
    const changes = lines(world.git(path, '--no-optional-locks', ...status));
    const files = Object.fromEntries(changes.map((line) => [line, textOf(join(path, line.slice(3))) ?? null]));
    return [path, { branch: world.git(path, 'branch', '--show-current'), files }];
  });
  return {
    checkouts: Object.fromEntries(checkouts),
    branches: branchesOf(world, world.checkout),
    stash: world.git(world.checkout, 'stash', 'list', '--format=%H'),
  };
}

/** Each remote's branches but the base, as `remote:branch` to commit. */
export function observeOtherBranches(world) {
  const all = world.remotes.flatMap((remote) =>
    Object.entries(branchesOf(world, remote))
      .filter(([name]) => remote !== world.remote || name !== world.branch)
      .map(([name, commit]) => [`${remote.split('/').at(-1)}:${name}`, commit]),
  );
  return Object.fromEntries(all);
}

/** The base as a newcomer gets it. Where that fails, a clone without submodules and LFS objects shows the rest. */
export function observeBase(world, layout, work) {
  const clone = (name, options, env) =>
    world.attempt(world.folder, ['git', 'clone', '--quiet', ...options, `file://${world.remote}`, name], env);
  const whole = clone('fresh', ['--recurse-submodules']);
  if (!whole.ok) clone('fresh-in-part', [], { GIT_LFS_SKIP_SMUDGE: '1' });
  const folder = world.path(whole.ok ? 'fresh' : 'fresh-in-part');
  layout.unlock?.(world, folder);
  const files = filesOf(world, folder);
  const log = (...options) => lines(world.git(folder, 'log', ...options));
  const filtered = layout.storedAs ? Object.keys(files).filter((path) => path.endsWith(`.${work.extension}`)) : [];
  return {
    cloneError: whole.ok ? undefined : whole.stderr,
    files,
    commits: log('--format=%H'),
    tips: log('--first-parent', '--format=%H'),
    unsigned: layout.signs ? log('--format=%G? %H').filter((line) => !line.startsWith('G')) : [],
    unfiltered: filtered.filter(
      (path) => !world.git(folder, 'cat-file', 'blob', `:${path}`).startsWith(layout.storedAs),
    ),
  };
}

/** The user's private texts, wherever in a remote's history they are. */
export function observeLeaks(world) {
  return world.remotes.flatMap((remote) => {
    const added = world.git(remote, 'log', '--all', '--format=', '--patch', '-G^Private: ');
    return [...new Set(added.match(/(?<=^\+)Private: .*/gm))];
  });
}

/** Those of the texts that are on the user's machine: in a file under `folders`, or in a commit of a local branch. */
export function observeSurvivors(world, folders, texts) {
  if (texts.length === 0) return [];
  const patterns = texts.flatMap((text) => ['-e', text]);
  const inFiles = lines(world.attempt(world.folder, ['grep', '-rhxF', ...patterns, ...folders]).stdout);
  const objects = world.git(world.checkout, 'rev-list', '--objects', '--branches', '--missing=allow-any');
  const idOf = (text) =>
    createHash('sha1')
      .update(`blob ${text.length + 1}\0${text}\n`)
      .digest('hex');
  return texts.filter((text) => inFiles.includes(text) || objects.includes(idOf(text)));
}
