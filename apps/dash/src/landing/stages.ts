import type { ExplainedLanding } from '#contract/operations/review';
import { isTrouble, type PullRequestTrouble, type PullRequestWait } from '#contract/pull-requests';
import { shareRepository } from '#contract/repositories';
import type { LanderInfo } from '#contract/results';

/** `shipped` is pushed for a pull request, and so up to the gateway. */
export type Stage = 'testing' | 'queued' | 'shipped';

const waits: Record<Exclude<PullRequestWait, PullRequestTrouble>, string> = {
  author: 'Waits for its author',
  lander: 'Waits for a lander',
  forge: 'Waits for the forge',
  conflict: 'May conflict',
  checks: 'Waits for checks',
  review: 'Waits for a review',
  approval: 'Needs approval',
  merge: 'About to merge',
};

export function stageOf({ identifier, isShipped }: ExplainedLanding, landers: LanderInfo[]): Stage {
  if (isShipped) return 'shipped';
  return landers.some(({ testing }) => testing.includes(identifier)) ? 'testing' : 'queued';
}

export function needsLander(
  { isShipped, needsApproval, repository }: ExplainedLanding,
  landers: LanderInfo[],
): boolean {
  return !isShipped && !needsApproval && !landers.some((lander) => shareRepository(lander.repository, repository));
}

/** `tone` is a class of chips. */
export function stateOf(landing: ExplainedLanding, stage: Stage): { words: string; tone: string } {
  const wait = landing.pullRequest?.waitsFor;
  if (stage === 'testing') return { words: 'Under test', tone: 'accent' };
  if (landing.isStuck) return { words: 'Stuck', tone: 'bad' };
  if (landing.needsApproval) return { words: waits.approval, tone: 'approval' };
  return { words: wait && !isTrouble(wait) ? waits[wait] : 'Queued', tone: '' };
}
