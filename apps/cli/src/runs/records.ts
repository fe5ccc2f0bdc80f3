import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { homePath } from '#agent/home/home';
import { entryAt, namesIn, readRecord, writeRecord } from '#workspace/files';
import { isRunning } from '#workspace/worktrees/processes';
import { exitCodes } from '../terminal/output.js';

const time = z.iso.datetime();

const runRecord = z.object({
  process: z.object({ pid: z.int(), started: z.string() }),
  project: z.string(),
  repository: z.string(),
  /** Where its jobs keep their logs. */
  jobsFolder: z.string(),
  worker: z.string(),
  /** Its one named issue. */
  issue: z.string().nullable(),
  startedAt: time,
  /** The issues that it works on now. */
  working: z.array(z.string()),
  pausedUntil: time.nullable(),
  issues: z.array(z.looseObject({ identifier: z.string(), outcome: z.string() })),
  budgetReached: z.string().nullable(),
  wasStopped: z.boolean(),
  ended: z.object({ at: time, exitCode: z.int() }).nullable(),
});

/** What a background run says of itself. Only its own process writes it. */
export type RunRecord = z.infer<typeof runRecord>;

/** `died` is an end that the run could not record, as after `kill -9` or a restart of the machine. */
export type RunState = 'running' | 'paused' | 'stopping' | 'finished' | 'stopped' | 'failed' | 'died';

export interface Run extends RunRecord {
  id: string;
  state: RunState;
  isAlive: boolean;
  log: string;
}

const endedRunsKept = 50;

export const folderOf = (id: string): string => homePath('runs', id);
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

/** Writes only a change, which also mends a record that was damaged or deleted. */
export function saveRun(id: string, record: RunRecord): void {
  if (!isDeepStrictEqual(readRunRecord(id), JSON.parse(JSON.stringify(record)))) writeRecord(recordOf(id), record);
}

function readRunRecord(id: string): RunRecord | undefined {
  return runRecord.safeParse(readRecord(recordOf(id))).data;
}

/** Those whose records cannot be read. A run that is just starting has none yet. */
export function damagedRunIds(): string[] {
  return runIds()
    .map(String)
    .filter((id) => entryAt(recordOf(id)) && !readRunRecord(id));
}

/** Oldest first. */
export function listRuns(): Run[] {
  return runIds().flatMap((id) => readRun(String(id)) ?? []);
}

export function readRun(id: string): Run | undefined {
  const first = readRunRecord(id);
  if (!first) return undefined;
  const isAlive = isRunning(first.process);
  // It may have recorded its end since the first read.
  const record = isAlive || first.ended ? first : (readRunRecord(id) ?? first);
  return { id, ...record, state: stateOf(record, isAlive), isAlive, log: logOf(id) };
}

function stateOf({ ended, wasStopped, pausedUntil }: RunRecord, isAlive: boolean): RunState {
  if (ended && ended.exitCode === exitCodes.failed) return 'failed';
  if (ended) return wasStopped ? 'stopped' : 'finished';
  if (!isAlive) return 'died';
  if (wasStopped) return 'stopping';
  return pausedUntil ? 'paused' : 'running';
}
