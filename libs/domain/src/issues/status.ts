import type { Arguments } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import type { Status } from '#contract/vocabulary';
import { may } from '../directory/access.js';
import { requireMayAccept } from '../claims/authors.js';
import { recordClaim, release } from '../claims/claims.js';
import { alreadyClaimed, requireHolder } from '../claims/fence.js';
import { ending, laneGivenBack, provenanceOf } from '../claims/leases.js';
import { keepAsComment } from '../comments/comments.js';
import { delivers, requestLanding, type Route, routeOfAccepted, routeOfWork } from '../delivery/handover.js';
import { closeAsLanded } from '../delivery/landings.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { isOpen, landingOf, questionOf, type SkippedLanding } from '../model/issue.js';
import { type DecisionContext, emit } from '../project/context.js';
import { requireInScope } from '../repositories/scope.js';
import { requireEvidence } from '../review/evidence.js';
import { acceptForLanding, requireReviewed, sendBack, submitForReview } from '../review/review.js';
import { sendBackUnmerged } from '../shipping/returns.js';

export function changeStatus(
  context: DecisionContext,
  node: IssueNode,
  status: Status,
  args: Arguments<'save_issue'>,
): void {
  if (status === 'doing' && node.issue.status === 'doing') return keepAsComment(context, node, args.note);
  if (status === 'doing') {
    throw Refusal.advising('INVALID', 'An issue becomes "doing" by being claimed.', 'claimInstead');
  }
  if (status === 'done' && node.issue.status === 'review') requireMayAccept(context, node.issue);
  const isAboutCommits = (status === 'done' || status === 'review') && (node.issue.claim ?? landingOf(node.issue));
  if (isAboutCommits && !args.force) requireInScope(context.caller, node.issue);
  const holder = node.issue.claim;
  requireAuthority(context, node, status, args);

  const { issue } = node;
  if (!isOpen(issue)) return changeClosed(context, node, status, args);
  switch (status) {
    case 'todo':
      return returnToQueue(context, node, args);
    case 'review':
      return submitForReview(context, node, args, holder);
    case 'blocked':
      return park(context, node, requireNote(args, 'why it is parked'), args.force);
    case 'canceled':
      return close(context, node, status, { ...args, note: requireNote(args, 'why it is canceled') });
    case 'done':
      return finish(context, node, args);
  }
}

function finish(context: DecisionContext, node: IssueNode, args: Arguments<'save_issue'>): void {
  const { issue } = node;
  requireReviewed(context.project, issue);
  const landing = delivers(context.project) ? landingOf(issue) : undefined;
  // Naming the commit says that it is in the base. Only a person's word closes it unmerged.
  if (landing && !args.force && (args.commit !== undefined || !may(context.caller, 'overrule'))) {
    if (args.commit !== landing.commit) {
      const cause = `${issue.identifier} awaits the landing of ${landing.commit}, and is done once that is in the base.`;
      throw Refusal.advising('NOT_ELIGIBLE', cause, 'awaitLanding', { commit: landing.commit });
    }
    keepAsComment(context, node, args.note);
    return closeAsLanded(context, node);
  }

  const isReview = issue.status === 'review';
  const route: Route = landing
    ? { skipped: 'forced' }
    : (isReview ? routeOfAccepted : routeOfWork)(context, issue, args);
  requireEvidence(context, node, route, args.commit);
  if (isReview && !issue.claim) recordClaim(context, node, { via: 'save_issue' });
  if (route.toLand !== undefined) return requestLanding(context, node, route.toLand, args);
  if (isReview && issue.submission!.byRunner && !route.skipped) return acceptForLanding(context, node, args.note);
  close(context, node, 'done', args, route.skipped);
}

function park(context: DecisionContext, node: IssueNode, note: string, force: boolean | undefined): void {
  const { issue } = node;
  // Its status is already "blocked", so this is no request to give up the landing or the question.
  if ((landingOf(issue) || questionOf(issue)) && !force) return keepAsComment(context, node, note);
  if (issue.parking?.waitingFor === 'approval') return keepAsComment(context, node, note);
  const lane = issue.claim && laneGivenBack(issue);
  emit(context, node, {
    type: 'IssueParked',
    data: { status: 'blocked', waitingFor: 'person', note, ...ending(issue), ...lane },
  });
}

