import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { isJSONRPCNotification, isJSONRPCRequest, type RequestId } from '@modelcontextprotocol/sdk/types.js';
import { classifyInboundRequest } from '@modelcontextprotocol/server';
import {
  Controller,
  Delete,
  Get,
  HttpCode,
  type OnModuleDestroy,
  type OnModuleInit,
  Post,
  Req,
  Res,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { headers } from '#contract/headers';
import { ProtocolError } from '#contract/mcp/protocol-error';
import { type ToolResult, toolResult } from '#contract/mcp/surface';
import { Refusal } from '#contract/refusal';
import { nextTurn } from '#engine/pauses';
import { Authenticator } from '../access/authenticator.js';
import { RateLimiter } from '../access/rate-limiter.js';
import type { CallContext } from '../calls/call.js';
import { Dispatcher } from '../calls/dispatcher.js';
import { GatewayOptions } from '../options.js';
import { LegacyEra } from './legacy-era.js';
import { notARequest, parseMessage, requireKnownVersion } from './malformed-requests.js';
import { ModernEra } from './modern-era.js';
import { isPlainLegacyCall, isPlainModernCall, plainAnswer, type PlainCall } from './plain-calls.js';

const maxBatchSize = 100;

interface Message {
  method?: string;
  params?: {
    requestId?: unknown;
    clientInfo?: { name?: unknown };
    _meta?: Record<string, { name?: unknown } | undefined>;
  };
}

/** MCP over streamable HTTP, in both protocol eras. */
@Controller('mcp')
export class McpController implements OnModuleInit, OnModuleDestroy {
  private legacy!: LegacyEra;
  private readonly modern: ModernEra;
  /** Older clients cancel with a notification, and leave the connection of their waiting pull open. */
  private readonly cancelers = new Map<string, AbortController>();

  constructor(
    private readonly authenticator: Authenticator,
    private readonly dispatcher: Dispatcher,
    private readonly rateLimiter: RateLimiter,
    options: GatewayOptions,
  ) {
    this.modern = new ModernEra(dispatcher, options.logger);
  }

  async onModuleInit(): Promise<void> {
    this.legacy = await LegacyEra.connect(this.dispatcher);
  }

  onModuleDestroy(): Promise<void> {
    return this.modern.close();
  }

  @Post()
  @HttpCode(200)
  async post(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const context = await this.authenticator.authenticate(request);
    let body: Message | undefined;
    try {
      body = parseMessage(request.body) as Message | undefined;
      await this.answer(body, context, request, reply);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      return reply.status(400).send(error.responseTo(body));
    }
  }

  /** The server sends nothing unasked, and keeps no transport session that could be ended. */
  @Get()
  async openStream(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    await this.authenticator.authenticate(request);
    return reply.status(405).header('allow', 'POST').send();
  }

  @Delete()
  endSession(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.openStream(request, reply);
  }

  private async answer(
    body: Message | undefined,
    context: CallContext,
    request: FastifyRequest,
    reply: FastifyReply,
  ): Promise<void> {
    // The dispatcher counts tool calls, so that their refusal is a tool's result.
    if (body?.method !== 'tools/call') await this.rateLimiter.take(context.caller.keyId);
    context.caller.agent.runtime ??= runtimeOf(request, body);

    const protocolVersion = request.headers['mcp-protocol-version'] as string | undefined;
    if (isPlainLegacyCall(body, protocolVersion)) {
      const result = await this.cancelably(body, context, (own) => this.callTool(body, own));
      return sendJson(reply, plainAnswer('legacy', body.id, result));
    }
    const route = routeOf(request, body);
    if (route === 'modern' && isPlainModernCall(body, request.headers))
      return sendJson(reply, plainAnswer('modern', body.id, await this.callTool(body, context)));
    if (route !== 'legacy') return reply.send(await this.modern.answer(reply, body, context));
    requireKnownVersion(protocolVersion);
    const messages: unknown[] = Array.isArray(body) ? body : [body];
    if (messages.length > maxBatchSize)
      throw new Refusal('TOO_LARGE', `A batch is limited to ${maxBatchSize} messages. Send fewer.`);
    const answers = (await this.answerInTurn(messages, context)).filter(Boolean);

    // The session id is only a name, so that any gateway can take the next request. It also remembers the runtime.
    if (body?.method === 'initialize')
      reply.header(headers.mcpSession, `${slug(body.params?.clientInfo?.name) ?? ''}~${randomUUID()}`);
    return answers.length === 0 ? reply.status(202).send() : reply.send(Array.isArray(body) ? answers : answers[0]);
  }

  private callTool({ params }: PlainCall, context: CallContext): Promise<ToolResult> {
    return toolResult(params, (tool, args) => this.dispatcher.dispatch(tool, args, context));
  }

  /** One at a time, so that a batch holds up others no more than single calls do. A pull may wait, and is not waited for. */
  private async answerInTurn(messages: unknown[], context: CallContext): Promise<(object | undefined)[]> {
    const answers: Promise<object | undefined>[] = [];
    for (const message of messages) {
      if (answers.length > 0) await nextTurn();
      const answer = this.answerLegacy(message, context);
      answers.push(answer);
      const settled = answer.catch(() => undefined);
      if (!mayWait((message as { params?: Record<string, unknown> } | null)?.params)) await settled;
    }
    return Promise.all(answers);
  }

  private async answerLegacy(message: unknown, context: CallContext): Promise<object | undefined> {
    if (isJSONRPCRequest(message)) return this.cancelably(message, context, (own) => this.legacy.answer(message, own));
    if (!isJSONRPCNotification(message)) throw notARequest();
    if (message.method === 'notifications/cancelled')
      this.cancelers.get(cancelKey(context, message.params?.requestId))?.abort();
    return undefined;
  }

  private async cancelably<Answer>(
    { id, params }: { id: RequestId; params?: Record<string, unknown> },
    context: CallContext,
    answer: (context: CallContext) => Promise<Answer>,
  ): Promise<Answer> {
    if (!mayWait(params)) return answer(context);
    const key = cancelKey(context, id);
    const canceler = new AbortController();
    const leaving = addAbortListener(context.signal, () => canceler.abort());
    this.cancelers.set(key, canceler);
    try {
      return await answer({ ...context, signal: canceler.signal });
    } finally {
      leaving[Symbol.dispose]();
      if (this.cancelers.get(key) === canceler) this.cancelers.delete(key);
    }
  }
}

function mayWait(params: Record<string, unknown> | undefined): boolean {
  return params?.name === 'next_issue' && Boolean((params.arguments as { waitSeconds?: unknown } | null)?.waitSeconds);
}

function cancelKey({ caller }: CallContext, requestId: unknown): string {
  return `${JSON.stringify(requestId)} ${caller.session}`;
}

function sendJson(reply: FastifyReply, json: string): void {
  void reply.type('application/json; charset=utf-8').send(json);
}

/** The newer era's SDK words the error for a request that it rejects. */
function routeOf({ headers: sent }: FastifyRequest, body: unknown): 'legacy' | 'modern' | 'reject' {
  const route = classifyInboundRequest({
    httpMethod: 'POST',
    protocolVersionHeader: sent['mcp-protocol-version'] as string | undefined,
    mcpMethodHeader: sent['mcp-method'] as string | undefined,
    mcpNameHeader: sent['mcp-name'] as string | undefined,
    body,
  });
  return route.kind;
}

function runtimeOf(request: FastifyRequest, body: Message | undefined): string | undefined {
  const fromSession = /^([^~]+)~/.exec((request.headers[headers.mcpSession] as string | undefined) ?? '')?.[1];
  return slug(fromSession ?? body?.params?._meta?.['io.modelcontextprotocol/clientInfo']?.name);
}

function slug(name: unknown): string | undefined {
  return typeof name === 'string'
    ? name
        .slice(0, 60)
        .toLowerCase()
        .replace(/[^a-z0-9.]+/g, '-')
    : undefined;
}
