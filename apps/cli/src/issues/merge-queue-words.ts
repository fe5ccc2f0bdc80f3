import type { Result } from '#contract/operations';
import type { QueuedLanding } from '#contract/operations/delivery';
import type { LanderInfo } from '#contract/results';
import { table } from '../terminal/table.js';

const rowsShown = 10;

export function mergeQueueInWords({ landings, lander, waiting, needApproval }: Result<'list_landings'>): string {
  const shown = landings.slice(0, rowsShown);
  const rows = shown.map((one) => [one.identifier, one.commit.slice(0, 12), stateOf(one, lander), one.title]);
  const troubles = shown.flatMap(({ lastAttempt }) => (lastAttempt?.reason && lastAttempt.message) || []);
  const next =
    troubles.length > 0
      ? 'One in the background tries again after a pause, and `dibs land` at once'
      : 'Start one with `dibs land`';
  return [
    table(['TO LAND', 'COMMIT', 'STATE', 'TITLE'], rows),
    waiting > shown.length && `and ${waiting - shown.length} more`,
    ...new Set(troubles),
    needApproval > 0 && 'Approve a merge with `dibs approve ID`.',
    lander && `${lander.member}'s lander is at work${lander.machine ? ` on ${lander.machine}` : ''}.`,
    !lander && waiting > needApproval && `No lander is at work. ${next}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

function stateOf({ identifier, needsApproval, lastAttempt }: QueuedLanding, lander: LanderInfo | null): string {
  if (needsApproval) return 'needs approval';
  if (lander?.testing.includes(identifier)) return 'under test';
  return lastAttempt?.reason ? `waits: ${lastAttempt.reason}` : 'queued';
}
