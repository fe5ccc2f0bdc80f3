import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { Refusal } from '#contract/refusal';
import { shellWords } from '../shell-words.js';

/** Without capabilities, root too cannot undo a mount. Whatever is left in the process namespace ends with it. */
const isolation = ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL', '--die-with-parent'];

function refuse(text: string): never {
  throw new Refusal('UNAVAILABLE', `There is no sandbox here. ${text}`);
}

/** Never through a relative folder on the PATH, which would lie in the worktree. */
function requireProgram(): string {
  const places = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'bwrap'));
  return (
    places.find((path) => isAbsolute(path) && existsSync(path)) ??
    refuse('It needs bubblewrap, and bwrap is not on the PATH. Install it, as with: sudo apt install bubblewrap')
  );
}

/**
 * A shell command that runs `words` inside. `mountsFile` has bubblewrap's options, which may be too long for a command.
 * Bubblewrap would end at SIGTERM and take the command with it, so only the command gets that signal.
 */
export function bubblewrapCommand(mountsFile: string, words: string[], options: string[] = []): string {
  const inside = ['env', '--default-signal=TERM', ...words];
  const command = shellWords([requireProgram(), ...isolation, '--args', '4', ...options, '--', ...inside]);
  return `trap '' TERM; exec 4<${shellWords([mountsFile])}; exec ${command}`;
}

/** Resolves to the complaint of a shell command that failed. */
export function failureOf(command: string, env: NodeJS.ProcessEnv, timeout: number): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile('/bin/sh', ['-c', command], { env, timeout, killSignal: 'SIGKILL' }, (error, _, stderr) =>
      resolve(error ? stderr.trim().slice(-1000) || `it ended with ${error.code ?? error.signal}` : undefined),
    ).stdin?.end();
  });
}

let works = false;

/** Refuses unless a command really runs in a sandbox here. */
export async function requireSandbox(platform: string = process.platform): Promise<void> {
  if (platform !== 'linux')
    refuse('It needs Linux. Run Dibs in a Linux virtual machine, or without a sandbox with --no-sandbox.');
  if (works) return;
  const mounts = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];
  const trial = bubblewrapCommand('/dev/null', ['/bin/sh', '-c', ':'], mounts);
  const failure = await failureOf(trial, process.env, 60_000);
  works = failure === undefined;
  if (failure === undefined) return;
  if (failure.includes('default-signal')) refuse('It needs env from GNU coreutils 8.31 or later. Install that.');
  refuse(
    `Bubblewrap cannot start: ${failure}\nAllow it user namespaces: see the sysctl settings user.max_user_namespaces ` +
      "and kernel.apparmor_restrict_unprivileged_userns, or your container's security options.",
  );
}
