import { once } from 'node:events';
import { connect, createServer, isIPv6, type Server, type Socket } from 'node:net';
import { hostname } from 'node:os';
import { Refusal } from '#contract/refusal';
import type { PortRange } from '#workspace/worktrees/record';

/** An app that listens on "localhost" may have taken either. */
const loopbacks = ['127.0.0.1', '::1'];

/**
 * The port that visitors come to. It passes bytes to the app and back, so websockets and streams work as they would
 * without it, and it is how Dibs knows that a preview is in use.
 */
export class Front {
  usedAtMs = Date.now();
  private app: { host: string; port: number } | undefined;
  private readonly sockets = new Set<Socket>();
  private readonly server: Server = createServer({ allowHalfOpen: true, noDelay: true }, (visitor) =>
    this.pass(visitor),
  );

  /** Takes the highest port that is free, so that an issue's next preview has the same address. */
  async listen(host: string, { first, last }: PortRange): Promise<{ url: string; port: number }> {
    for (let port = last; port > first; port--) {
      try {
        await once(this.server.listen(port, host), 'listening');
        return { url: `http://${nameInUrl(host)}:${port}`, port };
      } catch (error) {
        const { code } = error as NodeJS.ErrnoException;
        if (code !== 'EADDRINUSE')
          throw new Refusal('INVALID', `Cannot listen on ${host} (${code}). See \`dibs preview config --host\`.`);
      }
    }
    throw allTaken({ first, last });
  }

  /** Resolves to whether the app takes connections, from when on visitors reach it. */
  async reach(port: number): Promise<boolean> {
    for (const host of loopbacks) {
      const probe = connect(port, host);
      const isOpen = await once(probe, 'connect').then(
        () => true,
        () => false,
      );
      probe.destroy();
      if (!isOpen) continue;
      this.app = { host, port };
      this.usedAtMs = Date.now();
      return true;
    }
    return false;
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private pass(visitor: Socket): void {
    if (!this.app) return void visitor.destroy();
    const app = connect({ ...this.app, allowHalfOpen: true, noDelay: true });
    for (const [from, to] of [
      [visitor, app],
      [app, visitor],
    ] as const) {
      this.sockets.add(from);
      from.on('error', () => to.destroy()).on('close', () => this.sockets.delete(from));
      from.pipe(to);
    }
    visitor.on('data', () => (this.usedAtMs = Date.now()));
  }
}

/** The lowest port that nothing here has taken, so that no other program is mistaken for the app. */
export async function freePort(range: PortRange): Promise<number> {
  for (let port = range.first; port <= range.last; port++) {
    if (!(await Promise.all(loopbacks.map((host) => isTaken(host, port)))).includes(true)) return port;
  }
  throw allTaken(range);
}

async function isTaken(host: string, port: number): Promise<boolean> {
  const trial = createServer().listen(port, host);
  try {
    await once(trial, 'listening');
    await once(trial.close(), 'close');
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
  }
}

function nameInUrl(host: string): string {
  if (host === '0.0.0.0' || host === '::') return hostname();
  return isIPv6(host) ? `[${host}]` : host;
}

function allTaken({ first, last }: PortRange): Refusal {
  return new Refusal('OVERLOADED', `Other programs use the ports ${first} to ${last}. End one, and try again.`);
}
