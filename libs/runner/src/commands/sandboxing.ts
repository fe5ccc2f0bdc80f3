import { join } from 'node:path';
import { previewSettingsOf } from '#agent/home/preview-settings';
import { sandboxPolicyFor } from '#agent/home/sandbox-policy';
import { requireSandbox } from '#workspace/sandbox/bubblewrap';
import type { SandboxPolicy } from '#workspace/sandbox/policy';
import { enterSandbox, type SandboxRequest } from '#workspace/sandbox/sandbox';
import { readIssueRecord, updateIssueRecord } from '#workspace/worktrees/issue-record';
import type { GateOptions, RunnerContext } from '../context.js';
import { socketOf } from '../databases/template.js';
import type { Exit, Launch } from './supervise.js';

type Chooser = Pick<RunnerContext, 'repository'> & { options: Pick<GateOptions, 'sandbox'> };

export function sandboxOf({ repository, options }: Chooser, identifiers: string[]): SandboxPolicy | undefined {
  return sandboxPolicyFor(repository, identifiers, options.sandbox);
}

/** For a step that concerns all of these issues. It is sandboxed if one of them must be. */
export function withSandboxOf(context: RunnerContext, identifiers: string[]): RunnerContext {
  return sandboxOf(context, identifiers) ? { ...context, options: { ...context.options, sandbox: true } } : context;
}

/** Call it before any of a job's commands. Every later process in this clone then knows how to run the issue's code. */
export async function noteSandbox(context: RunnerContext, identifier: string): Promise<void> {
  const sandbox = sandboxOf(context, [identifier]);
  if (sandbox) await requireSandbox();
  if (sandbox ?? readIssueRecord(context.repository, identifier)?.sandbox)
    updateIssueRecord(context.repository, identifier, { sandbox });
}

export interface SandboxedStep extends Pick<SandboxRequest, 'isAgent' | 'keepsCommits' | 'writable'> {
  identifier: string;
  /** Whether it must be, though the issue itself need not, as in a batch with other work. */
  isSandboxed?: boolean;
  /** A folder of the step's own, which it may read. */
  folder?: string;
}

/** Has `start` run the command in the issue's sandbox, if it has one. */
export async function inSandbox(
  context: Chooser & Pick<RunnerContext, 'say'>,
  { identifier, isSandboxed, folder, ...access }: SandboxedStep,
  launch: Launch,
  start: (launch: Launch) => Promise<Exit>,
): Promise<Exit> {
  const { repository } = context;
  const { cwd: path, command, env } = launch;
  // Only Dibs's own commands run in the user's checkout.
  const policy =
    path !== repository.mainCheckout &&
    sandboxPolicyFor(repository, identifier, isSandboxed || context.options.sandbox);
  if (!policy) return start(launch);
  // The log is not masked.
  const logs = folder ? ['job.log', 'job.log.1'].map((name) => join(folder, name)) : [];
  // The socket alone, since its folder may be /tmp, where an SSH agent and tmux have theirs.
  const socket = socketOf(previewSettingsOf(repository.mainCheckout).database ?? '', env);
  const sandbox = await enterSandbox({
    repository,
    path,
    policy: { ...policy, secret: [...policy.secret, ...logs] },
    command,
    env,
    readable: [folder, socket].filter((one) => one !== undefined),
    ...access,
  });
  try {
    return await start({ ...launch, command: sandbox.command, env: sandbox.env });
  } finally {
    for (const notice of await sandbox.leave()) {
      launch.onOutput(`\n${notice}\n`, 'stderr');
      context.say(`${identifier}: ${notice}`);
    }
  }
}
