import { type LocalServer, localServers, withdrawLocalServer } from '#agent/home/local-server';
import { Refusal } from '#contract/refusal';
import { hasKnownStart } from '#workspace/worktrees/processes';

const patienceMs = 5000;

/** The local servers whose processes are known to be theirs. It forgets those whose pids have passed to others. */
export async function identifiedServers(): Promise<LocalServer[]> {
  const servers: LocalServer[] = [];
  for (const server of localServers()) {
    if (hasKnownStart(server) || (await answersAsItself(server))) servers.push(server);
    else withdrawLocalServer(server.instance);
  }
  return servers;
}

async function answersAsItself({ url, pid, instance }: LocalServer): Promise<boolean> {
  const signal = AbortSignal.timeout(patienceMs);
  try {
    const response = await fetch(`${url}/healthz`, { signal, redirect: 'manual' });
    const isDibs = (await response.text()) === '{"status":"ok"}';
    return isDibs && (response.headers.get('dibs-instance') ?? undefined) === instance;
  } catch {
    if (!signal.aborted) return false;
    throw new Refusal(
      'UNAVAILABLE',
      `${url} does not answer, so Dibs cannot tell whether process ${pid} is still its server. If it is, end it yourself.`,
    );
  }
}
