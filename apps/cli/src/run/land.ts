import type { JobSummary } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import { landAwaiting } from '#runner/landing/awaiting';
import { awaitingLanding } from '#runner/landing/close';
import type { Outcome, RepositoryContext } from '#runner/repository-context';
import { exitCodes, printNotice, printResult } from '../terminal/output.js';
import { type GateFlags, onInterrupt, outcomeInWords, openContext } from './context.js';

export async function land(identifier: string | undefined, flags: GateFlags): Promise<void> {
  const { context } = await openContext(flags, { identifier });
  const jobs = identifier === undefined ? await awaitingLanding(context.client) : [await named(context, identifier)];
  const interrupted = new AbortController();
  onInterrupt(() => interrupted.abort());

  const issues: Outcome[] = [];
  try {
    for (const job of jobs) {
      printNotice(`Landing ${job.identifier}...`);
      issues.push(await landAwaiting(context, job, interrupted.signal));
      if (issues.at(-1)!.reason === 'command-missing') break;
    }
  } catch (error) {
    if (!interrupted.signal.aborted) throw error;
    printNotice('Interrupted. The rest still awaits landing.');
  }
  const fallback = jobs.length === 0 ? 'Nothing awaits landing.' : 'Nothing landed.';
  printResult(flags, { issues }, () => issues.map(outcomeInWords).join('\n') || fallback);
  if (jobs.length === 0) process.exitCode = exitCodes.nothingReady;
  else if (issues.filter(({ outcome }) => outcome === 'landed').length < jobs.length)
    process.exitCode = exitCodes.failed;
}

async function named({ client }: RepositoryContext, identifier: string): Promise<JobSummary> {
  const { job } = await client.call('get_job', { identifier });
  if (job?.state === 'awaiting-landing') return job;
  const cause = job ? `its job is ${job.state}` : 'no runner has worked on it';
  throw new Refusal('NOT_ELIGIBLE', `${identifier} does not await landing: ${cause}. See \`dibs show ${identifier}\`.`);
}
