import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { Refusal } from '#contract/refusal';
import { readRecord, writeRecord } from '../files.js';
import type { ProcessRef } from './processes.js';

export interface PortRange {
  first: number;
  last: number;
}

/** Kept in the worktree's git folder, so it is never committed, and goes when the worktree goes. */
export interface WorktreeRecord {
  ports: PortRange;
  /** What Dibs made it for. Version 0.1 did not write these. */
  identifier?: string;
  branch?: string;
  /** It holds nothing of anyone's, and may be deleted at any time. */
  isScratch?: boolean;
  /** It is the user's own, and only lent to their claim. */
  borrowed?: boolean;
  /** Git is writing its files. If that was cut short, they are no one's work. */
  unfinished?: boolean;
  /** When Dibs last rewrote its files. What is no newer than that is nobody's activity. */
  rewrittenAtMs?: number;
  /** The user's ignored files are still to be copied. */
  needsFiles?: boolean;
  /** The leader of the setup command's process group, which outlives a killed Dibs. */
  setupProcess?: ProcessRef;
  /** Set when the branch began at a given ref, whose commits are not its own. */
  startCommit?: string;
  setupDone?: boolean;
  /** The ignored files that came from the user's checkout. They are never the work. */
  copied?: string[];
}

const recordIn = (gitDir: string): string => join(gitDir, 'dibs', 'worktree.json');

export function readWorktreeRecord(gitDir: string | undefined): WorktreeRecord | undefined {
  return gitDir ? readRecord<WorktreeRecord>(recordIn(gitDir)) : undefined;
}

export function writeWorktreeRecord(gitDir: string, record: WorktreeRecord): void {
  writeRecord(recordIn(gitDir), record);
}

export function updateWorktreeRecord(gitDir: string, change: Partial<WorktreeRecord>): void {
  const record = readWorktreeRecord(gitDir);
  if (record) writeWorktreeRecord(gitDir, { ...record, ...change });
}

// 20000 to 31999: above the usual development ports, below those that systems hand out.
const lowestPort = 20_000;
const portsPerRange = 20;
const rangeCount = 600;

/** The search starts at a hash of the path, which keeps different repositories mostly apart too. */
export function freePortRange(path: string, worktrees: { gitDir?: string }[]): PortRange {
  const taken = new Set(worktrees.map(({ gitDir }) => readWorktreeRecord(gitDir)?.ports.first));
  const start = createHash('sha256').update(path).digest().readUInt32BE();
  for (let step = 0; step < rangeCount; step++) {
    const first = lowestPort + ((start + step) % rangeCount) * portsPerRange;
    if (!taken.has(first)) return { first, last: first + portsPerRange - 1 };
  }
  throw new Refusal(
    'OVERLOADED',
    `All ${rangeCount} port ranges are taken. Remove finished worktrees with dibs tidy --prune.`,
  );
}
