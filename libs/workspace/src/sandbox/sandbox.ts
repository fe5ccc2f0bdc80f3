import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Refusal } from '#contract/refusal';
import { entryAt, isInside, readRecord, rethrowBugs, writeRecord } from '../files.js';
import type { Repository } from '../repository/repository.js';
import { deleteFolder } from '../worktrees/discard.js';
import { linkedGitDir } from '../worktrees/link.js';
import { type ProcessRef, processRef } from '../worktrees/processes.js';
import { entryFile, lastingFolder } from './folders.js';
import { bubblewrapCommand, failureOf, requireSandbox } from './bubblewrap.js';
import { clientsIn, hideOtherClients, openClients } from './client-state.js';
import { npmSettings, withheldVariables } from './credentials.js';
import { type GitSettings, globalSettingsFile, readGitSettings } from './git-settings.js';
import { guardFiles, type Guards, restoreGuarded } from './guarded-files.js';
import {
  coverInnerRepositories,
  guardSubmodules,
  type Submodules,
  uncoverInnerRepositories,
} from './inner-repositories.js';
import { hideUsersOwn, layOutCaches, layOutTemporaryFolders, revealNeeds } from './layout.js';
import { Mounts, reachable } from './mounts.js';
import type { SandboxPolicy } from './policy.js';
import { type Checkout, type GitStart, makePrivateGit, mountPrivateGit } from './private-git.js';
import { describeScript, takeBack } from './take-back.js';
import { userHome } from './user-folders.js';

export interface SandboxRequest {
  repository: Repository;
  /** A linked worktree. */
  path: string;
  policy: SandboxPolicy;
  /** A shell command. */
  command: string;
  env: NodeJS.ProcessEnv;
  /** Further paths, which may lie in a hidden folder. */
  readable?: string[];
  writable?: string[];
  /** Whether it may be a coding agent, and so needs that agent's login. */
  isAgent?: boolean;
  /** Whether its commits and its index count. Otherwise all that it does with git is forgotten. */
  keepsCommits?: boolean;
  /** Whether it is started without a session of its own, and so must be cut off from the terminal. */
  hasTerminal?: boolean;
}

/** One run of one command. */
export interface Sandbox {
  /** For `/bin/sh -c`, with `env`. Further arguments reach the command. */
  command: string;
  env: NodeJS.ProcessEnv;
  /** Call it once the command has ended, however it did. Resolves to notices. */
  leave: () => Promise<string[]>;
}

/** What leaving needs. It is on record, so that another process can leave one whose runner was killed. */
interface Entry {
  owner: ProcessRef;
  policy: SandboxPolicy;
  keepsCommits?: boolean;
  start: GitStart;
  guards: Guards;
  submodules: Submodules;
  gitFiles: string[];
}

const describeTimeoutMs = 600_000;

/** Prepares a command to run where it can write only to its worktree and `writable`. See docs/sandbox.md. */
export async function enterSandbox(request: SandboxRequest): Promise<Sandbox> {
  await requireSandbox();
  const { repository, policy, command, keepsCommits } = request;
  const gitDir = linkedGitDir(request.path, repository.commonDir);
  if (!gitDir)
    throw new Refusal('CONFLICT', `${request.path} has lost its link to the repository. Run git worktree repair.`);
  const checkout: Checkout = { repository, path: realpathSync(request.path), gitDir };
  const lasting = lastingFolder(gitDir);
  mkdirSync(lasting, { recursive: true, mode: 0o700 });
  const run = keepsCommits ? join(lasting, 'work') : mkdtempSync(join(lasting, 'run-'));
  const earlier = keepsCommits ? await leaveAbandoned(checkout, run) : [];
  mkdirSync(run, { recursive: true });

  const settings = await readGitSettings(checkout.path);
  const start = await makePrivateGit(checkout, join(run, 'git'), settings.local);
  const env = environmentOf(request);
  const clients = request.isAgent ? [...clientsIn(command), ...policy.clients] : [];
  const mounts = basicMounts(checkout, policy, { run, clients, gitFiles: settings.files });
  const opened = showWhatItNeeds(mounts, request, checkout, { run, clients, settings });
  const guards = await guardFiles(mounts, checkout, { commandWords: settings.commandWords, opened });
  const submodules = await guardSubmodules(mounts, checkout, run);
  const entry: Entry = {
    owner: processRef(),
    policy,
    keepsCommits,
    start,
    guards,
    submodules,
    gitFiles: settings.files,
  };
  writeRecord(entryFile(run), entry);
  await uncoverInnerRepositories(checkout.path, submodules);

  const options = ['--chdir', checkout.path, ...(request.hasTerminal ? ['--new-session'] : [])];
  // Codex makes a sandbox of its own, which a root without capabilities may not. So root has another name there.
  if (clients.includes('codex') && process.getuid?.() === 0) options.push('--uid', '65534');
  return {
    command: `${bubblewrapCommand(saved(mounts, run), ['/bin/sh', '-c', command, '/bin/sh'], options)} "$@"`,
    env,
    leave: async () => [...earlier, ...(await leave(checkout, run, entry))],
  };
}

