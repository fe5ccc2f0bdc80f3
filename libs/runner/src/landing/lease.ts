import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { isClaimLost } from '#agent/claims/lease-keeper';
import type { DibsClient } from '#contract/client';
import type { LanderInfo } from '#contract/results';
import { readRecord, replaceFile } from '#workspace/files';
import { isRunning, type ProcessRef, processRef } from '#workspace/worktrees/processes';
import type { RunnerContext } from '../context.js';
import { LandingChanges, type Wait } from '../waiting.js';

/** A rival that comes and goes between two looks leaves no change to wait for. */
const rivalWaitMs = 15_000;
/** A lease that cannot be given up runs out. */
const endRetryMs = 5000;

/** The last lander of this clone. */
interface LastLander {
  token: string;
  holder: ProcessRef;
}

const lastLanderFile = (folder: string): string => join(folder, 'lander.json');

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
    const file = lastLanderFile(folder);
    const last = readRecord<LastLander>(file);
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
  const changes = new LandingChanges(context.client);
  for (let isFirstTry = true; ; isFirstTry = false) {
    const lease = await LandingLease.take(context);
    if (lease instanceof LandingLease) return use(lease).finally(() => lease.end());
    if (isFirstTry) context.say(rivalInWords(lease));
    await changes.next(waitForRival(context, lease, signal));
  }
}

/** The gateway cannot tell that a lander on this machine has died. */
export function waitForRival({ folder }: RunnerContext, { machine }: LanderInfo, signal: AbortSignal): Wait {
  const mayBeHere = machine === null || machine === hostname();
  return {
    signal,
    maxMs: rivalWaitMs,
    isOverHere: () => mayBeHere && !isRunning(readRecord<LastLander>(lastLanderFile(folder))?.holder),
  };
}

export function rivalInWords({ member, machine }: LanderInfo): string {
  return `Waiting for ${member}'s lander${machine ? ` on ${machine}` : ''}, which is at work.`;
}
