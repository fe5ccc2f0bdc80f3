import { randomUUID } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import { type DibsClient, mayPass } from '#contract/client';
import type { Arguments, Result } from '#contract/operations';

type Answer = Result<'next_issue'>;

export interface WaitingPull {
  client: DibsClient;
  args: Arguments<'next_issue'>;
  /** By `performance.now()`. */
  giveUpAt: number;
  signal: AbortSignal;
  /** Whether the session already knows of its claim on that issue. */
  isHeld: (identifier: string) => boolean;
}

/** Before a gateway that failed, or is stopping, is asked again. */
const retryPauseMs = 250;
/** A repeat that finds a grant is answered at once. One that finds none begins to wait, and is ended. */
const repeatMs = 5000;

/**
 * Waits for an issue with one request, and with another only if the gateway cuts that short. It may resolve to a grant
 * after the signal has aborted, which the caller must then give back.
 */
export async function pullWaiting({ client, args, giveUpAt, signal, isHeld }: WaitingPull): Promise<Answer> {
  for (;;) {
    signal.throwIfAborted();
    const waitSeconds = Math.min(args.waitSeconds, Math.max(0, giveUpAt - performance.now()) / 1000);
    // The client's own retry would begin the whole wait again.
    const once = client.with({ idempotencyKey: randomUUID(), retryMs: 0 });
    const send = (until: AbortSignal): Promise<Answer> => once.call('next_issue', { ...args, waitSeconds }, until);
    try {
      const answer = await send(signal);
      if (answer.issue !== null || performance.now() >= giveUpAt) return answer;
    } catch (error) {
      if (!signal.aborted && !mayPass(error)) throw error;
      const grant = await lostGrant(client, isHeld, send);
      if (grant) return grant;
      if (waitSeconds === 0) throw error;
    }
    await pause(retryPauseMs, undefined, { signal });
  }
}

/** The grant of a pull that was cut off. An unknown claim may be another call's, so only a repeat of the pull can tell. */
async function lostGrant(
  client: DibsClient,
  isHeld: WaitingPull['isHeld'],
  repeat: (until: AbortSignal) => Promise<Answer>,
): Promise<Answer | undefined> {
  const examined = new Set<string>();
  for (let isFirstLook = true; ; isFirstLook = false) {
    const { claims, truncated } = await client.call('whoami', {});
    const unknown = claims.filter(({ identifier }) => !isHeld(identifier) && !examined.has(identifier));
    if (unknown.length === 0 && !(truncated && isFirstLook)) return undefined;
    for (const { identifier } of unknown) examined.add(identifier);
    const timeUp = AbortSignal.timeout(repeatMs);
    try {
      const answer = await repeat(timeUp);
      return answer.issue === null ? undefined : answer;
    } catch (error) {
      // The repeat is a pull too, and may itself have been cut off from its grant.
      if (!timeUp.aborted) throw error;
    }
  }
}
