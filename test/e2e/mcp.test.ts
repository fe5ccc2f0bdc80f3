import { createInterface } from 'node:readline';
import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describeOnEachStore, newMachine } from '../support/end-to-end.js';
import { connectMcp, eras } from '../support/mcp-clients.js';

describeOnEachStore('MCP over HTTP', (site) => {
  const open = [];
  afterEach(() => Promise.all(open.splice(0).map(({ client }) => client.close())));

  describe.each(eras)('with the official %s client', (era) => {
    const connect = async (key, headers) => open[open.push(await connectMcp(era, site.server.url, key, headers)) - 1];

    test('an agent completes the loop', async () => {
      const project = await site.server.project({ rules: 'Run the linter.' });
      const identifier = await project.file({ title: 'Retry failed webhooks', body: 'With backoff.' });
      const next = await project.file({ blockedBy: [identifier] });
      const { call, send } = await connect(project.key);

      const { content, structuredContent: grant } = await send('next_issue');
      expect(JSON.parse(content[0].text)).toEqual(grant);
      const branch = `${identifier.toLowerCase()}/retry-failed-webhooks`;
      expect(grant).toMatchObject({
        issue: { identifier, body: 'With backoff.' },
        branch,
        checkpoint: null,
        activeClaims: 1,
      });
      expect(grant.rules).toMatch(new RegExp(`git worktree add -b ${branch} [^]*Run the linter\\.$`));
      await call('checkpoint', { identifier, note: 'halfway' });
      expect((await call('heartbeat')).claims).toMatchObject([{ identifier, runtime: 'test-agent' }]);
      expect((await call('save_issue', { identifier, status: 'done', note: 'five tries' })).unblocked).toEqual([next]);
      expect((await call('next_issue')).closedBlockers).toMatchObject([
        { identifier, outcome: 'done', note: 'five tries' },
      ]);
      expect(await call('next_issue')).toMatchObject({ issue: null, counts: { claimed: 1 } });
    });

    test('the server teaches the loop, with instructions, tools and prompts', async () => {
      const { client } = await connect((await site.server.project()).key);
      expect(client.getInstructions()).toMatch(/next_issue[^]*checkpoint[^]*save_issue[^]*CLAIM_LOST/);
      expect(client.getInstructions().length).toBeLessThanOrEqual(2048);
      expect(
        (await client.listTools()).tools
          .map(({ name }) => name)
          .sort()
          .join(' '),
      ).toBe(
        'add_relation ask_person check_claim checkpoint claim_issue finish_batch get_issue heartbeat issue_history list_issues next_batch next_issue ' +
          'queue_status read_messages release_issue remember remove_relation report_worktrees save_comment save_issue save_plan send_message whoami',
      );
      expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(['worker', 'orchestrator']);
      const { messages } = await client.getPrompt({ name: 'orchestrator' });
      expect(messages[0].content.text).toMatch(
        /none of your context[^]*grant[^]*rules[^]*absolute path[^]*built-in worktree isolation/,
      );
      await expect(client.getPrompt({ name: 'other' })).rejects.toThrow(/no prompt/);
    });

    test('a refusal is an error result, in both places', async () => {
      const { send } = await connect((await site.server.project()).key);
      const { isError, content, structuredContent } = await send('get_issue', { id: 'X' });
      expect([isError, structuredContent.error.code]).toEqual([true, 'INVALID']);
      expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    });

    test('an unknown tool is a protocol error that names the nearest one', async () => {
      const { send } = await connect((await site.server.project()).key);
      await expect(send('nextissue')).rejects.toMatchObject({
        code: -32602,
        message: expect.stringContaining('There is no tool "nextissue". Did you mean next_issue?'),
        data: { code: 'NOT_FOUND' },
      });
      await expect(send('create_key')).rejects.toMatchObject({ code: -32602 });
    });

    test('tools say whether they read, add or overwrite, and that they stay inside Dibs', async () => {
      const { client } = await connect((await site.server.project()).key);
      const { tools } = await client.listTools();
      const namesWith = (hint, value) =>
        tools.filter(({ annotations }) => annotations[hint] === value).map(({ name }) => name);
      expect(namesWith('openWorldHint', false)).toHaveLength(tools.length);
      expect(namesWith('destructiveHint', true).sort()).toEqual(['release_issue', 'remove_relation', 'save_issue']);
      expect(namesWith('destructiveHint', false)).toContain('save_comment');
      expect(namesWith('readOnlyHint', true)).toContain('get_issue');
    });

    test('the argument that Gemini CLI adds to every tool is ignored', async () => {
      const project = await site.server.project();
      const identifier = await project.file();
      const { call } = await connect(project.key);
      expect(await call('next_issue', { wait_for_previous: true })).toMatchObject({ issue: { identifier } });
      expect((await call('whoami', { wait_for_previous: false })).claims).toMatchObject([{ identifier }]);
    });

    test('three agents that share a key and a name get three issues', async () => {
      const project = await site.server.project();
      const filed = [await project.file(), await project.file(), await project.file()];
      const agents = await Promise.all(filed.map(() => connect(project.key)));
      const grants = await Promise.all(agents.map(({ call }) => call('next_issue')));
      expect(grants.map(({ issue }) => issue.identifier).sort()).toEqual(filed);
      const selves = await Promise.all(agents.map(({ call }) => call('whoami')));
      expect([new Set(selves.map(({ session }) => session)).size, selves.map(({ claims }) => claims.length)]).toEqual([
        3,
        [1, 1, 1],
      ]);
    });

    test('a waiting pull wakes for work, and a canceled one claims nothing', async () => {
      const project = await site.server.project();
      const [gone, patient] = [await connect(project.key), await connect(project.key)];
      const cancel = new AbortController();
      let waiting = site.server.logs(/pull waiting/);
      const canceled = gone.call('next_issue', { waitSeconds: 50 }, { signal: cancel.signal }).catch(() => 'canceled');
      await waiting;
      waiting = site.server.logs(/pull waiting/);
      const pull = patient.call('next_issue', { waitSeconds: 50 });
      await waiting;

      const dropped = site.server.logs(/"next_issue".*call refused/);
      cancel.abort();
      await Promise.all([canceled, dropped]);
      const identifier = await project.file();
      expect(await pull).toMatchObject({ issue: { identifier }, reclaimCount: 0 });
    });
  });

  test.each([
    ['a result', 7, { name: 'list_issues', arguments: { query: '"\u2028\ud800' }, _meta: { progressToken: 1 } }],
    ['no arguments', '"a\\', { name: 'queue_status' }],
    ['a refusal', 0, { name: 'get_issue', arguments: { identifier: 'ACME-0' } }],
    ['arguments that are a list', 1, { name: 'whoami', arguments: [] }],
    ['arguments that are null', 1, { name: 'whoami', arguments: null }],
  ])('a call with %s gets the same answer alone as from the SDK, in a batch', async (_, id, params) => {
    const headers = {
      authorization: `Bearer ${(await site.server.project()).key}`,
      'content-type': 'application/json',
    };
    const post = async (body) =>
      (await fetch(`${site.server.url}/mcp`, { method: 'POST', headers, body: JSON.stringify(body) })).json();
    const call = { jsonrpc: '2.0', id, method: 'tools/call', params };
    expect([await post(call)]).toEqual(await post([call]));
  });

  describe('a call of the newer era', () => {
    const envelope = {
      'io.modelcontextprotocol/protocolVersion': eras[1],
      'io.modelcontextprotocol/clientCapabilities': {},
    };

    test.each([
      ['a result', 200, { name: 'list_issues', arguments: { query: '"\u2028\ud800' } }, {}],
      ['a refusal', 200, { name: 'get_issue', arguments: { identifier: 'ACME-0' } }, {}],
      ['arguments that are a list', 200, { arguments: [] }, {}],
      ['bad capabilities', 400, { _meta: { ...envelope, 'io.modelcontextprotocol/clientCapabilities': 1 } }, {}],
      ["another tool's name in its header", 400, {}, { 'mcp-name': 'next_issue' }],
      ['no method in its headers', 400, {}, { 'mcp-method': undefined }],
      ['no version in its headers', 400, {}, { 'mcp-protocol-version': undefined }],
      ['another content type', 415, {}, { 'content-type': 'text/plain' }],
    ])('with %s gets the answer that the SDK gives', async (_, status, fields, sent) => {
      const params = { name: 'whoami', _meta: envelope, ...fields };
      const headers = Object.entries({
        authorization: `Bearer ${(await site.server.project()).key}`,
        'content-type': 'application/json',
        'mcp-protocol-version': eras[1],
        'mcp-method': 'tools/call',
        'mcp-name': params.name,
        ...sent,
      }).filter(([, value]) => value !== undefined);
      const answerTo = async (params) => {
        const body = message({ id: 1, method: 'tools/call', params });
        const response = await fetch(`${site.server.url}/mcp`, { method: 'POST', headers, body });
        return { status: response.status, body: await response.json() };
      };
      const answer = await answerTo(params);
      expect(answer.status).toBe(status);
      // Only the SDK takes a call with a parameter that Dibs does not know.
      expect(answer).toEqual(await answerTo({ ...params, unusual: true }));
    });
  });

  const post = (body: string, headers = {}) =>
    fetch(`${site.server.url}/mcp`, {
      method: 'POST',
      headers: { authorization: `Bearer ${site.server.ownerKey}`, 'content-type': 'application/json', ...headers },
      body,
    });
  const message = (fields: object) => JSON.stringify({ jsonrpc: '2.0', ...fields });

  test.each([
    ['no message', '{"hello": 1}', 400, -32600],
    ['null', 'null', 400, -32600],
    ['an empty batch', '[]', 400, -32600],
    ['a response', message({ id: 1, result: {} }), 400, -32600],
    ['an unknown method', message({ id: 1, method: 'nothing/here' }), 200, -32601],
    ['a call without a name', message({ id: 1, method: 'tools/call', params: {} }), 200, expect.any(Number)],
  ])('%s gets an error', async (_, body, status, code) => {
    const response = await post(body);
    expect(response.status).toBe(status);
    expect(await response.json()).toMatchObject({ jsonrpc: '2.0', error: { code, message: expect.any(String) } });
  });

  test.each(eras)('bad JSON from a %s client gets a parse error, which does not echo it', async (era) => {
    const response = await post('{"jsonrpc": secret', { 'mcp-protocol-version': era });
    expect(response.status).toBe(400);
    expect(await response.json()).toEqual({
      jsonrpc: '2.0',
      id: null,
      error: {
        code: -32700,
        message: 'The request body is not valid JSON in UTF-8. Send one JSON object.',
        data: { code: 'INVALID' },
      },
    });
  });

  test('a request is answered with 200, and a notification with 202', async () => {
    const responses = await Promise.all([
      post(message({ id: 1, method: 'ping' })),
      post(message({ id: 2, method: 'tools/call', params: { name: 'whoami' } })),
      post(message({ method: 'notifications/initialized' })),
    ]);
    expect(responses.map(({ status }) => status)).toEqual([200, 200, 202]);
  });

  test.each(['1999-01-01', '2099-01-01', 'newest'])('the protocol version %s is refused', async (version) => {
    const project = await site.server.project();
    const identifier = await project.file();
    const headers = { authorization: `Bearer ${project.key}`, 'mcp-protocol-version': version };
    const pull = await post(message({ id: 7, method: 'tools/call', params: { name: 'next_issue' } }), headers);
    expect(pull.status).toBe(400);
    expect(await pull.json()).toMatchObject({ id: 7, error: { message: expect.stringContaining(version) } });
    expect((await post(message({ method: 'notifications/initialized' }), headers)).status).toBe(400);
    expect(await project.owner.call('check_claim', { identifier })).toMatchObject({ state: 'unclaimed' });
  });

  test('a client that tries OAuth after a 401 is told to send a key', async () => {
    const advice = /does not use OAuth.*"Authorization: Bearer KEY".*dibs key create/;
    const redirectUrl = 'http://127.0.0.1/callback';
    const authProvider = {
      redirectUrl,
      clientMetadata: { redirect_uris: [redirectUrl] },
      clientInformation: () => undefined,
      saveClientInformation: () => undefined,
      tokens: () => undefined,
    };
    const transport = new StreamableHTTPClientTransport(new URL('/mcp', site.server.url), { authProvider });
    await expect(new Client({ name: 'test', version: '1' }).connect(transport)).rejects.toThrow(advice);

    const discovery = await fetch(`${site.server.url}/.well-known/oauth-protected-resource/mcp`);
    expect([discovery.status, (await discovery.json()).error.message]).toEqual([404, expect.stringMatching(advice)]);
  });
});

