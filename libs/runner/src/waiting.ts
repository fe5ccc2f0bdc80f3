import { setTimeout as pause } from 'node:timers/promises';
import { type DibsClient, mayPass } from '#contract/client';
import { limits } from '#contract/limits';
import type { Input } from '#contract/operations';

// Waits that take one request, however long they last. An outage only ends one: the caller's next call waits that out.

/** How often this machine is looked at, and the least time between two requests that bring no work. */
const lookEveryMs = 1000;

export interface Wait {
  signal: AbortSignal;
  maxMs?: number;
  /** Whether something on this machine ends the wait. */
  isOverHere: () => boolean;
}

export function waitForWork(client: DibsClient, filter: Input<'wait_for_work'>, wait: Wait): Promise<void> {
  return waitFor(wait, async (waitSeconds, signal) => {
    const { isOffered } = await client.with({ retryMs: 0 }).call('wait_for_work', { ...filter, waitSeconds }, signal);
    return isOffered;
  });
}

/** Tells a lander when to read the merge queue again. */
export class LandingChanges {
  private mark: string | undefined;

  constructor(private readonly client: DibsClient) {}

  /** Resolves once the queue, or its lander, has changed since the last call ended. The first call only pauses. */
  next(wait: Wait): Promise<void> {
    const client = this.client.with({ retryMs: 0 });
    return waitFor(wait, async (waitSeconds, signal) => {
      this.mark = (await client.call('wait_for_landings', { mark: this.mark, waitSeconds }, signal)).mark;
      return false;
    });
  }
}

/** `ask` resolves to whether to go on at once. */
async function waitFor(
  { signal, maxMs = Infinity, isOverHere }: Wait,
  ask: (waitSeconds: number, signal: AbortSignal) => Promise<boolean>,
): Promise<void> {
  const over = new AbortController();
  const either = AbortSignal.any([signal, over.signal]);
  const soonestAt = performance.now() + lookEveryMs;
  const onGateway = async (): Promise<void> => {
    const waitSeconds = Math.min(limits.waitSeconds, Math.max(0, maxMs) / 1000);
    const isUrgent = await ask(waitSeconds, either).catch((error: unknown) => {
      if (!mayPass(error)) throw error;
    });
    if (!isUrgent) await pause(Math.max(0, soonestAt - performance.now()), undefined, { signal: either });
  };
  const here = async (): Promise<void> => {
    do await pause(lookEveryMs, undefined, { signal: either });
    while (!isOverHere());
  };
  await Promise.race([onGateway(), here()]).finally(() => over.abort());
}
