import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import { meetDeadlines, recordCheckpoint } from '#domain/claims/leases';
import { claimByName } from '#domain/dispatch/named-claim';
import { Engine } from '#engine/engine';
import type { Call, FieldsOf } from '../calls/call.js';
import { Decisions } from '../calls/decisions.js';
import { claimReceipt } from '../calls/receipts.js';
import { presenterForGrants, warningsAbout } from './pulls.js';

export class ClaimIssue extends Command<Result<'claim_issue'>> implements FieldsOf<'claim_issue'> {
  constructor(
    readonly call: Call,
    readonly identifier: string,
    readonly allowOverlap: boolean,
    /** Moves the claim that has this token to the caller's session. */
    readonly claimToken: string | undefined,
    readonly seenRevision: number | undefined,
  ) {
    super();
  }
}

@CommandHandler(ClaimIssue)
export class ClaimIssueHandler implements ICommandHandler<ClaimIssue> {
  constructor(private readonly decisions: Decisions) {}

  async execute({ call, ...fields }: ClaimIssue): Promise<Result<'claim_issue'>> {
    const { grant, ...extra } = await this.decisions.inProject(
      call,
      (context) => claimByName(context, fields),
      claimReceipt,
    );
    const presenter = await presenterForGrants(this.decisions, call, [grant]);
    const result = await presenter.grant(grant, { ...extra, ...warningsAbout(call, [grant]) });
    return presenter.fit(result, call.context.grantRoomBytes);
  }
}

export class Checkpoint extends Command<Result<'checkpoint'>> implements FieldsOf<'checkpoint'> {
  constructor(
    readonly call: Call,
    readonly identifier: string,
    readonly note: string,
    readonly commit: string | undefined,
    readonly claimToken: string | undefined,
  ) {
    super();
  }
}

@CommandHandler(Checkpoint)
export class CheckpointHandler implements ICommandHandler<Checkpoint> {
  constructor(private readonly decisions: Decisions) {}

  execute({ call, ...fields }: Checkpoint): Promise<Result<'checkpoint'>> {
    return this.decisions.inProject(call, (context) => recordCheckpoint(context, fields));
  }
}

/** Sent by the engine's timer, not by a caller, when a lease or a lane in the project has run out. */
export class LeaseExpired extends Command<void> {
  constructor(readonly project: string) {
    super();
  }
}

@CommandHandler(LeaseExpired)
export class LeaseExpiredHandler implements ICommandHandler<LeaseExpired> {
  constructor(private readonly engine: Engine) {}

  async execute({ project }: LeaseExpired): Promise<void> {
    const { loop } = await this.engine.queue(project);
    await loop.submit({ decide: () => meetDeadlines(loop.state) });
  }
}
