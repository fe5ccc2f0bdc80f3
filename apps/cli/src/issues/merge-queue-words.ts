import type { Result } from '#contract/operations';
import type { QueuedLanding } from '#contract/operations/delivery';
import type { LanderInfo } from '#contract/results';
import { table } from '../terminal/table.js';

const rowsShown = 10;

export function mergeQueueInWords(queue: Result<'list_landings'>): string {
  const { landings, lander, waiting, needApproval, settings } = queue;
  const command = settings.delivery === 'pr' ? '`dibs ship`' : '`dibs land`';
  const shown = landings.slice(0, rowsShown);
  const rows = shown.map((one) => [one.identifier, one.commit.slice(0, 12), stateOf(one, lander), one.title]);
  const troubles = shown.flatMap(({ lastAttempt }) => (lastAttempt?.reason && lastAttempt.message) || []);
  const pullRequests = shown.flatMap(({ identifier, isShipped, pullRequest }) =>
    isShipped ? `${identifier}: ${[pullRequest!.url, pullRequest!.message].filter(Boolean).join(' ')}` : [],
  );
  const needsLander = landings.some((one) => !one.needsApproval && !one.isShipped);
  const next =
    troubles.length > 0
      ? `One in the background tries again after a pause, and ${command} at once`
      : `A machine that is bound with \`--deliver\` starts one a few seconds after a handover. If none does, run ${command}`;
  return [
    table(['TO LAND', 'COMMIT', 'STATE', 'TITLE'], rows),
    waiting > shown.length && `and ${waiting - shown.length} more`,
    ...pullRequests,
    ...new Set(troubles),
    needApproval > 0 && 'Approve a merge with `dibs approve ID`.',
    lander && `${lander.member}'s lander is at work${lander.machine ? ` on ${lander.machine}` : ''}.`,
    !lander && needsLander && `No lander is at work. ${next}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

function stateOf(work: QueuedLanding, lander: LanderInfo | null): string {
  const { identifier, needsApproval, lastAttempt, isShipped, pullRequest } = work;
  if (needsApproval) return 'needs approval';
  if (isShipped) return `waits: ${pullRequest!.waitsFor}`;
  if (lander?.testing.includes(identifier)) return 'under test';
  return lastAttempt?.reason ? `waits: ${lastAttempt.reason}` : 'queued';
}
