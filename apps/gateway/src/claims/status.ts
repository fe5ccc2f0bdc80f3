import { jsonBytes } from '#contract/bytes';
import type { Result } from '#contract/operations';
import { landingStatus } from '#domain/delivery/merge-queue';
import { countsFor, waitsFor } from '#domain/dispatch/offers';
import { planOf } from '#domain/dispatch/plan';
import { liveClaimsOf } from '#domain/project/context';
import { claimSummaryOf } from '#domain/project/describe';
import { isInScope } from '#domain/repositories/scope';
import { startOfPeriod } from '../audit/period.js';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';
import { readCursor } from '../results/cursor.js';
import { fitLists, pageOf } from '../results/fit.js';

/** More than fit in a result. */
const maxClaimsPerPage = 150;

export async function whoAmI(decisions: Decisions, call: Call<'whoami'>): Promise<Result<'whoami'>> {
  const { member, role, keyId, kind, session } = call.context.caller;
  const identity = { member, role, keyId, kind, session, project: call.context.project ?? null };
  if (identity.project === null) return { ...identity, claims: [], settings: null };
  const held = await decisions.inProject(call, (context) => {
    const { leaseSeconds, idleSeconds, sessionClaimCap } = context.project.settings;
    return {
      claims: liveClaimsOf(context).slice(0, maxClaimsPerPage).map(claimSummaryOf),
      settings: { leaseSeconds, idleSeconds, sessionClaimCap },
    };
  });
  return fitLists<Result<'whoami'>>({ ...identity, ...held }, ['claims'], 'queue_status');
}

export function queueStatus(decisions: Decisions, call: Call<'queue_status'>): Promise<Result<'queue_status'>> {
  const [after = 0] = readCursor(call.args.cursor, 1) ?? [];
  return decisions.inProject(call, (context) => {
    const claimed = context.project
      .claimed()
      .filter(({ issue }) => issue.number > after && isInScope(context.caller, issue));
    const counts = countsFor(context, false);
    const waitingFor = waitsFor(context);
    const landing = landingStatus(context);
    const claims = pageOf(claimed.slice(0, maxClaimsPerPage).map(claimSummaryOf), 600 + jsonBytes(landing));
    if (claims.length === claimed.length) return { counts, waitingFor, landing, claims, nextCursor: null };
    const cursor = String(claimed[claims.length - 1]!.issue.number);
    return {
      counts,
      waitingFor,
      landing,
      claims,
      nextCursor: cursor,
      truncated: true,
      rest: [{ tool: call.operation, arguments: { cursor } }],
    };
  });
}

export async function plan(decisions: Decisions, call: Call<'plan'>): Promise<Result<'plan'>> {
  const plan = await decisions.inProject(call, ({ project, caller }) => planOf(project, call.args.agents, caller));
  return fitLists<Result<'plan'>>(plan, ['waves', 'criticalPath'], 'list_issues');
}

export async function usage(decisions: Decisions, call: Call<'usage'>): Promise<Result<'usage'>> {
  const fromPosition = await startOfPeriod(decisions, call, call.args.since);
  const views = await decisions.currentViews(call, ['usage']);
  return { usage: await views.usage(call.context.project!, fromPosition) };
}
