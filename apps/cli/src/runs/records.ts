import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { homePath } from '#agent/home/home';
import type { Outcome } from '#runner/context';
import type { BudgetEnd } from '#runner/usage/run-budget';
import { namesIn, readRecord, writeRecord } from '#workspace/files';
import { isRunning, type ProcessRef } from '#workspace/worktrees/processes';
import { exitCodes } from '../terminal/output.js';

/** What a background run says of itself. Only its own process writes it. */
export interface RunRecord {
  process: ProcessRef;
  project: string;
  repository: string;
  /** Where its jobs keep their logs. */
  jobsFolder: string;
  worker: string;
  /** Its one named issue. */
  issue: string | null;
  startedAt: string;
  /** The issues that it works on now. */
  working: string[];
  pausedUntil: string | null;
  issues: Omit<Outcome, 'message'>[];
  budgetReached: BudgetEnd['budget'] | null;
  wasStopped: boolean;
  ended: { at: string; exitCode: number } | null;
}

/** `died` is an end that the run could not record, as after `kill -9` or a restart of the machine. */
export type RunState = 'running' | 'paused' | 'stopping' | 'finished' | 'stopped' | 'failed' | 'died';

export interface Run extends RunRecord {
  id: string;
  state: RunState;
  isAlive: boolean;
  log: string;
}

const endedRunsKept = 50;

const folderOf = (id: string): string => homePath('runs', id);
export const logOf = (id: string): string => join(folderOf(id), 'run.log');
const recordOf = (id: string): string => join(folderOf(id), 'run.json');

function runIds(): number[] {
  const ids = namesIn(homePath('runs')).filter((name) => /^[1-9]\d*$/.test(name));
  return ids.map(Number).sort((a, b) => a - b);
}

/** Makes the folder of the next run, and forgets the oldest that have ended. */
export function newRunId(): string {
  mkdirSync(homePath('runs'), { recursive: true, mode: 0o700 });
  const ended = listRuns().filter(({ isAlive }) => !isAlive);
  for (const { id } of ended.slice(0, -endedRunsKept)) forgetRun(id);
  for (let id = (runIds().at(-1) ?? 0) + 1; ; id++) {
    // Another terminal may have taken this number a moment ago.
    if (mkdirSync(folderOf(String(id)), { recursive: true, mode: 0o700 })) return String(id);
  }
}

export function forgetRun(id: string): void {
  rmSync(folderOf(id), { recursive: true, force: true });
}

export function saveRun(id: string, record: RunRecord): void {
  writeRecord(recordOf(id), record);
}

/** Oldest first. */
export function listRuns(): Run[] {
  return runIds().flatMap((id) => readRun(String(id)) ?? []);
}

export function readRun(id: string): Run | undefined {
  const first = readRecord<RunRecord>(recordOf(id));
  if (!first?.process) return undefined;
  const isAlive = isRunning(first.process);
  // It may have recorded its end since the first read.
  const record = isAlive || first.ended ? first : (readRecord<RunRecord>(recordOf(id)) ?? first);
  return { id, ...record, state: stateOf(record, isAlive), isAlive, log: logOf(id) };
}

function stateOf({ ended, wasStopped, pausedUntil }: RunRecord, isAlive: boolean): RunState {
  if (ended && ended.exitCode === exitCodes.failed) return 'failed';
  if (ended) return wasStopped ? 'stopped' : 'finished';
  if (!isAlive) return 'died';
  if (wasStopped) return 'stopping';
  return pausedUntil ? 'paused' : 'running';
}
