import type { Arguments } from '#contract/operations';
import { landingLimits } from '#contract/operations/delivery';
import { jobLimits, type JobSummary } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import { deliveryOf } from '../delivery/events.js';
import { delivers } from '../delivery/handover.js';
import { may } from '../directory/access.js';
import { requireHolder } from '../claims/fence.js';
import { ending, laneKeptFor } from '../claims/leases.js';
import type { IssueNode } from '../indexes/issue-node.js';
import type { Move } from '../model/events.js';
import { landingOf } from '../model/issue.js';
import { type DecisionContext, emit } from '../project/context.js';
import { requireInScope } from '../repositories/scope.js';
import { requireVerified } from '../review/evidence.js';
import { requireReviewed } from '../review/review.js';
import { jobSummaryOf } from './describe.js';
import { jobOf } from './events.js';
import { maskedTail, maskSecrets } from '../model/masking.js';

// What a runner tells the queue. No other key's word counts as a gate's result.

type Answer = { job: JobSummary };
type Held = { identifier: string; claimToken?: string | undefined };

export function startJob(context: DecisionContext, args: Arguments<'start_job'>): Answer {
  const node = runnersNode(context, args.identifier);
  requireHolder(context, node, args.claimToken);
  if (node.issue.status === 'review') {
    throw new Refusal('NOT_ELIGIBLE', `${node.issue.identifier} is in review, which is no work for a runner.`);
  }
  const data = { worker: args.worker, machine: context.caller.agent.machine, base: args.base };
  emit(context, node, { type: 'JobStarted', data });
  return { job: jobSummaryOf(node.issue) };
}

export function recordGate(context: DecisionContext, args: Arguments<'record_gate'>): Answer {
  const { identifier, claimToken, output, ...result } = args;
  const isLanding = args.gate === 'land' || args.gate === 'deliver';
  const { issue } = runnersNode(context, identifier);
  const awaiting = isLanding && claimToken === undefined && landingOf(issue) && jobOf(issue);
  const node = awaiting ? context.project.node(identifier) : heldJob(context, args);
  if (args.gate === 'verify' && args.outcome === 'passed' && (args.commit === undefined || args.exitCode !== 0)) {
    throw new Refusal('INVALID', 'A verify gate passes on a "commit", with the "exitCode" 0. Send both.');
  }
  const data = { ...result, output: maskedTail(output, jobLimits.gateOutputCharacters) };
  emit(context, node, { type: 'GateRecorded', data });
  return { job: jobSummaryOf(node.issue) };
}

/** It needs no claim: what a worker used was used, even if its claim was lost meanwhile. */
export function recordUsage(
  context: DecisionContext,
  { identifier, ...data }: Arguments<'record_usage'>,
): { identifier: string } {
  const node = runnersNode(context, identifier);
  emit(context, node, { type: 'UsageRecorded', data });
  return { identifier: node.issue.identifier };
}

export function parkJob(context: DecisionContext, { reason, commit, ...args }: Arguments<'park_job'>): Answer {
  const node = heldJob(context, args);
  const { issue } = node;
  if (reason === 'awaiting-landing') {
    if (commit === undefined)
      throw new Refusal('INVALID', 'Send the "commit" that is to land.', { argument: 'commit' });
    requireReviewed(context.project, issue);
    if (!delivers(context.project)) requireVerified(context, issue, commit);
  }
  const cause =
    reason === 'awaiting-landing'
      ? ({ waitingFor: 'landing', toLand: commit! } as const)
      : ({ waitingFor: 'person', holdReason: reason } as const);
  // The worktree is on this member's machine, so the issue should come back to them.
  const lane: Move = issue.laneBorrowed ? laneKeptFor(context.project, context.caller.member) : {};
  const note = `${reason}: ${maskSecrets(args.note)}`;
  emit(context, node, { type: 'IssueParked', data: { status: 'blocked', note, ...cause, ...lane, ...ending(issue) } });
  return { job: jobSummaryOf(node.issue) };
}

export function returnJob(
  context: DecisionContext,
  { identifier, commit, reason, ...args }: Arguments<'return_job'>,
): Answer {
  const node = runnersNode(context, identifier);
  const { issue } = node;
  if (landingOf(issue)?.commit !== commit || !jobOf(issue)) {
    throw new Refusal('NOT_ELIGIBLE', `${issue.identifier} does not await the landing of that commit. See get_job.`);
  }
  const note = `${reason}: ${maskSecrets(args.note)}`;
  const lane: Move = issue.laneBorrowed ? laneKeptFor(context.project, context.caller.member) : {};
  if (deliveryOf(issue).returns < landingLimits.returns)
    emit(context, node, { type: 'IssueSentBack', data: { status: 'todo', note, ...lane } });
  else
    emit(context, node, {
      type: 'IssueParked',
      data: { status: 'blocked', waitingFor: 'person', note, holdReason: reason, ...lane },
    });
  return { job: jobSummaryOf(node.issue) };
}

/** The issue of a job whose claim the calling runner holds. */
export function heldJob(context: DecisionContext, { identifier, claimToken }: Held): IssueNode {
  const node = runnersNode(context, identifier);
  const claim = requireHolder(context, node, claimToken);
  if (jobOf(node.issue)?.session === claim.session && node.issue.status === 'doing') return node;
  throw new Refusal('NOT_ELIGIBLE', `This claim on ${node.issue.identifier} has no job. Call start_job first.`);
}

function runnersNode({ project, caller }: DecisionContext, identifier: string): IssueNode {
  if (!may(caller, 'runJobs'))
    throw new Refusal('FORBIDDEN', 'Only a runner key reports on a job. Leave that to `dibs run`, which has one.');
  const node = project.node(identifier);
  requireInScope(caller, node.issue);
  return node;
}
