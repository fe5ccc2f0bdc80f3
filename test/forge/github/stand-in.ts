import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { IncomingMessage, RequestListener, Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { openForge } from '#forge/open';
import { isFault } from '#forge/port';
import type { ForgeConnection, ForgeOptions } from '#forge/port';
import { MemoryForge } from '#forge/testing/memory-forge';
import { Operation } from './description.js';
import { runGraphql } from './graphql.js';
import { Reply, routes } from './routes.js';
import type { Call } from './routes.js';

const tokenRoute = 'POST /app/installations/{installation_id}/access_tokens';
const operations = [...Object.keys(routes), tokenRoute].map((route) => ({
  operation: new Operation(route),
  pattern: new RegExp(`^${route.replace(' ', ' /api/v3').replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
}));

/**
 * GitHub, at an Enterprise Server's paths, for what `emulate` lacks. Each request and answer is checked against GitHub's
 * own descriptions, and what fails is kept in `violations`.
 */
export class GitHubStandIn {
  url = '';
  /** Seconds by which this forge's clock is ahead. */
  clockAhead = 0;
  readonly world = new MemoryForge({ now: () => this.now() });
  readonly violations: string[] = [];
  readonly requests: { route: string; status: number; body: unknown }[] = [];
  /** What the other host, which keeps the logs, was sent as credentials. */
  readonly storageCredentials: (string | undefined)[] = [];
  readonly appTokens = new Set<string>();
  /** Runs before each route, and answers in its place if it returns something. */
  intercept: (route: string) => unknown = () => undefined;
  private storageUrl = '';
  private readonly files: string[] = [];
  private readonly servers: Server[] = [];

  static async start() {
    const standIn = new GitHubStandIn();
    const origin = await standIn.listen(async (request, response) => {
      const { status, body, headers } = await standIn.answer(request).catch((error) => standIn.violation(error.stack));
      response.writeHead(status, {
        'content-type': 'application/json',
        date: new Date(standIn.now()).toUTCString(),
        ...headers,
      });
      response.end(JSON.stringify(body));
    });
    standIn.url = `${origin}/api/v3`;
    standIn.storageUrl = await standIn.listen((request, response) => {
      standIn.storageCredentials.push(request.headers.authorization);
      response.end(standIn.files[Number(request.url!.slice(1))]);
    });
    return standIn;
  }

  connection(login = 'dibs'): ForgeConnection {
    return { kind: 'github', url: this.url, repository: 'acme/shop', credential: { token: `token-of-${login}` } };
  }

  as(login: string, options: ForgeOptions = {}) {
    return openForge(this.connection(login), { paceWrites: false, retryDelayMs: 1, ...options });
  }

  stop() {
    for (const server of this.servers) server.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage): Promise<Reply> {
    const { pathname, searchParams } = new URL(request.url!, this.url);
    const sent = await text(request);
    const body = sent === '' ? undefined : JSON.parse(sent);
    const token = request.headers.authorization?.replace('Bearer ', '') ?? '';
    const login =
      this.appTokens.has(token) || token.startsWith('eyJ') ? 'dibs[bot]' : /^token-of-(.+)/.exec(token)?.[1];
    if (!login) return new Reply(401, { message: 'Bad credentials' });
    const forge = this.world.as(login);
    const line = `${request.method} ${pathname}`;
    if (line === 'POST /api/graphql') {
      const result = await runGraphql(forge, body);
      return result.errors ? this.violation(`GraphQL: ${result.errors.join()}`) : new Reply(200, result);
    }

    const match = operations.find(({ pattern }) => pattern.test(line));
    if (!match) return this.violation(`${line} is no route of the stand-in`);
    const { operation, pattern } = match;
    const parameters = Object.fromEntries(
      Object.entries(pattern.exec(line)!.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]),
    );
    const query = Object.fromEntries(searchParams);
    const faults = operation.requestFaults({ parameters, query, body });
    if (faults.length > 0) return this.violation(`${operation.route}: ${faults.join(', ')}`);

    const reply = await this.run(operation.route, { forge, parameters, query, body });
    const data = operation.completeAnswer(reply.status, reply.body);
    for (const fault of operation.answerFaults(reply.status, data)) this.violation(`${operation.route}: ${fault}`);
    const etag = `W/"${createHash('sha1')
      .update(JSON.stringify([query, data]))
      .digest('hex')}"`;
    const status = request.headers['if-none-match'] === etag ? 304 : reply.status;
    this.requests.push({ route: operation.route, status, body });
    return new Reply(status, status === 304 ? undefined : data, { ...reply.headers, etag });
  }

  private async run(route: string, request: Pick<Call, 'forge' | 'parameters' | 'query' | 'body'>): Promise<Reply> {
    const headers: Record<string, string> = {};
    const call: Call = {
      ...request,
      world: this.world,
      store: (file) => `${this.storageUrl}/${this.files.push(file) - 1}`,
      page: (items) => {
        const size = Math.min(Number(request.query.per_page ?? 30), 100);
        const end = Number(request.query.page ?? 1) * size;
        // The link leads to the other host, where a client that followed it would be noticed.
        if (end < items.length) headers.link = `<${this.storageUrl}/next>; rel="next"`;
        return items.slice(end - size, end);
      },
    };
    try {
      const result =
        this.intercept(route) ?? (await (route === tokenRoute ? this.newAppToken() : routes[route]!(call)));
      return result instanceof Reply ? result : new Reply(200, result, headers);
    } catch (error) {
      if (!isFault(error)) throw error;
      const { kind, message } = error;
      if (kind === 'moved') return new Reply(301, { message }, { location: `${this.url}/repositories/2/issues/1` });
      return new Reply(
        kind === 'gone' ? (route.includes('{issue_number}') ? 410 : 404) : kind === 'forbidden' ? 403 : 422,
        { message },
      );
    }
  }

  private newAppToken() {
    const token = `ghs_${this.requests.length}`;
    this.appTokens.add(token);
    return new Reply(201, { token, expires_at: new Date(this.now() + 3_600_000).toISOString() });
  }

  private violation(message: string) {
    this.violations.push(message);
    return new Reply(400, { message });
  }

  private now() {
    return Date.now() + this.clockAhead * 1000;
  }

  private async listen(listener: RequestListener) {
    const server = createServer(listener).listen(0, '127.0.0.1');
    this.servers.push(server);
    await once(server, 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }
}
