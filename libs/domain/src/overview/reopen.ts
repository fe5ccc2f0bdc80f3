import type { AgentInfo } from '#contract/headers';
import { knownRuntime } from '#contract/runtimes';

/** An agent chooses its own id, and no quoting is safe in every shell, so only a plain word gets a command. */
export function reopenCommand({ runtime = '', resumeId = '' }: AgentInfo): string | null {
  const command = knownRuntime(runtime)?.resume;
  return command !== undefined && /^[A-Za-z0-9][\w.:-]{0,127}$/.test(resumeId) ? command + resumeId : null;
}
