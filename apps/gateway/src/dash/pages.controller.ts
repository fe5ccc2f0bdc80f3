import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import { Controller, Get, type OnModuleInit, Param, Res } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { openApiDocument } from '#contract/openapi';
import { Refusal } from '#contract/refusal';

const builtDash = fileURLToPath(new URL('../../../dash/', import.meta.url));

const safetyHeaders = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
};

/** What needs no key: the Dash's own files, and the description of the API. */
@Controller()
export class PagesController implements OnModuleInit {
  constructor(private readonly http: HttpAdapterHost) {}

  onModuleInit(): void {
    // Awaiting this would settle every route before NestJS has set its handler of errors.
    void this.http.httpAdapter.getInstance<FastifyInstance>().register(fastifyStatic, {
      serve: false,
      preCompressed: true,
      cacheControl: false,
      // These go by a file's date and size, which can be the same in two releases: npm packs all files with one date.
      etag: false,
      lastModified: false,
    });
  }

  @Get('api/v1/openapi.json')
  openApi(): object {
    return openApiDocument();
  }

  @Get(['', 'p/:project', 'p/:project/:page', 'p/:project/issues/:identifier', 'p/:project/issues/:identifier/review'])
  page(@Res() reply: FastifyReply): FastifyReply {
    return sendBuilt('index.html', 'no-cache', reply);
  }

  /** Each name holds a hash of the content. */
  @Get('assets/:name')
  asset(@Param('name') name: string, @Res() reply: FastifyReply): FastifyReply {
    if (!/^([\w-]+\.)+(js|css|svg)$/.test(name)) throw noSuchFile();
    return sendBuilt(`assets/${name}`, 'public, max-age=31536000, immutable', reply);
  }
}

function sendBuilt(path: string, caching: string, reply: FastifyReply): FastifyReply {
  if (!existsSync(join(builtDash, path))) throw noSuchFile();
  return reply.headers({ ...safetyHeaders, 'cache-control': caching }).sendFile(path, builtDash);
}

function noSuchFile(): Refusal {
  return new Refusal('NOT_FOUND', 'The Dash has no such file. Reload the page; in a checkout, run `npm run build`.');
}
