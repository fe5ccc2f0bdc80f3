import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import Fastify, { type FastifyReply } from 'fastify';
import { limits } from '#contract/limits';
import { Refusal } from '#contract/refusal';
import { requireTrustedSource } from '../access/host-check.js';
import { adviseOAuthClients } from '../access/oauth-advice.js';
import type { GatewayOptions } from '../options.js';
import { sendRefusal } from './refusal.filter.js';

export async function createHttpApp(module: DynamicModule, options: GatewayOptions): Promise<NestFastifyApplication> {
  // NestJS 11 would make its own, of an older Fastify that serves a fifth fewer calls.
  const fastify = Fastify({
    bodyLimit: limits.requestBytes,
    requestTimeout: 60_000,
    // Fastify's own answers during a stop, and to a bad URL, would not have the contract's shape.
    return503OnClosing: false,
    frameworkErrors: (_error: unknown, _request: unknown, reply: FastifyReply) =>
      sendRefusal(reply, new Refusal('INVALID', 'The URL is malformed. Check the path.')),
  });
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  fastify.addHook('onRequest', (request, reply, done) => {
    try {
      requireTrustedSource(request.headers, options);
    } catch (refusal) {
      return sendRefusal(reply, refusal as Refusal);
    }
    done();
  });
  adviseOAuthClients(fastify);
  // Dibs has no middleware, which NestJS would look for at every request.
  const adapter = new FastifyAdapter(Object.assign(fastify, { skipMiddie: true }) as never);
  return NestFactory.create<NestFastifyApplication>(module, adapter, {
    bodyParser: false,
    logger: false,
    abortOnError: false,
  });
}