function requireNote(args: Arguments<'save_issue'>, saying: string): string {
  if (args.note !== undefined) return args.note;
  throw new Refusal('INVALID', `Send a "note" that says ${saying}.`, {
    argument: 'note',
    complaint: `must say ${saying}`,
  });
}

/** Afterwards the issue is unclaimed, or the caller holds it. */
function requireAuthority(
  context: DecisionContext,
  node: IssueNode,
  status: Status,
  args: Arguments<'save_issue'>,
): void {
  const { issue } = node;
  const { caller } = context;
  const { session } = caller;
  if (args.claimToken !== undefined) return;
  const endsUnread = status === 'canceled' || (status === 'done' && args.force);
  if (issue.parking?.waitingFor === 'approval' && status !== 'blocked' && !endsUnread) {
    const next = `Only a person ends that, with \`dibs approve ${issue.identifier}\`. Or cancel it.`;
    throw Refusal.explaining('NOT_ELIGIBLE', `${issue.identifier} waits for the approval of an outsider's text.`, next);
  }
  if (landingOf(issue) && status === 'todo' && !may(caller, 'reopenFinished')) {
    const message = `${issue.identifier} is finished, and waits for its commit to land. File further work as a new issue, or ask your user to reopen it.`;
    throw new Refusal('NOT_ELIGIBLE', message);
  }
  if (questionOf(issue) && status !== 'canceled' && status !== 'blocked' && !may(caller, 'answer'))
    throw Refusal.advising('NOT_ELIGIBLE', `${issue.identifier} waits for a person's answer.`, 'leaveToPerson');
  if (issue.claim && args.force) return release(context, node, { forced: true });
  if (landingOf(issue) && status === 'done' && may(caller, 'runJobs')) return;

  const resumesReview = status === 'review' && issue.parking?.from === 'review';
  const isVerdict =
    status === 'done' || (status === 'review' && !resumesReview) || (status === 'todo' && issue.status === 'review');
  const isOrWasHolder =
    issue.claim !== null && (issue.claim.session === session || issue.oustedSessions.includes(session));
  if (isOrWasHolder || (!may(caller, 'overrule') && isVerdict)) requireHolder(context, node, undefined);
  else if (issue.claim) throw alreadyClaimed(issue);
}

function returnToQueue(context: DecisionContext, node: IssueNode, args: Arguments<'save_issue'>): void {
  const { issue } = node;
  if (issue.status === 'review') return sendBack(context, node, requireNote(args, 'what the author must change'));
  if (delivers(context.project) && landingOf(issue) && args.note !== undefined)
    return sendBackUnmerged(context, node, args.note);
  if (issue.status === 'doing') return release(context, node, { note: args.note, commit: args.commit });
  if (issue.status === 'blocked') emit(context, node, { type: 'IssueUnparked', data: { status: 'todo' } });
  if (issue.importId !== null && args.force) emit(context, node, { type: 'ImportChanged', data: { importId: null } });
  keepAsComment(context, node, args.note);
}

function close(
  context: DecisionContext,
  node: IssueNode,
  status: Status,
  { note, handoff, commit }: Arguments<'save_issue'>,
  skipped?: SkippedLanding,
): void {
  emit(context, node, {
    type: 'IssueClosed',
    data: { status, note, handoff, skipped, ...provenanceOf(context, commit), ...ending(node.issue) },
  });
}

function changeClosed(context: DecisionContext, node: IssueNode, status: Status, args: Arguments<'save_issue'>): void {
  const { issue } = node;
  // The lane of a reviewer, or of someone who has left, is no place for reopened work.
  const keepsLane = !issue.laneBorrowed && !issue.submission && context.roster.workers().includes(issue.assignee ?? '');
  if (status === 'todo')
    emit(context, node, { type: 'IssueReopened', data: { status, ...(!keepsLane && { assignee: null }) } });
  else if (status !== issue.status) {
    throw Refusal.explaining(
      'NOT_ELIGIBLE',
      `${issue.identifier} is ${issue.status}.`,
      'Reopen it first, with the status todo.',
    );
  } else if (args.force && issue.merge === 'unmerged') {
    emit(context, node, { type: 'WorktreeReported', data: { merge: 'overridden', changedFiles: [] } });
  }
  keepAsComment(context, node, args.note);
}
