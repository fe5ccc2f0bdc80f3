import type { FastifyInstance } from 'fastify';
import { Refusal } from '#contract/refusal';

const advice =
  'Dibs does not use OAuth, and this client sent no valid key. ' +
  'Send "Authorization: Bearer KEY", with a key from `dibs key create`.';

const discoveryPaths = ['oauth-protected-resource', 'oauth-authorization-server', 'openid-configuration'].flatMap(
  (name) => [`/.well-known/${name}`, `/.well-known/${name}/mcp`, `/mcp/.well-known/${name}`],
);

/** What an MCP client falls back to when it discovers nothing. */
const defaultEndpoints = ['/register', '/authorize', '/token'];

/** After a 401, MCP clients try OAuth and show only how that failed. So each place where they try has the advice. */
export function adviseOAuthClients(fastify: FastifyInstance): void {
  for (const path of discoveryPaths)
    fastify.get(path, (_request, reply) => reply.status(404).send(new Refusal('NOT_FOUND', advice).toBody()));
  // Clients show the description only of an error in OAuth's own shape.
  for (const path of defaultEndpoints)
    fastify.all(path, (_request, reply) =>
      reply.status(400).send({ error: 'invalid_request', error_description: advice }),
    );
}
