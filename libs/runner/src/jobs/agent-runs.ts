import { randomUUID } from 'node:crypto';
import { jobLimits } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import type { CommandRunner, Place, Ran } from '../commands/command-runner.js';
import type { Agent } from '../commands/presets.js';
import { sandboxOf } from '../commands/sandboxing.js';
import { testCommandsFor } from '../commands/test-command.js';
import type { RunnerContext } from '../context.js';
import type { ProviderLimits } from '../usage/provider-limits.js';
import { type Report, sum, type Usage } from '../usage/report.js';
import type { Meter, RunBudget } from '../usage/run-budget.js';
import { resumedAfterLimit, resumedAfterNote, resumedAfterShare } from './briefs.js';
import { Interruption, type JobClaim } from './claim.js';

/** What all the jobs of one run share. */
export interface Allowance {
  budget: RunBudget;
  providers: ProviderLimits;
  /** The conversations, by worker and issue, whose issues went back to the queue at a usage limit. Absent where none may. */
  givenBack?: Map<string, Conversation>;
}

/** A worker's conversation. */
export interface Conversation {
  id: string;
  /** Whether the agent is known to have one of this id. */
  isKnown: boolean;
  counted: Usage;
}

interface Task {
  agent: Agent;
  place: Place;
  brief: string;
  /** For a worker. */
  work?: {
    /** The position of the last steering note in the brief. */
    notesUpTo: number;
    /** Commits what there is. */
    save: () => Promise<unknown>;
  };
}

interface Attempt {
  ran: Ran;
  report: Report | undefined;
  /** It was ended before it had finished. */
  isCut: boolean;
}

/** Ends a round whose worker a steering note has stopped. */
export class Steered extends Error {}

const stoppingRetryMs = 5000;

/** Runs one job's workers and reviewers within the run's budget, waits out their providers' limits, and records what they use. */
export class AgentRuns {
  /** That of the worker's latest round. */
  private conversation: Conversation | undefined;
  private wasSteered = false;

  constructor(
    private readonly context: RunnerContext,
    private readonly commands: CommandRunner,
    private readonly claim: JobClaim,
    private readonly allowance: Allowance,
  ) {}

  /** The command that reopens the conversation of the worker's latest round, where that is known. */
  reopenCommand({ name, reopen }: Agent): string | undefined {
    // Its conversations stay in the sandbox.
    if (name === 'opencode' && this.isSandboxed) return undefined;
    return this.conversation?.isKnown ? reopen?.(this.conversation.id) : undefined;
  }

  private get isSandboxed(): boolean {
    return sandboxOf(this.context, [this.commands.identifier]) !== undefined;
  }

  /** Rejects with an Interruption where the budget is spent or the provider's limit is long, and with Steered where a note has stopped the worker. */
  async run(task: Task): Promise<Ran> {
    const { budget, providers } = this.allowance;
    const { agent, work } = task;
    const steering = new AbortController();
    const halt = AbortSignal.any([budget.spent, steering.signal]);
    const ending = AbortSignal.any([halt, this.commands.signal]);
    const used: Usage[] = [];
    let preface = work && this.openingPreface(agent);
    // Finished work keeps its claim while its reviewer waits, since the next job would begin with another round.
    const mayGiveBack = work !== undefined && this.allowance.givenBack !== undefined;
    this.claim.onInterruptingNote = (position) => work && position > work.notesUpTo && steering.abort();
    try {
      for (;;) {
        await providers.waitFor(agent.name, ending, mayGiveBack);
        if (mayGiveBack && !ending.aborted && providers.isLongWait(agent.name)) throw this.giveBack(agent, preface);
        // A review cannot be resumed, so it may use all that is left.
        const meter = await budget.meter(work !== undefined && agent.stopsAtCost === true, ending);
        if (!meter || ending.aborted) {
          meter?.close();
          this.commands.signal.throwIfAborted();
          break;
        }
        const resumes = preface !== undefined && (!agent.isPreset || this.conversation?.isKnown === true);
        const { ran, report, isCut } = await this.attempt(task, resumes ? preface : undefined, { halt, meter, used });
        if (report?.limit && (isCut || !ran.ok)) {
          // A try that the provider refused at once is no round.
          if (!report.hasBegun) used.pop();
          await work?.save();
          this.announce(agent, report.limit);
          preface ??= work && resumedAfterLimit;
        } else if (isCut || (report?.isAtCostCap && budget.spent.aborted)) break;
        else if (report?.isAtCostCap && budget.limits.costUsd && report.used.costUsd)
          preface = work && resumedAfterShare;
        else if (resumes && report && !ran.ok && !ran.fault && !report.hasBegun) {
          // It was stopped before it had saved its conversation.
          used.pop();
          preface = undefined;
        } else {
          providers.served(agent.name);
          if (ran.ok) budget.requireReported(agent, report?.used ?? {});
          return ran;
        }
      }
    } finally {
      this.claim.onInterruptingNote = undefined;
      if (used.length > 0) await this.record(agent, work ? 'work' : 'review', sum(...used));
    }
    if (budget.spent.aborted) throw new Interruption(budget.end!.message);
    this.wasSteered = true;
    throw new Steered();
  }

