import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cleanUpAfter, describeCleanup } from '#agent/claims/cleanup';
import type { HeldClaim } from '#agent/claims/held-claim';
import { keepLease } from '#agent/claims/lease-keeper';
import { isClosed, orNothing, reportWorktrees, statusOf } from '#agent/claims/worktree-reports';
import { Refusal } from '#contract/refusal';
import type { Grant } from '#contract/results';
import type { OpenedWorktree } from '#workspace/worktrees/open';
import { printNotice } from '../terminal/output.js';

export async function whileRenewing(claim: HeldClaim, grant: Grant, work: () => Promise<void>): Promise<void> {
  const { identifier, context } = claim;
  const finished = new AbortController();
  const renewing = keepLease({
    grant,
    client: () => context.client,
    renew: async () => {
      await claim.use((claimToken) => context.client.call('heartbeat', { identifier, claimToken }));
      void orNothing(reportWorktrees(context));
    },
    signal: finished.signal,
  }).then((lost) => lost && !claim.isForgotten && printNotice(`\ndibs: ${lost.messageForPerson}`));
  try {
    await work();
  } finally {
    finished.abort();
    await renewing;
  }
}

/** The user's shell in the worktree. Leaving it ends no claim, but nothing renews the lease afterwards. */
export async function runShell(claim: HeldClaim, worktree: OpenedWorktree | undefined): Promise<void> {
  const { identifier, context } = claim;
  printNotice(`\nThe lease on ${identifier} is renewed until you leave this shell.`);
  await inShell(identifier, claim.record.branch, worktree);

  if (isClosed(await orNothing(statusOf(context, identifier)))) {
    const cleanup = await cleanUpAfter(context, identifier, { leaving: true });
    if (cleanup) printNotice(describeCleanup(cleanup));
  } else if (!claim.isForgotten) {
    printNotice(
      `${identifier} is yours until its lease ends. Go on with \`dibs claim ${identifier} --shell\`, or give it back with \`dibs release ${identifier}\`.`,
    );
  }
}

export async function inShell(identifier: string, branch: string, worktree: OpenedWorktree | undefined): Promise<void> {
  const program = process.env.SHELL || process.env.ComSpec || '/bin/sh';
  const env = { ...process.env, DIBS_ISSUE: identifier, DIBS_BRANCH: branch, ...worktree?.env };
  const shell = spawn(program, { cwd: worktree?.path, env, stdio: 'inherit' });
  // Ctrl-C is meant for what runs in the shell.
  process.on('SIGINT', () => undefined).on('SIGTERM', () => shell.kill('SIGHUP'));
  await once(shell, 'exit').catch((error: Error) => {
    throw new Refusal(
      'INVALID',
      `Cannot start a shell (${error.message}). Set SHELL, then run \`dibs claim ${identifier} --shell\`.`,
    );
  });
}