function environmentOf({ env, policy }: SandboxRequest): NodeJS.ProcessEnv {
  // A value that is not this process's own was meant for the command, as a role's token is.
  const withheld = withheldVariables(policy.variables).filter((name) => env[name] === process.env[name]);
  const passed = Object.entries(env).filter(([name]) => !withheld.includes(name));
  // Husky would install itself among the guarded files, and Go would leave folders that cannot be deleted.
  return { ...Object.fromEntries(passed), HUSKY: '0', GOFLAGS: `${env.GOFLAGS ?? ''} -modcacherw`.trim() };
}

/** What every sandbox has: nothing to write to but the private git folder. */
function basicMounts(
  { repository, path }: Checkout,
  policy: SandboxPolicy,
  { run, clients, gitFiles }: { run: string; clients: string[]; gitFiles: string[] },
): Mounts {
  writeFileSync(join(run, 'empty'), '');
  const mounts = new Mounts(join(run, 'empty'));
  // The worktree may have settings that git includes.
  const settings = gitFiles.filter((file) => !isInside(path, file) && !isInside(repository.commonDir, file));
  hideUsersOwn(mounts, repository, [...settings, ...policy.secret, ...policy.hidden.map((one) => resolve(path, one))]);
  hideOtherClients(mounts, clients);
  layOutTemporaryFolders(mounts);
  mountPrivateGit(mounts, repository, join(run, 'git'));
  return mounts;
}

/** Returns the paths that the user's settings open for writing. */
function showWhatItNeeds(
  mounts: Mounts,
  request: SandboxRequest,
  { repository, path, gitDir }: Checkout,
  { run, clients, settings }: { run: string; clients: string[]; settings: GitSettings },
): string[] {
  const { policy } = request;
  const lasting = lastingFolder(gitDir);
  const readable = policy.readable.map((one) => resolve(path, one));
  const writable = policy.writable.map((one) => resolve(path, one));
  const standIn = (file: string, name: string, text: string | undefined): void => {
    if (text === undefined || file.startsWith('/dev/')) return;
    writeFileSync(join(run, name), text, { mode: 0o600 });
    mounts.read(file, join(run, name));
  };
  layOutCaches(mounts, join(lasting, 'caches'), [...readable, ...writable]);
  revealNeeds(mounts, repository, request.command, request.env);
  openClients(mounts, clients, { worktree: path, run, lasting });
  standIn(globalSettingsFile(), 'gitconfig', settings.global);
  standIn(join(userHome(), '.npmrc'), 'npmrc', npmSettings());

  // A link in the worktree may be the worker's, and lead anywhere.
  for (const one of readable) if (!isInside(path, one)) mounts.read(one);
  for (const one of writable) if (!isInside(path, one)) mounts.write(one);
  for (const one of policy.secret) mounts.hide(one);
  for (const one of request.readable ?? []) mounts.read(one);
  for (const one of [path, ...(request.writable ?? [])]) mounts.write(one);
  mountPrivateGit(mounts, repository, join(run, 'git'));
  return writable;
}

function saved(mounts: Mounts, run: string): string {
  const file = join(run, 'mounts');
  writeFileSync(file, `${mounts.options().join('\0')}\0`);
  return file;
}

async function leave(checkout: Checkout, run: string, entry: Entry): Promise<string[]> {
  try {
    if (!entryAt(checkout.path)) return [];
    await coverInnerRepositories(checkout.path, entry.submodules);
    const notices = restoreGuarded(checkout, entry.guards);
    if (!entry.keepsCommits) return notices;
    const answersFolder = await describePrivateGit(checkout, run, entry);
    const guarded = Object.keys(entry.guards);
    const privateGit = join(run, 'git');
    return [...notices, ...(await takeBack({ checkout, start: entry.start, privateGit, answersFolder, guarded }))];
  } catch (error) {
    rethrowBugs(error);
    if (error instanceof Refusal) throw error;
    throw new Refusal('CONFLICT', `Cannot check what a sandbox left in ${checkout.path}: ${error.message}`);
  } finally {
    await deleteFolder(run);
  }
}

/** Resolves to the folder with the answers. */
async function describePrivateGit(
  checkout: Checkout,
  run: string,
  { policy, start, gitFiles }: Entry,
): Promise<string> {
  const answers = mkdtempSync(join(run, 'answers-'));
  const env = { PATH: process.env.PATH, HOME: userHome(), GIT_CONFIG_GLOBAL: '/dev/null' };
  const mounts = basicMounts(checkout, policy, { run, clients: [], gitFiles });
  revealNeeds(mounts, checkout.repository, '', env);
  mounts.write('/run/dibs/answers', answers);
  const words = ['/bin/sh', '-c', describeScript, 'sh', '/run/dibs/answers', start.branch ?? 'HEAD', start.commit];
  const options = ['--unshare-net', '--new-session', '--chdir', checkout.gitDir];
  const failure = await failureOf(bubblewrapCommand(saved(mounts, run), words, options), env, describeTimeoutMs);
  if (failure === undefined) return answers;
  const next = `Its files are in ${checkout.path}, but not its commits. Resume the issue to go on from those`;
  throw new Refusal(
    'CONFLICT',
    `The command broke its sandbox's copy of the git folder. ${next}. Git says: ${failure}`,
  );
}

export async function leaveAbandoned(checkout: Checkout, run: string): Promise<string[]> {
  const entry = reachable(() => readRecord<Entry>(entryFile(run)));
  if (!entry) return deleteFolder(run).then(() => []);
  // Without one, leaving would fail, and take the commits along.
  await requireSandbox();
  return leave({ ...checkout, path: realpathSync(checkout.path) }, run, entry);
}
