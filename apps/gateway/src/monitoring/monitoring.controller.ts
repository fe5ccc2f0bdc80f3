import { Controller, Get, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Refusal } from '#contract/refusal';
import { requireAccess } from '#domain/directory/access';
import { Authenticator } from '../access/authenticator.js';
import { RateLimiter } from '../access/rate-limiter.js';
import { Metrics } from './metrics.js';
import { Readiness } from './readiness.js';

@Controller()
export class MonitoringController {
  constructor(
    private readonly readiness: Readiness,
    private readonly authenticator: Authenticator,
    private readonly rateLimiter: RateLimiter,
    private readonly metrics: Metrics,
  ) {}

  /** It needs no key, so it does not say what is wrong. */
  @Get('readyz')
  async ready(): Promise<{ status: 'ready' }> {
    if (await this.readiness.isReady()) return { status: 'ready' };
    throw new Refusal('UNAVAILABLE', "This gateway is not ready. Use another; the server's log has the cause.");
  }

  @Get('metrics')
  async scrape(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const { caller } = await this.authenticator.authenticate(request);
    await this.rateLimiter.take(caller.keyId);
    requireAccess(caller, 'personReader', '/metrics');
    reply.type(this.metrics.registry.contentType);
    return this.metrics.registry.metrics();
  }
}
