import { isClaimLost } from '#agent/claims/lease-keeper';
import type { DibsClient } from '#contract/client';
import type { Result } from '#contract/operations';
import type { JobSummary } from '#contract/operations/jobs';
import { resolveCommit } from '#workspace/repository/repository';
import { CommandRunner } from '../commands/command-runner.js';
import { openPullRequest, type PullRequest } from '../jobs/pull-request.js';
import { type Outcome, type RunnerContext, contextFor } from '../context.js';
import { asRole } from '../org/as-role.js';
import { NoAccess } from '../org/role-token.js';

/** The work that was parked without its pull request, because the remote was away. */
export async function jobsLackingPullRequest(client: DibsClient, signal: AbortSignal): Promise<JobSummary[]> {
  const jobs: JobSummary[] = [];
  for (let cursor: string | null = ''; cursor !== null;) {
    const page: Result<'list_jobs'> = await client.call('list_jobs', { state: 'awaiting-landing', cursor }, signal);
    jobs.push(...page.jobs);
    cursor = page.nextCursor;
  }
  return jobs.filter(({ gates }) => gates.some(({ gate, outcome }) => gate === 'deliver' && outcome === 'failed'));
}

export async function retryPullRequest(given: RunnerContext, job: JobSummary, signal: AbortSignal): Promise<Outcome> {
  const { identifier } = job;
  const commit = job.commit!;
  const context = await contextFor(given, job, signal);
  const awaiting = (message: string): Outcome => ({ identifier, outcome: 'awaiting-landing', message });
  if (!(await resolveCommit(context.repository.mainCheckout, commit)))
    return awaiting(`Its commit is not here. Run dibs run --pr on ${job.machine ?? 'the machine that made it'}.`);

  const { checkpoint, role } = await context.client.call('get_issue', { identifier }, signal);
  const work = { ...job, commit, account: checkpoint?.note ?? '' };
  const commands = new CommandRunner(context, identifier, signal);
  commands.enter('deliver');
  const { result, output, url } = await openPullRequest(asRole(context, commands, role), commands, work)
    .catch((error: unknown): PullRequest => {
      if (!(error instanceof NoAccess)) throw error;
      return { result: 'refused', output: error.message };
    })
    .finally(() => commands.access?.close());
  if (result !== 'opened') return awaiting(`The push or the pull request failed.\n${output}`);
  await context.client
    .call('record_gate', { identifier, gate: 'deliver', outcome: 'passed', commit, output })
    .catch((error: unknown) => {
      if (!isClaimLost(error)) throw error;
    });
  return awaiting(`Its draft pull request is open: ${url ?? job.branch}`);
}
