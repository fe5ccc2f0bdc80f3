import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { nearest } from '#contract/arguments';
import { isOperationName, operations } from '#contract/operations';
import { quoted, Refusal } from '#contract/refusal';
import { Authenticator } from '../access/authenticator.js';
import { Dispatcher } from '../calls/dispatcher.js';
import { GatewayOptions } from '../options.js';
import { parseBody } from './body.js';

@Controller()
export class ApiController {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly dispatcher: Dispatcher,
    private readonly options: GatewayOptions,
  ) {}

  @Get('healthz')
  health(@Res({ passthrough: true }) reply: FastifyReply): { status: 'ok' } {
    if (this.options.instance) reply.header('dibs-instance', this.options.instance);
    return { status: 'ok' };
  }

  @Post('api/v1/:operation')
  @HttpCode(200)
  async call(@Param('operation') name: string, @Req() request: FastifyRequest): Promise<object> {
    const needsKey = !isOperationName(name) || operations[name].access !== 'anyone';
    const context = needsKey
      ? await this.authenticator.authenticate(request)
      : this.authenticator.strangerContext(request);
    if (!isOperationName(name)) {
      throw new Refusal(
        'NOT_FOUND',
        `There is no operation ${quoted(name)}. Did you mean ${nearest(name, Object.keys(operations))}?`,
      );
    }
    return this.dispatcher.dispatch(name, parseBody(request.body), context);
  }
}
