import { branchOf } from '../model/branch.js';
import { isOpen, type Issue } from '../model/issue.js';
import { pullRequestOf } from '../shipping/events.js';
import { mirrorLinkOf, mirrorOf } from './events.js';

// The comment has no note or other free text, since the forge may be public, and no time, so a heartbeat changes nothing.

const waits = {
  landing: 'is finished, and waits to be merged',
  answer: 'waits for the answer to a question',
  approval: 'waits for a member to approve its text',
  person: 'waits for a person',
};

/** An issue that Dibs has only taken in gets none, or connecting would notify everyone of every issue. */
export function needsStatusComment(issue: Issue): boolean {
  const { statusComment, closed, pause } = mirrorOf(issue);
  if (statusComment) return pause !== 'gone';
  if (pause !== null) return false;
  return closed.theirs ? pullRequestOf(issue)?.state === 'merged' : issue.branch !== null || !isOpen(issue);
}

export function statusText(issue: Issue): string {
  const pullRequestUrl = pullRequestOf(issue)?.url;
  const { url } = mirrorLinkOf(issue)!;
  const commit = issue.handedOver?.commit;
  const work = [
    pullRequestUrl && `- Pull request: ${pullRequestUrl}`,
    commit && `- Commit: ${url.replace(/\/issues\/\d+$/, '')}/commit/${commit}`,
    issue.branch !== null && `- Branch: ${code(branchOf(issue))}`,
  ];
  return `**Dibs:** ${issue.identifier} ${stateInWords(issue)}.\n\n${work.filter(Boolean).join('\n')}`.trim();
}

function stateInWords(issue: Issue): string {
  const { status, claim, parking } = issue;
  if (mirrorOf(issue).pause === 'unlabeled') return 'is no longer kept in step with this issue';
  if (parking) return waits[parking.waitingFor];
  if (claim) return `is being ${status === 'review' ? 'reviewed' : 'worked on'} by ${code(claim.member)}`;
  if (status === 'review') return 'waits for a review';
  return isOpen(issue) ? 'is in the queue' : `is ${status}`;
}

/** In a code span, a name mentions nobody and formats nothing. */
function code(name: string): string {
  return `\`${name.replaceAll('`', "'")}\``;
}
