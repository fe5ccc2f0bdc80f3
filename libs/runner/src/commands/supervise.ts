import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { maySignal, type ProcessRef, processRef } from '#workspace/worktrees/processes';

export interface Launch {
  /** A shell command from the user's flags or local settings. Nothing else is ever put into it. */
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string;
  timeoutMs: number;
  maxOutputBytes: number;
  signal: AbortSignal;
  /** What it is ended with first. Default: SIGTERM. */
  stopSignal?: NodeJS.Signals;
  onOutput: (text: string, stream: 'stdout' | 'stderr') => void;
  /** Turns what it prints into what counts as its output. Without `text`, the stream has ended. */
  decode?: (stream: 'stdout' | 'stderr', text?: string) => string;
  /** Gets the leader of its process group. */
  onStart?: (leader: ProcessRef) => void;
}

export type Fault = 'timed-out' | 'output-flood' | 'command-missing';

export interface Exit {
  /** Absent when a signal ended it. */
  exitCode?: number;
  fault?: Fault;
}

const graceMs = 3000;
const drainMs = 2000;

/** Descriptor 3 closes when the runner dies, however it dies. A watcher in the group then ends the group. */
const withWatcher = `(trap '' TERM; read -r _ <&3; kill -KILL 0) </dev/null >/dev/null 2>&1 &
exec /bin/sh -c "$1" 3<&-`;

/** Runs a command in a process group of its own, of which nothing is left afterwards. */
export function supervise(launch: Launch): Promise<Exit> {
  const { cwd, env, signal } = launch;
  if (signal.aborted) return Promise.resolve({});
  return new Promise((resolve) => {
    const stdio = ['pipe', 'pipe', 'pipe', 'pipe'] as const;
    const child = spawn('/bin/sh', ['-c', withWatcher, 'dibs', launch.command], {
      cwd,
      env,
      detached: true,
      stdio: [...stdio],
    });
    const timers: NodeJS.Timeout[] = [];
    let [fault, isEnding, bytes]: [Fault | undefined, boolean, number] = [undefined, false, 0];
    const end = (cause?: Fault): void => {
      if (isEnding) return;
      fault = cause;
      isEnding = true;
      signalGroup(child.pid, launch.stopSignal ?? 'SIGTERM');
      timers.push(setTimeout(() => signalGroup(child.pid, 'SIGKILL'), graceMs));
    };
    const abort = (): void => end();
    timers.push(setTimeout(() => end('timed-out'), launch.timeoutMs));
    signal.addEventListener('abort', abort);

    for (const stream of ['stdout', 'stderr'] as const) {
      const take = (printed?: string): void => {
        const text = launch.decode?.(stream, printed) ?? printed ?? '';
        bytes += Buffer.byteLength(text);
        if (bytes > launch.maxOutputBytes) end('output-flood');
        else if (text) launch.onOutput(text, stream);
      };
      child[stream].setEncoding('utf8').on('data', take).on('end', take);
    }
    (child.stdio[3] as Readable).on('error', () => undefined).resume();
    // It need not read its input.
    child.stdin.on('error', () => undefined).end(launch.input);
    child.on('error', (error) => launch.onOutput(`Cannot start a shell in ${cwd}: ${error.message}\n`, 'stderr'));
    child.on('exit', () => {
      isEnding = true;
      signalGroup(child.pid, 'SIGKILL');
      // A process that left the group could hold the pipes open for ever.
      timers.push(setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), drainMs));
    });
    child.on('close', (code) => {
      timers.forEach(clearTimeout);
      signal.removeEventListener('abort', abort);
      if (bytes > launch.maxOutputBytes) fault ??= 'output-flood';
      if (code === 126 || code === 127) fault ??= 'command-missing';
      resolve({ exitCode: code ?? undefined, fault });
    });
    if (child.pid) launch.onStart?.(processRef(child.pid));
  });
}

/** Ends a dead runner's command, if that pid is still the same process. */
export function endGroup(leader: ProcessRef | undefined): void {
  if (maySignal(leader)) signalGroup(leader.pid, 'SIGKILL');
}

function signalGroup(leader: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (leader) process.kill(-leader, signal);
  } catch {
    // Nothing is left of it.
  }
}
