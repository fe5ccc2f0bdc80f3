import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { isClaimLost } from '#agent/claims/lease-keeper';
import type { DibsClient } from '#contract/client';
import type { LanderInfo } from '#contract/results';
import { readRecord, replaceFile } from '#workspace/files';
import { isRunning, type ProcessRef, processRef } from '#workspace/worktrees/processes';
import type { RunnerContext } from '../context.js';

/** How often a lander asks for a lease that another has. */
export const leasePollMs = 1000;
/** A lease that cannot be given up runs out. */
const endRetryMs = 5000;

export class LeaseLost extends Error {
  constructor() {
    super('Another lander has taken over the landing lease, so this one pushed nothing more.');
  }
}

/** The right to advance a repository's base. It renews itself until it is ended. */
export class LandingLease {
  private readonly lost = new AbortController();
  private readonly ended = new AbortController();
  /** Aborts with `LeaseLost`. */
  readonly signal = this.lost.signal;

  private constructor(
    private readonly client: DibsClient,
    readonly token: string,
  ) {}

  /** Resolves to the lander that has it, if another does. One that has died on this machine is not waited for. */
  static async take({ client, folder }: RunnerContext): Promise<LandingLease | LanderInfo> {
    const file = join(folder, 'lander.json');
    const last = readRecord<{ token: string; holder: ProcessRef }>(file);
    const landingToken = isRunning(last?.holder) ? undefined : last?.token;
    const { landingToken: token, leaseSeconds, lander } = await client.call('start_landing', { landingToken });
    if (token === null) return lander;
    replaceFile(file, JSON.stringify({ version: 1, token, holder: processRef() }), 0o600);
    const lease = new LandingLease(client, token);
    void lease.keep((leaseSeconds * 1000) / 3);
    return lease;
  }

  /** Makes a call that the server takes only from the lease's holder. */
  async fenced<T>(call: (landingToken: string) => Promise<T>): Promise<T> {
    try {
      return await call(this.token);
    } catch (error) {
      if (!isClaimLost(error)) throw error;
      this.lost.abort(new LeaseLost());
      throw this.signal.reason;
    }
  }

  async renew(signal: AbortSignal, testing?: string[]): Promise<void> {
    await this.fenced((landingToken) => this.client.call('renew_landing', { landingToken, testing }, signal));
  }

  async end(): Promise<void> {
    this.ended.abort();
    if (this.signal.aborted) return;
    const client = this.client.with({ retryMs: endRetryMs });
    await client.call('end_landing', { landingToken: this.token }).catch(() => undefined);
  }

  /** A failed renewal stops nothing: the record of a pass is the fence, and no push comes before it. */
  private async keep(periodMs: number): Promise<void> {
    const { signal } = this.ended;
    while (!signal.aborted && !this.signal.aborted) {
      await pause(periodMs, undefined, { signal })
        .then(() => this.renew(signal))
        .catch(() => undefined);
    }
  }
}

/** Runs `use` with the lease, for which it waits. */
export async function withLandingLease<T>(
  context: RunnerContext,
  signal: AbortSignal,
  use: (lease: LandingLease) => Promise<T>,
): Promise<T> {
  for (let isFirstTry = true; ; isFirstTry = false) {
    const lease = await LandingLease.take(context);
    if (lease instanceof LandingLease) return use(lease).finally(() => lease.end());
    if (isFirstTry) context.say(rivalInWords(lease));
    await pause(leasePollMs, undefined, { signal });
  }
}

export function rivalInWords({ member, machine }: LanderInfo): string {
  return `Waiting for ${member}'s lander${machine ? ` on ${machine}` : ''}, which is at work.`;
}
