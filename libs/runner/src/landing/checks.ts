import { homeCheckout } from '#workspace/worktrees/list';
import { worktreeEnvironment } from '#workspace/worktrees/open';
import { inScratchWorktree, type Scratch } from '#workspace/worktrees/scratch';
import type { Place, Ran, CommandRunner } from '../commands/command-runner.js';
import type { RepositoryContext } from '../repository-context.js';

/** A run of one of the user's commands, and where it ran. */
export interface Check extends Ran {
  role: 'setup' | 'verify';
  path: string;
}

export function exitInWords({ exitCode }: Ran): string {
  return exitCode === undefined ? 'was ended by a signal' : `exited with ${exitCode}`;
}

export async function placeOf(
  { repository }: RepositoryContext,
  commands: CommandRunner,
  branch: string,
  scratch: Scratch,
): Promise<Place> {
  const facts = { ...scratch, identifier: commands.identifier, branch, home: await homeCheckout(repository) };
  return { path: scratch.path, env: worktreeEnvironment(facts) };
}

/** Runs the setup, then the tests. Resolves to the first that fails, or else to the last, if there is any. */
export async function runChecks(
  { options }: RepositoryContext,
  commands: CommandRunner,
  place: Place,
): Promise<Check | undefined> {
  let last: Check | undefined;
  for (const role of ['setup', 'verify'] as const) {
    const command = options[role];
    if (!command) continue;
    last = { ...(await commands.run(command, place)), role, path: place.path };
    if (!last.ok) break;
  }
  return last;
}

/**
 * Runs the checks on an untouched commit of the base, to see whose fault a failure is. `alike` means that the base
 * fails with the same exit code and the same words, so that the work has made no difference.
 */
export async function tryOnBase(
  context: RepositoryContext,
  commands: CommandRunner,
  { branch, baseCommit, failure }: { branch: string; baseCommit: string; failure: Check },
): Promise<'passes' | 'alike' | 'differently'> {
  commands.transcript.add(`\n--- the same on the untouched base, ${baseCommit.slice(0, 12)} ---\n`);
  const request = { name: 'dibs-base' as const, commit: baseCommit, signal: commands.signal };
  const onBase = await inScratchWorktree(context.repository, request, async (scratch) =>
    runChecks(context, commands, await placeOf(context, commands, branch, scratch)),
  );
  if (!onBase || onBase.ok) return 'passes';
  return gistOf(onBase) === gistOf(failure) ? 'alike' : 'differently';
}

/** Without what differs between any two runs: the folder, times, ports, and the order of parallel tests. */
function gistOf({ role, exitCode, output, path }: Check): string {
  const lines = output.replaceAll(path, '').replace(/\d+/g, '0').split('\n');
  return [role, exitCode, ...lines.sort()].join('\n');
}
