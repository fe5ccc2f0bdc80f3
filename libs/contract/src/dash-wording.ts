import type { Advice } from './advice.js';
import type { ErrorCode, Refusal } from './refusal.js';

// A refusal for a person at the Dash, who has buttons and fields where a model has tools and a terminal has commands.

const claimAgain = 'Move it to Doing to claim it.';
const comment = 'Leave a comment instead.';

/** Empty where the cause says all that there is to say. */
export const adviceInDash: Record<Advice, string> = {
  takeOther: '',
  takeOtherOrSetReviewBy: 'To let members accept their own work, an owner sets “Review by” to session in Settings.',
  takeBlocker: 'Finish that first, or remove the link.',
  takeOtherOrOverlap: 'Working on both at once may end in a merge conflict.',
  takeOtherOrForce: 'That claim has to end first.',
  takeAgain: claimAgain,
  claimFirst: claimAgain,
  claimInstead: claimAgain,
  sendToken: 'Use Force release to end that claim.',
  sendTokenOrComment: comment,
  keepToken: '',
  useLatestToken: comment,
  stopEditing: comment,
  seeClaims: 'The Agents page shows who holds what.',
  sendCommit: 'Let its author hand a commit over, or go on without a merge.',
  commitOrUndo: 'Let its author hand those changes over, or undo them.',
  commentInstead: comment,
  leaveToPerson: 'Answer it on its page.',
  findMemory: 'It may have been removed just now.',
  replaceMemory: 'Remove an outdated one first.',
  commitRest: 'Its author has to commit the rest first.',
  mendWork: 'Then try again.',
  awaitLanding: 'Wait for the landing, or move it to Done to close it unmerged.',
  goToRepository: 'Edit the issue to change its repository.',
  moveAfterRelease: 'End that claim first, with Force release.',
  findIssue: 'Search for it on the Queue page.',
  readAgain: 'Look at it again before you decide.',
  reachAgent: 'Message its holder instead.',
  findSession: 'Name an issue or a member.',
  lookBeforeRepeating: 'Try again: it will not be done twice.',
  sendKey: 'Sign in again.',
};

/** For a refusal that has a cause, and no advice. */
const nextSteps: Partial<Record<ErrorCode, string>> = {
  HANDOFF_REQUIRED: 'Name its branch, pull request or commit.',
  NO_REVIEWER: 'In Settings, an owner can invite one, or set “Review by” to session.',
  REVIEW_REQUIRED: 'Move it to In review first.',
  VERIFY_REQUIRED: 'Leave it to a runner, or edit it to be done by a person.',
  COMMIT_REQUIRED: 'Send it back, or go on without a merge.',
};

/** The arguments whose fields have another name. */
const fieldNames: Record<string, string> = {
  assignee: 'lane',
  touches: 'paths',
  dueAt: 'due',
  sourceId: 'issue',
  targetId: 'issue',
  body: 'text',
};

export function messageForDash({ code, message, facts }: Refusal): string {
  const { cause, advice, argument, complaint } = facts as Record<string, string | undefined>;
  if (argument !== undefined && complaint !== undefined) return `${fieldInWords(argument)} ${complaint}.`;
  if (cause === undefined) return message;
  const next =
    advice !== undefined && Object.hasOwn(adviceInDash, advice) ? adviceInDash[advice as Advice] : nextSteps[code];
  return next ? `${cause} ${next}` : cause;
}

/** `labels.2` as "Entry 3 of “Labels”". */
function fieldInWords(argument: string): string {
  const [, name = argument, index] = /([A-Za-z]+)(?:\.(\d+))?$/.exec(argument) ?? [];
  const words = Object.hasOwn(fieldNames, name) ? fieldNames[name]! : name.replace(/[A-Z]/g, ' $&').toLowerCase();
  const field = `“${words.charAt(0).toUpperCase()}${words.slice(1)}”`;
  return index === undefined ? field : `Entry ${Number(index) + 1} of ${field}`;
}
