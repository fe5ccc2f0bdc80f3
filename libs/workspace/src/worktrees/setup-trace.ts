import { lutimesSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { entryAt } from '../files.js';
import { git, listGit, tryGit, withoutHooks } from '../repository/git.js';

// What a setup command read and made in a worktree. Names are in latin1, which keeps every byte of them.

export interface SetupTrace {
  commit: string;
  /** The files that it opened, and the folders that it listed. Absent where the file system does not tell. */
  read?: string[];
  /** All that git does not track, each with its stamp. */
  made: [string, string][];
}

/** A setup may only ask whether these exist, or leave the reading to a daemon or a container. */
const manifest = new RegExp(
  `^(${[
    String.raw`package\.json|pnpm-workspace\.yaml|\.npmrc|\.yarnrc.*|\.nvmrc|\.tool-versions`,
    String.raw`.*[.-]lock(b|file|\.json|\.yaml)?|requirements.*\.txt|pyproject\.toml|Pipfile|Gemfile|composer\.json`,
    String.raw`go\.(mod|sum|work)|Cargo\.toml|pom\.xml|.*\.gradle(\.kts)?|Dockerfile|(docker-)?compose\.ya?ml`,
    String.raw`\.git(ignore|attributes|modules)`,
  ].join('|')})$`,
);

/** Runs a setup in a new worktree. Undefined if it failed, or changed tracked files, which a checkout would undo. */
export async function traceSetup(root: string, setUp: () => Promise<boolean>): Promise<SetupTrace | undefined> {
  const commit = (await git(root, ['rev-parse', 'HEAD'])).trim();
  const tracked = await trackedIn(root);
  // A file system records the first read after a change, even where it does not record each.
  for (const name of tracked) {
    const entry = entryAt(pathOf(root, name));
    if (entry) lutimesSync(pathOf(root, name), 0, entry.mtimeMs / 1000);
  }
  if (!(await setUp())) return undefined;

  const wasRead = (name: string): boolean => (entryAt(pathOf(root, name))?.atimeMs ?? 0) > 0;
  // Nearly every tool lists the top folder, to look for its settings.
  const read = [...tracked].filter((name) => name !== '.' && wasRead(name));
  const untracked = [...walk(root, () => true)].filter((name) => !tracked.has(name));
  const recordsReads = wasRead('.');
  // With their new times, git's plumbing would take every file for changed.
  await tryGit(root, [...withoutHooks, 'update-index', '-q', '--refresh']);
  if ((await git(root, ['status', '--porcelain', '--untracked-files=no'])) !== '') return undefined;
  return { commit, read: recordsReads ? read : undefined, made: untracked.map((name) => [name, stampOf(root, name)]) };
}

/** Whether the setup would make the same for what is checked out now, and all that it made is as it left it. */
export async function isSetupCurrent(root: string, { commit, read, made }: SetupTrace): Promise<boolean> {
  const query = ['diff-tree', '-r', '-t', '-z', '--name-status', '--no-renames', commit, 'HEAD', '--'];
  const changes = await listGit(root, query, { encoding: 'latin1' });
  const wasRead = new Set(read);
  for (let index = 0; index < changes.length; index += 2) {
    const isEdit = changes[index] === 'M';
    const name = changes[index + 1]!;
    if (isEdit && entryAt(pathOf(root, name))?.isDirectory()) continue;
    if (!read || manifest.test(basename(name)) || wasRead.has(name)) return false;
    if (!isEdit && wasRead.has(dirname(name))) return false;
  }
  return made.every(([name, stamp]) => stampOf(root, name) === stamp);
}

/** Deletes all that neither git tracks nor the setup made, ignored files too. */
export async function removeLeftovers(root: string, { made }: SetupTrace): Promise<void> {
  const kept = await trackedIn(root);
  for (const [name] of made) kept.add(name);
  for (const name of walk(root, (folder) => kept.has(folder)))
    if (!kept.has(name)) rmSync(pathOf(root, name), { recursive: true, force: true });
}

/** The tracked files, and the folders above them. */
async function trackedIn(root: string): Promise<Set<string>> {
  const tracked = new Set(['.']);
  for (const file of await listGit(root, ['ls-files', '-z'], { encoding: 'latin1' }))
    for (let name = file; !tracked.has(name); name = dirname(name)) tracked.add(name);
  return tracked;
}

/** Follows no link. */
function* walk(root: string, enters: (folder: string) => boolean, folder = ''): Generator<string> {
  for (const entry of readdirSync(pathOf(root, folder), { encoding: 'latin1', withFileTypes: true })) {
    const name = folder + entry.name;
    if (name === '.git') continue;
    yield name;
    if (entry.isDirectory() && enters(name)) yield* walk(root, enters, `${name}/`);
  }
}

function stampOf(root: string, name: string): string {
  const entry = entryAt(pathOf(root, name));
  if (!entry) return 'absent';
  return entry.isDirectory() ? 'folder' : `${entry.mode} ${entry.size} ${entry.mtimeMs}`;
}

function pathOf(root: string, name: string): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, 'latin1')]);
}
