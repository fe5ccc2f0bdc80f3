import { isClaimLost } from '#agent/claims/lease-keeper';
import { jobLimits, type JobSummary } from '#contract/operations/jobs';
import { Refusal } from '#contract/refusal';
import { reachCommit } from '#workspace/repository/fetch';
import { CommandRunner } from '../commands/command-runner.js';
import { type Outcome, patience, type RepositoryContext, contextFor } from '../repository-context.js';
import { closeLanded } from './close.js';
import { land } from './land.js';

class MovedOn extends Error {}

/** Lands an issue that awaits it. If its branch is at fault, it goes back to the queue with the evidence. */
export async function landAwaiting(given: RepositoryContext, job: JobSummary, signal: AbortSignal): Promise<Outcome> {
  const { identifier } = job;
  const commit = job.commit!;
  const context = await contextFor(given, job, signal);
  const { client, repository } = context;
  if (!(await reachCommit(repository, commit, patience(signal)))) {
    const message = `Its commit is not here. Land it on ${job.machine ?? 'the machine that made it'}, or push ${job.branch} from there.`;
    return { identifier, outcome: 'awaiting-landing', message };
  }
  const commands = new CommandRunner(context, identifier, signal);
  const confirm = async (): Promise<void> => {
    if ((await client.call('get_job', { identifier }, signal)).job?.commit !== commit) throw new MovedOn();
  };

  try {
    const { result, message, output, ...checked } = await land(context, commands, { ...job, commit }, confirm);
    const text = `${output}\n${message}`.trim().slice(-jobLimits.liveOutputCharacters);
    const evidence = { commit: checked.commit ?? commit, exitCode: checked.exitCode, output: text };
    const note = `${message}\n\n${output.slice(-jobLimits.gateOutputCharacters)}`.trim();
    if (result === 'waiting') return { identifier, outcome: 'awaiting-landing', message: note };
    if (result === 'landed') {
      await closeLanded(context, { client, held: { identifier }, commit, note: message, evidence, commands });
      return { identifier, outcome: 'landed', message };
    }
    const isBranchAtFault = result === 'merge-conflict' || result === 'landing-failed';
    const gate = isBranchAtFault ? 'land' : 'deliver';
    await client.call('record_gate', { identifier, gate, outcome: 'failed', ...evidence });
    if (!isBranchAtFault) {
      const needsNewCommit = result === 'foreign-work' || result === 'work-left-behind';
      const next = needsNewCommit ? ` For a new commit, then: dibs run --issue ${identifier} --answer "..."` : '';
      return { identifier, outcome: 'awaiting-landing', reason: result, message: note + next };
    }

    const { state } = (await client.call('return_job', { identifier, commit, reason: result, note })).job;
    const next = state === 'held' ? 'Its fix rounds are used up.' : 'It is back in the queue for a fix round.';
    return {
      identifier,
      outcome: state === 'held' ? 'held' : 'returned',
      reason: result,
      message: `${message} ${next}`,
    };
  } catch (error) {
    // The branch that was chosen for this issue alone is gone.
    if (error instanceof Refusal && error.code === 'NOT_FOUND' && repository !== given.repository)
      return { identifier, outcome: 'awaiting-landing', message: error.message };
    const hasMovedOn = isClaimLost(error) || (error instanceof Refusal && error.code === 'NOT_ELIGIBLE');
    if (!hasMovedOn && !(error instanceof MovedOn)) throw error;
    return { identifier, outcome: 'lost', message: 'It no longer awaits landing.' };
  }
}