  /** Why a round resumes an earlier conversation, if it does. */
  private openingPreface({ name }: Agent): string | undefined {
    const key = `${name} ${this.commands.identifier}`;
    const { givenBack } = this.allowance;
    const { wasSteered } = this;
    this.wasSteered = false;
    if (!givenBack?.has(key)) return wasSteered ? resumedAfterNote : undefined;
    this.conversation = givenBack.get(key);
    givenBack.delete(key);
    return resumedAfterLimit;
  }

  /** So that the issue, its files and its place on the machine do not wait for hours with this one provider. */
  private giveBack({ name }: Agent, preface: string | undefined): Interruption {
    const { identifier } = this.commands;
    if (preface && this.conversation) this.allowance.givenBack!.set(`${name} ${identifier}`, this.conversation);
    this.allowance.budget.giveBack(identifier);
    return new Interruption(`The worker ${name} is at its provider's usage limit.`);
  }

  /** Runs the agent once, closes its meter, and adds an entry to `used`. With a `preface`, the worker's conversation is resumed. */
  private async attempt(
    task: Task,
    preface: string | undefined,
    { halt, meter, used }: { halt: AbortSignal; meter: Meter; used: Usage[] },
  ): Promise<Attempt> {
    const { agent, place, brief, work } = task;
    const { scratch, folder } = this.commands;
    const conversation = (preface && this.conversation) || {
      id: randomUUID(),
      isKnown: agent.takesId === true,
      counted: {},
    };
    if (work) this.conversation = conversation;
    const command = agent.command({
      conversation: conversation.id,
      resumes: preface !== undefined,
      maxCostUsd: meter.maxCostUsd,
      scratch,
      folder,
      isSandboxed: this.isSandboxed,
      testCommands: testCommandsFor(this.context.options.verify),
    });
    const variables: Place['env'] = work
      ? { DIBS_CONVERSATION: conversation.id, DIBS_RESUMES: preface ? '1' : '' }
      : {};
    const report = agent.newReport?.(conversation.counted);
    const cut = new AbortController();
    const cutUnlessOver = (): void => void (report?.isOver || cut.abort());
    const decode = (stream: 'stdout' | 'stderr', text?: string): string => {
      const shown = report!.decode(stream, text);
      meter.count(report!.used);
      if (report!.limit?.isWaiting || halt.aborted) cutUnlessOver();
      return shown;
    };
    halt.addEventListener('abort', cutUnlessOver);
    try {
      const ran = await this.commands.run(
        command,
        { ...place, env: { ...place.env, ...variables } },
        (preface ?? '') + brief,
        { cut: cut.signal, stopSignal: agent.stopSignal, decode: report && decode, answer: () => report?.answer },
      );
      return { ran, report, isCut: cut.signal.aborted && !(report?.isOver && ran.ok) };
    } finally {
      halt.removeEventListener('abort', cutUnlessOver);
      meter.close();
      used.push(report?.used ?? {});
      conversation.counted = sum(conversation.counted, report?.used ?? {});
      if (report?.conversation) Object.assign(conversation, { id: report.conversation, isKnown: true });
    }
  }

  private announce({ name }: Agent, { message, resetsAt }: NonNullable<Report['limit']>): void {
    const until = new Date(this.allowance.providers.refused(name, resetsAt)).toLocaleString('sv-SE');
    const pause = `${name} is at its provider's usage limit, so the runner pauses until ${until}.`;
    this.commands.transcript.add(`\n${pause}\n`);
    this.context.say(`${this.commands.identifier}: ${pause} It said: ${message.split('\n')[0]}`);
  }

  /** It is recorded after a stop too. Losing it costs a line of a report, so that ends no job. */
  private async record({ name: runtime }: Agent, step: 'work' | 'review', used: Usage): Promise<void> {
    const { identifier, round, signal } = this.commands;
    const tokens = used.tokens && Math.min(Math.round(used.tokens), jobLimits.tokensOfOneRun);
    const usage = { identifier, step, round, runtime, tokens, costUsd: used.costUsd };
    const { client } = this.claim;
    try {
      if (signal.aborted) await client.with({ retryMs: stoppingRetryMs }).call('record_usage', usage);
      else await client.call('record_usage', usage, signal);
    } catch (error) {
      if (error instanceof Refusal) this.context.say(`${identifier}: Its usage was not recorded. ${error.message}`);
      else if (!signal.aborted) throw error;
    }
  }
}
