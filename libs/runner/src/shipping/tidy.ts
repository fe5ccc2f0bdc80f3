import { issueNamed } from '#agent/claims/worktree-reports';
import { fetchRemote } from '#workspace/repository/base';
import { listIssueWork } from '#workspace/worktrees/ownership';
import { patience, type RunnerContext } from '../context.js';
import { removeIfFinished } from '../landing/close.js';

/** The gateway merges a pull request whether or not a lander looks on, so the next lander removes its worktree. */
export async function removeMergedWorktrees(context: RunnerContext, signal: AbortSignal): Promise<void> {
  const { client, repository } = context;
  const { project } = await client.call('whoami', {}, signal);
  const done: string[] = [];
  for (const { identifier } of await listIssueWork(repository, project!))
    if ((await issueNamed(context, identifier))?.status === 'done') done.push(identifier);
  if (done.length > 0) await fetchRemote(repository, patience(signal));
  for (const identifier of done) await removeIfFinished(context, identifier);
}
