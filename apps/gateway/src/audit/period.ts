import { instantOf } from '#contract/fields';
import { firstPositionSince } from '#views/log-index';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';

/** Where a period starts in the project's log. Positions tell that even where a wrong clock has dated some events. */
export async function startOfPeriod(decisions: Decisions, call: Call, since: string | undefined): Promise<number> {
  if (since === undefined) return 1;
  const { loop } = await decisions.queueOf(call);
  if (!decisions.engine.store.exclusive) await loop.refresh();
  const { prefix, corrections } = loop.state;
  const head = loop.head.position;
  await decisions.views.reach(prefix, head, ['log']);
  return firstPositionSince(decisions.views.database.db, prefix, head, instantOf(since), corrections);
}
