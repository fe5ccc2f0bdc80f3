import { once } from 'node:events';
import { createServer } from 'node:http';
import type { RequestListener, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { inspect } from 'node:util';
import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { openForge } from './open.js';
import type { ForgeFault, ForgeKind, ForgeOptions } from './port.js';

const token = 'very-secret-token';
const servers: Server[] = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
  jest.restoreAllMocks();
});

async function serve(listener: RequestListener) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    listener(request, response);
  }).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, server };
}

function send(response: ServerResponse, status: number, body: unknown, headers: Record<string, string> = {}) {
  const isPage = typeof body === 'string';
  response.writeHead(status, { 'content-type': isPage ? 'text/html' : 'application/json', ...headers });
  response.end(isPage ? body : JSON.stringify(body));
}

const open = (kind: ForgeKind, url: string, options: ForgeOptions = {}) =>
  openForge(
    { kind, url, repository: 'acme/shop', credential: { token } },
    { retryDelayMs: 1, paceWrites: false, ...options },
  );

async function faultOf(call: Promise<unknown>) {
  const fault = await call.then(
    () => null,
    (error: ForgeFault) => error,
  );
  expect(fault?.name).toBe('ForgeFault');
  expect(inspect(fault, { depth: null })).not.toContain(token);
  return fault!;
}

