import { findBase } from '#workspace/repository/base';
import { compareWithBase } from '#workspace/repository/merged';
import { removeIfFinished } from '../landing/close.js';
import type { RunnerContext } from '../context.js';
import { Hold, type JobClaim } from './claim.js';
import type { Delivered } from './deliver.js';
import type { Rounds } from './rounds.js';

/** Such an issue is done, and another round would change nothing either. */
export async function isUnchangedParent(context: RunnerContext, rounds: Rounds, commit: string): Promise<boolean> {
  return rounds.assignment.children.length > 0 && !(await hasChanges(context, commit));
}

/** Ends a job whose worker says that nothing needs to change. That finishes only an issue whose children did the work. */
export async function settleUnchanged(
  context: RunnerContext,
  claim: JobClaim,
  rounds: Rounds,
  commit: string,
): Promise<Delivered> {
  const { client, held } = claim;
  const { account } = rounds;
  if (await hasChanges(context, commit))
    throw new Hold('no-change', 'The worker says that nothing needs to change, but its branch has changes.', account);
  const children = await claim.children();
  if (children.length === 0) throw new Hold('no-change', 'The worker says that nothing needs to change.', account);

  const note = account || 'Its children hold all of its work.';
  if (children.some(({ status }) => status !== 'done' && status !== 'canceled')) {
    await client.call('release_issue', { ...held, note });
    return { outcome: 'released', message: 'It waits for its open children.' };
  }
  if ((await client.call('get_settings', {})).settings.requireVerify) await rounds.requirePassingTests(commit);
  const unchanged = { ...held, commit, note, noChange: true };
  if ((await claim.state()).needsReview) {
    await client.call('save_issue', { ...unchanged, status: 'review', handoff: 'No change of its own.' });
    return { outcome: 'in-review', message: 'It needs no change of its own. A member must accept that.' };
  }
  await client.call('save_issue', { ...unchanged, status: 'done' });
  await removeIfFinished(context, held.identifier);
  return { outcome: 'closed', message: 'Its children are closed, and it needs no change of its own.' };
}

async function hasChanges({ repository }: RunnerContext, commit: string): Promise<boolean> {
  return (await compareWithBase(repository, commit, await findBase(repository))).files.length > 0;
}
