import { existsSync } from 'node:fs';
import { deliveringFrom } from '#agent/delivery/delivering';
import { readQueue } from '#agent/delivery/landings';
import { Refusal } from '#contract/refusal';
import type { Repository } from '#workspace/repository/repository';
import type { GateOptions, Outcome, RunnerContext } from '../context.js';
import { removeMergedWorktrees } from '../shipping/tidy.js';
import { LandingChanges } from '../waiting.js';
import type { Scope } from './lander.js';
import { keyOf } from './retries.js';
import { Sweeper } from './sweeper.js';

export interface UnattendedOrder {
  scope: Scope;
  /** The user's commands as they are now. A lander that waits must not go on with old tests. */
  commands: () => Pick<GateOptions, 'verify' | 'setup'>;
  /** Runs `work` as the repository's one background lander. Resolves to false at once if there is another. */
  alone: (work: () => Promise<void>) => Promise<boolean>;
  onOutcome: (outcome: Outcome) => void;
  signal: AbortSignal;
}

const lookEveryMs = 1000;
/** Each sweep asks the remote, so the pause between two that change nothing doubles. */
const longestPauseMs = 30_000;
const giveUpMs = 24 * 3_600_000;

/** Lands until nothing in its scope waits, and waits out what is in the way. */
export async function landUnattended(context: RunnerContext, order: UnattendedOrder): Promise<void> {
  const { scope, onOutcome } = order;
  const signal = AbortSignal.any([order.signal, whenAbandoned(context.repository)]);
  context.options.delivery = 'land';
  let sweeper = new Sweeper(context, onOutcome, scope);
  const waiting = async (): Promise<string> =>
    (await sweeper.lander.landable(await readQueue(context.client, signal))).map(keyOf).join();
  const changes = new LandingChanges(context.client);
  const hasNewCommands = (): boolean => {
    const { verify, setup } = order.commands();
    return verify !== context.options.verify || setup !== context.options.setup;
  };
  const takeNewCommands = (): boolean => {
    if (!hasNewCommands()) return false;
    const { verify, setup } = order.commands();
    Object.assign(context.options, { verify, setup });
    sweeper = new Sweeper(context, onOutcome, scope);
    return true;
  };

  let changedAt = Date.now();
  const hasPatience = (): boolean => Date.now() < changedAt + giveUpMs;
  const work = async (): Promise<void> => {
    let known = '';
    let pauseMs = lookEveryMs;
    let sweepAt = 0;
    for (let now = await waiting(); now !== '' && hasPatience(); now = await waiting()) {
      if (takeNewCommands() || now !== known) {
        known = now;
        pauseMs = lookEveryMs;
        sweepAt = 0;
        changedAt = Date.now();
      }
      if (performance.now() < sweepAt)
        await changes.next({ signal, maxMs: sweepAt - performance.now(), isOverHere: hasNewCommands });
      else {
        await sweeper.sweep(signal);
        pauseMs = Math.min(2 * pauseMs, longestPauseMs);
        sweepAt = performance.now() + pauseMs;
      }
    }
    // The gateway has ended the last of its pull requests, which the log should tell.
    if (sweeper.lander.watch.isWatching) await sweeper.sweep(signal);
    if ((await readQueue(context.client, signal)).settings.delivery === 'pr')
      await removeMergedWorktrees(context, signal);
  };
  // Work that came as it was ending started no lander of its own, so it looks once more.
  while ((await order.alone(work)) && (await waiting()) !== '') {
    if (!hasPatience()) return context.say('Nothing has changed for a day, so this lander ends.');
  }
}

/** Nobody would know to end a lander whose repository is gone, or is no longer bound for delivery. */
function whenAbandoned({ commonDir, mainCheckout }: Repository): AbortSignal {
  const abandoned = new AbortController();
  const wasBound = deliveringFrom(mainCheckout) !== undefined;
  const look = (): void => {
    try {
      if (!existsSync(commonDir)) throw new Refusal('NOT_FOUND', `${commonDir} is gone, so this lander ends.`);
      if (wasBound && !deliveringFrom(mainCheckout))
        throw new Refusal('NOT_FOUND', `${mainCheckout} is no longer bound for delivery, so this lander ends.`);
    } catch (cause) {
      abandoned.abort(cause);
    }
  };
  setInterval(look, lookEveryMs).unref();
  return abandoned.signal;
}
