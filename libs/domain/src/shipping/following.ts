import type { PullRequestWait } from '#contract/pull-requests';
import type { Settings } from '#contract/settings';
import { release } from '../claims/claims.js';
import { keepAsComment } from '../comments/comments.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { tellHolder } from '../messages/messages.js';
import { isOpen, landingOf } from '../model/issue.js';
import { maskSecrets } from '../model/masking.js';
import { excerpt } from '../model/words.js';
import { type DecisionContext, emit } from '../project/context.js';
import { type PullRequest, pullRequestOf, shipmentOf, shippingOf } from './events.js';
import { conflict, newFindings, outdated } from './findings.js';
import { type Obstacle, obstacleTo, returnOnce } from './merge-gates.js';
import { reportFindings } from './returns.js';
import type { Sighting } from './sighting.js';

// What the gateway tells the queue of an issue's pull request, and what it is to do there next.

/** The shipment that the gateway knew of when it asked the forge. What it saw says nothing about a later one. */
export interface Look {
  identifier: string;
  shippedIn: number | null;
}

export type NextStep =
  | { next: 'nothing' | 'told' | 'look-again' | 'mark-ready' | 'close' }
  | { next: 'merge'; head: string; method: Settings['mergeMethod'] };

export interface Ending {
  state: 'open' | 'closed' | 'merged';
  headCommit: string;
  mergeCommit: string | null;
  mergedBy: string | null;
}

const nothing: NextStep = { next: 'nothing' };
const maxMessageCharacters = 400;

export function recordOpened(context: DecisionContext, { identifier }: Look, data: Omit<PullRequest, 'state'>): void {
  emit(context, context.project.node(identifier), { type: 'PullRequestOpened', data });
}

export function recordSighting(context: DecisionContext, look: Look, seen: Sighting): NextStep {
  const { project } = context;
  const node = current(context, look);
  if (!node) return { next: 'look-again' };
  const { issue } = node;
  if (pullRequestOf(issue)?.state !== 'open') return nothing;
  if (issue.status === 'canceled') return { next: 'close' };
  if (issue.status === 'done') {
    emit(context, node, { type: 'PullRequestEnded', data: { state: 'left' } });
    return nothing;
  }

  const shipment = shipmentOf(issue);
  // A fix that is handed over and not yet shipped may have mended what was found.
  if (!shipment && (landingOf(issue) || issue.status === 'review')) return nothing;
  const findings = newFindings(issue, seen);
  reportFindings(context, node, findings);
  if (findings.length > 0) return { next: 'told' };
  if (!shipment || project.settings.delivery !== 'pr') return nothing;

  const obstacle = obstacleTo({ project, issue, shipment, seen });
  if (obstacle) return meet(context, node, obstacle, seen);
  const wasChecked = seen.checks.some(({ state }) => state === 'passed');
  // A merge that the forge refuses is tried in every round, and that is no news.
  if (!shipment.passed || !['merge', 'refused', 'unmended'].includes(shipment.wait.waitsFor))
    emit(context, node, { type: 'PullRequestPassed', data: { commit: landingOf(issue)!.commit, wasChecked } });
  return { next: 'merge', head: shipment.head, method: project.settings.mergeMethod };
}

export function recordReadied(context: DecisionContext, look: Look): void {
  const node = current(context, look);
  if (node && look.shippedIn !== null) emit(context, node, { type: 'PullRequestReadied', data: {} });
}

/** The forge would not open the pull request, or merge it. */
export function recordRefusal(context: DecisionContext, look: Look, message: string): void {
  const node = current(context, look);
  if (node && look.shippedIn !== null) recordWait(context, node, 'refused', maskSecrets(message));
}

/** The forge would not merge it, since it lacks the base's latest commits or conflicts with them. */
export function recordObstacle(context: DecisionContext, look: Look, obstacle: 'outdated' | 'conflict'): void {
  const node = current(context, look);
  const shipment = node && shipmentOf(node.issue);
  if (!shipment) return;
  const finding = obstacle === 'outdated' ? outdated(shipment) : conflict(shipment);
  meet(context, node, returnOnce(node.issue, finding, `It needs the latest ${shipment.base}`));
}

