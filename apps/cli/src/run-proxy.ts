import type { ProjectOptions } from '#agent/connection';
import type { ProxyMode } from '#agent/proxy/program';
import { serveAgent } from '#agent/proxy/serve-agent';
import { dibsCommand } from './bind/launch.js';
import { ensureLocalServer } from './server/background.js';
import { printNotice } from './terminal/output.js';

export function runProxy(options: ProjectOptions & ProxyMode): Promise<void> {
  return serveAgent({ command: dibsCommand, startServer: ensureLocalServer, say: printNotice }, options);
}
