import type { Arguments } from '#contract/operations';
import { Refusal } from '#contract/refusal';
import type { Holder, IssueSummary } from '#contract/results';
import { may } from '../directory/access.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { priorityOfRank } from '../indexes/rank.js';
import { workingRoleOf } from '../indexes/routing.js';
import { rankIn } from '../indexes/wait-graph.js';
import { branchOf } from '../model/branch.js';
import type { Move } from '../model/events.js';
import { isReserved, liveClaim } from '../model/issue.js';
import type { Steps } from '../model/steps.js';
import { iso } from '../model/time.js';
import { someOf } from '../model/words.js';
import { lacksWorker, missingWorkerCause, roleOfClaim } from '../org/staff.js';
import { announceCollisions } from '../overlap/collisions.js';
import { inheritsFrom, overlapCause, parkedCause, waitsOn } from '../project/causes.js';
import { type DecisionContext, emit, liveClaimsOf } from '../project/context.js';
import { holderOf, identifiersOf, summaryOf } from '../project/describe.js';
import { requireAsSeen } from '../project/seen.js';
import { requireInScope } from '../repositories/scope.js';
import { requireNotAuthor } from './authors.js';
import type { ClaimReason, Lease } from './events.js';
import { alreadyClaimed, requireHolder, requireMayForce } from './fence.js';
import { grantOf, type GrantRef, rulesFor } from './grants.js';
import { ending, laneGivenBack, lapseIfDue, leaseEnd, noteProgress, unclaimedStatus } from './leases.js';

export function* claimIssue(
  context: DecisionContext,
  args: Arguments<'claim_issue'>,
): Steps<{ grant: GrantRef; rules: string; rebound: boolean }> {
  const node = context.project.node(args.identifier);
  requireAsSeen(node.issue, args.seenRevision);
  requireInScope(context.caller, node.issue);
  const isRebinding = args.claimToken !== undefined;
  const claimIn = isRebinding ? rebind(context, node, args.claimToken) : claimNamed(context, node, args.allowOverlap);
  if (!isRebinding) yield* announceCollisions(context, node);
  return {
    grant: grantOf(context.project, node, claimIn),
    rules: rulesFor(context.project, node.issue),
    rebound: isRebinding,
  };
}

export function* releaseIssue(
  context: DecisionContext,
  args: Arguments<'release_issue'>,
): Steps<{ issue: IssueSummary }> {
  const node = context.project.node(args.identifier);
  requireMayForce(context, args.force);
  requireAsSeen(node.issue, args.seenRevision);
  if (!args.force || !node.issue.claim) requireHolder(context, node, args.claimToken);
  release(context, node, { note: args.note, forced: args.force || undefined });
  yield* context.project.settleInSteps();
  return { issue: summaryOf(context.project, node) };
}

export function checkClaim(
  { project, caller }: DecisionContext,
  identifier: string,
): { identifier: string; state: 'held' | 'unclaimed'; youHold: boolean; holder: Holder | null } {
  const { issue } = project.node(identifier);
  const claim = liveClaim(issue, project.now);
  return {
    identifier: issue.identifier,
    state: claim ? 'held' : 'unclaimed',
    youHold: claim?.session === caller.session,
    holder: claim ? holderOf(claim) : null,
  };
}

export function release(
  context: DecisionContext,
  node: IssueNode,
  how: { note?: string; commit?: string; forced?: true },
): void {
  if (how.note !== undefined) noteProgress(context, node, how.note, how.commit);
  const { issue } = node;
  const data = { status: unclaimedStatus(issue), ...ending(issue), ...laneGivenBack(issue), forced: how.forced };
  emit(context, node, { type: 'IssueReleased', data });
}

/** Gives back claims whose grants never reached their caller. */
export function releaseUndelivered(context: DecisionContext, grants: GrantRef[]): void {
  for (const { issue, claimIn } of grants) {
    const node = context.project.node(issue.summary.identifier);
    if (node.issue.claim?.tokenHash === context.tokens.hash(context.tokens.at(claimIn))) release(context, node, {});
  }
}

