import type { Logger } from 'pino';
import { Refusal } from '#contract/refusal';
import { NewerEventVersion } from '#domain/project/envelope';
import { DamagedLog } from '#engine/damaged-log';
import { OutcomeUnknown, StoreUnavailable } from '#store/port';

/** Turns whatever went wrong into one of the contract's errors. What is not the caller's fault is logged. */
export function refusalOf(error: unknown, logger: Logger): Refusal {
  if (error instanceof Refusal) return error;
  logger.error({ err: error }, 'call failed');
  const unavailable = (message: string): Refusal => new Refusal('UNAVAILABLE', message);
  if (error instanceof StoreUnavailable)
    return unavailable(`${error.message.replace(/\.$/, '')}. Nothing was stored; try again shortly.`);
  if (error instanceof OutcomeUnknown) {
    const cause = 'The store did not confirm this write, so it may or may not have been applied.';
    return Refusal.advising('UNAVAILABLE', cause, 'lookBeforeRepeating');
  }
  if (error instanceof NewerEventVersion || error instanceof DamagedLog) return unavailable(error.message);
  return unavailable(
    "The server could not complete this call. Try again; if that fails too, the server's log has the cause.",
  );
}
