import { Module } from '@nestjs/common';
import { Authenticator } from '../access/authenticator.js';
import { RateLimiter } from '../access/rate-limiter.js';
import { Decisions } from './decisions.js';
import { Dispatcher } from './dispatcher.js';

const providers = [Authenticator, RateLimiter, Dispatcher, Decisions];

/** What every feature needs to take a call from a request to a commit loop. */
@Module({ providers, exports: providers })
export class CallsModule {}
