import type { OpenHandover } from '#contract/operations/review';
import { Refusal } from '#contract/refusal';
import { isAuthor, mayAccept } from '../claims/authors.js';
import { deliveryOf } from '../delivery/events.js';
import { delivers } from '../delivery/handover.js';
import { handoverOf, type Issue, landingOf } from '../model/issue.js';
import { iso } from '../model/time.js';
import type { DecisionContext } from '../project/context.js';

/** An acceptance does not make it another handover: its commit, authors and time stay. */
export function openHandoverOf(context: DecisionContext, issue: Issue): OpenHandover | null {
  const landing = landingOf(issue);
  const submission = issue.status === 'review' ? issue.submission : landing?.accepted;
  if (!landing && !submission) return null;
  const { project, caller } = context;
  const delivery = deliveryOf(issue);
  const isToApprove = delivers(project) && project.settings.mergeApproval === 'person' && !delivery.isApproved;
  return {
    commit: landing?.commit ?? handoverOf(submission!)?.commit ?? null,
    authors: submission ? [...new Set(submission.authors.map(({ member }) => member))] : delivery.authors,
    at: iso(submission?.at ?? delivery.since),
    awaits: !landing ? 'review' : isToApprove ? 'approval' : 'landing',
    isOwn: submission ? isAuthor(context, submission.authors) : delivery.authors.includes(caller.member),
    mayAccept: mayAccept(context, issue),
    revision: issue.revision,
  };
}

/** Reviewers decide on what a diff shows, so nobody may supply one for another's work. */
export function requireOwnHandover(context: DecisionContext, issue: Issue, commit: string): OpenHandover {
  const handover = openHandoverOf(context, issue);
  if (handover?.commit !== commit) {
    const cause = `That commit of ${issue.identifier} awaits no review and no landing.`;
    throw new Refusal('NOT_ELIGIBLE', `${cause} Hand it over first, and then upload its diff.`);
  }
  if (handover.isOwn) return handover;
  throw new Refusal('FORBIDDEN', `Only whoever handed ${issue.identifier} over can upload its diff.`);
}
