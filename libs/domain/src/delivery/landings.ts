import type { Arguments, Result } from '#contract/operations';
import { landingLimits } from '#contract/operations/delivery';
import { type HoldReason, jobLimits } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import { backToAuthor } from '../claims/authors.js';
import { keepAsComment } from '../comments/comments.js';
import { requirePermission } from '../directory/access.js';
import type { IssueNode } from '../indexes/issue-node.js';
import { landingOf } from '../model/issue.js';
import { maskedTail, maskSecrets } from '../model/masking.js';
import { type DecisionContext, emit } from '../project/context.js';
import { summaryOf } from '../project/describe.js';
import { isInScope } from '../repositories/scope.js';
import { strayWarning } from '../repositories/strays.js';
import { awaitsWaiver } from '../shipping/events.js';
import { deliveryOf, isPass } from './events.js';
import { leasedRepository, renewLanding } from './lease.js';
import { needsApproval } from './merge-queue.js';
import { isBeingMerged } from './pull-request.js';

// What a lander tells the queue, and a person's approval.

type Entry = { node: IssueNode; commit: string };

export function approveLanding(context: DecisionContext, args: Arguments<'approve'>): Result<'approve'> {
  const node = context.project.node(args.identifier);
  const { identifier } = node.issue;
  const commit = landingOf(node.issue)?.commit;
  if (commit === undefined)
    throw new Refusal('NOT_ELIGIBLE', `${identifier} awaits no landing, so there is nothing to approve.`);
  if (commit !== args.commit) {
    const cause = `${identifier} now awaits the landing of ${commit}, not of the commit that you were shown.`;
    throw Refusal.advising('CONFLICT', cause, 'readAgain', { commit });
  }
  if (!deliveryOf(node.issue).isApproved || awaitsWaiver(node.issue))
    emit(context, node, { type: 'LandingApproved', data: { commit } });
  return { issue: summaryOf(context.project, node) };
}

export function recordLanding(context: DecisionContext, args: Arguments<'record_landing'>): { movedOn: string[] } {
  const { landingToken, issues, output, ...attempt } = args;
  requireEvidence(context, args);
  renewLanding(context, { landingToken, testing: [] });
  const entries = entriesOf(context, issues);
  const repository = leasedRepository(context, landingToken);
  const current = entries.filter(
    (entry) => awaits(entry, repository) && !needsApproval(context.project, entry.node.issue),
  );
  const movedOn = identifiersIn(entries.filter((entry) => !current.includes(entry)));
  if (isPass(attempt.outcome) && movedOn.length > 0) return { movedOn };

  // A wait that goes on says nothing new, and one copy of the output is enough for a batch.
  const news = current.filter(({ node }) => !args.reason || deliveryOf(node.issue).lastAttempt?.reason !== args.reason);
  for (const [index, { node, commit }] of news.entries()) {
    const texts = {
      message: maskSecrets(attempt.message),
      output: output && index === 0 ? maskedTail(output, jobLimits.gateOutputCharacters) : undefined,
    };
    emit(context, node, { type: 'LandingTried', data: { commit, ...attempt, batchSize: entries.length, ...texts } });
  }
  return { movedOn };
}

export function returnLanding(context: DecisionContext, args: Arguments<'return_landing'>): Result<'return_landing'> {
  const { landingToken, commit, reason } = args;
  renewLanding(context, { landingToken });
  const node = context.project.node(args.identifier);
  if (!awaits({ node, commit }, leasedRepository(context, landingToken))) return { outcome: 'moved-on' };

  const { authors, returns } = deliveryOf(node.issue);
  const lane = backToAuthor(context, node.issue, authors[0]!);
  const data = { status: 'todo' as const, commit, reason, note: maskSecrets(args.note), ...lane };
  emit(context, node, { type: 'LandingReturned', data });
  if (returns < landingLimits.returns) return { outcome: 'returned' };
  parkAfterReturns(context, node, reason, returns + 1);
  return { outcome: 'parked' };
}

