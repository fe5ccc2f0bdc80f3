import { Injectable } from '@nestjs/common';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { Refusal } from '#contract/refusal';
import { GatewayOptions } from '../options.js';

/** Limits each key's requests in a second. Each gateway counts for itself. */
@Injectable()
export class RateLimiter {
  private readonly requests: RateLimiterMemory;

  constructor(private readonly options: GatewayOptions) {
    this.requests = new RateLimiterMemory({ points: options.rateLimit, duration: 1 });
  }

  async take(keyId: string): Promise<void> {
    const perSecond = this.options.rateLimit;
    if (perSecond === 0) return;
    await this.requests.consume(keyId).catch(() => {
      throw new Refusal(
        'OVERLOADED',
        `This key is over the limit of ${perSecond} requests a second. Try again in a second.`,
      );
    });
  }
}
