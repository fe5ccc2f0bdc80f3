import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync, readlinkSync } from 'node:fs';
import { isInside } from '../files.js';

export interface LiveProcess {
  pid: number;
  parentPid: number;
  name: string;
  /** Tells this process from a later one with the same pid. Opaque. */
  started: string;
}

const unknownStart = 'unknown';
let bootId: string | undefined;
let ownStart: string | undefined;

/** Undefined once the process has ended, even if its parent has not collected it. */
export function describeProcess(pid: number): LiveProcess | undefined {
  if (!Number.isInteger(pid) || pid <= 0) return undefined;
  if (process.platform === 'linux') return fromProc(pid);
  return process.platform === 'win32' ? fromSignal(pid) : fromPs(pid);
}

export type ProcessRef = Pick<LiveProcess, 'pid' | 'started'>;

export function processRef(pid: number = process.pid): ProcessRef {
  return { pid, started: startOf(pid) ?? 'ended' };
}

export function isRunning(ref: ProcessRef | undefined): boolean {
  return ref !== undefined && startOf(ref.pid) === ref.started;
}

/** Without that, as on Windows, `isRunning` tells only that something has the pid, and nothing may be signalled. */
export function hasKnownStart({ started }: ProcessRef): boolean {
  return started !== unknownStart;
}

/** Whether the pid is still that very process. */
export function maySignal(ref: ProcessRef | undefined): ref is ProcessRef {
  return isRunning(ref) && hasKnownStart(ref!);
}

function startOf(pid: number): string | undefined {
  return pid === process.pid ? (ownStart ??= describeProcess(pid)?.started) : describeProcess(pid)?.started;
}

function fromProc(pid: number): LiveProcess | undefined {
  const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  if (!stat) return undefined;
  const nameEnd = stat.lastIndexOf(')');
  const columns = stat.slice(nameEnd + 2).split(' ');
  if (columns[0] === 'Z' || columns[0] === 'X') return undefined;
  bootId ??= attempt(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim());
  const name = stat.slice(stat.indexOf('(') + 1, nameEnd);
  return { pid, parentPid: Number(columns[1]), name, started: `${bootId}/${columns[19]}` };
}

export function fromPs(pid: number): LiveProcess | undefined {
  const columns = ['state=', 'ppid=', 'lstart=', 'comm='].flatMap((column) => ['-o', column]);
  const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
  const { stdout, error } = spawnSync('ps', [...columns, '-p', String(pid)], { encoding: 'utf8', env });
  if (error) return fromSignal(pid);
  const [, state, parent, started, name = ''] = /^\s*(\S+)\s+(\d+)\s+(.+? \d{4})\s+(.*)/.exec(stdout) ?? [];
  return started && !state?.startsWith('Z') ? { pid, parentPid: Number(parent), name, started } : undefined;
}

function fromSignal(pid: number): LiveProcess | undefined {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') return undefined;
  }
  return { pid, parentPid: pid === process.pid ? process.ppid : 0, name: 'process', started: unknownStart };
}

/** This process and those that started it. */
export function ownLineage(): Set<number> {
  const lineage = new Set<number>();
  let next = describeProcess(process.pid);
  while (next && !lineage.has(next.pid)) {
    lineage.add(next.pid);
    next = describeProcess(next.parentPid);
  }
  return lineage;
}

/** The visible processes whose working folder is in `folder`. */
export function processesIn(folder: string): LiveProcess[] {
  return workingFolders().flatMap(([pid, cwd]) => (cwd && isInside(folder, cwd) && describeProcess(pid)) || []);
}

function workingFolders(): [number, string | undefined][] {
  // Windows itself refuses to delete a folder that a process is in.
  if (process.platform === 'win32') return [];
  if (process.platform === 'linux') {
    const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
    return pids.map((pid) => [pid, attempt(() => readlinkSync(`/proc/${pid}/cwd`))]);
  }
  const { stdout } = spawnSync('lsof', ['-w', '-d', 'cwd', '-F', 'pn'], { encoding: 'utf8', timeout: 10_000 });
  return [...(stdout ?? '').matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map(([, pid, cwd]) => [Number(pid), cwd]);
}

/** A process can end, or belong to another user, at any read. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
