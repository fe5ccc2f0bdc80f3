import { hostname } from 'node:os';
import type { RepositoryContext } from '#agent/claims/context';
import { bindingTo, chosenServer, connectForIssue, type ProjectOptions } from '#agent/connection';
import { currentFolder } from '#agent/home/bindings';
import { findRepository } from '#workspace/repository/repository';

/** The person at the keyboard. Each terminal is an agent session of its own, unless DIBS_SESSION names one. */
export async function terminalContext(options: ProjectOptions, identifier?: string): Promise<RepositoryContext> {
  const connected = await connectForIssue(options, identifier);
  const session = encodeURIComponent(process.env.DIBS_SESSION || `cli-${hostname()}-${process.ppid}`);
  const server = chosenServer();
  return {
    client: connected.with({ session, agent: { runtime: 'cli', machine: hostname() } }),
    server,
    project: connected.options.project!,
    repository: await findRepository(currentFolder()),
    setup: bindingTo(server)?.setup,
  };
}
