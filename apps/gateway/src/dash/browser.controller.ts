import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { parseArguments } from '#contract/arguments';
import { isOperationName, type OperationName } from '#contract/operations';
import { quoted, Refusal } from '#contract/refusal';
import { requireInvitation } from '#domain/directory/invitations';
import { dashSessionOf } from '#domain/model/caller';
import { Engine } from '#engine/engine';
import { sha256 } from '#engine/hashing';
import { Authenticator } from '../access/authenticator.js';
import { RateLimiter } from '../access/rate-limiter.js';
import { Dispatcher } from '../calls/dispatcher.js';
import { parseBody } from '../http/body.js';
import { BrowserSessions } from './browser-sessions.js';
import { LiveFeed } from './live-feed.js';

/** These would hand the page a claim token that it has no use for, or a way to outlive its session. */
const keptFromBrowsers: OperationName[] = ['create_dash_link', 'next_issue', 'next_batch'];

/** The routes that take a browser's session instead of a key. */
@Controller('dash')
export class BrowserController {
  constructor(
    private readonly sessions: BrowserSessions,
    private readonly authenticator: Authenticator,
    private readonly dispatcher: Dispatcher,
    private readonly rateLimiter: RateLimiter,
    private readonly feed: LiveFeed,
    private readonly engine: Engine,
  ) {}

  @Post('sign-in')
  @HttpCode(200)
  async signIn(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply): Promise<object> {
    return this.sessions.signIn(await this.strangersCode(request), request, reply);
  }

  @Post('sign-in-with-key')
  @HttpCode(200)
  async signInWithKey(
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<object> {
    return this.sessions.signInWithKey(await this.strangersCode(request), request, reply);
  }

  /** It uses nothing up, since a chat's preview of the link may run the page. */
  @Post('invitation')
  @HttpCode(200)
  async invitation(@Req() request: FastifyRequest): Promise<object> {
    const codeHash = sha256(await this.strangersCode(request));
    const { directory } = this.engine;
    return directory.submit({ decide: () => requireInvitation(directory.state, codeHash), readOnly: true });
  }

  @Post('join')
  @HttpCode(200)
  async join(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply): Promise<object> {
    return this.sessions.join(await this.strangersCode(request), request, reply);
  }

  @Post('sign-out')
  @HttpCode(200)
  async signOut(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply): Promise<object> {
    await this.sessions.signOut(request, reply);
    return {};
  }

  /** As over MCP, an operation's refusal is an answer like any other, and no failure of the request. */
  @Post('api/:operation')
  @HttpCode(200)
  async call(@Param('operation') name: string, @Req() request: FastifyRequest): Promise<object> {
    const { secret, key } = await this.sessions.require(request);
    const context = this.authenticator.contextOfKey(key, secret, request);
    context.caller = { ...context.caller, session: dashSessionOf(key.id), agent: { runtime: 'dash' } };
    try {
      const sent = parseBody(request.body);
      return { ...(await this.dispatcher.dispatch(allowed(name, sent), sent, context)), claimToken: undefined };
    } catch (error) {
      if (error instanceof Refusal) return error.toBody();
      throw error;
    }
  }

  @Get('events')
  async events(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const { secret, key } = await this.sessions.require(request);
    const { project = '' } = this.authenticator.contextOfKey(key, secret, request);
    const { projects } = await this.engine.currentDirectory(true);
    const queue = projects.has(project) ? await this.engine.queue(project) : undefined;
    this.feed.open(reply.hijack().raw, queue, () => this.sessions.keyOf(secret) !== undefined);
  }

  private async strangersCode(request: FastifyRequest): Promise<string> {
    await this.rateLimiter.take(this.authenticator.strangerContext(request).caller.keyId);
    const code = (parseBody(request.body) as { code?: unknown } | null | undefined)?.code;
    return typeof code === 'string' ? code : '';
  }
}

function allowed(name: string, sent: unknown): OperationName {
  if (!isOperationName(name)) throw new Refusal('NOT_FOUND', `There is no operation ${quoted(name)}. Reload the page.`);
  if (keptFromBrowsers.includes(name))
    throw new Refusal('FORBIDDEN', `${name} is not for a browser. Use the dibs command.`);
  if (name === 'create_key' && parseArguments(name, sent).kind === 'person')
    throw new Refusal('FORBIDDEN', 'A person key never enters a browser. Use `dibs login` or `dibs key create`.');
  return name;
}
