import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { limits } from '#contract/limits';
import { Refusal } from '#contract/refusal';
import { requireTrustedSource } from '../access/host-check.js';
import { adviseOAuthClients } from '../access/oauth-advice.js';
import type { GatewayOptions } from '../options.js';
import { sendRefusal } from './refusal.filter.js';

export async function createHttpApp(module: DynamicModule, options: GatewayOptions): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    bodyLimit: limits.requestBytes,
    requestTimeout: 60_000,
    // Fastify's own answers during a stop, and to a bad URL, would not have the contract's shape.
    return503OnClosing: false,
    frameworkErrors: (_error: unknown, _request: unknown, reply: FastifyReply) =>
      sendRefusal(reply, new Refusal('INVALID', 'The URL is malformed. Check the path.')),
  });
  const fastify = adapter.getInstance();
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
  return NestFactory.create<NestFastifyApplication>(module, adapter, {
    bodyParser: false,
    logger: false,
    abortOnError: false,
  });
}
