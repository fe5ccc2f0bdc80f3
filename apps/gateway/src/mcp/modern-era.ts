import { type AuthInfo, createMcpHandler, type McpHttpHandler, Server } from '@modelcontextprotocol/server';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { promptList, promptResult, serverInfo, serverOptions, toolList, toolResult } from '#contract/mcp/surface';
import type { CallContext } from '../calls/call.js';
import type { Dispatcher } from '../calls/dispatcher.js';

/** Serves the stateless 2026-07-28 revision, for which the SDK makes a server for each request. */
export class ModernEra {
  private readonly handler: McpHttpHandler;

  constructor(dispatcher: Dispatcher, logger: Logger) {
    this.handler = createMcpHandler(
      ({ authInfo }) => {
        const context = authInfo!.extra!.context as CallContext;
        const server = new Server(serverInfo, serverOptions);
        server.setRequestHandler('tools/list', () => toolList);
        server.setRequestHandler('prompts/list', () => promptList);
        server.setRequestHandler('prompts/get', ({ params }) => promptResult(params.name));
        server.setRequestHandler('tools/call', ({ params }) =>
          toolResult(params, (name, args) => dispatcher.dispatch(name, args, context)),
        );
        return server;
      },
      { legacy: 'reject', onerror: (error) => logger.debug({ cause: error.name }, 'MCP request rejected') },
    );
  }

  answer({ request, raw: response }: FastifyReply, parsedBody: unknown, context: CallContext): Promise<Response> {
    const authInfo: AuthInfo = { token: '', clientId: context.caller.keyId, scopes: [], extra: { context } };
    // A Request goes on listening to its signal, so it cannot have the connection's.
    const gone = new AbortController();
    if (response.destroyed) gone.abort();
    response.once('close', () => response.writableFinished || gone.abort());
    const init = { method: 'POST', headers: request.headers as Record<string, string>, signal: gone.signal };
    return this.handler.fetch(new Request('http://localhost/mcp', init), { authInfo, parsedBody });
  }

  close(): Promise<void> {
    return this.handler.close();
  }
}