export function parkAfterReturns(
  context: DecisionContext,
  node: IssueNode,
  reason: HoldReason,
  failures: number,
): void {
  const note = `${reason}: It has failed to land ${failures} times. Find out what its agents cannot mend, then set it to todo.`;
  emit(context, node, {
    type: 'IssueParked',
    data: { status: 'blocked', waitingFor: 'person', holdReason: reason, note },
  });
}

/** It needs no lease: that a commit is in the base stays true, whoever says so. */
export function confirmLanding(
  context: DecisionContext,
  { issues, mergeCommit }: Arguments<'confirm_landing'>,
): Result<'confirm_landing'> {
  requirePermission(context.caller, 'land', 'Confirming a landing');
  const entries = entriesOf(context, issues);
  // A lander may see the gateway's merge first, but only the gateway knows that it was verified.
  const landed = entries.filter(
    (entry) => awaits(entry, context.caller.repository) && !isBeingMerged(context.project, entry.node.issue),
  );
  const movedOn = entries.filter((entry) => !landed.includes(entry));
  for (const { node } of landed) closeAsLanded(context, node, mergeCommit);
  for (const { node, commit } of movedOn) {
    if (mergeCommit === undefined || node.issue.status === 'done') continue;
    const note = `Commit ${commit} reached the base, at ${mergeCommit}, just as the issue was moved. Revert it if it is not wanted.`;
    keepAsComment(context, node, note);
  }
  return { landed: identifiersIn(landed), movedOn: identifiersIn(movedOn) };
}

export function closeAsLanded(context: DecisionContext, node: IssueNode, mergeCommit?: string): void {
  const { passed } = deliveryOf(node.issue);
  const verified = passed !== null && passed.wasTested && passed.mergeCommit === mergeCommit;
  const { commit } = landingOf(node.issue)!;
  // Nobody may be reading what a lander in the background prints.
  keepAsComment(context, node, strayWarning(context.caller, [node.issue]));
  const foundIn = context.caller.repository;
  emit(context, node, { type: 'IssueLanded', data: { status: 'done', commit, mergeCommit, verified, foundIn } });
}

function requireEvidence({ project }: DecisionContext, args: Arguments<'record_landing'>): void {
  if ((args.outcome === 'waiting') !== (args.reason !== undefined))
    throw new Refusal('INVALID', 'Send a "reason" with the outcome waiting, and with no other.', {
      argument: 'reason',
    });
  if (!isPass(args.outcome)) return;
  if (project.settings.delivery === 'pr')
    throw new Refusal(
      'NOT_ELIGIBLE',
      'This project delivers by pull request. Push nothing to the base, and run `dibs ship`.',
    );
  if (args.mergeCommit === undefined || (args.exitCode ?? 0) !== 0)
    throw new Refusal('INVALID', 'A batch passes on a "mergeCommit", and with no "exitCode" but 0. Send both.');
  if (project.settings.requireVerify && args.exitCode === undefined) {
    const message = 'This project lands only what has passed its tests. Give the lander a test command, with --verify.';
    throw new Refusal('VERIFY_REQUIRED', message);
  }
}

function entriesOf({ project }: DecisionContext, batch: Arguments<'record_landing'>['issues']): Entry[] {
  const entries = batch.map(({ identifier, commit }) => ({ node: project.node(identifier), commit }));
  if (new Set(entries.map(({ node }) => node)).size === entries.length) return entries;
  throw new Refusal('INVALID', 'The batch names an issue twice. Name each once.', { argument: 'issues' });
}

function awaits({ node, commit }: Entry, repository: string | undefined): boolean {
  return landingOf(node.issue)?.commit === commit && isInScope({ repository }, node.issue);
}

function identifiersIn(entries: Entry[]): string[] {
  return entries.map(({ node }) => node.issue.identifier);
}
