import type { Directory } from '../directory/directory.js';
import type { DirectoryEvent } from '../directory/events.js';
import { cycleThroughBlockers, cycleThroughParent } from '../indexes/cycles.js';
import { dashSessionOf } from '../model/caller.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { identifierOfStream } from '../model/events.js';
import { isFromForge } from '../model/forge-actor.js';
import { type Recorded, systemActor } from '../model/log-state.js';
import { type IssueEvent, moveOf, type ProjectEvent } from '../project/catalogue.js';
import { evolve } from '../project/evolve.js';
import type { Project } from '../project/project.js';
import { breachOfApproval } from './approval-invariants.js';
import { breachOfDelivery, breachOfLandingLease } from './landing-invariants.js';
import { breachOfChart, breachOfRole } from './org-invariants.js';
import { breachOfMemories, breachOfQuestion } from './question-invariants.js';
import { breachOfRepository } from './repository-invariants.js';
import { breachOfShipping } from './shipping-invariants.js';

// Each function gets the state before an event, and says which rule the event breaks, if it breaks one.
// They are written apart from the decisions, so that a mistake in one of those shows here.

type Breach = string | undefined;

export function breachInProject(project: Project, event: Recorded<ProjectEvent>): Breach {
  const identifier = identifierOfStream(event.stream);
  if (identifier === undefined)
    return breachOfLandingLease(project, event) ?? breachOfMemories(project, event) ?? breachOfChart(project, event);
  if (event.type === 'IssueCreated') {
    if (identifier !== project.nextIdentifier) return `creates ${identifier}, but ${project.nextIdentifier} is next`;
    const { parent } = event.data;
    return parent && !project.find(parent) ? `names the unknown parent ${parent}` : undefined;
  }
  const node = project.find(identifier);
  if (!node) return `is about ${identifier}, which does not exist`;
  const issueEvent = event as Recorded<IssueEvent>;
  return (
    breachOfClaim(project, node, issueEvent) ??
    breachOfRepository(project, node.issue, issueEvent) ??
    breachOfRole(project, node.issue, issueEvent) ??
    breachOfQuestion(node.issue, issueEvent) ??
    breachOfApproval(node.issue, issueEvent) ??
    breachOfFence(node, issueEvent) ??
    breachOfGraph(project, node, issueEvent) ??
    breachOfStatus(node, issueEvent) ??
    breachOfLandingLease(project, event) ??
    breachOfShipping(project, node.issue, issueEvent) ??
    breachOfDelivery(project, node.issue, issueEvent)
  );
}

export function breachInDirectory(directory: Directory, event: Recorded<DirectoryEvent>): Breach {
  switch (event.type) {
    case 'ProjectCreated':
      return directory.projects.has(event.data.prefix) ? `creates ${event.data.prefix} again` : undefined;
    case 'MemberAdded':
      return directory.member(event.data.name) && `adds ${event.data.name} again`;
    case 'MemberRoleChanged':
    case 'MemberRemoved':
      return directory.member(event.data.name) ? undefined : `is about ${event.data.name}, who is no member`;
    case 'KeyCreated':
      return directory.member(event.data.member) ? undefined : `gives a key to ${event.data.member}, who is no member`;
    case 'KeyRevoked':
      return directory.keys.has(event.data.id) ? undefined : `revokes the unknown key ${event.data.id}`;
    default:
      return undefined;
  }
}

function breachOfClaim(project: Project, node: IssueNode, event: Recorded<IssueEvent>): Breach {
  if (event.type !== 'IssueClaimed') return undefined;
  const { identifier, claim, status, submission } = node.issue;
  const session = event.actor.session!;
  if (claim) return `claims ${identifier} while ${claim.session} holds it`;
  if (status !== 'todo' && status !== 'review') return `claims ${identifier}, which is ${status}`;
  const acceptsInDash = event.data.reason.via === 'save_issue' && session === dashSessionOf(event.actor.keyId!);
  if (status === 'review' && !acceptsInDash && submission?.authors.some((author) => author.session === session))
    return `claims the review of ${identifier} for its author`;
  // A person who accepts a review in one step takes nothing from the queue.
  if (event.data.reason.via === 'save_issue') return undefined;

  project.settle();
  if (node.standing === 'blocked') return `claims ${identifier}, which waits on another issue`;
  if (node.standing === 'parked') return `claims ${identifier}, which is parked`;
  const held = project.claimedBy(session).filter(({ issue }) => issue.claim!.expiresAt > event.at).length;
  const cap = project.settings.sessionClaimCap;
  return held >= cap ? `takes ${session} past its cap of ${cap} claims` : undefined;
}

function breachOfFence({ issue }: IssueNode, event: Recorded<IssueEvent>): Breach {
  const { identifier, claim } = issue;
  const { ended } = moveOf(event);
  if (!ended && event.type !== 'LeaseRenewed' && event.type !== 'ClaimRebound') return undefined;
  if (!claim) return `needs a claim on ${identifier}, which nobody holds`;
  if (ended && ended.session !== claim.session) return `ends a claim of ${ended.session}, who does not hold it`;

  const isLive = claim.expiresAt > event.at;
  if (event.type === 'LeaseExpired') return isLive ? `ends the lease on ${identifier} before its time` : undefined;
  if (event.type === 'LeaseRenewed' && event.data.afterOutage) return undefined;
  if (event.type === 'IssueReleased' && event.data.forced) return undefined;
  if (event.actor.member !== claim.member)
    return `is by ${event.actor.member}, but ${claim.member} holds ${identifier}`;
  // A grant that never reached its caller is given back, however late.
  return isLive || event.type === 'IssueReleased' ? undefined : `uses a lease on ${identifier} that has ended`;
}

function breachOfGraph(project: Project, node: IssueNode, event: Recorded<IssueEvent>): Breach {
  const named = event.type === 'LinkAdded' ? event.data.target : event.type === 'IssueEdited' && event.data.parent;
  if (!named) return undefined;
  const other = project.find(named);
  if (!other) return `names the unknown issue ${named}`;
  const cycle = project.dryRun(() => {
    if (event.type === 'LinkAdded') return event.data.type === 'blocked_by' && cycleThroughBlockers(node, [other]);
    if (node.parent) project.record(event.stream, { type: 'IssueEdited', data: { parent: null } }, systemActor);
    return cycleThroughParent(node, other);
  });
  return cycle ? `makes ${node.issue.identifier} wait on itself` : undefined;
}

function breachOfStatus({ issue }: IssueNode, event: Recorded<IssueEvent>): Breach {
  const { status, ended } = moveOf(event);
  if (status === undefined && !ended) return undefined;
  // A merge on the forge is a fact, whatever review was still owed.
  if (
    status === 'done' &&
    event.type !== 'PullRequestMerged' &&
    !(event.type === 'IssueClosed' && event.data.skipped === 'forced' && isFromForge(event)) &&
    issue.submission &&
    !(issue.status === 'review' && issue.claim)
  )
    return `completes ${issue.identifier} without the review that was asked for`;
  const after = evolve(issue, event);
  const agrees = after.claim ? after.status === 'doing' || after.status === 'review' : after.status !== 'doing';
  return agrees ? undefined : `leaves ${issue.identifier} ${after.status} ${after.claim ? 'with' : 'without'} a claim`;
}
