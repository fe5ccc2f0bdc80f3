import type { BoardCard } from '#contract/operations/dash';
import type { Holder } from '#contract/results';
import type { Settings } from '#contract/settings';
import { type Status, statuses, type WaitingFor } from '#contract/vocabulary';

// Which moves to offer, and what to ask or say first. The server has the last word on each.

/** An issue as the person saw it when they began to move it. */
export interface Movable {
  identifier: string;
  status: Status;
  revision: number;
  waitingFor: WaitingFor | null;
  holder?: Holder | null;
}

/** With the facts that rule some moves out. */
export type MovableCard = Movable & Pick<BoardCard, 'work' | 'isBlocked' | 'mayAccept'>;

export interface Move {
  issue: Movable;
  to: Status;
}

/** What a move's dialog holds. A move that has none is made at once. */
interface Prompt {
  warning?: string;
  question?: { name: 'note' | 'handoff'; label: string };
  submit: string;
}

/** Leaves out those that could only be refused. */
export function targetsOf(issue: MovableCard, settings?: Pick<Settings, 'requireReview' | 'requireVerify'>): Status[] {
  const { status, waitingFor, holder, work, isBlocked, mayAccept } = issue;
  if (status === 'done' || status === 'canceled') return ['todo'];
  if (waitingFor === 'approval') return ['canceled'];
  const isHandedOver = status === 'review' || waitingFor === 'landing';
  const lacksReview = settings?.requireReview && !isHandedOver;
  const lacksCheck = settings?.requireVerify && work && !isHandedOver;
  const refused: Partial<Record<Status, unknown>> = {
    doing: status === 'blocked' || holder || isBlocked || !mayAccept,
    review: lacksCheck,
    done: lacksReview || lacksCheck || !mayAccept,
  };
  return statuses.filter((to) => to !== status && !refused[to]);
}

export function promptFor(move: Move): Prompt | undefined {
  const { issue, to } = move;
  if (to === 'doing' && issue.status === 'review') {
    const warning = 'This claims its review for you, and it stays In review. To have more work done, move it to To do.';
    return { warning, submit: 'Claim the review' };
  }
  if (to === 'done' && issue.waitingFor === 'landing') {
    const warning =
      'Its work has not landed yet, and moving it to Done merges nothing. Unless you have merged it yourself, ' +
      'the issues that wait on it will start without its code.';
    return { warning, submit: 'Close it unmerged' };
  }
  const warning = issue.waitingFor ? givenUp[issue.waitingFor] : undefined;
  const question = questionFor(move);
  return warning || question ? { warning, question, submit: 'Move' } : undefined;
}

const givenUp: Partial<Record<WaitingFor, string>> = {
  landing: 'Its work awaits landing. This takes it out of the merge queue, unmerged.',
  answer: 'Its agent has asked a question. This drops it, unanswered.',
};

function questionFor({ issue, to }: Move): Prompt['question'] {
  if (to === 'blocked') return { name: 'note', label: 'Why is it parked?' };
  if (to === 'canceled') return { name: 'note', label: 'Why is it canceled?' };
  if (to === 'review') return { name: 'handoff', label: 'Handoff: the branch, pull request or commit' };
  const sendsBack = to === 'todo' && (issue.status === 'review' || issue.waitingFor === 'landing');
  return sendsBack ? { name: 'note', label: 'What must the author change?' } : undefined;
}

/** The button that overrides a refusal, where one does. It says all that it will do. */
export function insistenceFor({ issue, to }: Move, code: string | undefined, landsWork: boolean): string | undefined {
  if (to === 'doing') return code === 'OVERLAP' ? 'Claim despite the overlap' : undefined;
  if (code === 'COMMIT_REQUIRED') return 'Move it without a merge';
  if (code !== 'ALREADY_CLAIMED') return undefined;
  const skipsLanding = landsWork && issue.status !== 'review' && (to === 'done' || to === 'review');
  return skipsLanding ? 'End the claim and move it without a merge' : 'End the claim and move it';
}
