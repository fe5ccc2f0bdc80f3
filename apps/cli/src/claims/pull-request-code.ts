import type { RepositoryContext } from '#agent/claims/context';
import { landingOf } from '#agent/delivery/landings';
import type { QueuedLanding } from '#contract/operations/delivery';
import { Refusal } from '#contract/refusal';
import { reachCommit } from '#workspace/repository/fetch';
import { shellWords } from '#workspace/shell-words';
import { baseOfIssue, updateIssueRecord } from '#workspace/worktrees/issue-record';
import { noteJobBase } from '#workspace/worktrees/job-base';
import { showReviewedCommit } from '#workspace/worktrees/reviewed-commit';
import { type OutputOptions, printNotice, printResult, printWarnings } from '../terminal/output.js';
import { openIssueWorktree } from './issue-worktree.js';
import { inShell } from './shell.js';

/** The issue's work, if it waits in an open pull request. */
export async function shippedWork({ client }: RepositoryContext, named: string): Promise<QueuedLanding | undefined> {
  const { issue, pullRequest } = await client.call('get_issue', { identifier: named });
  if (issue.waitingFor !== 'landing' || pullRequest?.state !== 'open') return undefined;
  return landingOf(client, issue.identifier);
}

/** Opens the commit that would be merged, to read and to try. It takes no claim, so the pull request goes on. */
export async function openPullRequestCode(
  context: RepositoryContext,
  work: QueuedLanding,
  options: OutputOptions & { shell?: boolean; printPath?: boolean },
): Promise<void> {
  const { identifier, title, branch, commit, pullRequest } = work;
  const repository = context.repository!;
  if (!(await reachCommit(repository, commit)))
    throw new Refusal(
      'NOT_FOUND',
      `No remote here has ${commit.slice(0, 12)} of ${identifier}. Run this in a clone of its repository.`,
    );
  await noteJobBase(repository, work);
  updateIssueRecord(repository, identifier, { earlier: { commit, isReview: true }, handedOver: commit });
  const occupant = { pid: process.pid, label: options.shell ? 'dibs claim --shell' : 'dibs' };
  const worktree = await openIssueWorktree(context, { identifier, branch, occupant });
  const { path, ports } = worktree;
  const warnings = [...worktree.warnings, ...(await showReviewedCommit(repository, identifier))];
  printWarnings(warnings);

  const base = await baseOfIssue(repository, identifier);
  const verdicts = `\`dibs approve ${identifier}\` or \`dibs review ${identifier} --send-back NOTE\``;
  const description = [
    `Opened the pull request of ${identifier} for review: ${title}`,
    ...(pullRequest?.url ? [`  address   ${pullRequest.url}`] : []),
    `  commit    ${commit}`,
    `  worktree  ${path}`,
    `  ports     ${ports.first} to ${ports.last}`,
    '',
    `Nothing is claimed, so the pull request goes on. ${pullRequest?.message ?? ''}`.trim(),
    `Next: ${shellWords(['cd', path])}, read \`git diff ${base.name}...\`, and review it on the forge, or with ${verdicts}.`,
  ].join('\n');
  if (options.printPath) printNotice(description);
  const result = { identifier, claimed: false, commit, pullRequest, path, ports, warnings };
  printResult(options, result, () => (options.printPath ? path : description));
  if (options.shell) await inShell(identifier, branch, worktree);
}
