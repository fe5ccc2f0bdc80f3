import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { CLIENT_INFO_META_KEY, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { promptList, promptResult, serverInfo, serverOptions, toolList, toolResult } from '#contract/mcp/surface';
import { isRunning } from '#workspace/worktrees/processes';
import type { ProjectOptions } from '../connection.js';
import { currentFolder, sharedGitFolder } from '../home/bindings.js';
import { printNotice } from '../terminal/output.js';
import { AgentSession } from './agent-session.js';
import { answerMalformedLines } from './malformed-lines.js';
import { Uplink } from './uplink.js';

const parentCheckMs = 250;
/** For calls under way, whose grants must be given back. */
const lastCallsMs = 3000;

/** Serves one agent over stdio, in either protocol era. Its claims outlive it by one lease, so that it can be resumed. */
export async function runProxy({ project }: ProjectOptions): Promise<void> {
  const folder = sharedGitFolder(currentFolder()) ? currentFolder() : process.env.CLAUDE_PROJECT_DIR || currentFolder();
  const uplink = new Uplink(folder, project);
  const session = new AgentSession(uplink);
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const calls = new Set<Promise<unknown>>();

  serveStdio(() => {
    const server = new Server(serverInfo, serverOptions);
    server.oninitialized = () => void (uplink.agent.runtime ??= server.getClientVersion()?.name);
    server.setRequestHandler('tools/list', () => toolList);
    server.setRequestHandler('prompts/list', () => promptList);
    server.setRequestHandler('prompts/get', ({ params }) => promptResult(params.name));
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
      const envelope = mcpReq.envelope as Record<string, { name?: string } | undefined> | undefined;
      uplink.agent.runtime ??= envelope?.[CLIENT_INFO_META_KEY]?.name ?? server.getClientVersion()?.name;
      const signal = AbortSignal.any([mcpReq.signal, stopping.signal]);
      const call = toolResult(params, (name, args) => session.call(name, args, signal));
      calls.add(call);
      return call.finally(() => calls.delete(call));
    });
    return server;
  });
  answerMalformedLines(process.stdin, process.stdout);

  // A process that the agent started may keep standard input open after the agent's death.
  const parentPid = process.ppid;
  setInterval(() => (process.ppid !== parentPid || !isRunning(uplink.window)) && stop(), parentCheckMs);
  process.stdin.on('end', stop).on('close', stop);
  process.on('SIGTERM', stop).on('SIGHUP', stop);
  // Ctrl-C reaches the whole terminal, and the agent may well live on.
  process.on('SIGINT', () => process.stdin.isTTY && stop());
  if (process.stdin.isTTY)
    printNotice('This is the MCP server that coding agents start. `dibs bind` wires them; Ctrl-C ends it.');

  await Promise.race([session.watch.run(stopping.signal), once(stopping.signal, 'abort')]).finally(stop);
  await Promise.race([Promise.allSettled(calls), pause(lastCallsMs)]);
  process.exit(0);
}
