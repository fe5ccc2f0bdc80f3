import type { Handover } from '#contract/results';
import type { IssueEvent } from '../events.js';
import type { Issue } from '../issues/issue.js';

/** The commit that the author last handed over, after an event. `issue` still has its status from before. */
export function evolveHandover(issue: Issue, event: IssueEvent): Handover | null {
  switch (event.type) {
    case 'IssueSubmitted':
      return handoverOf(event.data);
    case 'IssueParked':
      if (event.data.toLand === undefined || event.data.accepted) return issue.handedOver;
      return handoverOf({ commit: event.data.toLand, machine: issue.job?.machine ?? undefined });
    case 'IssueClosed':
      // The commit of a reviewer, or of whoever confirms a landing, is not the author's.
      return issue.status === 'review' || issue.landing ? issue.handedOver : handoverOf(event.data);
    case 'CheckpointRecorded':
      return issue.status === 'doing' && event.data.commit !== undefined ? null : issue.handedOver;
    case 'IssueReopened':
      return null;
    default:
      return issue.handedOver;
  }
}

/** `commit` is free text on the wire. A name such as a branch's can move, and so hands over nothing. */
function handoverOf({ commit, machine }: Partial<Handover>): Handover | null {
  return commit !== undefined && /^[0-9a-f]{7,64}$/.test(commit) ? { commit, machine } : null;
}
