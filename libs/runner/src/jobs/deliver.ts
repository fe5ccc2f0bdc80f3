import { join } from 'node:path';
import { pushIssueBranch } from '#agent/delivery/branch-push';
import { uploadDiffs } from '#agent/delivery/upload-diffs';
import { jobLimits } from '#contract/operations/jobs';
import type { IssueSummary } from '#contract/results';
import type { Settings } from '#contract/settings';
import type { CommandRunner } from '../commands/command-runner.js';
import { closeLanded } from '../landing/close.js';
import { land, type Landing } from '../landing/land.js';
import { type LandingLease, LeaseLost, withLandingLease } from '../landing/lease.js';
import { withLock } from '../machine/lock.js';
import type { Outcome, RunnerContext } from '../context.js';
import { pushAsRole } from '../org/as-role.js';
import { Hold, type JobClaim } from './claim.js';
import { openPullRequest } from './pull-request.js';
import { Setback } from './rounds.js';

export type Delivered = Omit<Outcome, 'identifier'>;

/** A commit that has passed the other gates. */
export interface Finished {
  identifier: string;
  title: string;
  branch: string;
  commit: string;
  /** What the worker said of it. */
  account: string;
  needsReview: boolean;
}

/** The last gate: hands the work to a reviewing member, to the base, or to whoever will land it. */
export async function deliver(
  context: RunnerContext,
  commands: CommandRunner,
  claim: JobClaim,
  work: Finished,
): Promise<Delivered> {
  const { delivery, endsWithDelivery } = context.options;
  const { commit, branch, account } = work;
  const { client, held } = claim;
  // It is what the issues that waited on this one are told.
  if (account) await client.call('checkpoint', { ...held, commit, note: account }, commands.signal);

  const pushesAsRole = context.repository.pushAs && (delivery === 'land' || context.options.pushesBranches);
  if (pushesAsRole) await pushAsRole(context, commands, claim, work);

  let message = `Merge ${branch}, or run dibs land.`;
  if (delivery === 'land' && !work.needsReview) {
    const { settings } = await client.call('get_settings', {}, commands.signal);
    // Where the project delivers, the job ends here, and its work joins everyone's in the merge queue.
    if (settings.delivery !== 'manual') message = 'It is in the merge queue.';
    else if (!endsWithDelivery) {
      const landing = await landUnderClaim(context, commands, claim, work, settings);
      const ended = await settleLanding(context, commands, claim, work, landing);
      if (ended.outcome !== 'awaiting-landing') return ended;
      message = ended.message;
    }
  }

  commands.enter('deliver');
  if (!pushesAsRole) await shareBranch(context, work);
  let handoff = branch;
  if (delivery === 'pull-request') {
    const opened = await openPullRequest(context, commands, work);
    await claim.record({ ...opened, outcome: opened.result === 'opened' ? 'passed' : 'failed', commit });
    if (opened.result === 'refused')
      throw new Hold('delivery-refused', 'The push or the pull request failed.', opened.output);
    handoff = opened.url ?? branch;
    message =
      opened.result === 'opened'
        ? `Its draft pull request is open: ${handoff}`
        : 'The push did not get through. A runner with --pr tries it again.';
  } else {
    const output = work.needsReview ? 'For review by another member.' : `Awaiting landing. ${message}`;
    await claim.record({ outcome: 'passed', commit, output });
  }

  if (work.needsReview) {
    await client.call('save_issue', { ...held, status: 'review', handoff, commit });
    await shareDiff(context, claim, { status: 'review', waitingFor: null });
    return { outcome: 'in-review', message: `A member must accept ${handoff} before it lands.` };
  }
  await client.call('park_job', { ...held, reason: 'awaiting-landing', commit, note: message });
  await shareDiff(context, claim, { status: 'blocked', waitingFor: 'landing' });
  return { outcome: 'awaiting-landing', message };
}

/** As the job's own session, which is the handover's author. */
async function shareDiff(
  { repository, say }: RunnerContext,
  { client, held }: JobClaim,
  state: Pick<IssueSummary, 'status' | 'waitingFor'>,
): Promise<void> {
  for (const warning of await uploadDiffs({ client, repository }, [{ identifier: held.identifier, ...state }]))
    say(warning);
}

/** On a machine that delivers, pushes the issue's branch, so that another can review or land it. */
async function shareBranch({ repository, options, say }: RunnerContext, work: Finished): Promise<void> {
  if (!options.pushesBranches) return;
  for (const warning of await pushIssueBranch(repository, work)) say(`${work.identifier}: ${warning}`);
}

async function landUnderClaim(
  context: RunnerContext,
  commands: CommandRunner,
  claim: JobClaim,
  work: Finished,
  { mergeMethod }: Settings,
): Promise<Landing> {
  const { signal } = commands;
  const landWith = (lease: LandingLease): Promise<Landing> => {
    const confirm = async (): Promise<void> => {
      await claim.renew();
      await claim.state();
      await lease.renew(signal, [work.identifier]);
    };
    return land(context, commands, work, confirm, mergeMethod);
  };
  commands.enter('land');
  try {
    // The jobs of one repository queue up here, and so need not keep asking the server.
    const lock = join(context.repository.commonDir, 'dibs', 'landing');
    return await withLock(lock, () => withLandingLease(context, signal, landWith), signal);
  } catch (error) {
    if (!(error instanceof LeaseLost)) throw error;
    return { result: 'waiting', message: error.message, output: '' };
  }
}

async function settleLanding(
  context: RunnerContext,
  commands: CommandRunner,
  claim: JobClaim,
  work: Finished,
  landing: Landing,
): Promise<Delivered> {
  const { commit } = work;
  const { message, output, exitCode } = landing;
  const evidence = { exitCode, output: `${output}\n${message}`.trim(), commit: landing.commit ?? commit };
  switch (landing.result) {
    case 'waiting':
      return {
        outcome: 'awaiting-landing',
        message: `${message}\n${output.slice(-jobLimits.gateOutputCharacters)}`.trim(),
      };
    case 'landed':
      await closeLanded(context, {
        ...claim,
        commit,
        note: `${work.account}\n\n${message}`.trim(),
        evidence,
        commands,
      });
      return { outcome: 'landed', message };
    default:
      await claim.record({ ...evidence, outcome: 'failed' });
      if (landing.result === 'merge-conflict' || landing.result === 'landing-failed')
        throw new Setback('land', landing.result, message, output);
      throw new Hold(landing.result, message, output);
  }
}
