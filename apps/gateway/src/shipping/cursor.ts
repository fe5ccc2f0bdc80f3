import type { Check } from '#domain/shipping/sighting';
import type { Round } from '../forge/step.js';

/** What the pull-request step keeps from round to round. */
interface Cursor {
  /** The issues that have a fault in `dibs forge status`. */
  troubled: string[];
  /** When a check was last seen on any of the connection's pull requests, to the day. */
  checksSeenAt: number | null;
}

const dayMs = 86_400_000;
/** After so long without a check, the repository is taken to have given up its CI. */
const ciRememberedMs = 30 * dayMs;

export function cursorOf(round: Round): Cursor {
  return round.cursor<Cursor>() ?? { troubled: [], checksSeenAt: null };
}

export function changeCursor(round: Round, changes: Partial<Cursor>): Promise<void> {
  return round.saveCursor({ ...cursorOf(round), ...changes });
}

/** CI that runs only for pull requests leaves no sign on the base, so it has to be remembered. */
export async function rememberChecks(round: Round, checks: Check[]): Promise<void> {
  if (checks.some(({ state }) => state !== 'skipped') && !sawChecksWithin(round, dayMs))
    await changeCursor(round, { checksSeenAt: round.project.now });
}

export function sawChecksWithin(round: Round, ms = ciRememberedMs): boolean {
  const { checksSeenAt } = cursorOf(round);
  return checksSeenAt !== null && round.project.now < checksSeenAt + ms;
}
