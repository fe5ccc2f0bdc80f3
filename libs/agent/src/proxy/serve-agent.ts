import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { CLIENT_INFO_META_KEY, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { promptList, promptResult, serverInfo, serverOptions, toolList, toolResult } from '#contract/mcp/surface';
import { isRunning } from '#workspace/worktrees/processes';
import { orNothing } from '../claims/worktree-reports.js';
import type { ProjectOptions } from '../connection.js';
import { currentFolder, sharedGitFolder } from '../home/bindings.js';
import { AgentSession } from './agent-session.js';
import { GatewayConnection } from './gateway-connection.js';
import { answerMalformedLines } from './malformed-lines.js';
import type { Program, ProxyMode } from './program.js';

const checkEveryMs = 1000;
/** For calls under way, whose grants must be given back. */
const lastCallsMs = 3000;

/** Serves one agent over stdio, in either protocol era. Its claims outlive it by one lease, so that it can be resumed. */
export async function serveAgent(program: Program, { project, ...mode }: ProjectOptions & ProxyMode): Promise<void> {
  const folder = sharedGitFolder(currentFolder()) ? currentFolder() : process.env.CLAUDE_PROJECT_DIR || currentFolder();
  const connection = new GatewayConnection(program, folder, project);
  const session = new AgentSession(connection, mode);
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const calls = new Set<Promise<unknown>>();

  serveStdio(() => {
    const server = new Server(serverInfo, serverOptions);
    const note = ({ envelope, _meta: meta }: { envelope?: object; _meta?: Record<string, unknown> }): void => {
      const client = (envelope as Record<string, { name?: string } | undefined> | undefined)?.[CLIENT_INFO_META_KEY];
      connection.noteRequest(client?.name ?? server.getClientVersion()?.name, meta);
    };
    server.oninitialized = () => note({});
    server.setRequestHandler('tools/list', (_, { mcpReq }) => {
      note(mcpReq);
      return toolList;
    });
    server.setRequestHandler('prompts/list', () => promptList);
    server.setRequestHandler('prompts/get', ({ params }) => promptResult(params.name));
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
      note(mcpReq);
      const signal = AbortSignal.any([mcpReq.signal, stopping.signal]);
      const call = toolResult(params, (name, args) => session.call(name, args, signal));
      calls.add(call);
      return call.finally(() => calls.delete(call));
    });
    return server;
  });
  answerMalformedLines(process.stdin, process.stdout);

  const parentPid = process.ppid;
  setInterval(() => {
    // A process that the agent started may keep standard input open after the agent's death.
    if (process.ppid !== parentPid || !isRunning(connection.window)) return stop();
    void orNothing(session.holdings.describeAgain());
    void session.holdings.dropEndedElsewhere();
  }, checkEveryMs);
  process.stdin.on('end', stop).on('close', stop);
  process.on('SIGTERM', stop).on('SIGHUP', stop);
  // Ctrl-C reaches the whole terminal, and the agent may well live on.
  process.on('SIGINT', () => process.stdin.isTTY && stop());
  if (process.stdin.isTTY)
    program.say('This is the MCP server that coding agents start. `dibs bind` wires them; Ctrl-C ends it.');

  await Promise.race([session.watch.run(stopping.signal), once(stopping.signal, 'abort')]).finally(stop);
  await Promise.race([Promise.allSettled(calls), pause(lastCallsMs)]);
  session.stopPreparing();
  process.exit(0);
}