describe('MCP over stdio', () => {
  const envelope = {
    'io.modelcontextprotocol/protocolVersion': eras[1],
    'io.modelcontextprotocol/clientInfo': { name: 'test', version: '1' },
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const initialize = { protocolVersion: eras[0], capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const machine = newMachine();
  let env;
  beforeAll(async () => {
    const server = await machine.serve();
    const project = await server.project(undefined, 'ACME');
    await project.file();
    env = { DIBS_URL: server.url, DIBS_KEY: project.key };
  });

  test.each(eras)('the proxy answers a %s client that errs, and goes on serving it', async (era) => {
    const { child, exited } = machine.spawn(['mcp'], { env });
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const exchange = async (line: string) => {
      child.stdin.write(`${line}\n`);
      return JSON.parse((await lines.next()).value);
    };
    const request = (method: string, params: object) =>
      exchange(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }));
    const call = (name: string, args: object) =>
      request('tools/call', { name, arguments: args, _meta: era === eras[1] ? envelope : undefined });
    if (era === eras[0]) await request('initialize', initialize);

    expect(await exchange('\n{"jsonrpc"')).toMatchObject({ id: null, error: { code: -32700 } });
    expect(await exchange('{"id": 5, "method": "ping"}')).toMatchObject({ id: 5, error: { code: -32600 } });
    expect((await call('nextissue', {})).error).toEqual({
      code: -32602,
      message: 'There is no tool "nextissue". Did you mean next_issue?',
      data: { code: 'NOT_FOUND' },
    });
    // Longer than a pipe carries at once, so that the line arrives in pieces.
    const body = '日本\u2028'.repeat(20_000);
    const saved = await call('save_issue', { identifier: 'ACME-1', title: era, body, wait_for_previous: true });
    expect(saved.result.structuredContent).toMatchObject({ issue: { title: era } });
    child.stdin.end();
    expect(await exited).toMatchObject({ code: 0 });
  });
});
