import { Injectable } from '@nestjs/common';
import type { Result } from '#contract/operations';
import type { EmptyPull } from '#contract/results';
import { releaseUndelivered } from '#domain/claims/claims';
import type { GrantRef } from '#domain/claims/grants';
import { offers } from '#domain/dispatch/offers';
import { nextBatch, nextIssue, type PulledRef } from '#domain/dispatch/pull';
import { strayWarnings } from '#domain/repositories/strays';
import type { Call } from '../calls/call.js';
import { Decisions } from '../calls/decisions.js';
import { pullReceipt, waveReceipt } from '../calls/receipts.js';
import { GatewayOptions } from '../options.js';
import type { Presenter } from '../results/presenter.js';

@Injectable()
export class Pulls {
  constructor(
    private readonly decisions: Decisions,
    private readonly options: GatewayOptions,
  ) {}

  async nextIssue(call: Call<'next_issue'>): Promise<Result<'next_issue'>> {
    const answer = await this.pullOrWait(call);
    if (!('grant' in answer)) return answer;
    const { grant, ...extra } = answer;
    const presenter = await presenterForGrants(this.decisions, call, [grant]);
    const result = await presenter.grant(grant, { ...extra, ...warningsAbout(call, [grant]) });
    presenter.allow(result, 'wave', () => ({ tool: 'next_batch', arguments: {} }));
    return presenter.fit(result, call.context.grantRoomBytes);
  }

  async nextBatch(call: Call<'next_batch'>): Promise<Result<'next_batch'>> {
    const { grantRoomBytes = 0 } = call.context;
    const { grants, peeked, ...rest } = await this.decisions.inProject(
      call,
      (context) => nextBatch(context, call.args, grantRoomBytes),
      waveReceipt,
    );
    const presenter = await presenterForGrants(this.decisions, call, grants);
    const issues = await Promise.all([
      ...grants.map((grant) => presenter.grant(grant, {})),
      ...peeked.map(async (ref) => ({ issue: await presenter.issue(ref), branch: ref.summary.branch })),
    ]);
    return presenter.fit({ issues, ...rest, ...warningsAbout(call, grants) }, grants.length * grantRoomBytes);
  }

  private async pullOrWait(call: Call<'next_issue'>): Promise<PulledRef | EmptyPull> {
    const giveUpAt = performance.now() + call.args.waitSeconds * 1000;
    for (;;) {
      const answer = await this.decisions.inProject(call, (context) => nextIssue(context, call.args), pullReceipt);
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

export function warningsAbout(call: Call, grants: GrantRef[]): { warnings?: string[] } {
  const issues = grants.map(({ issue, filedFrom }) => ({ ...issue.summary, filedFrom }));
  return strayWarnings(call.context.caller, issues);
}

/** A caller who left during the commit gets nothing. One with an idempotency key may come back for its grants. */
export async function presenterForGrants(decisions: Decisions, call: Call, grants: GrantRef[]): Promise<Presenter> {
  if (call.context.signal.aborted && call.context.idempotencyKey === undefined) {
    const queue = await decisions.queueOf(call);
    await queue.loop.submit({ decide: () => releaseUndelivered(decisions.contextOf(call, queue), grants) });
  }
  return decisions.presenterFor(call);
}
