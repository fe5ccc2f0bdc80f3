import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import { jumpInWords, spanInWords } from '#domain/clock/events';

const maxSkewMs = 5 * 60_000;

/** A jump that the server has corrected for is told, and is no failure. */
export async function checkClock(client: DibsClient): Promise<string> {
  const status = await client.call('clock_status', {}).catch((error: unknown) => {
    if (!(error instanceof Refusal && error.code === 'NOT_FOUND')) throw error;
  });
  if (!status) return 'The server does not tell its time.';
  const { now, lastJump } = status;
  const jump = lastJump && jumpInWords(Date.parse(lastJump.to) - Date.parse(lastJump.from));
  const history = jump ? ` The server's clock last jumped ${jump}, to ${lastJump.to}, and Dibs corrected for it.` : '';
  const leadMs = Date.parse(now) - Date.now();
  if (Math.abs(leadMs) <= maxSkewMs) return `The server and this machine agree on the time.${history}`;
  const cause = `The server's clock says ${now}, ${spanInWords(leadMs)} ${leadMs > 0 ? 'ahead of' : 'behind'} this machine's.`;
  throw new Refusal('INVALID', `${cause} Set the one that is wrong: with PostgreSQL, the database's counts.${history}`);
}
