import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Refusal } from '#contract/refusal';

export type EnvironmentChange = (env: NodeJS.ProcessEnv) => NodeJS.ProcessEnv;

export interface GitOptions {
  input?: string | Buffer;
  /** `latin1` keeps every byte of a file name that is not UTF-8. */
  encoding?: 'utf8' | 'latin1';
  /** For calls that reach a remote: no prompt can appear, and git and its children end after this long. */
  networkTimeoutMs?: number;
  /** Ends a call that reaches a remote early. */
  signal?: AbortSignal;
  /** For a short write to what the user shares: git finishes it even if this process's group is killed. It gives no `stdout`. */
  outlivesCaller?: boolean;
  /** `folder` may lie anywhere in a checkout. Otherwise it is the top, and git never looks above it. */
  searchesUpward?: boolean;
  /** An index to use in place of the checkout's own. */
  indexFile?: string;
  /** For a call that is made as somebody else than the user. */
  environment?: EnvironmentChange;
}

export interface GitResult {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** Git sets these for hooks, and they would point every call at the hook's repository and index. */
const locationVariables = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|\w+_PATHSPECS)$/;
const keyVariables = /^DIBS_(KEY|SESSION|CLAIM_TOKEN|SECRETS_KEY)$/;
export const noPrompts = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
};

/** A hook may come from the branch under test, and Dibs takes no command from there. */
export const withoutHooks = ['-c', 'core.hooksPath=/dev/null'];

export function environmentOutsideHooks(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !locationVariables.test(name)));
}

/** For whatever may run an issue's code, which must not be able to speak as this process. */
export function environmentWithoutKeys(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(environmentOutsideHooks()).filter(([name]) => !keyVariables.test(name)));
}

/** Uses plain `spawn`: every CLI command loads this file, and importing `execa` takes about 100 ms of CPU time. */
export function tryGit(folder: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  const { input, encoding = 'utf8', networkTimeoutMs, signal } = options;
  if ([folder, ...args].some((word) => word.includes('\0'))) {
    return Promise.resolve({ ok: false, stdout: '', stderr: 'a name holds a NUL character' });
  }
  // Its own session has no terminal for ssh to prompt on, and can be ended as a group.
  const detached = networkTimeoutMs !== undefined && process.platform !== 'win32';
  // A worktree that has lost its link must not lead git to a checkout above it.
  const ceiling = options.searchesUpward ? {} : { GIT_CEILING_DIRECTORIES: dirname(folder) };
  const index = options.indexFile ? { GIT_INDEX_FILE: options.indexFile } : {};
  // A pre-push hook often runs the tests.
  const inherited = networkTimeoutMs === undefined ? environmentOutsideHooks() : environmentWithoutKeys();
  const env = {
    ...(options.environment?.(inherited) ?? inherited),
    ...noPrompts,
    ...ceiling,
    ...index,
    GIT_OPTIONAL_LOCKS: '0',
    LC_ALL: 'C',
  };
  if (options.outlivesCaller && process.platform !== 'win32') return runApart(['-C', folder, ...args], env);
  return new Promise((resolve, reject) => {
    const child = spawn('git', ['-C', folder, ...args], { env, detached, windowsHide: true });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    const giveUp = (): void => {
      try {
        if (child.pid) process.kill(detached ? -child.pid : child.pid, 'SIGTERM');
      } catch {
        // It has just ended by itself.
      }
      child.stdout.destroy();
      child.stderr.destroy();
      resolve({ ok: false, stdout: '', stderr: `no answer within ${networkTimeoutMs} ms` });
    };
    const timer = networkTimeoutMs === undefined ? undefined : setTimeout(giveUp, networkTimeoutMs);
    signal?.addEventListener('abort', giveUp);
    if (signal?.aborted) giveUp();
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    // Git may exit before reading its input; the exit code tells.
    child.stdin.on('error', () => undefined).end(input);
    child.on('error', (error) => {
      clearTimeout(timer);
      reject(cannotRun(error));
    });
    child.on('close', (exitCode) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      resolve({
        ok: exitCode === 0,
        stdout: Buffer.concat(stdout).toString(encoding),
        stderr: Buffer.concat(stderr).toString().trim().slice(-2000),
      });
    });
  });
}

/** Git complains into a file here, since a line of progress on a pipe with no reader would end it. */
async function runApart(args: string[], env: NodeJS.ProcessEnv): Promise<GitResult> {
  const file = join(tmpdir(), `dibs-git-${randomUUID()}`);
  const descriptor = openSync(file, 'wx+', 0o600);
  try {
    rmSync(file);
    const child = spawn('git', args, { env, detached: true, stdio: ['ignore', 'ignore', descriptor] });
    const exitCode = await new Promise((resolve, reject) => {
      child.on('exit', resolve).on('error', (error) => reject(cannotRun(error)));
    });
    const start = Buffer.alloc(2000);
    const length = readSync(descriptor, start, 0, start.length, 0);
    return { ok: exitCode === 0, stdout: '', stderr: start.toString('utf8', 0, length).trim() };
  } finally {
    closeSync(descriptor);
  }
}

function cannotRun({ message }: Error): Refusal {
  return new Refusal('UNAVAILABLE', `Cannot run git (${message}). Install it and put it on the PATH.`);
}

/** Git's output, or a refusal that carries git's own explanation. */
export async function git(folder: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(folder, args, options);
  if (ok) return stdout;
  const command = args.find((word) => /^[a-z-]+$/.test(word) && !word.startsWith('-'));
  throw new Refusal('CONFLICT', `git ${command} failed in ${folder}. Mend this and try again: ${stderr}`);
}

/** A one-line answer, or undefined where git has none. */
export async function askGit(folder: string, args: readonly string[]): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(folder, args);
  return (ok && stdout.replace(/\n$/, '')) || undefined;
}

/** The entries of a listing that git separates with NUL characters. */
export async function listGit(folder: string, args: readonly string[], options?: GitOptions): Promise<string[]> {
  return fields(await git(folder, args, options), '\0');
}

export function fields(output: string, separator: '\n' | '\0'): string[] {
  return output.split(separator).filter(Boolean);
}

/** `git rev-list` for any number of revisions. One that git no longer has is left out. */
export async function revisions(folder: string, revs: string[], ...options: string[]): Promise<string[]> {
  const input = revs.map((rev) => `${rev}\n`).join('');
  return fields(await git(folder, ['rev-list', '--ignore-missing', '--stdin', ...options, '--'], { input }), '\n');
}
