import { identifierOfStream, type IssueEventType, type Move } from '../model/events.js';
import { blankIssue, type Issue, landingOf, textRef } from '../model/issue.js';
import type { Recorded } from '../model/log-state.js';
import { piled } from '../model/pile.js';
import { type IssueEvent, issueEventTypes, issueFollowers, textIn } from './catalogue.js';

/** An issue after one more event of its stream. */
export function evolve(earlier: Issue | undefined, event: Recorded<IssueEvent>): Issue {
  const before = earlier ?? blankIssue(identifierOfStream(event.stream)!, event.at);
  const type = issueEventTypes[event.type] as IssueEventType<IssueEvent['data']>;
  const issue = { ...before };
  issue.revision = event.revision;
  if (!type.isBookkeeping) {
    issue.editedRevision = event.revision;
    issue.updatedAt = event.at;
  }
  if (type.move) makeMove(issue, type.move(event.data));
  type.evolve?.(issue, event, before);
  const kind = type.feedback?.(event.data, before);
  if (kind) issue.feedback = piled(issue.feedback, { kind, ...textRef(event.position, textIn(event)!) });
  for (const follow of issueFollowers) follow(issue, before, event);
  if (hasMoved(before, issue)) issue.movedRevision = event.revision;
  return issue;
}

function hasMoved(before: Issue, after: Issue): boolean {
  return (
    before.status !== after.status ||
    before.claim?.session !== after.claim?.session ||
    before.submission !== after.submission ||
    before.parking !== after.parking
  );
}

function makeMove(issue: Issue, move: Move): void {
  if (move.status !== undefined) {
    issue.submission = landingOf(issue)?.accepted ?? issue.submission;
    issue.status = move.status;
    issue.parking = null;
  }
  if (move.assignee !== undefined) {
    issue.assignee = move.assignee;
    issue.laneBorrowed = move.laneBorrowed ?? false;
    issue.laneEndsAt = move.laneEndsAt === undefined ? null : Date.parse(move.laneEndsAt);
  }
  if (move.ended) issue.claim = null;
}
