import { isClaimLost } from '#agent/claims/lease-keeper';
import type { Queue } from '#agent/delivery/landings';
import type { Input } from '#contract/operations';
import { landingLimits, type QueuedLanding, type ReturnReason } from '#contract/operations/delivery';
import { jobLimits } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import { CommandRunner } from '../commands/command-runner.js';
import type { Outcome, RunnerContext } from '../context.js';
import type { Shipped } from '../shipping/ship.js';
import { confirmMerged, followsJobRules, markDone, removeIfFinished } from './close.js';
import { inJobsWords } from './land.js';
import type { LandingLease } from './lease.js';
import type { Witness } from './merge-queue.js';
import type { Evidence, Ruling, Verdict } from './verdicts.js';

type Attempt = Pick<Input<'record_landing'>, 'outcome' | 'reason'>;

/** Tells the server what the merge queue does, under the landing lease. */
export class Ledger implements Witness<QueuedLanding> {
  constructor(
    private readonly context: RunnerContext,
    private readonly lease: LandingLease,
    readonly settings: Queue['settings'],
    readonly signal: AbortSignal,
  ) {}

  commandsFor({ identifier }: QueuedLanding): CommandRunner {
    const commands = new CommandRunner(this.context, identifier, this.signal, { token: this.lease.token });
    commands.enter('land');
    commands.clearScratch();
    return commands;
  }

  async testing(batch: QueuedLanding[]): Promise<void> {
    const identifiers = batch.map(({ identifier }) => identifier);
    await this.lease.renew(this.signal, identifiers);
    this.context.say(`Testing ${identifiers.join(', ')} with the base...`);
  }

  async failed(batch: QueuedLanding[], evidence: Evidence): Promise<void> {
    await this.record(batch, { outcome: 'failed' }, evidence);
  }

  async passed(batch: QueuedLanding[], evidence: Evidence, isFlaky: boolean): Promise<boolean> {
    const movedOn = await this.record(batch, { outcome: isFlaky ? 'flaky' : 'passed' }, { ...evidence, message: '' });
    if (isFlaky) this.context.say('The same files failed before and have passed now, so the tests are flaky.');
    return movedOn.length === 0;
  }

  /** Leaves the rest to the gateway, unless the issue has moved on. */
  async shipped({ identifier, commit }: QueuedLanding, { head, branch, base }: Shipped): Promise<void> {
    const facts = { identifier, commit, head, branch, base };
    await this.lease.fenced((landingToken) =>
      this.context.client.call('ship_landing', { landingToken, ...facts }, this.signal),
    );
  }

  /** Acts on a ruling. Nothing interrupts the closing of what has landed, since the base has already moved. */
  async settle({ works, verdict }: Ruling<QueuedLanding>): Promise<Outcome[]> {
    if (verdict.result === 'waiting') {
      for (let start = 0; start < works.length; start += landingLimits.batchSize) {
        const part = works.slice(start, start + landingLimits.batchSize);
        await this.record(part, { outcome: 'waiting', reason: verdict.reason }, verdict);
      }
    }
    const outcomes: Outcome[] = [];
    for (const work of works) {
      const outcome = await this.settleOne(work, verdict);
      outcomes.push({ identifier: work.identifier, ...outcome });
    }
    for (const { identifier, outcome } of outcomes) {
      if (outcome !== 'landed') continue;
      new CommandRunner(this.context, identifier, this.signal).clearScratch();
      await removeIfFinished(this.context, identifier);
    }
    return outcomes;
  }

  private async settleOne(work: QueuedLanding, verdict: Verdict): Promise<Omit<Outcome, 'identifier'>> {
    const { message } = verdict;
    try {
      if (verdict.result === 'landed' || verdict.result === 'merged') return await this.close(work, verdict);
      if (followsJobRules(this.settings, work)) return await this.settleJob(work, verdict);
      if (verdict.result !== 'waiting') return await this.sendBack(work, verdict.result, verdict);
      return { outcome: 'awaiting-landing', reason: verdict.reason, message: noteOf(verdict) };
    } catch (error) {
      if (!saysMovedOn(error)) throw error;
      return movedOn(verdict.result === 'landed' ? message : '');
    }
  }

  private async close(work: QueuedLanding, verdict: Verdict): Promise<Omit<Outcome, 'identifier'>> {
    const { client, repository } = this.context;
    const { identifier, commit } = work;
    const { message } = verdict;
    const landed = { outcome: 'landed' as const, message };
    if (followsJobRules(this.settings, work)) {
      await this.recordGate(work, 'land', 'passed', verdict);
      await markDone({ client, held: { identifier }, commit, note: message });
      return landed;
    }
    await this.recordGateIfAwaited(work, 'passed', verdict);
    const isConfirmed = await confirmMerged(client, repository, work, verdict.commit);
    if (isConfirmed || (await client.call('get_issue', { identifier })).issue.status === 'done') return landed;
    return movedOn(`${message} Revert that if it is not wanted.`);
  }

