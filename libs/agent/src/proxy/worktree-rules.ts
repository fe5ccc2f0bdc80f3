import type { Grant } from '#contract/results';
import type { PortRange } from '#workspace/worktrees/record';

/** What a grant gains. */
export interface WorktreeFields {
  /** Null where none could be made. */
  worktree: string | null;
  worktreeReady: boolean;
  ports?: PortRange;
}

const stayInside =
  'Give file tools absolute paths under it, and run every command in it: your shell may return to the main checkout, ' +
  'so name the folder each time. Change nothing outside it.';

/** Stays true when it is passed on to a subagent, which never sees the warning that its parent got. */
export function stillPreparing(identifiers: string[]): string {
  return (
    `The checkout or setup of ${identifiers.join(', ')} is still running. Call heartbeat until it no longer says so, ` +
    'and only then edit there or start a subagent on it.'
  );
}

/** The part of a grant's `rules` that says where to work, once the proxy has made the worktree. */
export function worktreeRules(grants: (Grant & WorktreeFields)[], commitsForAgent: boolean): string {
  const named = (some: Grant[]): string => some.map(({ issue }) => issue.identifier).join(', ');
  const failed = grants.filter(({ worktree }) => worktree === null);
  const pending = grants.filter(({ worktree, worktreeReady }) => worktree !== null && !worktreeReady);
  if (grants.length === 0) return 'Each grant will name its own worktree.';
  if (failed.length === grants.length) return 'No worktree could be made, so edit nothing. The warnings say why.';

  const where =
    grants.length === 1
      ? `Work only in this issue's worktree, which is on its branch:\n${grants[0]!.worktree}`
      : "Work on each issue only in its own worktree, which its grant names and which is on the issue's branch.";
  const committing = commitsForAgent
    ? 'Do not commit: Dibs commits all that is in the worktree when you call checkpoint, finish or release the issue, and sends the hash itself.'
    : 'Commit there before you call checkpoint or finish.';
  const reviews = grants.filter(({ issue }) => issue.status === 'review');
  return [
    where,
    reviews.length === grants.length ? stayInside : `${stayInside} ${committing}`,
    reviews.length > 0 &&
      `You only review ${named(reviews)}: commit nothing there, and undo what you try out, since its author goes on in that worktree.`,
    pending.length > 0 && stillPreparing(pending.map(({ issue }) => issue.identifier)),
    failed.length > 0 && `No worktree could be made for ${named(failed)}. The warnings say why.`,
  ]
    .filter(Boolean)
    .join('\n');
}
