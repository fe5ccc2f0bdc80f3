import { Module } from '@nestjs/common';
import type { Result } from '#contract/operations';
import { checkClaim, releaseIssue } from '#domain/claims/claims';
import { heartbeat } from '#domain/claims/leases';
import { reportWorktrees } from '#domain/overlap/worktrees';
import { bind, command, handlersOf, inProject } from '../calls/binding.js';
import { CallsModule } from '../calls/calls.module.js';
import { Decisions } from '../calls/decisions.js';
import { fitLists } from '../results/fit.js';
import { Checkpoint, CheckpointHandler, ClaimIssue, ClaimIssueHandler, LeaseExpiredHandler } from './commands.js';
import { Pulls } from './pulls.js';
import { plan, queueStatus, usage, whoAmI } from './status.js';

const bindings = [
  bind('next_issue', Pulls, (pulls, call) => pulls.nextIssue(call)),
  bind('next_batch', Pulls, (pulls, call) => pulls.nextBatch(call)),
  bind('wait_for_work', Pulls, (pulls, call) => pulls.waitForWork(call)),
  command('claim_issue', ClaimIssueHandler, (call) => {
    const { identifier, allowOverlap, claimToken, seenRevision } = call.args;
    return new ClaimIssue(call, identifier, allowOverlap, claimToken, seenRevision);
  }),
  command('checkpoint', CheckpointHandler, (call) => {
    const { identifier, note, commit, claimToken } = call.args;
    return new Checkpoint(call, identifier, note, commit, claimToken);
  }),
  bind('heartbeat', Decisions, async (decisions, call) => {
    const renewed = await decisions.inProject(call, (context) => heartbeat(context, call.args));
    return fitLists<Result<'heartbeat'>>(renewed, ['claims'], 'queue_status');
  }),
  bind('release_issue', Decisions, (decisions, call) => decisions.aboutIssue(call, releaseIssue)),
  bind('report_worktrees', Decisions, async (decisions, call) => {
    const report = await decisions.inProject(call, (context) => reportWorktrees(context, call.args));
    return fitLists<Result<'report_worktrees'>>(report, ['overlaps'], 'read_messages');
  }),

  bind('whoami', Decisions, whoAmI),
  inProject('check_claim', (context, { identifier }) => checkClaim(context, identifier)),
  bind('queue_status', Decisions, queueStatus),
  bind('plan', Decisions, plan),
  bind('usage', Decisions, usage),
];

@Module({ imports: [CallsModule], providers: [Pulls, LeaseExpiredHandler, ...handlersOf(bindings)] })
export class ClaimsModule {
  static readonly bindings = bindings;
}
