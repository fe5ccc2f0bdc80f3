import type { Command } from 'commander';
import { isTrouble } from '#contract/pull-requests';
import type { Outcome } from '#runner/context';
import { type LandFlags, runLander } from './land.js';

/** A pull request that waits for checks, reviews or an approval is on its way, and no failure. */
function isOnItsWay({ outcome, pullRequest }: Outcome): boolean {
  if (outcome !== 'awaiting-landing') return outcome === 'landed';
  return Boolean(pullRequest?.url) && !isTrouble(pullRequest!.waitsFor);
}

export function ship(named: string | undefined, flags: LandFlags, command: Command): Promise<void> {
  return runLander(named, { ...flags, maxOutput: 32 }, command, { name: 'ship', isFine: isOnItsWay });
}
