import { setTimeout as pause } from 'node:timers/promises';
import { isClaimLost, keepLease } from '#agent/claims/lease-keeper';
import type { DibsClient } from '#contract/client';
import type { Input } from '#contract/operations';
import { type HoldReason, type JobDetail, jobLimits } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import type { Relation } from '#contract/results';
import type { CommandRunner } from '../commands/command-runner.js';

const reportEveryMs = 1000;
const linesShownOfQuestion = 12;

/** Ends a job by parking its issue for a person. */
export class Hold extends Error {
  constructor(
    readonly reason: HoldReason,
    message: string,
    readonly evidence = '',
  ) {
    super(message);
  }
}

/** Ends a job by saving its work and giving its issue back. The message, if any, says why. */
export class Interruption extends Error {}

/** Ends a job by asking a person. */
export class Question extends Hold {
  constructor(readonly text: string) {
    const lines = text.match(/.+/g) ?? [];
    // Set off, so that none of its lines can pass for the runner's own.
    const end = lines.slice(-linesShownOfQuestion).map((line) => `\n  | ${line}`);
    super('question', `The worker asks:${lines.length > 1 ? end.join('') : ` ${text}`}`);
  }
}

export type GateResult = Pick<Input<'record_gate'>, 'outcome' | 'commit' | 'exitCode' | 'output' | 'notesUpTo'>;

/** A job's line to the queue. */
export class JobClaim {
  /** The arguments of every holder's call. */
  readonly held: { identifier: string; claimToken: string };
  /** Is told, about once a second, the position of a waiting note that is to interrupt the worker. */
  onInterruptingNote: ((position: number) => unknown) | undefined;

  constructor(
    readonly client: DibsClient,
    private readonly commands: CommandRunner,
    claimToken: string,
  ) {
    this.held = { identifier: commands.identifier, claimToken };
  }

  /** Records the result of the step that the job is at. */
  async record({ outcome, commit, exitCode, output = '', notesUpTo }: GateResult): Promise<void> {
    const { step: gate, round, signal } = this.commands;
    const result = { gate, round, outcome, commit, exitCode, output: output.slice(-jobLimits.liveOutputCharacters) };
    await this.client.call('record_gate', { ...this.held, ...result, notesUpTo }, signal);
  }

  /** The job as the queue has it now. Rejects if a person has asked for a stop. */
  async state(): Promise<JobDetail> {
    const { job } = await this.client.call('get_job', { identifier: this.held.identifier }, this.commands.signal);
    if (job!.stopRequested) throw stopped();
    return job!;
  }

  async children(): Promise<Relation[]> {
    const { identifier, signal } = this.commands;
    const { relations } = await this.client.call('get_issue', { identifier, part: 'relations' }, signal);
    return relations.filter(({ type }) => type === 'child');
  }

  async renew(signal: AbortSignal = this.commands.signal): Promise<void> {
    await this.client.call('heartbeat', this.held, signal);
  }

  /** Renews the lease and shows the output until `done` aborts. Calls `end` on a stop or a lost claim. */
  async keepAlive(done: AbortSignal, end: (cause: Error) => void): Promise<void> {
    const lease = keepLease({ client: () => this.client, renew: () => this.renew(done), signal: done });
    await Promise.all([lease.then((lost) => lost && end(lost)), this.showOutput(done, end)]);
  }

  private async showOutput(done: AbortSignal, end: (cause: Error) => void): Promise<void> {
    while (!done.aborted) {
      try {
        const { step, round, transcript } = this.commands;
        const output = transcript.last(jobLimits.liveOutputCharacters);
        const { stopRequested, interruptingNote } = await this.client.call(
          'report_job',
          { ...this.held, step, round, output },
          done,
        );
        if (stopRequested) end(stopped());
        else if (interruptingNote) this.onInterruptingNote?.(interruptingNote);
      } catch (error) {
        if (isClaimLost(error) || (error instanceof Refusal && error.code === 'UNAUTHORIZED')) return end(error);
        // An outage costs no lease, so the job goes on.
      }
      await pause(reportEveryMs, undefined, { signal: done }).catch(() => undefined);
    }
  }
}

function stopped(): Hold {
  return new Hold('stopped', 'A person stopped the job.');
}
