import type { Logger } from 'pino';
import type { Result } from '#contract/operations';
import { jumpInWords } from '#domain/clock/events';
import { sizeOf } from '#domain/model/clock';
import { iso } from '#domain/model/time';
import type { Engine } from '#engine/engine';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';

export function logClockJumps(engine: Engine, logger: Logger): void {
  engine.clock.on('jumped', (clock, ms) =>
    logger.warn({ clock, seconds: Math.round(ms / 1000) }, `the ${clock}'s clock jumped ${jumpInWords(ms)}`),
  );
  engine.on('corrected', (log, jump) =>
    logger.warn(
      { log, from: iso(jump.from), to: iso(jump.to) },
      `corrected a log for a clock that jumped ${jumpInWords(sizeOf(jump))}`,
    ),
  );
}

export async function clockStatus(decisions: Decisions, call: Call<'clock_status'>): Promise<Result<'clock_status'>> {
  const ofDirectory = await decisions.inDirectory(call, ({ directory }) => directory.corrections.at(-1));
  const ofProject =
    call.context.project === undefined
      ? undefined
      : await decisions.inProject(call, ({ project }) => project.corrections.at(-1));
  // A log that nobody wrote to under the wrong clock needed no correction.
  const last = ofProject ?? ofDirectory ?? decisions.engine.projects.lastJump();
  return { now: iso(decisions.engine.clock.now), lastJump: last ? { from: iso(last.from), to: iso(last.to) } : null };
}
