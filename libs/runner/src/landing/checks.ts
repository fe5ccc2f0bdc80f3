import { homeCheckout } from '#workspace/worktrees/list';
import { worktreeEnvironment } from '#workspace/worktrees/open';
import { inScratchWorktree, type Scratch } from '#workspace/worktrees/scratch';
import type { WarmWorktree } from '#workspace/worktrees/warm';
import type { Place, Ran, CommandRunner } from '../commands/command-runner.js';
import type { RunnerContext } from '../context.js';

/** A run of one of the user's commands, and where it ran. */
export interface Check extends Ran {
  role: 'setup' | 'verify';
  path: string;
}

export function exitInWords({ exitCode }: Ran): string {
  return exitCode === undefined ? 'was ended by a signal' : `exited with ${exitCode}`;
}

/** Completes a sentence about a check that failed. */
export function failureInWords(commands: CommandRunner, check: Check): string {
  return `the ${check.role} command ${check.fault ? commands.faultInWords(check.fault) : exitInWords(check)}`;
}

async function placeOf(
  { repository, options }: RunnerContext,
  commands: CommandRunner,
  branch: string,
  scratch: Scratch,
): Promise<Place> {
  const facts = { ...scratch, identifier: commands.identifier, branch, home: await homeCheckout(repository) };
  return { path: scratch.path, env: worktreeEnvironment(facts), isSandboxed: options.sandbox };
}

/** Undefined where the user has no such command. */
async function run(
  context: RunnerContext,
  commands: CommandRunner,
  role: Check['role'],
  { branch, scratch }: { branch: string; scratch: Scratch },
): Promise<Check | undefined> {
  const command = context.options[role];
  if (!command) return undefined;
  const ran = await commands.run(command, await placeOf(context, commands, branch, scratch));
  return { ...ran, role, path: scratch.path };
}

/** Runs the setup if it must, and then the tests. Resolves to a setup that failed, or else to the tests, if any. */
export async function checkWarm(
  context: RunnerContext,
  commands: CommandRunner,
  branch: string,
  worktree: WarmWorktree,
): Promise<Check | undefined> {
  let setup: Check | undefined;
  await worktree.setUp(context.options.setup, async () => {
    setup = await run(context, commands, 'setup', { branch, scratch: worktree.scratch });
    return setup?.ok !== false;
  });
  return setup?.ok === false ? setup : run(context, commands, 'verify', { branch, scratch: worktree.scratch });
}

/** Whether an untouched commit of the base fails with the same exit code and words, so that the work made no difference. */
export async function failsAlikeOnBase(
  context: RunnerContext,
  commands: CommandRunner,
  { branch, baseCommit, failure }: { branch: string; baseCommit: string; failure: Check },
): Promise<boolean> {
  commands.transcript.add(`\n--- the same on the untouched base, ${baseCommit.slice(0, 12)} ---\n`);
  const request = { name: 'dibs-base' as const, commit: baseCommit, signal: commands.signal };
  const onBase = await inScratchWorktree(context.repository, request, async (scratch) => {
    const setup = await run(context, commands, 'setup', { branch, scratch });
    return setup?.ok === false ? setup : run(context, commands, 'verify', { branch, scratch });
  });
  return onBase?.ok === false && areAlike(onBase, failure);
}

export function areAlike(one: Check, other: Check): boolean {
  return gistOf(one) === gistOf(other);
}

/** Without what differs between any two runs: the folder, times, ports, and the order of parallel tests. */
function gistOf({ role, exitCode, output, path }: Check): string {
  const lines = output.replaceAll(path, '').replace(/\d+/g, '0').split('\n');
  return [role, exitCode, ...lines.sort()].join('\n');
}
