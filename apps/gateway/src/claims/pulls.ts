import { Inject } from '@nestjs/common';
import { CommandHandler } from '@nestjs/cqrs';
import type { Result } from '#contract/operations';
import type { EmptyPull, Grant } from '#contract/results';
import { claimIssue, releaseUndelivered } from '#domain/claims/claims';
import type { GrantRef } from '#domain/claims/grants';
import { offers } from '#domain/dispatch/offers';
import { nextBatch, nextIssue, type PulledRef } from '#domain/dispatch/pull';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';
import { GatewayOptions } from '../options.js';
import type { Presenter } from '../results/presenter.js';

export class NextIssue extends Call<'next_issue'> {}
export class NextBatch extends Call<'next_batch'> {}
export class ClaimIssue extends Call<'claim_issue'> {}

abstract class GrantingHandler extends Handler {
  /** A caller who left during the commit gets nothing. One with an idempotency key may come back for its grants. */
  protected async presenterOf(call: Call, answer: object, grants: GrantRef[]): Promise<Presenter> {
    if (call.context.signal.aborted && call.context.idempotencyKey === undefined) {
      const queue = await this.decisions.queueOf(call);
      await queue.loop.submit({ decide: () => releaseUndelivered(this.decisions.contextOf(call, queue), grants) });
    }
    return this.decisions.presenterFor(call, answer);
  }
}

@CommandHandler(NextIssue)
class NextIssueHandler extends GrantingHandler {
  @Inject(GatewayOptions) private readonly options!: GatewayOptions;

  async execute(call: NextIssue): Promise<Result<'next_issue'>> {
    const answer = await this.pullOrWait(call);
    if (!('grant' in answer)) return answer;
    const { grant, ...extra } = answer;
    const presenter = await this.presenterOf(call, grant, [grant]);
    const result = presenter.grant(grant, extra);
    presenter.allow(result, 'wave', () => ({ tool: 'next_batch', arguments: {} }));
    return presenter.fit(result, call.context.grantRoomBytes);
  }

  private async pullOrWait(call: NextIssue): Promise<PulledRef | EmptyPull> {
    const giveUpAt = performance.now() + call.args.waitSeconds * 1000;
    for (;;) {
      const answer = await this.decisions.inProject(call, (context) => nextIssue(context, call.args));
      const timeLeftMs = giveUpAt - performance.now();
      if ('grant' in answer || timeLeftMs <= 0 || this.decisions.engine.isStopping) return answer;
      const queue = await this.decisions.queueOf(call);
      const context = this.decisions.contextOf(call, queue);
      this.options.logger.debug({ keyId: call.context.caller.keyId }, 'pull waiting');
      await queue.waitingPulls.wait(
        () => !offers(context, call.args).next().done,
        Math.ceil(timeLeftMs),
        call.context.signal,
      );
    }
  }
}

@CommandHandler(NextBatch)
class NextBatchHandler extends GrantingHandler {
  async execute(call: NextBatch): Promise<Result<'next_batch'>> {
    const { grantRoomBytes = 0 } = call.context;
    const { grants, peeked, ...rest } = await this.decisions.inProject(call, (context) =>
      nextBatch(context, call.args, grantRoomBytes),
    );
    const presenter = await this.presenterOf(call, { grants, peeked }, grants);
    const issues = [
      ...grants.map((grant): Grant => presenter.grant(grant, {})),
      ...peeked.map((ref) => ({ issue: presenter.issue(ref), branch: ref.summary.branch })),
    ];
    return presenter.fit({ issues, ...rest }, grants.length * grantRoomBytes);
  }
}

@CommandHandler(ClaimIssue)
class ClaimIssueHandler extends GrantingHandler {
  async execute(call: ClaimIssue): Promise<Result<'claim_issue'>> {
    const { grant, ...extra } = await this.decisions.inProject(call, (context) => claimIssue(context, call.args));
    const presenter = await this.presenterOf(call, grant, [grant]);
    return presenter.fit(presenter.grant(grant, extra), call.context.grantRoomBytes);
  }
}

export const pulls = {
  calls: { next_issue: NextIssue, next_batch: NextBatch, claim_issue: ClaimIssue },
  providers: [NextIssueHandler, NextBatchHandler, ClaimIssueHandler],
} satisfies Capability;
