import type { Arguments } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import type { ClaimSummary, Provenance } from '#contract/results';
import type { IssueNode } from '../indexes/issue-node.js';
import type { Roster } from '../model/caller.js';
import type { Move } from '../model/events.js';
import { isOpen, type Issue, liveClaim } from '../model/issue.js';
import { systemActor } from '../model/log-state.js';
import { mapInSteps, type Steps } from '../model/steps.js';
import { type Instant, iso, secondsAfter } from '../model/time.js';
import { type DecisionContext, emit, liveClaimsOf } from '../project/context.js';
import { claimSummaryOf } from '../project/describe.js';
import type { Project } from '../project/project.js';
import { requireHolder } from './fence.js';

/** Bounds one append. What is still due afterwards comes in the next. */
const maxDeadlinesAtOnce = 200;
/** More than fit in a result, so that a list which ends here is always marked as cut. */
const maxClaimsListed = 200;

export function leaseEnd(project: Project): string {
  return iso(secondsAfter(project.now, project.settings.leaseSeconds));
}

export function* heartbeat(
  context: DecisionContext,
  { identifier, claimToken }: Arguments<'heartbeat'>,
): Steps<{ claims: ClaimSummary[] }> {
  const named = identifier === undefined ? claimedWith(context, claimToken) : context.project.node(identifier);
  if (named) requireHolder(context, named, claimToken);
  const nodes = named ? [named] : liveClaimsOf(context);
  yield* mapInSteps(nodes, (node) => renew(context, node));
  return { claims: nodes.slice(0, maxClaimsListed).map(claimSummaryOf) };
}

export function recordCheckpoint(context: DecisionContext, args: Arguments<'checkpoint'>): { claimExpiresAt: string } {
  const node = context.project.node(args.identifier);
  requireHolder(context, node, args.claimToken);
  noteProgress(context, node, args.note, args.commit);
  return { claimExpiresAt: renew(context, node) };
}

export function noteProgress(
  context: DecisionContext,
  node: IssueNode,
  note: string,
  commit: string | undefined,
): void {
  emit(context, node, { type: 'CheckpointRecorded', data: { note, ...provenanceOf(context, commit) } });
}

export function provenanceOf({ caller }: DecisionContext, commit: string | undefined): Provenance {
  return { commit, machine: caller.agent.machine, pushed: caller.agent.pushed };
}

/** The part of an event that ends the issue's claim, if it has one. */
export function ending({ claim }: Issue): Move {
  return claim ? { ended: { member: claim.member, session: claim.session, runtime: claim.agent.runtime } } : {};
}

/** The status of a claimed issue once it is back in the queue. */
export function unclaimedStatus(issue: Issue): 'review' | 'todo' {
  return issue.status === 'review' ? 'review' : 'todo';
}

export function laneGivenBack(issue: Issue): Move {
  return issue.laneBorrowed ? { assignee: null } : {};
}

export function laneKeptFor(project: Project, member: string): Move {
  return {
    assignee: member,
    laneBorrowed: true,
    laneEndsAt: iso(secondsAfter(project.now, project.settings.laneSeconds)),
  };
}

/** Records the lapses and the returns to the shared pool that are due. */
export function meetDeadlines(project: Project): void {
  for (const node of project.indexes.deadlines.due(project.now, maxDeadlinesAtOnce)) {
    if (node.issue.claim) lapseIfDue(project, node);
    else returnLane(project, node);
  }
}

export function lapseIfDue(project: Project, node: IssueNode): void {
  const { issue } = node;
  if (!issue.claim || liveClaim(issue, project.now)) return;
  const lane = issue.laneBorrowed && laneKeptFor(project, issue.assignee!);
  const data = { status: unclaimedStatus(issue), ...ending(issue), ...lane };
  project.recordOn(issue.identifier, { type: 'LeaseExpired', data }, systemActor);

  const lapses = node.issue.lapsesInARow;
  if (lapses < project.settings.maxReclaims) return;
  const note = `Its lease lapsed ${lapses} times in a row without a new checkpoint. Find out what stops its agents, then set it to ${data.status}.`;
  project.recordOn(
    issue.identifier,
    { type: 'IssueParked', data: { status: 'blocked', waitingFor: 'person', note } },
    systemActor,
  );
}

/** Time in which nobody could renew costs no lease. Calling it again for the same outage changes nothing. */
export function forgiveOutage(project: Project, resumedAt: Instant): void {
  const graceEnd = secondsAfter(resumedAt, project.settings.leaseSeconds / 3);
  for (const { issue } of project.claimed()) {
    if (issue.claim!.renewedAt >= resumedAt || issue.claim!.expiresAt >= graceEnd) continue;
    const data = { expiresAt: iso(graceEnd), afterOutage: true as const };
    project.recordOn(issue.identifier, { type: 'LeaseRenewed', data }, systemActor);
  }
}

/** The members to whom an open issue is assigned. */
export function membersWithLanes(project: Project): string[] {
  const members = new Set<string>();
  for (const { issue } of project.nodes.values())
    if (issue.assignee !== null && isOpen(issue)) members.add(issue.assignee);
  return [...members];
}

/** The issues in the lanes of those who can no longer take work, in parts that each fit one append. */
export function deadLanes(project: Project, roster: Roster): string[][] {
  const workers = new Set(roster.workers());
  const parts: string[][] = [];
  for (const { issue } of project.nodes.values()) {
    if (!isInDeadLane(issue, workers)) continue;
    if ((parts.at(-1)?.length ?? maxDeadlinesAtOnce) === maxDeadlinesAtOnce) parts.push([]);
    parts.at(-1)!.push(issue.identifier);
  }
  return parts;
}

/** Returns those of the issues to the shared pool that are still in such a lane. */
export function emptyDeadLanes(project: Project, roster: Roster, identifiers: string[]): void {
  const workers = new Set(roster.workers());
  for (const identifier of identifiers) {
    const node = project.findInMemory(identifier);
    if (node && isInDeadLane(node.issue, workers)) returnLane(project, node);
  }
}

function isInDeadLane(issue: Issue, workers: Set<string>): boolean {
  return issue.assignee !== null && !workers.has(issue.assignee) && isOpen(issue);
}

function returnLane(project: Project, node: IssueNode): void {
  project.recordOn(node.issue.identifier, { type: 'LaneReturned', data: { assignee: null } }, systemActor);
}

function renew(context: DecisionContext, node: IssueNode): string {
  const expiresAt = leaseEnd(context.project);
  emit(context, node, { type: 'LeaseRenewed', data: { expiresAt } });
  return expiresAt;
}

function claimedWith(context: DecisionContext, token: string | undefined): IssueNode | undefined {
  if (token === undefined) return undefined;
  const hash = context.tokens.hash(token.trim());
  const node = context.project.claimsByToken.get(hash);
  if (node) return node;
  throw Refusal.advising('CLAIM_LOST', 'No claim has that claimToken any more.', 'seeClaims');
}
