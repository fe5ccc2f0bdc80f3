import { QueryHandler } from '@nestjs/cqrs';
import { instantOf } from '#contract/fields';
import type { Result } from '#contract/operations';
import { checkClaim } from '#domain/claims/claims';
import { countsFor } from '#domain/dispatch/offers';
import { planOf } from '#domain/dispatch/plan';
import { liveClaimsOf } from '#domain/project/context';
import { claimSummaryOf } from '#domain/project/describe';
import { Call, type Capability } from '../calls/call.js';
import { Handler } from '../calls/handler.js';
import { readCursor } from '../results/cursor.js';
import { fitLists, pageOf } from '../results/fit.js';

export class WhoAmI extends Call<'whoami'> {}
export class CheckClaim extends Call<'check_claim'> {}
export class QueueStatus extends Call<'queue_status'> {}
export class Plan extends Call<'plan'> {}
export class Usage extends Call<'usage'> {}

/** More than fit in a result. */
const maxClaimsPerPage = 150;

@QueryHandler(WhoAmI)
class WhoAmIHandler extends Handler {
  async execute(call: WhoAmI): Promise<Result<'whoami'>> {
    const { member, role, keyId, kind, session } = call.context.caller;
    const identity = { member, role, keyId, kind, session, project: call.context.project ?? null };
    if (identity.project === null) return { ...identity, claims: [], settings: null };
    const held = await this.decisions.inProject(call, (context) => {
      const { leaseSeconds, idleSeconds, sessionClaimCap } = context.project.settings;
      return {
        claims: liveClaimsOf(context).map(claimSummaryOf),
        settings: { leaseSeconds, idleSeconds, sessionClaimCap },
      };
    });
    return fitLists<Result<'whoami'>>({ ...identity, ...held }, ['claims'], 'queue_status');
  }
}

@QueryHandler(CheckClaim)
class CheckClaimHandler extends Handler {
  execute(call: CheckClaim): Promise<Result<'check_claim'>> {
    return this.decisions.inProject(call, (context) => checkClaim(context, call.args.identifier));
  }
}

@QueryHandler(QueueStatus)
class QueueStatusHandler extends Handler {
  execute(call: QueueStatus): Promise<Result<'queue_status'>> {
    const [after = 0] = readCursor(call.args.cursor, 1) ?? [];
    return this.decisions.inProject(call, (context) => {
      const claimed = context.project.claimed().filter(({ issue }) => issue.number > after);
      const claims = pageOf(claimed.slice(0, maxClaimsPerPage).map(claimSummaryOf));
      const counts = countsFor(context, false);
      const waitingFor = { ...context.project.indexes.waitingFor };
      if (claims.length === claimed.length) return { counts, waitingFor, claims, nextCursor: null };
      const cursor = String(claimed[claims.length - 1]!.issue.number);
      return {
        counts,
        waitingFor,
        claims,
        nextCursor: cursor,
        truncated: true,
        rest: [{ tool: call.operation, arguments: { cursor } }],
      };
    });
  }
}

@QueryHandler(Plan)
class PlanHandler extends Handler {
  async execute(call: Plan): Promise<Result<'plan'>> {
    const plan = await this.decisions.inProject(call, ({ project }) => planOf(project, call.args.agents));
    return fitLists<Result<'plan'>>(plan, ['waves', 'criticalPath'], 'list_issues');
  }
}

@QueryHandler(Usage)
class UsageHandler extends Handler {
  async execute(call: Usage): Promise<Result<'usage'>> {
    const views = await this.decisions.currentViews(call);
    return {
      usage: await views.usage(call.context.project!, call.args.since === undefined ? 0 : instantOf(call.args.since)),
    };
  }
}

export const status = {
  calls: { whoami: WhoAmI, check_claim: CheckClaim, queue_status: QueueStatus, plan: Plan, usage: Usage },
  providers: [WhoAmIHandler, CheckClaimHandler, QueueStatusHandler, PlanHandler, UsageHandler],
} satisfies Capability;
