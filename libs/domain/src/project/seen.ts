import { Refusal } from '#contract/refusal';
import { waitInWords } from '#contract/vocabulary';
import type { Issue } from '../model/issue.js';

/** A person decides about the state that they saw. Comments, edits and heartbeats leave that state as it is. */
export function requireAsSeen(issue: Issue, seenRevision: number | undefined): void {
  if (seenRevision === undefined || (seenRevision >= issue.movedRevision && seenRevision <= issue.revision)) return;
  const cause = `${issue.identifier} has changed since you looked: ${stateInWords(issue)}. Nothing was done.`;
  throw Refusal.advising('CONFLICT', cause, 'readAgain', { revision: issue.revision, status: issue.status });
}

function stateInWords({ status, claim, parking, submission }: Issue): string {
  if (claim) return `${claim.member} now holds ${status === 'review' ? 'its review' : 'it'}, under a new claim`;
  if (parking) return `it is now ${waitInWords[parking.waitingFor]}`;
  if (status === 'review') return `it now awaits a review of what ${submission!.authors[0]!.member} handed over last`;
  return status === 'todo' ? 'it is back in the queue' : `it is now ${status}`;
}
