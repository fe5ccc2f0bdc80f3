import { Refusal } from '#contract/refusal';
import type { Issue } from '#contract/results';
import { openStatuses, parseIdentifier, type Status } from '#contract/vocabulary';
import { rethrowBugs } from '#workspace/files';
import type { Repository } from '#workspace/repository/repository';
import { checkoutId, confirmMerges, inspectWorktrees } from '#workspace/worktrees/inspect';
import { basesOfHandovers, keepLastReports } from '#workspace/worktrees/last-reports';
import { recognizeBranches } from '#workspace/worktrees/ownership';
import type { WorktreeReport } from '#workspace/worktrees/report';
import type { RepositoryContext } from './context.js';

const reportsPerCall = 500;

/** Of the issues that a call is about, those that it must look at. Undefined for all of the repository's. */
function scopeOf({ isWatched }: RepositoryContext, about?: string[]): string[] | undefined {
  return isWatched ? about?.flatMap((text) => (parseIdentifier(text) ? text.trim().toUpperCase() : [])) : undefined;
}

/** Asks the server which of the local branches that look like an issue's really are. */
export async function recognizeIssueBranches(
  context: RepositoryContext,
  repository: Repository,
  about?: string[],
): Promise<void> {
  const branchFieldOf = async (identifier: string): Promise<string | undefined> =>
    (await issueNamed(context, identifier))?.branch;
  await recognizeBranches(repository, context.project, branchFieldOf, scopeOf(context, about));
}

/** Tells the server what this repository's worktrees and issue branches hold, closed issues' too. */
export async function reportWorktrees(context: RepositoryContext, about?: string[]): Promise<WorktreeReport[]> {
  const { client, repository, project } = context;
  const only = scopeOf(context, about);
  if (!repository || only?.length === 0) return [];
  await recognizeIssueBranches(context, repository, about);
  const bases = await basesOfHandovers(repository, project, only);
  const reports = await inspectWorktrees(repository, project, only);
  for (let start = 0; start < reports.length; start += reportsPerCall) {
    const checkout = checkoutId(repository);
    const worktrees = reports.slice(start, start + reportsPerCall);
    const { unconfirmed = [] } = await client.call('report_worktrees', { checkout, worktrees });
    const confirmed = await confirmMerges(repository, worktrees, unconfirmed);
    if (confirmed.length > 0) await client.call('report_worktrees', { checkout, worktrees: confirmed });
  }
  keepLastReports(repository, project, { reports, bases, only });
  return reports;
}

/** For a step beside the call that matters, which must go ahead whatever git or the server says to this one. */
export async function orNothing<Answer>(step: Promise<Answer>): Promise<Answer | undefined> {
  try {
    return await step;
  } catch (error) {
    rethrowBugs(error);
    return undefined;
  }
}

/** Undefined for a branch that only looks like an issue's. */
export async function statusOf(context: RepositoryContext, identifier: string): Promise<Status | undefined> {
  return (await issueNamed(context, identifier))?.status;
}

export async function issueNamed(
  { client }: Pick<RepositoryContext, 'client'>,
  identifier: string,
): Promise<Issue | undefined> {
  try {
    return (await client.call('get_issue', { identifier })).issue;
  } catch (error) {
    if (error instanceof Refusal && (error.code === 'NOT_FOUND' || error.code === 'INVALID')) return undefined;
    throw error;
  }
}

export function isClosed(status: Status | undefined): boolean {
  return status !== undefined && !(openStatuses as readonly Status[]).includes(status);
}
