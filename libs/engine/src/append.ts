import { AppendConflict, type EventStore, OutcomeUnknown, type StoredEvent, StoreUnavailable } from '#store/port';
import { delay } from './pauses.js';

const resendDelaysMs = [0, 50, 200, 750];

/**
 * Returns whether the events are now in the log; false means that others got there first. After a lost answer it sends
 * the same append until the position is filled, and looks whose events filled it.
 */
export async function append(store: EventStore, log: string, events: StoredEvent[], follows: string): Promise<boolean> {
  let unknown: OutcomeUnknown;
  try {
    await store.append(log, events, follows);
    return true;
  } catch (error) {
    if (error instanceof AppendConflict) return false;
    if (!(error instanceof OutcomeUnknown)) throw error;
    unknown = error;
  }

  const first = events[0]!;
  const giveUpAt = performance.now() + 2000;
  for (const delayMs of resendDelaysMs) {
    if (delayMs > 0) await delay(delayMs);
    try {
      await store.append(log, events, follows).catch((error: unknown) => {
        if (!(error instanceof AppendConflict)) throw error;
      });
      // A store may refuse a rival before the winner can be read. The hash covers the command id.
      const [winner] = await store.readAt(log, [first.position]);
      if (winner) return winner.hash === first.hash;
    } catch (error) {
      if (!(error instanceof OutcomeUnknown || error instanceof StoreUnavailable)) throw error;
      if (performance.now() > giveUpAt) break;
    }
  }
  // Giving up is safe: if the append lands after all, the next catch-up folds it like anyone else's.
  throw unknown;
}
