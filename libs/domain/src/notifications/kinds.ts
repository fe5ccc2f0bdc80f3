import type { NoticeKind } from '#contract/notifications';
import { isTrouble } from '#contract/pull-requests';
import { needsApproval } from '../delivery/merge-queue.js';
import { type Issue, landingOf } from '../model/issue.js';
import { moveOf, type ProjectEvent } from '../project/catalogue.js';
import type { Project } from '../project/project.js';

/** What an event may give notice of. `approval` and `drained` also depend on the project's state. */
export function possibleKindsOf(event: ProjectEvent): NoticeKind[] {
  const kind = ownKindOf(event);
  return [...(kind ? [kind] : []), ...(mayEndWork(event) ? ['drained' as const] : [])];
}

/** Whether nothing more will happen until a person acts. */
export function isDrained(project: Project): boolean {
  const { counts, waiting } = project.indexes;
  if (counts.ready + counts.claimed > 0) return false;
  return [...waiting.landing].every(({ issue }) => needsApproval(project, issue));
}

/** Whether an agent or a lander has something to do with it. */
export function isUnderWay(issue: Issue): boolean {
  if (issue.importId !== null) return false;
  return landingOf(issue) !== undefined || (issue.work && ['todo', 'doing', 'review'].includes(issue.status));
}

function ownKindOf(event: ProjectEvent): NoticeKind | undefined {
  switch (event.type) {
    case 'QuestionAsked':
      return 'question';
    case 'IssueSubmitted':
      return 'review';
    case 'TextProposed':
    case 'LandingRequested':
      return 'approval';
    case 'LandingTried':
      return event.data.outcome === 'waiting' ? 'held' : undefined;
    case 'PullRequestSeen': {
      const { waitsFor } = event.data;
      return waitsFor === 'approval' || waitsFor === 'review' ? waitsFor : isTrouble(waitsFor) ? 'held' : undefined;
    }
    case 'IssueParked':
      return event.data.waitingFor === 'person' ? 'held' : 'approval';
    case 'LeaseExpired':
      return 'lapsed';
    default:
      return moveOf(event).status === 'done' ? 'done' : undefined;
  }
}

function mayEndWork(event: ProjectEvent): boolean {
  // Or else each outsider's issue would drain an idle queue once more.
  if (event.type === 'ApprovalAwaited') return false;
  const { status } = moveOf(event);
  return status === 'done' || status === 'canceled' || status === 'blocked';
}
