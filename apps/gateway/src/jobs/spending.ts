import type { Result } from '#contract/operations';
import { spendingIn } from '#views/spending';
import { startOfPeriod } from '../audit/period.js';
import type { Call } from '../calls/call.js';
import type { Decisions } from '../calls/decisions.js';

export async function spending(decisions: Decisions, call: Call<'spending'>): Promise<Result<'spending'>> {
  const { since, identifier } = call.args;
  const number =
    identifier === undefined
      ? undefined
      : await decisions.inProject(call, ({ project }) => project.node(identifier).issue.number);
  const fromPosition = await startOfPeriod(decisions, call, since);
  const { database } = await decisions.currentViews(call, ['spending']);
  return spendingIn(database.scans, call.context.project!, { fromPosition, number });
}
