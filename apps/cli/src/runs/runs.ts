import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as pause } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { connectForIssue, type ProjectOptions } from '#agent/connection';
import { quoted, Refusal } from '#contract/refusal';
import { entryAt, readIfPresent } from '#workspace/files';
import { isRunning } from '#workspace/worktrees/processes';
import { type OutputOptions, printResult, printWarnings, safeText } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { damagedRunIds, listRuns, logOf, readRun, type Run } from './records.js';
import { signalRun } from './stop-requests.js';

const pollMs = 200;
const stopPatienceMs = 60_000;

const localTime = (time: string): string => new Date(time).toLocaleString('sv-SE').slice(0, -':00'.length);

export function runForJson(run: Run): object {
  const { id, state, project, repository, worker, issue, startedAt, working, pausedUntil, issues, log } = run;
  const end = {
    budgetReached: run.budgetReached,
    endedAt: run.ended?.at ?? null,
    exitCode: run.ended?.exitCode ?? null,
  };
  const facts = { project, repository, worker, issue, startedAt, working, pausedUntil, issues };
  return { id, state, pid: run.process.pid, ...facts, ...end, log };
}

export async function list(options: OutputOptions): Promise<void> {
  const runs = listRuns();
  printWarnings(damagedRunIds().map(damageInWords));
  const rows = runs.map((run) => [
    run.id,
    run.state,
    localTime(run.startedAt),
    run.project,
    run.worker,
    progressOf(run),
  ]);
  printResult(options, { runs: runs.map(runForJson) }, () =>
    runs.length > 0
      ? table(['ID', 'STATE', 'STARTED', 'PROJECT', 'WORKER', 'WORK'], rows)
      : 'No background runs. Start one with dibs run --background.',
  );
}

const damageInWords = (id: string): string =>
  `The record of run ${id} is damaged. Its log is ${logOf(id)}; delete that folder to forget the run.`;

function progressOf({ issues, working, pausedUntil, budgetReached, isAlive }: Run): string {
  const kinds = [...new Set(issues.map(({ outcome }) => outcome))];
  const parts = [
    working.length > 0 && `${isAlive ? 'on' : 'was on'} ${working.join(' ')}`,
    isAlive && pausedUntil && `at a usage limit until ${localTime(pausedUntil)}`,
    ...kinds.map((kind) => `${issues.filter(({ outcome }) => outcome === kind).length} ${kind.replace('-', ' ')}`),
    budgetReached && `reached --max-${budgetReached}`,
  ];
  return parts.filter(Boolean).join(', ') || '-';
}

function requireRun(id: string): Run {
  const run = listRuns().find((one) => one.id === id.trim());
  if (run) return run;
  if (damagedRunIds().includes(id.trim())) throw new Refusal('INVALID', damageInWords(id.trim()));
  throw new Refusal('NOT_FOUND', `There is no run ${quoted(id)} on this machine. dibs runs lists them.`);
}

/** A run's own log, or for an issue's identifier what that issue's commands printed. */
function findLog(id: string): { run: Run; path: string } {
  if (!/^[a-z][a-z\d]*-\d+$/i.test(id)) return { run: requireRun(id), path: requireRun(id).log };
  const identifier = id.toUpperCase();
  const logs = listRuns().map((run) => ({ run, path: join(run.jobsFolder, 'issues', id.toLowerCase(), 'job.log') }));
  const found =
    logs.findLast(({ run }) => run.working.includes(identifier)) ?? logs.findLast(({ path }) => entryAt(path));
  if (found) return found;
  throw new Refusal('NOT_FOUND', `No background run on this machine has worked on ${identifier}. See dibs runs.`);
}

export async function logs(id: string, options: OutputOptions & { follow?: boolean }): Promise<void> {
  const { run, path } = findLog(id);
  const earlierPart = readIfPresent(`${path}.1`) ?? '';
  if (options.json)
    return printResult(options, { id: run.id, path, log: earlierPart + (readIfPresent(path) ?? '') }, () => '');
  const decoder = new StringDecoder();
  const show = (text: string): unknown => process.stdout.write(safeText(stripVTControlCharacters(text)));
  show(earlierPart);
  let start = 0;
  for (let isLast = false; !isLast;) {
    isLast = !options.follow || !isRunning(run.process);
    const size = entryAt(path)?.size ?? 0;
    // A job's log begins a new part when it is full.
    if (size < start) start = 0;
    for await (const chunk of size > start ? createReadStream(path, { start }) : []) {
      start += (chunk as Buffer).length;
      show(decoder.write(chunk as Buffer));
    }
    if (!isLast) await pause(pollMs);
  }
}

export async function stop(
  id: string | undefined,
  options: OutputOptions & { all?: boolean; force?: boolean },
): Promise<void> {
  if (id !== undefined && options.all) throw new Refusal('INVALID', 'Give the id of a run or --all, not both.');
  const runs = id === undefined ? listRuns().filter(({ isAlive }) => isAlive) : [requireRun(id)];
  if (runs.length > 1 && !options.all)
    throw new Refusal('INVALID', `Runs ${runs.map((run) => run.id).join(', ')} are going. Name one, or add --all.`);
  for (const run of runs) {
    try {
      await signalRun(run, options.force ? 'SIGKILL' : 'SIGTERM');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }
  const giveUpAt = performance.now() + stopPatienceMs;
  for (const run of runs) {
    while (isRunning(run.process)) {
      if (performance.now() > giveUpAt)
        throw new Refusal(
          'UNAVAILABLE',
          `Run ${run.id} is still saving its work. Wait, or end it at once with --force.`,
        );
      await pause(pollMs);
    }
  }
  const ended = runs.map((run) => readRun(run.id) ?? run);
  const lines = ended.map((run, index) =>
    runs[index]!.isAlive ? `Run ${run.id} has stopped: ${progressOf(run)}` : `Run ${run.id} had already ended.`,
  );
  printResult(options, { runs: ended.map(runForJson) }, () => lines.join('\n') || 'No run is going.');
}

export async function steer(
  identifier: string,
  note: string,
  options: OutputOptions & ProjectOptions & { interrupt?: boolean },
): Promise<void> {
  const client = await connectForIssue(options, identifier);
  const result = await client.call('steer_job', { identifier, note, interrupt: options.interrupt });
  const { job } = result;
  printResult(options, result, () =>
    options.interrupt && job.state === 'running'
      ? `The worker of ${job.identifier} is interrupted if it is at work, and goes on with your note.`
      : `The next round of ${job.identifier} gets your note.`,
  );
}
