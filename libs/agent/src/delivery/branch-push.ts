import { setTimeout as pause } from 'node:timers/promises';
import type { Repository } from '#workspace/repository/repository';
import { rethrowBugs } from '#workspace/files';
import { shellWords } from '#workspace/shell-words';
import { readIssueRecord, updateIssueRecord } from '#workspace/worktrees/issue-record';
import { type BranchPushed, owePush, pushOwed } from '#workspace/worktrees/push-branch';
import type { RepositoryContext } from '../claims/context.js';
import { storedClaim } from '../claims/held-claim.js';
import { isClosed, statusOf } from '../claims/worktree-reports.js';

/** A command ends with its call, so its push must too. The proxy's goes on, and may run a slow pre-push hook. */
const commandTimeoutMs = 8000;
const proxyWaitMs = 4000;
const proxyTimeoutMs = 300_000;
const outputCharacters = 600;

/** How the proxy tells its model of what ends after a call has been answered. */
export type TellLater = (warning: string) => void;

/** Pushes a commit as the issue's branch, and resolves to warnings. No trouble with the remote is a failure. */
export async function pushIssueBranch(
  repository: Repository,
  { identifier, branch, commit }: { identifier: string; branch: string; commit: string },
  tellLater?: TellLater,
): Promise<string[]> {
  owePush(repository, identifier, { branch, commit });
  const pushing = pushOwed(repository, identifier, tellLater ? proxyTimeoutMs : commandTimeoutMs).then(
    (pushed) => (pushed ? troubleWith(pushed, commit) : []),
    (error: unknown) => {
      rethrowBugs(error);
      return [`Dibs could not push ${branch}. ${error.message}`];
    },
  );
  if (!tellLater) return pushing;
  const warnings = await Promise.race([pushing, pause(proxyWaitMs, undefined, { ref: false })]);
  if (warnings) return warnings;
  void pushing.then((late) => late.forEach(tellLater));
  return [`The push of ${branch} is slow, and goes on in the background. You need not wait for it.`];
}

/** Tries again a push that found the remote away, unless the work is closed or another machine has taken it over. */
export async function retryPush(context: RepositoryContext, identifier: string): Promise<void> {
  const repository = context.repository!;
  if (!readIssueRecord(repository, identifier)?.owedPush) return;
  const status = await statusOf(context, identifier);
  if (!status || isClosed(status) || (status === 'doing' && !storedClaim(context.server, identifier)))
    updateIssueRecord(repository, identifier, { owedPush: undefined });
  else await pushOwed(repository, identifier, proxyTimeoutMs);
}

export function pushCommand(remote: string, commit: string, branch: string): string {
  return shellWords(['git', 'push', remote, `${commit}:refs/heads/${branch}`]);
}

function troubleWith({ result, output, remote, branch }: BranchPushed, commit: string): string[] {
  const start = `Commit ${commit.slice(0, 12)} is only on this machine`;
  const byHand = pushCommand(remote, commit, branch);
  switch (result) {
    case 'pushed':
      return [];
    case 'away':
      return [
        `${start}, since ${remote} is slow or away. Go on: a running \`dibs mcp\` tries again. By hand: ${byHand}`,
      ];
    case 'diverged': {
      const merge = shellWords(['git', 'pull', '--no-rebase', remote, branch]);
      return [
        `${start}: ${remote}/${branch} has someone else's commits, and Dibs overwrites none. To take them in: ${merge}`,
      ];
    }
    case 'refused':
      return [
        `${start}, since its push was refused. Mend that, then run: ${byHand}\n${output.slice(-outputCharacters)}`,
      ];
  }
}
