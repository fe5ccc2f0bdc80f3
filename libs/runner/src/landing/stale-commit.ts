import type { DibsClient } from '#contract/client';
import { git } from '#workspace/repository/git';
import { type Repository, resolveCommit } from '#workspace/repository/repository';
import type { Candidate } from './verdicts.js';

/**
 * Whether a commit was made before its issue was first claimed. An agent that forgets to commit sends such a one, its
 * HEAD, which is in the base. The proxy, the command line and the runner refuse that at once, and name their machine.
 */
export async function predatesClaim(
  client: DibsClient,
  { mainCheckout }: Repository,
  { identifier, commit, machine, hasJob }: Candidate,
): Promise<boolean> {
  if (machine || hasJob !== false || !(await resolveCommit(mainCheckout, commit))) return false;
  const { events } = await client.call('issue_history', { identifier });
  const claim = events.find(({ type }) => type === 'IssueClaimed');
  const seconds = Number.parseInt(await git(mainCheckout, ['rev-list', '--timestamp', '--max-count=1', commit, '--']));
  return claim !== undefined && seconds < Math.floor(Date.parse(claim.at) / 1000);
}