describe.each(['github', 'gitea'] as const)('%s', (kind) => {
  const answering = async (status: number, body: unknown, headers?: Record<string, string>) => {
    const { url, requests } = await serve((_, response) => send(response, status, body, headers));
    return { forge: await open(kind, url), requests };
  };

  const date = 'Mon, 01 Jan 2001 00:00:00 GMT';
  const exhausted = { date, 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Date.parse(date) / 1000 + 600) };
  test.each([
    ['a used-up quota, by a clock that differs', 403, 'API rate limit exceeded', exhausted, 601],
    ['retry-after in seconds', 429, '', { 'retry-after': '30' }, 30],
    ['retry-after as a date', 429, '', { date, 'retry-after': 'Mon, 01 Jan 2001 00:02:00 GMT' }, 120],
    ['a secondary limit with no time', 403, 'You have exceeded a secondary rate limit', {}, 60],
    ['an absurd time', 429, '', { 'retry-after': '99999999' }, 3660],
  ])('hands back a rate limit, and sends nothing until it ends: %s', async (_, status, message, headers, seconds) => {
    const { forge, requests } = await answering(status, { message }, headers);
    const start = Date.now();
    const now = jest.spyOn(Date, 'now').mockReturnValue(start);
    expect(await faultOf(forge.changes(null))).toMatchObject({ kind: 'rate-limit', retryAt: start + seconds * 1000 });
    expect((await faultOf(forge.createComment(1, 'Text'))).kind).toBe('rate-limit');
    expect(requests).toHaveLength(1);
    now.mockReturnValue(start + seconds * 1000);
    await faultOf(forge.repository());
    expect(requests).toHaveLength(2);
  });

  test.each([
    ['an expired token', 401, { message: `token ${token} has expired` }, 'bad-credential'],
    ['a missing permission', 403, { message: 'Resource not accessible' }, 'forbidden'],
    ['a missing repository', 404, { message: 'Not Found' }, 'gone'],
    ["a proxy's own 404", 404, '<html>No such site</html>', 'outage'],
    ["a proxy's error page", 502, '<html>Bad gateway</html>', 'outage'],
    ['a sign-in page', 200, '<html>Sign in</html>', 'outage'],
    ["another API's answer", 200, { hello: 'world' }, 'outage'],
    ['an error that is null', 500, null, 'outage'],
    [
      'a refusal with odd details',
      422,
      { message: 'No', errors: [null, 'why', { field: 'title', code: 'missing' }] },
      'invalid',
    ],
  ])('names the fault for %s', async (_, status, body, fault) => {
    const { forge } = await answering(status, body);
    for (const call of [() => forge.repository(), () => forge.changes(null)])
      expect(await faultOf(call())).toMatchObject({ kind: fault, message: expect.not.stringContaining('<html>') });
  });

  test("keeps a terminal's controls out of the message", async () => {
    const { forge } = await answering(422, { message: `\u001b[2JBad\r\n\u0007title${'!'.repeat(9999)}` });
    const { message } = await faultOf(forge.repository());
    expect(message).toMatch(/\(Bad title!{291}\)/);
  });

  test('tries a read once more, and a write never', async () => {
    const { url, requests } = await serve((_, response) =>
      requests.length % 2 === 1 ? send(response, 502, '') : send(response, 200, { login: 'dibs' }),
    );
    const forge = await open(kind, url);
    expect(await forge.whoAmI()).toBe('dibs');
    expect((await faultOf(forge.createComment(1, 'Text'))).kind).toBe('outage');
    expect(requests.map((each) => each.split(' ')[0])).toEqual(['GET', 'GET', 'POST']);
  });

  const halfAnswer = (response: ServerResponse, then?: () => void) =>
    response.writeHead(200, { 'content-type': 'application/json' }).write('[', then);
  test.each<[string, RequestListener]>([
    ['never answers', () => {}],
    ['stalls in its answer', (_, response) => halfAnswer(response)],
    ['breaks off its answer', (_, response) => halfAnswer(response, () => response.destroy())],
  ])('a server that %s is an outage', async (_, listener) => {
    const forge = await open(kind, (await serve(listener)).url, { timeoutMs: 30 });
    expect(await faultOf(forge.changes(null))).toMatchObject({
      kind: 'outage',
      message: expect.stringContaining('did not answer'),
    });
  });

  test('a server that is down is an outage', async () => {
    const { url, server } = await serve(() => {});
    await once(server.close(), 'close');
    expect(await faultOf((await open(kind, url)).repository())).toMatchObject({
      kind: 'outage',
      message: expect.stringContaining('ECONNREFUSED'),
    });
  });

  test('stops when it is told to', async () => {
    const stopping = new AbortController();
    const { url, requests } = await serve(() => stopping.abort());
    const forge = await open(kind, url, { signal: stopping.signal, timeoutMs: 600_000 });
    expect((await faultOf(forge.repository())).kind).toBe('outage');
    expect(requests).toHaveLength(1);
  });

  test.each([301, 302, 307])('follows no redirect (%i) to another server', async (status) => {
    const elsewhere = await serve((_, response) => send(response, 200, {}));
    const { forge } = await answering(status, '', { location: `${elsewhere.url}/repos/acme/shop?key=${token}` });
    for (const call of [() => forge.issue(1), () => forge.createComment(1, 'Text')])
      expect(await faultOf(call())).toMatchObject({ kind: 'outage', message: expect.stringContaining(elsewhere.url) });
    expect(elsewhere.requests).toEqual([]);
  });

  test("takes a renamed repository for no issue's move", async () => {
    const { forge } = await answering(301, { message: 'Moved' }, { location: '/repositories/42' });
    expect(await faultOf(forge.repository())).toMatchObject({
      kind: 'moved',
      movedTo: expect.stringContaining('/repositories/42'),
    });
    expect((await faultOf(forge.issue(1))).kind).toBe('forbidden');
  });

  test('sends no merge without a whole commit id, and no malformed token', async () => {
    const { url, requests } = await serve((_, response) => send(response, 200, {}));
    const forge = await open(kind, url);
    for (const headCommit of ['', 'abc1234'])
      expect((await faultOf(forge.merge(1, { headCommit, method: 'merge' }))).kind).toBe('invalid');
    const malformed = openForge({ kind, url, repository: 'acme/shop', credential: { token: `${token}\nmore` } });
    expect((await faultOf(malformed)).kind).toBe('bad-credential');
    expect(requests).toEqual([]);
  });
});

describe("GitHub's paced writes", () => {
  test('hand back a rate limit too', async () => {
    const { url, requests } = await serve((_, response) =>
      send(response, 403, { message: 'secondary rate limit' }, { 'retry-after': '900' }),
    );
    const forge = await open('github', url, { paceWrites: true });
    expect((await faultOf(forge.createComment(1, 'Text'))).kind).toBe('rate-limit');
    expect(requests).toHaveLength(1);
  });

  test.each<[string, (response: ServerResponse) => void]>([
    ['rate-limit', (response) => send(response, 200, { errors: [{ type: 'RATE_LIMITED', message: 'Too many' }] })],
    ['forbidden', (response) => send(response, 200, { data: null, errors: [{ type: 'FORBIDDEN', message: 'No' }] })],
    ['outage', (response) => response.destroy()],
  ])("tell GraphQL's %s", async (kind, answer) => {
    const { url } = await serve((request, response) =>
      request.url === '/graphql' ? answer(response) : send(response, 200, { node_id: 'PR', draft: true }),
    );
    const forge = await open('github', url, { paceWrites: true });
    expect((await faultOf(forge.markReady(1))).kind).toBe(kind);
  });
});
