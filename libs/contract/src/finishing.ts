import type { Settings } from './settings.js';

// How work is finished in a project, as an agent is told.

export const nextAfterHandover =
  'The work awaits landing, and your claim has ended. Leave its worktree as it is, and go on with next_issue. ' +
  'If it conflicts or fails the tests, the issue comes back with feedback.';

/** Follows the finishing step of an issue that has children. */
export const parentStep =
  'Its children are closed: see children. If they did all of its work, change nothing, and finish with noChange true. ' +
  'There is then nothing to merge.';

interface Work {
  /** `BRANCH` stands for each of a wave's. */
  branch: string;
  isReview: boolean;
  needsReview: boolean;
}

/** The part of a grant's `rules` that says how to finish. */
export function finishingStep(delivery: Settings['delivery'], { branch, isReview, needsReview }: Work): string {
  const status = needsReview ? '"review" and a handoff' : '"done"';
  const finish = isReview
    ? 'Call save_issue with status "done" to accept the work, or "todo" and a note to send it back.'
    : `Call save_issue with status ${status}. Only committed work counts.`;
  if (delivery === 'manual')
    return `${finish} Dibs does not merge here, and neither do you: tell your user to run \`git merge ${branch}\` on the base once it is done.`;
  const how =
    delivery === 'pr' ? 'opens its pull request, and follows that' : 'tests the commit with the base, and merges it';
  const landing = `Never merge into the base or push to it: Dibs ${how}.`;
  if (isReview) return `${finish} Only the author's commit lands. ${landing}`;
  return `${finish} Send its hash as commit, or noChange true if nothing had to change. ${landing} Go on without waiting for that.`;
}
