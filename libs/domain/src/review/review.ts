import type { Arguments } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import { may } from '../directory/access.js';
import { authorsLane, reviewsByMember } from '../claims/authors.js';
import { ending, noteProgress, provenanceOf } from '../claims/leases.js';
import { keepAsComment } from '../comments/comments.js';
import { routeOfWork } from '../delivery/handover.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { jobOf } from '../jobs/events.js';
import { branchOf } from '../model/branch.js';
import { type Author, type Issue, landingOf } from '../model/issue.js';
import { type DecisionContext, emit, requireWorker } from '../project/context.js';
import type { Project } from '../project/project.js';
import { requireEvidence } from './evidence.js';

/** `holder` held the issue when the call began, even if `force` has ended that claim since. */
export function submitForReview(
  context: DecisionContext,
  node: IssueNode,
  args: Arguments<'save_issue'>,
  holder: Author | null,
): void {
  const { issue } = node;
  if (issue.status === 'review' || issue.parking?.from === 'review') return keepInReview(context, node, args);
  const route = routeOfWork(context, issue, args);
  // A commit that is to land says where the work is.
  if (args.handoff === undefined && !issue.checkpoint && route.toLand === undefined) {
    const cause = `The reviewer of ${issue.identifier} needs to find the work.`;
    throw Refusal.explaining('HANDOFF_REQUIRED', cause, 'Send a "handoff": its branch, pull request or commit.');
  }
  requireEvidence(context, node, route, args.commit);
  const authors = authorsOf(context, issue, holder);
  const assignee = reviewerFor(context, authors, args.reviewer ?? args.assignee);
  const handoff = args.handoff ?? (issue.handoff ? undefined : branchOf(issue));
  if (args.note !== undefined) noteProgress(context, node, args.note, args.commit);
  const isJobs = may(context.caller, 'runJobs') && jobOf(issue) !== null && args.commit !== undefined && !route.skipped;
  const work = {
    handoff,
    authors,
    skipped: route.skipped,
    ...provenanceOf(context, args.commit),
    ...(isJobs && { byRunner: true as const }),
  };
  emit(context, node, { type: 'IssueSubmitted', data: { status: 'review', assignee, ...work, ...ending(issue) } });
}

/** A runner's work is done only once it is in the base. */
export function acceptForLanding(context: DecisionContext, node: IssueNode, remark: string | undefined): void {
  const { issue } = node;
  const { authors, commit } = issue.submission!;
  const note = `awaiting-landing: accepted by ${context.caller.member}. ${remark ?? 'Merge its branch, or run dibs land.'}`;
  const lane = authorsLane(context, authors[0]!.member);
  emit(context, node, {
    type: 'IssueParked',
    data: {
      status: 'blocked',
      waitingFor: 'landing',
      note,
      toLand: commit!,
      accepted: true,
      ...lane,
      ...ending(issue),
    },
  });
}

export function sendBack(context: DecisionContext, node: IssueNode, note: string): void {
  const { issue } = node;
  const lane = authorsLane(context, issue.submission!.authors[0]!.member);
  emit(context, node, { type: 'IssueSentBack', data: { status: 'todo', note, ...lane, ...ending(issue) } });
}

export function requireReviewed(project: Project, issue: Issue): void {
  if (landingOf(issue)?.accepted) return;
  if (issue.status === 'review' || (!issue.submission && !project.settings.requireReview)) return;
  const cause = issue.submission ? `A review of ${issue.identifier} was asked for` : 'This project requires review';
  const next = issue.parking?.from === 'review' ? 'to resume its review' : 'with a handoff';
  throw Refusal.explaining(
    'REVIEW_REQUIRED',
    `${cause}, so only a reviewer can set it to done.`,
    `Set the status review, ${next}.`,
  );
}

/** The submission stands, with its authors: nobody becomes its reviewer by having another submit it again. */
function keepInReview(context: DecisionContext, node: IssueNode, args: Arguments<'save_issue'>): void {
  const { issue } = node;
  if (issue.claim || args.handoff !== undefined) {
    const next = 'Its reviewer sets done to accept it, or todo with a note to send it back.';
    throw Refusal.explaining('INVALID', `${issue.identifier} is already submitted.`, next);
  }
  if (issue.status === 'blocked') emit(context, node, { type: 'IssueUnparked', data: { status: 'review' } });
  if (args.reviewer !== undefined) {
    emit(context, node, {
      type: 'IssueEdited',
      data: { assignee: reviewerFor(context, issue.submission!.authors, args.reviewer) },
    });
  }
  keepAsComment(context, node, args.note);
}

/** The holder and whoever used its token. Without a claim nobody took the work over, so its earlier authors stay. */
function authorsOf({ caller }: DecisionContext, issue: Issue, holder: Author | null): Author[] {
  const earlier = holder ? [holder] : (issue.submission?.authors ?? []);
  return [...new Map([...earlier, caller].map(({ member, session }) => [session, { member, session }])).values()];
}

function reviewerFor(context: DecisionContext, authors: Author[], named: string | undefined): string | null {
  const reviewer = named === undefined ? null : requireWorker(context.roster, named);
  if (!reviewsByMember(context)) return reviewer;
  const isOther = (member: string): boolean => !authors.some((author) => author.member === member);
  if (!context.roster.workers().some(isOther)) {
    throw Refusal.explaining(
      'NO_REVIEWER',
      'No other member could review this.',
      'Ask your user to add one (`dibs member add NAME`), or to let another agent ' +
        `session review (\`dibs project set ${context.project.prefix} reviewBy=session\`).`,
    );
  }
  if (reviewer !== null && !isOther(reviewer)) {
    throw new Refusal(
      'AUTHOR_CANNOT_REVIEW',
      `${reviewer} is its author. Name another member, or leave "reviewer" out.`,
    );
  }
  return reviewer;
}
