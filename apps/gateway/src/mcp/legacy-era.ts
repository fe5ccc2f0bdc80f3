import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CallToolRequestSchema,
  GetPromptRequestSchema,
  type JSONRPCMessage,
  type JSONRPCRequest,
  ListPromptsRequestSchema,
  ListToolsRequestSchema,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import { promptList, promptResult, serverInfo, serverOptions, toolList, toolResult } from '#contract/mcp/surface';
import type { CallContext } from '../calls/call.js';
import type { Dispatcher } from '../calls/dispatcher.js';

interface Exchange {
  context: CallContext;
  respond(message: JSONRPCMessage): void;
}

/**
 * Serves clients that begin with `initialize`. One long-lived SDK server answers them all, which is twice as fast as
 * one for each request. This is its transport: it keeps nothing about a client between requests, and gives each
 * request an id of its own, because clients reuse each other's.
 */
export class LegacyEra implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  private readonly exchanges = new Map<RequestId, Exchange>();
  private lastId = 0;

  static async connect(dispatcher: Dispatcher): Promise<LegacyEra> {
    const era = new LegacyEra();
    const server = new Server(serverInfo, serverOptions);
    server.setRequestHandler(ListToolsRequestSchema, () => toolList);
    server.setRequestHandler(ListPromptsRequestSchema, () => promptList);
    server.setRequestHandler(GetPromptRequestSchema, ({ params }) => promptResult(params.name));
    server.setRequestHandler(CallToolRequestSchema, ({ params }, { requestId }) =>
      toolResult(params, (name, args) => dispatcher.dispatch(name, args, era.exchanges.get(requestId)!.context)),
    );
    await server.connect(era);
    return era;
  }

  answer(request: JSONRPCRequest, context: CallContext): Promise<JSONRPCMessage> {
    return new Promise((resolve) => {
      const id = ++this.lastId;
      this.exchanges.set(id, { context, respond: (message) => resolve({ ...message, id: request.id }) });
      this.onmessage!({ ...request, id });
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if ('method' in message || message.id === undefined) return;
    this.exchanges.get(message.id)?.respond(message);
    this.exchanges.delete(message.id);
  }

  async start(): Promise<void> {}

  async close(): Promise<void> {}
}
