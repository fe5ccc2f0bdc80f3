import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type GateName, jobLimits } from '#contract/operations/jobs';
import { requireIdentifier } from '#workspace/worktrees/issue-names';
import type { ProcessRef } from '#workspace/worktrees/processes';
import type { RunnerContext } from '../context.js';
import { superviseWithDatabase } from '../databases/with-database.js';
import type { JobAccess } from '../org/job-access.js';
import { commandEnvironment, secretsInEnvironment } from './environment.js';
import { inSandbox } from './sandboxing.js';
import { type Exit, type Fault, type Launch, supervise } from './supervise.js';
import { Tail, Transcript } from './transcript.js';

/** A folder in which commands run, and the variables that describe it. */
export interface Place {
  path: string;
  env: Record<string, string>;
  /** It holds sandboxed work, which may be another issue's. */
  isSandboxed?: boolean;
}

export interface Ran extends Exit {
  ok: boolean;
  /** The end of all that it printed, and of its standard output alone. */
  output: string;
  stdout: string;
}

/** For the run of a worker or a reviewer. */
export interface Watch extends Pick<Launch, 'decode' | 'stopSignal'> {
  /** Ends this command, and not the job. */
  cut?: AbortSignal;
  /** Its last words, which then stand for its standard output. */
  answer?: () => string | undefined;
}

/** Runs one issue's commands, and keeps their log and scratch folder. */
export class CommandRunner {
  readonly transcript: Transcript;
  step: GateName = 'setup';
  round = 0;
  /** Set for a job under an org chart. */
  access: JobAccess | undefined;
  /** Private to the user. */
  readonly folder: string;
  readonly scratch: string;
  private readonly secrets: string[];

  constructor(
    private readonly context: RunnerContext,
    readonly identifier: string,
    readonly signal: AbortSignal,
    private readonly claim: { token?: string; onStart?: (leader: ProcessRef) => void } = {},
  ) {
    this.folder = join(context.folder, 'issues', requireIdentifier(identifier).identifier.toLowerCase());
    this.secrets = [context.client.options.key, ...(claim.token ? [claim.token] : [])];
    this.transcript = new Transcript(join(this.folder, 'job.log'), [...this.secrets, ...secretsInEnvironment()]);
    this.scratch = join(this.folder, 'scratch');
  }

  enter(step: GateName): void {
    this.step = step;
    this.transcript.add(`\n--- ${step}${this.round > 0 ? `, round ${this.round}` : ''} ---\n`);
  }

  /** Rejects with the signal's reason once that has aborted. */
  async run(
    command: string,
    place: Place,
    input?: string,
    { cut, answer, decode, stopSignal }: Watch = {},
  ): Promise<Ran> {
    const { timeoutSeconds, maxOutputBytes } = this.context.options;
    const { access } = this;
    const withAccess = await access?.environmentAt(this.step, place.path);
    const masked = [...this.secrets, ...secretsInEnvironment()];
    const all = new Tail(masked);
    let stdout = new Tail(masked);
    const own = { DIBS_SCRATCH: this.scratch, DIBS_STEP: this.step, DIBS_ROUND: String(this.round) };
    const session = `${this.step}-${this.identifier.toLowerCase()}-${process.pid}-${this.round}`;
    mkdirSync(this.scratch, { recursive: true });
    const env = commandEnvironment(this.secrets, { ...place.env, ...own, PWD: place.path, DIBS_SESSION: session });
    const masks = access && { stdout: access.mask(), stderr: access.mask() };
    const keep: Launch['onOutput'] = (text, stream) => {
      for (const tail of [all, this.transcript, ...(stream === 'stdout' ? [stdout] : [])]) tail.add(text);
    };
    const launch: Launch = {
      command,
      input,
      cwd: place.path,
      env: withAccess?.(env) ?? env,
      timeoutMs: timeoutSeconds * 1000,
      maxOutputBytes,
      signal: cut ? AbortSignal.any([this.signal, cut]) : this.signal,
      decode,
      stopSignal,
      onStart: this.claim.onStart,
      onOutput: (text, stream) => keep(masks?.[stream].next(text) ?? text, stream),
    };
    const step = {
      identifier: this.identifier,
      folder: this.folder,
      writable: [this.scratch],
      isSandboxed: place.isSandboxed,
      isAgent: this.step === 'work' || this.step === 'review',
      keepsCommits: this.step === 'work',
    };
    const exit = await inSandbox(this.context, step, launch, (boxed) => this.supervise(boxed));
    for (const stream of masks ? (['stdout', 'stderr'] as const) : []) keep(masks![stream].rest(), stream);
    this.signal.throwIfAborted();
    const lastWords = answer?.();
    if (lastWords !== undefined) stdout = new Tail(masked, masks?.stdout.hide(lastWords) ?? lastWords);
    const [output, printed] = [all, stdout].map((tail) => tail.last(jobLimits.liveOutputCharacters));
    return { ...exit, ok: exit.exitCode === 0 && !exit.fault, output: output!, stdout: printed! };
  }

  /** Whatever may run the tests gets a fresh database. */
  private supervise(launch: Launch): Promise<Exit> {
    if (this.step === 'review' || this.step === 'deliver') return supervise(launch);
    const { identifier, scratch } = this;
    return superviseWithDatabase(launch, { checkout: this.context.repository.mainCheckout, identifier, scratch });
  }

  /** Completes a sentence about the command. */
  faultInWords(fault: Fault): string {
    const { timeoutSeconds, maxOutputBytes } = this.context.options;
    if (fault === 'timed-out') return `did not end within ${timeoutSeconds} s (--timeout)`;
    if (fault === 'output-flood') return `printed more than ${maxOutputBytes / 2 ** 20} MiB (--max-output)`;
    return 'could not be started, or names a program that is missing';
  }

  clearScratch(): void {
    rmSync(this.scratch, { recursive: true, force: true });
  }
}
