import { spawn } from 'node:child_process';
import { environmentOutsideHooks } from '../repository/git.js';

export interface Setup {
  /** A shell command from the user's own flags or local settings, never from the repository or the server. */
  command: string;
  /** Default 15 minutes. */
  timeoutMs?: number;
  /** Its output never reaches this process's standard output, which may carry MCP. */
  onOutput?: (text: string) => void;
  /** Ends the command and its children. They form their own process group, so pass Ctrl-C on through this. */
  signal?: AbortSignal;
}

export interface SetupResult {
  ok: boolean;
  /** Null when it was stopped or could not start. */
  exitCode: number | null;
  outputTail: string;
}

const tailCharacters = 4000;
const drainMs = 200;

export function runSetup(
  setup: Setup,
  cwd: string,
  variables: Record<string, string>,
  onStart: (pid: number) => void,
): Promise<SetupResult> {
  const detached = process.platform !== 'win32';
  const env = { ...environmentOutsideHooks(), ...variables };
  return new Promise((resolve) => {
    const child = spawn(setup.command, { cwd, env, shell: true, detached, stdio: ['ignore', 'pipe', 'pipe'] });
    if (child.pid) onStart(child.pid);
    let outputTail = '';
    const collect = (text: string): void => {
      outputTail = (outputTail + text).slice(-tailCharacters);
      setup.onOutput?.(text);
    };
    const stop = (): void => {
      collect('\nThe setup command was stopped before it finished.\n');
      try {
        if (child.pid) process.kill(detached ? -child.pid : child.pid, 'SIGKILL');
      } catch {
        // It has just ended by itself.
      }
    };
    const timer = setTimeout(stop, setup.timeoutMs ?? 900_000);
    setup.signal?.addEventListener('abort', stop);
    if (setup.signal?.aborted) stop();
    const streams = [child.stdout, child.stderr];
    streams.forEach((stream) => stream.setEncoding('utf8').on('data', collect));
    child.on('error', (error) => collect(error.message));
    // A server that it left in the background would hold the pipes open for ever.
    child.on('exit', () => setTimeout(() => streams.forEach((stream) => stream.destroy()), drainMs).unref());
    child.on('close', (exitCode) => {
      clearTimeout(timer);
      setup.signal?.removeEventListener('abort', stop);
      resolve({ ok: exitCode === 0, exitCode: exitCode !== null && exitCode >= 0 ? exitCode : null, outputTail });
    });
  });
}