  private async sendBack(
    work: QueuedLanding,
    reason: ReturnReason,
    verdict: Verdict,
  ): Promise<Omit<Outcome, 'identifier'>> {
    const { identifier, commit } = work;
    await this.recordGateIfAwaited(work, 'failed', verdict);
    const { outcome } = await this.lease.fenced((landingToken) =>
      this.context.client.call('return_landing', { landingToken, identifier, commit, reason, note: noteOf(verdict) }),
    );
    if (outcome === 'moved-on') return movedOn('');
    const next =
      outcome === 'parked' ? 'It has come back too often, and waits for a person.' : 'It is back with its author.';
    return { outcome: outcome === 'parked' ? 'held' : 'returned', reason, message: `${verdict.message} ${next}` };
  }

  /** A fix round mends only a conflict or a failure. Anything else waits for a person. */
  private async settleJob(work: QueuedLanding, verdict: Verdict): Promise<Omit<Outcome, 'identifier'>> {
    const { identifier, commit } = work;
    const { result, message } = inJobsWords(verdict);
    const note = noteOf(verdict);
    if (result === 'waiting' || result === 'landed') return { outcome: 'awaiting-landing', message: note };
    if (result !== 'merge-conflict' && result !== 'landing-failed') {
      await this.recordGate(work, 'deliver', 'failed', verdict);
      const needsNewCommit = result === 'foreign-work' || result === 'work-left-behind';
      const next = needsNewCommit ? ` For a new commit, then: dibs run --issue ${identifier} --answer "..."` : '';
      return { outcome: 'awaiting-landing', reason: result, message: note + next };
    }
    await this.recordGate(work, 'land', 'failed', verdict);
    const { job } = await this.context.client.call('return_job', { identifier, commit, reason: result, note });
    const isHeld = job.state === 'held';
    const next = isHeld ? 'Its fix rounds are used up.' : 'It is back in the queue for a fix round.';
    return { outcome: isHeld ? 'held' : 'returned', reason: result, message: `${message} ${next}` };
  }

  /** Resolves to the issues that no longer await this landing. */
  private async record(batch: QueuedLanding[], attempt: Attempt, evidence: Evidence): Promise<string[]> {
    const facts = {
      issues: batch.map(({ identifier, commit }) => ({ identifier, commit })),
      message: evidence.message.slice(0, landingLimits.messageCharacters),
      mergeCommit: evidence.commit,
      exitCode: evidence.exitCode,
      output: evidence.output.slice(-jobLimits.liveOutputCharacters),
    };
    const { movedOn } = await this.lease.fenced((landingToken) =>
      this.context.client.call('record_landing', { landingToken, ...attempt, ...facts }, this.signal),
    );
    return movedOn;
  }

  private async recordGate(
    { identifier, commit }: QueuedLanding,
    gate: 'land' | 'deliver',
    outcome: 'passed' | 'failed',
    evidence: Evidence,
  ): Promise<void> {
    const output = `${evidence.output}\n${evidence.message}`.trim().slice(-jobLimits.liveOutputCharacters);
    const result = { gate, outcome, commit: evidence.commit ?? commit, exitCode: evidence.exitCode, output };
    await this.context.client.call('record_gate', { identifier, ...result });
  }

  /** So that a job's page shows its landing, and its next round knows of a failure. */
  private async recordGateIfAwaited(
    work: QueuedLanding,
    outcome: 'passed' | 'failed',
    evidence: Evidence,
  ): Promise<void> {
    if (!work.hasJob) return;
    await this.recordGate(work, 'land', outcome, evidence).catch((error: unknown) => {
      if (!saysMovedOn(error)) throw error;
    });
  }
}

/** Whether the server refused because the issue no longer awaits this landing. */
function saysMovedOn(error: unknown): boolean {
  return isClaimLost(error) || (error instanceof Refusal && error.code === 'NOT_ELIGIBLE');
}

export function movedOn(more: string): Omit<Outcome, 'identifier'> {
  return { outcome: 'lost', message: `It no longer awaits landing. ${more}`.trim() };
}

/** The cause, and then the conflicting files or the end of the output. */
function noteOf({ message, output }: Evidence): string {
  const { gateOutputCharacters } = jobLimits;
  return `${message.slice(0, gateOutputCharacters)}\n\n${output.slice(-gateOutputCharacters)}`.trim();
}
