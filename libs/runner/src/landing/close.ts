import { type Queue, readQueue } from '#agent/delivery/landings';
import type { DibsClient } from '#contract/client';
import type { QueuedLanding } from '#contract/operations/delivery';
import { jobLimits } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import { isMerged } from '#workspace/repository/merged';
import { isAncestor, type Repository } from '#workspace/repository/repository';
import { removeWorktree } from '#workspace/worktrees/cleanup';
import { baseOfIssue } from '#workspace/worktrees/issue-record';
import { noteJobBase } from '#workspace/worktrees/job-base';
import { describeLeftovers } from '#workspace/worktrees/leftovers';
import type { CommandRunner } from '../commands/command-runner.js';
import type { RunnerContext } from '../context.js';
import { predatesClaim } from './stale-commit.js';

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

/** Closes an issue whose work is in the base. Nothing interrupts it, since the base has already moved. */
export async function closeLanded(context: RunnerContext, closing: Closing): Promise<void> {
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

export async function removeIfFinished({ repository, say }: RunnerContext, identifier: string): Promise<void> {
  const { reasons, leftovers } = await removeWorktree(repository, identifier, { inBackground: true }).catch(
    (error: Error) => ({
      reasons: [error],
      leftovers: undefined,
    }),
  );
  for (const { message } of reasons) say(`${identifier}: ${message}`);
  if (leftovers) say(`${identifier}: ${describeLeftovers(leftovers)}`);
}

/** Closes those issues that await landing and whose commit is in the base as last fetched, whoever merged it. */
export async function closeMerged(client: DibsClient, repository: Repository, queue?: Queue): Promise<string[]> {
  const { landings, settings } = queue ?? (await readQueue(client));
  const closed: string[] = [];
  for (const work of landings) {
    const { identifier, commit } = work;
    await noteJobBase(repository, work);
    const base = await baseOfIssue(repository, identifier);
    if (!(await isMerged(repository, commit, base)) || (await predatesClaim(client, repository, work))) continue;
    try {
      if (followsJobRules(settings, work))
        await markDone({ client, held: { identifier }, commit, note: `Its work is in ${base.name}.` });
      else if (!(await confirmMerged(client, repository, work))) continue;
      closed.push(identifier);
    } catch (error) {
      // This key may not close it, or it has moved on meanwhile.
      if (!(error instanceof Refusal) || error.code === 'UNAVAILABLE' || error.code === 'UNAUTHORIZED') throw error;
    }
  }
  return closed;
}

/** Where delivery is manual, a runner's work is closed and sent back as a job, and its history reads that way. */
export function followsJobRules({ delivery }: Queue['settings'], { hasJob }: QueuedLanding): boolean {
  return delivery === 'manual' && hasJob;
}

/** Tells the server that the work is in the base. Resolves to false if the issue has moved on. */
export async function confirmMerged(
  client: DibsClient,
  repository: Repository,
  work: QueuedLanding,
  advancedTo?: string,
): Promise<boolean> {
  const issues = [{ identifier: work.identifier, commit: work.commit }];
  const mergeCommit = advancedTo ?? (await pushedByDeadLander(repository, work));
  return (await client.call('confirm_landing', { issues, mergeCommit })).landed.length > 0;
}

/** The merge that passed, if the base has it. */
async function pushedByDeadLander(
  repository: Repository,
  { identifier, passedMerge }: QueuedLanding,
): Promise<string | undefined> {
  if (passedMerge === null || !/^[0-9a-f]+$/.test(passedMerge)) return undefined;
  const base = await baseOfIssue(repository, identifier);
  return (await isAncestor(repository.mainCheckout, passedMerge, base.commit)) ? passedMerge : undefined;
}

export async function markDone({ client, held, commit, note }: Closing): Promise<void> {
  const merged = { worktrees: [{ identifier: held.identifier, dirty: false, merged: true, commit }] };
  // Or else `waitForMerge` would keep its dependents waiting.
  await client.call('report_worktrees', merged);
  await client.call('save_issue', { ...held, status: 'done', commit, note });
  // Only a report after the closing is final, so that a checkout which has not fetched yet cannot take it back.
  await client.call('report_worktrees', merged);
}
