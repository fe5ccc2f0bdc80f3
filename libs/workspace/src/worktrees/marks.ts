import { randomInt, randomUUID } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Refusal } from '#contract/refusal';
import { entryAt, readRecord, writeRecord } from '../files.js';
import type { Repository } from '../repository/repository.js';
import { describeProcess } from './processes.js';

export interface Occupant {
  pid: number;
  /** For messages: "dibs mcp", "dibs next --shell". */
  label: string;
}

interface Mark extends Occupant {
  started: string;
}

export function writeMark(folder: string, name: string, { pid, label }: Occupant): void {
  const live = describeProcess(pid);
  if (!live) throw new Refusal('INVALID', `Process ${pid} is not running. Give the id of a live process.`);
  writeRecord(join(folder, `${name}.json`), { pid, label, started: live.started } satisfies Mark);
}

export function eraseMark(folder: string, name: string): void {
  rmSync(join(folder, `${name}.json`), { force: true });
}

/** A mark lasts as long as its process, so a crash or a reboot leaves nothing to clear by hand. */
export function liveMarks(folder: string): Occupant[] {
  const files = entryAt(folder) ? readdirSync(folder).filter((file) => file.endsWith('.json')) : [];
  return files.flatMap((file) => {
    const mark = readRecord<Mark>(join(folder, file));
    if (!mark) return [];
    if (describeProcess(mark.pid)?.started === mark.started) return [{ pid: mark.pid, label: mark.label }];
    rmSync(join(folder, file), { force: true });
    return [];
  });
}

export function describeOccupants(occupants: Occupant[]): string {
  return occupants.map(({ label, pid }) => `${JSON.stringify(label)} (process ${pid})`).join(', ');
}

export interface LockOptions {
  /** Without it, the wait ends only with the holder or the signal. */
  maxWaitMs?: number;
  signal?: AbortSignal;
}

/**
 * Runs `work` alone among all that use this folder. Each contender leaves a mark, and proceeds only if it then sees
 * no other, so a dead holder's lock never has to be broken.
 */
export async function withMarkLock<T>(
  folder: string,
  work: () => Promise<T> | T,
  { maxWaitMs = Infinity, signal }: LockOptions = {},
): Promise<T> {
  const name = randomUUID();
  const deadline = Date.now() + maxWaitMs;
  for (let patienceMs = 20; ; patienceMs = Math.min(2 * patienceMs, 200)) {
    signal?.throwIfAborted();
    const holders = liveMarks(folder);
    if (holders.length === 0) {
      writeMark(folder, name, { pid: process.pid, label: 'dibs' });
      try {
        // Two that saw no mark both see two now, and both step back.
        if (liveMarks(folder).length === 1) return await work();
      } finally {
        eraseMark(folder, name);
      }
    } else if (Date.now() > deadline) {
      throw new Refusal(
        'UNAVAILABLE',
        `${describeOccupants(holders)} is still changing this repository's worktrees. Let it finish, or end it.`,
      );
    }
    await pause(randomInt(5, patienceMs));
  }
}

/** Runs `work` while no other Dibs process adds or removes a worktree of this repository. */
export function withWorktreeLock<T>(repository: Repository, work: () => Promise<T>): Promise<T> {
  return withMarkLock(join(repository.commonDir, 'dibs', 'lock'), work, { maxWaitMs: 300_000 });
}
