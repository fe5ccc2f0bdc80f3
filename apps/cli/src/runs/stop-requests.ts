import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Refusal } from '#contract/refusal';
import { entryAt } from '#workspace/files';
import { hasKnownStart, isRunning } from '#workspace/worktrees/processes';
import { folderOf, type Run } from './records.js';

type StopSignal = 'SIGTERM' | 'SIGKILL';

const answerPatienceMs = 5000;

const requestOf = (id: string, signal: StopSignal): string => join(folderOf(id), signal);

/** By now its pid may be another program's. Where no start time tells, the run is asked to signal itself. */
export async function signalRun({ id, process: runner }: Run, signal: StopSignal): Promise<void> {
  if (!isRunning(runner)) return;
  if (hasKnownStart(runner)) return void process.kill(runner.pid, signal);
  const request = requestOf(id, signal);
  writeFileSync(request, '');
  for (const giveUpAt = performance.now() + answerPatienceMs; entryAt(request) && isRunning(runner); await pause(50)) {
    if (performance.now() < giveUpAt) continue;
    throw new Refusal(
      'UNAVAILABLE',
      `Run ${id} does not answer, so process ${runner.pid} may be another program by now. If it is not, end it yourself.`,
    );
  }
}

export function obeyStopRequest(id: string): void {
  for (const signal of ['SIGKILL', 'SIGTERM'] as const) {
    if (!entryAt(requestOf(id, signal))) continue;
    rmSync(requestOf(id, signal), { force: true });
    // On Windows a true SIGTERM would end it before it has saved its work.
    if (signal === 'SIGTERM') process.emit(signal);
    else process.kill(process.pid, signal);
  }
}