/** Returns the position of the claim. Where work follows it, `announceCollisions` comes next. */
export function recordClaim(
  context: DecisionContext,
  node: IssueNode,
  how: Omit<ClaimReason, 'effectivePriority'>,
): number {
  const { project, caller } = context;
  project.settle();
  const { issue } = node;
  const inheritedFrom = inheritsFrom(project, node)?.issue.identifier;
  const reason = {
    effectivePriority: priorityOfRank(rankIn(node.demand)),
    inheritedFrom,
    ...how,
    repository: caller.repository,
    ...roleOfClaim(context, issue),
  };
  const lane: Move =
    issue.assignee === null || issue.laneBorrowed ? { assignee: caller.member, laneBorrowed: true } : {};
  const status = issue.status === 'review' ? 'review' : 'doing';
  // Where a reviewer sits says nothing about where the work was done.
  const repository = issue.repository === null && status === 'doing' ? caller.repository : undefined;
  return emit(context, node, {
    type: 'IssueClaimed',
    data: { status, ...lane, ...newLease(context), branch: branchOf(issue), reason, repository },
  });
}

export function claimSlotsLeft(context: DecisionContext): number {
  return Math.max(0, context.project.settings.sessionClaimCap - liveClaimsOf(context).length);
}

export function requireClaimSlot(context: DecisionContext): void {
  if (claimSlotsLeft(context) > 0) return;
  const { sessionClaimCap } = context.project.settings;
  const held = someOf(identifiersOf(liveClaimsOf(context)), 10);
  const message = `This agent session is at its cap of ${sessionClaimCap} claims: ${held}. Finish or release one first.`;
  throw new Refusal('CLAIM_CAP', message, { sessionClaimCap });
}

function newLease({ project, caller, tokens }: DecisionContext): Lease {
  const { runtime, machine, resumeId } = caller.agent;
  const tokenHash = tokens.hash(tokens.at(project.position + 1));
  return { tokenHash, expiresAt: leaseEnd(project), agent: { runtime, machine, resumeId } };
}

function rebind(context: DecisionContext, node: IssueNode, token: string | undefined): number {
  const claim = requireHolder(context, node, token);
  requireNotAuthor(context, node.issue);
  if (claim.session !== context.caller.session) requireClaimSlot(context);
  return emit(context, node, { type: 'ClaimRebound', data: newLease(context) });
}

function claimNamed(context: DecisionContext, node: IssueNode, allowOverlap: boolean): number {
  lapseIfDue(context.project, node);
  requireClaimable(context, node);
  const overlap = overlapCause(context.project, node);
  if (overlap && !allowOverlap) {
    const facts = { with: overlap.other.issue.identifier, paths: overlap.paths };
    throw Refusal.advising('OVERLAP', overlap.sentence, 'takeOtherOrOverlap', facts);
  }
  requireClaimSlot(context);
  return recordClaim(context, node, { via: 'claim_issue', ...(overlap && { allowOverlap: true }) });
}

/** Naming an issue lifts the lanes, a role's staff and the review limit, which only shape what a pull offers. */
function requireClaimable(context: DecisionContext, node: IssueNode): void {
  const { project, caller } = context;
  project.settle();
  const { issue, standing } = node;
  const notEligible = (cause: string): Refusal => Refusal.advising('NOT_ELIGIBLE', cause, 'takeOther');

  if (standing === 'closed') throw notEligible(`${issue.identifier} is ${issue.status}.`);
  requireNotAuthor(context, issue);
  if (standing === 'claimed') throw alreadyClaimed(issue, issue.claim!.session === caller.session);
  if (standing === 'parked') throw notEligible(parkedCause(node)!);
  if (standing === 'blocked') {
    const blockers = identifiersOf(waitsOn(node));
    const cause = `${issue.identifier} waits on ${someOf(blockers)}.`;
    throw Refusal.advising('BLOCKED', cause, 'takeBlocker', { blockedBy: blockers.slice(0, 100) });
  }
  if (standing === 'needsPerson' && !may(caller, 'overrule'))
    throw notEligible(`Only a person can do ${issue.identifier}.`);
  const role = workingRoleOf(project, issue);
  if (issue.status === 'todo' && lacksWorker(caller, role)) {
    const next = 'Give it that worker, or run it with --no-org and a --worker.';
    throw new Refusal('NOT_ELIGIBLE', `${issue.identifier} cannot run here. ${missingWorkerCause(role)} ${next}`);
  }
  if (isReserved(issue, project.now) && issue.reservation!.member !== caller.member) {
    throw notEligible(
      `${issue.identifier} is held for ${issue.reservation!.member}'s worktree until ${iso(issue.reservation!.until)}.`,
    );
  }
}
