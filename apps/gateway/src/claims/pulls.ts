import { Injectable } from '@nestjs/common';
import type { Result } from '#contract/operations';
import type { EmptyPull } from '#contract/results';
import { releaseUndelivered } from '#domain/claims/claims';
import type { GrantRef } from '#domain/claims/grants';
import { nextBatch, nextIssue, type PulledRef } from '#domain/dispatch/pull';
import { isOffered } from '#domain/dispatch/waiters';
import { strayWarning } from '#domain/repositories/strays';
import { sharingWarning } from '#domain/overlap/sharing-warning';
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

  waitForWork(call: Call<'wait_for_work'>): Promise<Result<'wait_for_work'>> {
    const look = (): Promise<Result<'wait_for_work'>> =>
      this.decisions.inProject(call, (context) => ({ isOffered: isOffered({ context, filter: call.args }) }));
    return this.untilFound(call, look, (answer) => answer.isOffered);
  }

  private pullOrWait(call: Call<'next_issue'>): Promise<PulledRef | EmptyPull> {
    const pull = (): Promise<PulledRef | EmptyPull> =>
      this.decisions.inProject(call, (context) => nextIssue(context, call.args), pullReceipt);
    return this.untilFound(call, pull, (answer) => 'grant' in answer);
  }

  private async untilFound<Answer>(
    call: Call<'next_issue' | 'wait_for_work'>,
    look: () => Promise<Answer>,
    isFound: (answer: Answer) => boolean,
  ): Promise<Answer> {
    const giveUpAt = performance.now() + call.args.waitSeconds * 1000;
    const queue = await this.decisions.queueOf(call);
    for (;;) {
      const answer = await look();
      const timeLeftMs = giveUpAt - performance.now();
      if (isFound(answer) || timeLeftMs <= 0 || this.decisions.engine.isStopping) return answer;
      const waiter = { context: this.decisions.contextOf(call, queue), filter: call.args };
      this.options.logger.debug({ keyId: call.context.caller.keyId }, 'pull waiting');
      await queue.waitingPulls.wait(waiter, Math.ceil(timeLeftMs), call.context.signal);
    }
  }
}

export function warningsAbout(call: Call, grants: GrantRef[]): { warnings?: string[] } {
  const issues = grants.map(({ issue, filedFrom, sharesWith }) => ({ ...issue.summary, filedFrom, sharesWith }));
  const warnings = [strayWarning(call.context.caller, issues), sharingWarning(issues)].filter(
    (one) => one !== undefined,
  );
  return warnings.length === 0 ? {} : { warnings };
}

/** A caller who left during the commit gets nothing. One with an idempotency key may come back for its grants. */
export async function presenterForGrants(decisions: Decisions, call: Call, grants: GrantRef[]): Promise<Presenter> {
  if (call.context.signal.aborted && call.context.idempotencyKey === undefined) {
    const queue = await decisions.queueOf(call);
    await queue.loop.submit({ decide: () => releaseUndelivered(decisions.contextOf(call, queue), grants) });
  }
  return decisions.presenterFor(call);
}
