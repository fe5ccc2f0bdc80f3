import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { spawnDetached } from '#agent/detached';
import { Refusal } from '#contract/refusal';
import type { Outcome, RunnerContext } from '#runner/context';
import type { Runner } from '#runner/runner';
import { processRef } from '#workspace/worktrees/processes';
import { exitCodes, type OutputOptions, printResult } from '../terminal/output.js';
import { forgetRun, logOf, newRunId, readRun, type RunRecord, saveRun } from './records.js';
import { runForJson } from './runs.js';
import { obeyStopRequest } from './stop-requests.js';

const idVariable = 'DIBS_BACKGROUND_RUN';
const updateEveryMs = 1000;

/** The id that this process has as a background run. Its commands do not inherit it. */
export function takeBackgroundId(): string | undefined {
  const id = process.env[idVariable];
  delete process.env[idVariable];
  return process.send && id;
}

/** Runs this same command without a terminal. Whatever that says until it is under way is told here, as is a fault. */
export async function startInBackground(options: OutputOptions): Promise<void> {
  const id = newRunId();
  const env = { ...process.env, [idVariable]: id };
  const child = await spawnDetached(process.argv.slice(1), {
    cwd: process.cwd(),
    env,
    log: logOf(id),
    hasChannel: true,
  });
  const start = await new Promise<{ said: number } | { exitCode: number }>((resolve) => {
    child.once('message', (said) => resolve({ said: Number(said) }));
    child.once('close', (code) => resolve({ exitCode: code ?? exitCodes.failed }));
  });
  if (child.connected) child.disconnect();
  child.unref();
  const log = readFileSync(logOf(id));
  if ('exitCode' in start) {
    process.stderr.write(log);
    process.exitCode = start.exitCode;
    return forgetRun(id);
  }
  process.stderr.write(log.subarray(0, start.said));
  printResult(
    options,
    runForJson(readRun(id)!),
    () =>
      `Run ${id} goes on in the background.\nFollow it: dibs runs logs ${id} --follow\nStop it:   dibs runs stop ${id}`,
  );
}

/** In a terminal, a missing program is seen at once. In the background it would be found the next morning. */
export function requireProgram(role: string, command: string | undefined): void {
  // A relative path is in the worktree, which does not exist yet.
  const program = /^(\/[\w./+-]+|\w[\w.+-]*)(?=\s|$)/.exec(command ?? '')?.[1];
  if (program && spawnSync('/bin/sh', ['-c', 'command -v "$0"', program]).status !== 0)
    throw new Refusal('INVALID', `The ${role} ${program} was not found. Install it, or put it on the PATH.`);
}

/** Keeps the record of the background run that this process is. */
export class BackgroundRun {
  private wasStopped = false;
  private readonly startedAt = new Date().toISOString();

  constructor(
    private readonly id: string,
    private readonly context: RunnerContext,
    private readonly runner: Runner,
    private readonly facts: { worker: string; issue: string | undefined; outcomes: Map<string, Outcome> },
  ) {
    saveRun(id, this.record());
    setInterval(() => this.update(), updateEveryMs).unref();
    setInterval(() => obeyStopRequest(id), updateEveryMs).unref();
    process.on('exit', (exitCode) => this.update({ at: new Date().toISOString(), exitCode }));
  }

  /** Lets the terminal go, and tells it how much of the log to show. */
  underWay(): void {
    if (!process.connected) return;
    this.update();
    process.send!(readFileSync(logOf(this.id)).length, () => undefined);
  }

  stopping(): void {
    this.wasStopped = true;
    this.update();
  }

  private update(ended: RunRecord['ended'] = null): void {
    try {
      saveRun(this.id, { ...this.record(), ended });
    } catch {
      // A full disk costs the listing, not the run.
    }
  }

  private record(): RunRecord {
    const { context, runner, startedAt, wasStopped } = this;
    const { worker, issue = null, outcomes } = this.facts;
    const pausedUntil = runner.providers.pausedUntil();
    return {
      process: processRef(),
      project: context.client.options.project!,
      repository: context.repository.mainCheckout,
      jobsFolder: context.folder,
      worker,
      issue,
      startedAt,
      working: [...runner.jobs].map(({ order }) => order.issue.identifier),
      pausedUntil: pausedUntil ? new Date(pausedUntil).toISOString() : null,
      issues: [...outcomes.values()].map(({ message, ...outcome }) => outcome),
      budgetReached: runner.budget.end?.budget ?? null,
      wasStopped,
      ended: null,
    };
  }
}
