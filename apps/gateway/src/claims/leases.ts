import { CommandHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import { releaseIssue } from '#domain/claims/claims';
import { heartbeat, meetDeadlines, recordCheckpoint } from '#domain/claims/leases';
import { reportWorktrees } from '#domain/overlap/worktrees';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';
import { fitLists } from '../results/fit.js';

export class Heartbeat extends Call<'heartbeat'> {}
export class Checkpoint extends Call<'checkpoint'> {}
export class ReleaseIssue extends Call<'release_issue'> {}
export class ReportWorktrees extends Call<'report_worktrees'> {}

/** Sent by the engine's timer, not by a caller, when a lease or a lane in the project has run out. */
export class LeaseExpired {
  constructor(readonly project: string) {}
}

@CommandHandler(Heartbeat)
class HeartbeatHandler extends Handler {
  async execute(call: Heartbeat): Promise<Result<'heartbeat'>> {
    const renewed = await this.decisions.inProject(call, (context) => heartbeat(context, call.args));
    return fitLists<Result<'heartbeat'>>(renewed, ['claims'], 'queue_status');
  }
}

@CommandHandler(Checkpoint)
class CheckpointHandler extends Handler {
  execute(call: Checkpoint): Promise<Result<'checkpoint'>> {
    return this.decisions.inProject(call, (context) => recordCheckpoint(context, call.args));
  }
}

@CommandHandler(ReleaseIssue)
class ReleaseIssueHandler extends Handler {
  async execute(call: ReleaseIssue): Promise<Result<'release_issue'>> {
    const [{ issue }, presenter] = await this.decisions.present(call, (context) => releaseIssue(context, call.args));
    return presenter.fit<Result<'release_issue'>>({ issue: presenter.summary(issue) });
  }
}

@CommandHandler(ReportWorktrees)
class ReportWorktreesHandler extends Handler {
  async execute(call: ReportWorktrees): Promise<Result<'report_worktrees'>> {
    const report = await this.decisions.inProject(call, (context) => reportWorktrees(context, call.args));
    return fitLists<Result<'report_worktrees'>>(report, ['overlaps'], 'read_messages');
  }
}

@CommandHandler(LeaseExpired)
class LeaseExpiredHandler extends Handler {
  async execute({ project }: LeaseExpired): Promise<void> {
    const { loop } = await this.decisions.engine.queue(project);
    await loop.submit({ decide: () => meetDeadlines(loop.state) });
  }
}

export const leases = {
  calls: {
    heartbeat: Heartbeat,
    checkpoint: Checkpoint,
    release_issue: ReleaseIssue,
    report_worktrees: ReportWorktrees,
  },
  providers: [HeartbeatHandler, CheckpointHandler, ReleaseIssueHandler, ReportWorktreesHandler, LeaseExpiredHandler],
} satisfies Capability;
