import { afterEach, describe, expect, test } from '@jest/globals';
import { describeOnEachStore } from '../support/end-to-end.js';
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
      expect(
        (await client.listTools()).tools
          .map(({ name }) => name)
          .sort()
          .join(' '),
      ).toBe(
        'add_relation check_claim checkpoint claim_issue get_issue heartbeat issue_history list_issues next_batch next_issue ' +
          'queue_status read_messages release_issue remove_relation report_worktrees save_comment save_issue send_message whoami',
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
      for (const [name, args, code] of [
        ['get_issue', { id: 'X' }, 'INVALID'],
        ['create_key', {}, 'NOT_FOUND'],
      ]) {
        const { isError, content, structuredContent } = await send(name, args);
        expect([isError, structuredContent.error.code, JSON.parse(content[0].text)]).toEqual([
          true,
          code,
          structuredContent,
        ]);
      }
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

  test.each([
    ['no JSON', '{"jsonrpc"'],
    ['no message', '{"hello": 1}'],
    ['null', 'null'],
    ['an empty batch', '[]'],
    ['an unknown method', '{"jsonrpc": "2.0", "id": 1, "method": "nothing/here"}'],
    ['a call without a name', '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {}}'],
  ])('%s gets an error', async (_, body) => {
    const headers = { authorization: `Bearer ${site.server.ownerKey}`, 'content-type': 'application/json' };
    const response = await fetch(`${site.server.url}/mcp`, { method: 'POST', headers, body });
    expect([response.status < 500, (await response.json()).error.message]).toEqual([true, expect.any(String)]);
  });
});