/** It is merged or closed. `isOurMerge` says that the gateway has just merged it. */
export function recordEnding(context: DecisionContext, look: Look, ending: Ending, isOurMerge = false): void {
  const node = context.project.node(look.identifier);
  const pullRequest = pullRequestOf(node.issue);
  if (pullRequest?.state !== 'open') return;
  if (ending.state === 'merged') recordMerge(context, node, ending, isOurMerge);
  else parkAsClosed(context, node, pullRequest);
}

function recordMerge(context: DecisionContext, node: IssueNode, ending: Ending, isOurMerge: boolean): void {
  const { issue } = node;
  const { url } = pullRequestOf(issue)!;
  const shipment = shipmentOf(issue);
  const awaited = landingOf(issue)?.commit;
  const { headCommit: commit, mergeCommit, mergedBy } = ending;
  if (!isOpen(issue)) {
    emit(context, node, { type: 'PullRequestEnded', data: { state: 'merged' } });
    if (issue.status === 'canceled')
      keepAsComment(context, node, `${url} was merged, though the issue is canceled. Revert it if it is not wanted.`);
    return;
  }
  if (awaited !== undefined && !commit.startsWith(awaited) && !shipment?.hasArrived) {
    // A lander finds out whether the base has it all the same.
    const note = `It was merged without ${awaited.slice(0, 12)}, which gets a pull request of its own.`;
    return void emit(context, node, { type: 'PullRequestEnded', data: { state: 'merged', note } });
  }

  // After a crash, a merge that passed the gates and was not refused is the gateway's own.
  const isOurs = isOurMerge || shipment?.wait.waitsFor === 'merge';
  const verified = isOurs && commit === shipment?.head && shipment.passed?.wasChecked === true;
  endClaim(
    context,
    node,
    `${url} was merged, so ${issue.identifier} is done. Stop, and file what is left as a new issue.`,
  );
  const facts = { commit, mergeCommit: mergeCommit ?? undefined, by: mergedBy ?? undefined, verified };
  emit(context, node, { type: 'PullRequestMerged', data: { status: 'done', ...facts } });
}

function parkAsClosed(context: DecisionContext, node: IssueNode, { url }: PullRequest): void {
  const { issue } = node;
  emit(context, node, { type: 'PullRequestEnded', data: { state: 'closed' } });
  if (!isOpen(issue)) return;
  const cause = `Its pull request (${url}) was closed unmerged`;
  if (issue.parking && !landingOf(issue)) return keepAsComment(context, node, `${cause}.`);
  endClaim(context, node, `${cause}. ${issue.identifier} now waits for a person, so stop working on it.`);
  const note = `${cause}. Cancel the issue, or say what to change and set it to todo.`;
  emit(context, node, { type: 'IssueParked', data: { status: 'blocked', waitingFor: 'person', note } });
}

function endClaim(context: DecisionContext, node: IssueNode, why: string): void {
  if (!node.issue.claim) return;
  tellHolder(context, node.issue, why);
  release(context, node, { forced: true });
}

function meet(context: DecisionContext, node: IssueNode, obstacle: Obstacle, seen?: Sighting): NextStep {
  if (obstacle.next === 'mark-ready') return obstacle;
  if (obstacle.next === 'return') {
    reportFindings(context, node, [obstacle.finding]);
    return { next: 'told' };
  }
  const { waitsFor, message } = obstacle;
  recordWait(context, node, waitsFor, message, seen);
  return waitsFor === 'forge' || waitsFor === 'conflict' ? { next: 'look-again' } : nothing;
}

/** A wait that goes on says nothing new. */
function recordWait(
  context: DecisionContext,
  node: IssueNode,
  waitsFor: PullRequestWait,
  cause: string,
  seen?: Sighting,
): void {
  const { shipment, hasHadChecks } = shippingOf(node.issue);
  const { head, hasArrived, wait } = shipment!;
  const message = excerpt(cause, maxMessageCharacters);
  const isAtHead = (!hasArrived && seen?.headCommit === head) || undefined;
  const hasChecks = (!hasHadChecks && Boolean(seen?.checks.some(({ state }) => state !== 'skipped'))) || undefined;
  if (wait.waitsFor === waitsFor && wait.message === message && !isAtHead && !hasChecks) return;
  emit(context, node, { type: 'PullRequestSeen', data: { waitsFor, message, isAtHead, hasChecks } });
}

function current({ project }: DecisionContext, { identifier, shippedIn }: Look): IssueNode | undefined {
  const node = project.node(identifier);
  return (shipmentOf(node.issue)?.position ?? null) === shippedIn ? node : undefined;
}
