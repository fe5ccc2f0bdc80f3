import type { DibsClient } from '#contract/client';
import { jobLimits, type JobSummary } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import { isMerged } from '#workspace/repository/merged';
import type { Repository } from '#workspace/repository/repository';
import { removeWorktree } from '#workspace/worktrees/cleanup';
import { baseOfIssue } from '#workspace/worktrees/issue-record';
import { noteJobBase } from '#workspace/worktrees/job-base';
import { describeLeftovers } from '#workspace/worktrees/leftovers';
import type { CommandRunner } from '../commands/command-runner.js';
import type { RepositoryContext } from '../repository-context.js';

export interface Closing {
  client: DibsClient;
  held: { identifier: string; claimToken?: string };
  /** The issue's own commit, which its gates passed. */
  commit: string;
  note: string;
  /** Where this process landed it. */
  evidence?: { commit: string; exitCode?: number; output: string };
  commands?: CommandRunner;
}

export async function awaitingLanding(client: DibsClient, signal?: AbortSignal): Promise<JobSummary[]> {
  const jobs: JobSummary[] = [];
  for (let cursor: string | null = ''; cursor !== null;) {
    const page: { jobs: JobSummary[]; nextCursor: string | null } = await client.call(
      'list_jobs',
      { state: 'awaiting-landing', cursor },
      signal,
    );
    jobs.push(...page.jobs);
    cursor = page.nextCursor;
  }
  return jobs;
}

/** Closes an issue whose work is in the base. Nothing interrupts it, since the base has already moved. */
export async function closeLanded(context: RepositoryContext, closing: Closing): Promise<void> {
  const { client, held, evidence, commands } = closing;
  if (evidence) {
    const output = evidence.output.slice(-jobLimits.liveOutputCharacters);
    await client.call('record_gate', {
      ...held,
      ...evidence,
      output,
      gate: 'land',
      outcome: 'passed',
      round: commands?.round,
    });
  }
  await markDone(closing);
  commands?.clearScratch();
  await removeIfFinished(context, held.identifier);
}

export async function removeIfFinished({ repository, say }: RepositoryContext, identifier: string): Promise<void> {
  const { reasons, leftovers } = await removeWorktree(repository, identifier).catch((error: Error) => ({
    reasons: [error],
    leftovers: undefined,
  }));
  for (const { message } of reasons) say(`${identifier}: ${message}`);
  if (leftovers) say(`${identifier}: ${describeLeftovers(leftovers)}`);
}

/** Closes those issues that await landing and whose commit is in the base as last fetched, whoever merged it. */
export async function closeMerged(client: DibsClient, repository: Repository, jobs?: JobSummary[]): Promise<string[]> {
  const closed: string[] = [];
  for (const job of jobs ?? (await awaitingLanding(client))) {
    const { identifier, commit } = job;
    await noteJobBase(repository, job);
    const base = await baseOfIssue(repository, identifier);
    if (!(await isMerged(repository, commit!, base))) continue;
    try {
      await markDone({ client, held: { identifier }, commit: commit!, note: `Its work is in ${base.name}.` });
      closed.push(identifier);
    } catch (error) {
      // This key may not close it, or it has moved on meanwhile.
      if (!(error instanceof Refusal) || error.code === 'UNAVAILABLE' || error.code === 'UNAUTHORIZED') throw error;
    }
  }
  return closed;
}

async function markDone({ client, held, commit, note }: Closing): Promise<void> {
  const merged = { worktrees: [{ identifier: held.identifier, dirty: false, merged: true, commit }] };
  // Or else `waitForMerge` would keep its dependents waiting.
  await client.call('report_worktrees', merged);
  await client.call('save_issue', { ...held, status: 'done', commit, note });
  // Only a report after the closing is final, so that a checkout which has not fetched yet cannot take it back.
  await client.call('report_worktrees', merged);
}
