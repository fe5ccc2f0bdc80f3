import { knownRuntime } from '#contract/runtimes';
import { describeProcess, ownLineage, type ProcessRef, processRef } from '#workspace/worktrees/processes';
import { readKeystore } from '../home/keystore.js';

const shells = /(^|[\\/-])((ba|da|z|k|c|tc|fi)?sh|cmd|pwsh|powershell)(\.exe)?$/;

/** The coding agent that started this process. Its proxy and its hooks find the same one, whatever shells lie between. */
export function ownWindow(): ProcessRef {
  const [, ...ancestors] = ownLineage();
  return processRef(ancestors.find((pid) => !shells.test(describeProcess(pid)?.name ?? '')) ?? process.ppid);
}

export function isSameProcess(one: ProcessRef | undefined, other: ProcessRef): boolean {
  return one?.pid === other.pid && one.started === other.started;
}

/** The id that reopens the window's conversation. The one in the environment goes stale with /clear, which the hook records. */
export function resumeIdOf(window: ProcessRef, runtime = ''): string | undefined {
  const recorded = readKeystore().windows?.find((one) => isSameProcess(one, window))?.resumeId;
  // Another client that was started from Claude Code's shell inherits that variable.
  const isOtherClient = (knownRuntime(runtime)?.title ?? 'Claude Code') !== 'Claude Code';
  return recorded || (!isOtherClient && process.env.CLAUDE_CODE_SESSION_ID) || undefined;
}
