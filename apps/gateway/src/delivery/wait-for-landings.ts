import { setTimeout as pause } from 'node:timers/promises';
import type { Result } from '#contract/operations';
import { landerAtWork } from '#domain/delivery/lease';
import { markOfLandings } from '#domain/delivery/merge-queue';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';

const lookEveryMs = 500;

/** While nothing is written and no lease runs out, a look compares two numbers. */
export async function waitForLandings(
  decisions: Decisions,
  call: Call<'wait_for_landings'>,
): Promise<Result<'wait_for_landings'>> {
  const { engine } = decisions;
  const { loop } = await decisions.queueOf(call);
  const giveUpAt = performance.now() + call.args.waitSeconds * 1000;
  const isOver = (): boolean => performance.now() >= giveUpAt || engine.isStopping || call.context.signal.aborted;
  for (;;) {
    const { mark, position, leaseEnd } = await decisions.inProject(call, (context) => ({
      mark: markOfLandings(context),
      position: context.project.position,
      leaseEnd: landerAtWork(context.project, context.caller.repository ?? null)?.expiresAt,
    }));
    if (mark !== call.args.mark || isOver()) return { mark };
    const leaseEndsAt = leaseEnd === undefined ? Infinity : Date.parse(leaseEnd);
    do await pause(Math.min(lookEveryMs, Math.ceil(giveUpAt - performance.now())));
    while (!isOver() && loop.head.position === position && engine.clock.now < leaseEndsAt);
  }
}
