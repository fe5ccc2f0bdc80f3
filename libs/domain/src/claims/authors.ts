import { Refusal } from '#contract/refusal';
import { may } from '../directory/access.js';
import { dashSessionOf } from '../model/caller.js';
import type { Move } from '../model/events.js';
import type { Author, Issue } from '../model/issue.js';
import type { DecisionContext } from '../project/context.js';
import { laneKeptFor } from './leases.js';

export function reviewsByMember({ project, roster }: DecisionContext): boolean {
  const { reviewBy } = project.settings;
  return reviewBy === 'auto' ? roster.workers().length >= 2 : reviewBy === 'member';
}

export function isAuthor(context: DecisionContext, authors: Author[]): boolean {
  const { member, session } = context.caller;
  return authors.some((author) => author.session === session || (author.member === member && reviewsByMember(context)));
}

/** Where work goes back to: its author's lane, unless that member has left. */
export function authorsLane({ project, roster }: DecisionContext, member: string): Move {
  return roster.isWorker(member) ? laneKeptFor(project, member) : { assignee: null };
}

/** The same, except that a lane which was given to that member stays theirs for good. */
export function backToAuthor(context: DecisionContext, issue: Issue, member: string): Move {
  return issue.assignee === member && !issue.laneBorrowed ? {} : authorsLane(context, member);
}

export function isOwnSubmission(context: DecisionContext, issue: Issue): boolean {
  return issue.status === 'review' && isAuthor(context, issue.submission!.authors);
}

/** Where any other session may review, a person at the Dash needs none: the Dash is where they would be sent. */
export function mayAccept(context: DecisionContext, issue: Issue): boolean {
  const { caller } = context;
  const isAtDash = may(caller, 'overrule') && caller.session === dashSessionOf(caller.keyId);
  return !isOwnSubmission(context, issue) || (isAtDash && !reviewsByMember(context));
}

export function requireMayAccept(context: DecisionContext, issue: Issue): void {
  if (!mayAccept(context, issue)) requireNotAuthor(context, issue);
}

export function requireNotAuthor(context: DecisionContext, issue: Issue): void {
  if (!isOwnSubmission(context, issue)) return;
  const byMember = reviewsByMember(context);
  const isAtDash = context.caller.session === dashSessionOf(context.caller.keyId);
  const other = byMember ? 'another member' : `another session${isAtDash ? '' : ', such as the Dash,'}`;
  const cause = `You submitted ${issue.identifier}, so ${other} must review it.`;
  throw Refusal.advising('AUTHOR_CANNOT_REVIEW', cause, byMember ? 'takeOtherOrSetReviewBy' : 'takeOther');
}
