import { setTimeout as pause } from 'node:timers/promises';
import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import type { Grant } from '#contract/results';

export interface Lease {
  /** The grant that has just come. Without one, the lease is renewed at once. */
  grant?: Grant;
  client: () => DibsClient;
  /** One heartbeat. It may do nothing, for a claim that has been idle for too long. */
  renew: (settings: { idleSeconds: number }) => Promise<unknown>;
  signal: AbortSignal;
}

interface Moment {
  wall: number;
  running: number;
}

const clockCheckMs = 1000;

const moment = (): Moment => ({ wall: Date.now(), running: performance.now() });

/** Whether a holder's call was refused because the claim is no longer the caller's. */
export function isClaimLost(error: unknown): error is Refusal {
  return error instanceof Refusal && (error.code === 'CLAIM_LOST' || error.code === 'CLAIM_REQUIRED');
}

/** Renews every third of a lease, through outages. Resolves to the refusal if the claim is lost, and to nothing once aborted. */
export async function keepLease({ grant, client, renew, signal }: Lease): Promise<Refusal | undefined> {
  // Both times are the server's, so this machine's clock may be wrong.
  let periodMs = grant ? (Date.parse(grant.claimExpiresAt) - Date.parse(grant.issue.updatedAt)) / 3 : clockCheckMs;
  if (grant) await timePasses(periodMs, moment(), signal);
  while (!signal.aborted) {
    const start = moment();
    try {
      const settings = (await client().call('whoami', {}, signal)).settings!;
      periodMs = (settings.leaseSeconds * 1000) / 3;
      await renew(settings);
      await timePasses(periodMs, start, signal);
    } catch (error) {
      if (isClaimLost(error)) return signal.aborted ? undefined : error;
      // After an outage there is only a third of a lease in which to renew.
      await timePasses(Math.min(clockCheckMs, periodMs / 4), moment(), signal);
    }
  }
  return undefined;
}

/** By either clock: timers stand still while a machine sleeps, and the wall clock may be set back. */
async function timePasses(ms: number, since: Moment, signal: AbortSignal): Promise<void> {
  const leftMs = (): number => ms - Math.max(Date.now() - since.wall, performance.now() - since.running);
  // Waking up is most of what an idle proxy costs, and a long lease is in no hurry.
  const stepMs = Math.max(clockCheckMs, Math.min(ms / 100, 5000));
  while (!signal.aborted && leftMs() > 0)
    await pause(Math.min(stepMs, leftMs()), undefined, { signal }).catch(() => undefined);
}
