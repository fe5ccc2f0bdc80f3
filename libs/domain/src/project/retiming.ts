import { retimeDelivery } from '../delivery/events.js';
import { retimeJob } from '../jobs/events.js';
import { retimeMirror } from '../mirror/events.js';
import { type Correction, earliestMovedDate, movedDate, movedDeadline, movedStart } from '../model/clock.js';
import { type Claim, FeatureState, isOpen, type Issue, landingOf, type Submission } from '../model/issue.js';
import { type Instant, secondsAfter } from '../model/time.js';
import { retimeOutsiderText } from '../outsiders/events.js';
import { retimeSightings } from '../overlap/events.js';
import { retimePreviews } from '../previews/events.js';
import { retimeShipment } from '../shipping/events.js';

/** Each moves the times in one feature's state. */
const retimers = [
  retimeDelivery,
  retimeShipment,
  retimeJob,
  retimePreviews,
  retimeSightings,
  retimeOutsiderText,
  retimeMirror,
];

/** What an issue's dates were before a jump back pulled them in, and at which edit. */
const datesBefore = new FeatureState<{ createdAt?: Instant; updatedAt?: Instant; editedRevision?: number }>(
  'datesBefore',
  {},
);

/** The latest time in a closed issue. */
export const latestDateOf = ({ createdAt, updatedAt }: Issue): Instant => Math.max(createdAt, updatedAt);

/** An issue after a jump of the clock. A closed one is left alone unless its dates move, so most can stay packed. */
export function retimed(before: Issue, correction: Correction, leaseSeconds: number): Issue {
  const hasDateToMove = latestDateOf(before) >= earliestMovedDate(correction);
  if (!isOpen(before) && !hasDateToMove) return before;
  const issue = { ...before };
  if (hasDateToMove) moveDates(issue, correction);
  issue.claim &&= movedClaim(issue.claim, correction, leaseSeconds);
  issue.laneEndsAt &&= movedDeadline(issue.laneEndsAt, correction);
  issue.reservation &&= { ...issue.reservation, until: movedDeadline(issue.reservation.until, correction) };

  const moved = (submission: Submission): Submission => ({ ...submission, at: movedStart(submission.at, correction) });
  issue.submission &&= moved(issue.submission);
  const landing = landingOf(issue);
  if (landing?.accepted) issue.parking = { ...issue.parking!, ...landing, accepted: moved(landing.accepted) };
  for (const retime of retimers) retime(issue, correction);
  return issue;
}

function moveDates(issue: Issue, correction: Correction): void {
  const { editedRevision } = issue;
  const kept = datesBefore.of(issue);
  const updatedBefore = kept.editedRevision === editedRevision ? kept.updatedAt : undefined;
  const created = movedDate({ at: issue.createdAt, before: kept.createdAt }, correction);
  const updated = movedDate({ at: issue.updatedAt, before: updatedBefore }, correction);
  issue.createdAt = created.at;
  issue.updatedAt = updated.at;
  datesBefore.set(issue, { createdAt: created.before, updatedAt: updated.before, editedRevision });
}

function movedClaim(claim: Claim, correction: Correction, leaseSeconds: number): Claim {
  // A jump ahead that no gateway saw has cut the lease to a third. When the clock is back, the holder's own end holds.
  const isPromiseKept =
    claim.expiresAt > correction.from && claim.promisedUntil <= secondsAfter(correction.to, leaseSeconds);
  return {
    ...claim,
    claimedAt: movedStart(claim.claimedAt, correction),
    renewedAt: movedStart(claim.renewedAt, correction),
    expiresAt: Math.max(movedDeadline(claim.expiresAt, correction), isPromiseKept ? claim.promisedUntil : -Infinity),
  };
}
