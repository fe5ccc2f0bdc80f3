import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { operations } from '#contract/operations';
import { Api } from '../support/dibs.js';
import { newMachine } from '../support/end-to-end.js';

let server;
beforeAll(async () => void (server = await newMachine().serve([], { env: { DIBS_LOG_LEVEL: 'debug' } })));

async function memberWithKey({ owner, prefix }, role, kind) {
  const { name } = (await owner.call('add_member', { name: `${role}-${randomUUID().slice(0, 8)}`, role })).member;
  const { key } = await owner.call('create_key', { member: name, kind, project: prefix });
  return { name, api: new Api(server.url, key, { 'dibs-project': prefix }) };
}

describe('every operation in the table', () => {
  const table = Object.entries(operations);
  // Written out rather than derived, so that a slip in the table's `access` shows here.
  const forOwners = [
    'change_settings',
    'add_member',
    'set_member_role',
    'remove_member',
    'invite_member',
    'revoke_invitation',
    'add_channel',
    'list_channels',
    'test_channels',
    'remove_channel',
    'connect_forge',
    'disconnect_forge',
  ];
  const forPeople = ['answer_question', 'approve', 'get_waiting_text'];
  const forAgents = ['plan', 'usage', 'get_settings'];
  const auditorsOwnWrites = ['read_messages', 'approve_login', 'create_dash_link'];

  test.each(
    ['owner', 'member', 'auditor'].flatMap((role) => ['person', 'agent', 'runner'].map((kind) => [role, kind])),
  )("is open or forbidden to an %s's %s key, as its row says", async (role, kind) => {
    const { api } = await memberWithKey(await server.project(), role, kind);
    const isPerson = kind === 'person';
    const may = {
      anyone: true,
      reader: true,
      worker: role !== 'auditor',
      personReader: isPerson,
      person: isPerson && role !== 'auditor',
      owner: isPerson && role === 'owner',
    };
    for (const [name, { access, writes, tool, project }] of table) {
      // An unknown argument is refused only after access is granted, and changes nothing.
      const { code } = await api.refusal(name, { noSuchArgument: true });
      expect([name, code]).toEqual([name, may[access] ? 'INVALID' : 'FORBIDDEN']);
      if (access === 'anyone') continue;
      const mustBeForbidden =
        (role === 'auditor' && writes && !auditorsOwnWrites.includes(name)) ||
        (role !== 'owner' && forOwners.includes(name)) ||
        (!isPerson && (project === 'none' || forPeople.includes(name)));
      if (mustBeForbidden) expect([name, code]).toEqual([name, 'FORBIDDEN']);
      if (role !== 'auditor' && (tool || forAgents.includes(name))) expect([name, code]).toEqual([name, 'INVALID']);
    }
  });

  test('needs a valid key, unless it is part of logging in', async () => {
    for (const [name] of [...table, ['no_such_operation']]) {
      const { status } = await new Api(server.url, 'dibs_wrong').refusal(name, { noSuchArgument: true });
      expect([name, status]).toEqual([
        name,
        ['start_login', 'poll_login', 'accept_invitation'].includes(name) ? 400 : 401,
      ]);
    }
    for (const method of ['GET', 'POST', 'DELETE'])
      expect((await fetch(`${server.url}/mcp`, { method })).status).toBe(401);
  });

  test('finds nothing of another project', async () => {
    const [mine, theirs] = [await server.project(), await server.project()];
    const [own, foreign] = [await mine.file(), await theirs.file({ title: 'Their secret' })];
    const samples = {
      identifier: foreign,
      sourceId: own,
      targetId: foreign,
      type: 'blocks',
      note: 'x',
      body: 'x',
      question: 'x',
      to: foreign,
      issues: [{ ref: 'a', title: 'x', parent: foreign }],
    };
    for (const [name, { input, project, access }] of table.filter(([, row]) => row.project !== 'none')) {
      const isOpen = ['reader', 'worker'].includes(access);
      const crossing = await mine.agent('a').with({ 'dibs-project': theirs.prefix }).refusal(name);
      expect([name, project, crossing.code]).toEqual([name, project, isOpen ? 'NOT_FOUND' : 'FORBIDDEN']);

      const args = Object.fromEntries(Object.entries(samples).filter(([argument]) => argument in input.shape));
      if (name === 'finish_batch') args.issues = [{ identifier: foreign, claimToken: 'x' }];
      if (!isOpen || !JSON.stringify(args).includes(foreign)) continue;
      const { body } = await mine.agent('a').send(name, args);
      expect(JSON.stringify(body)).not.toContain('Their secret');
      if (operations[name].tool) expect([name, (body.issues?.[0] ?? body).error?.code]).toEqual([name, 'NOT_FOUND']);
    }
    expect((await mine.agent('a').call('list_issues', { query: 'secret' })).total).toBe(0);
  });
});

describe('people', () => {
  test('removing a member revokes their keys and empties their lane', async () => {
    const project = await server.project();
    const { name, api } = await memberWithKey(project, 'member', 'agent');
    const identifier = await project.file({ assignee: name });
    await server.machine.json(['member', 'remove', name]);
    expect((await api.refusal('whoami')).code).toBe('UNAUTHORIZED');
    expect((await project.agent('a').call('next_issue')).issue.identifier).toBe(identifier);
  });

  test("a member can neither make nor revoke someone else's keys", async () => {
    const project = await server.project();
    const { api } = await memberWithKey(project, 'member', 'person');
    expect((await api.refusal('create_key', { member: 'owner', kind: 'person' })).code).toBe('FORBIDDEN');
    expect((await api.refusal('revoke_key', { id: (await project.owner.call('whoami')).keyId })).code).toBe(
      'NOT_FOUND',
    );
  });

  test('an invited person approves their device on its page, and guesses are limited', async () => {
    const { invitation } = await server.machine.json(['member', 'invite', 'newcomer', '--role', 'auditor']);
    const [device, keyHash] = [
      new Api(server.url, 'dibs_device'),
      createHash('sha256').update('dibs_device').digest('hex'),
    ];
    const { userCode, verificationPath } = await device.call('start_login', { keyHash });
    expect(await (await fetch(server.url + verificationPath)).text()).toContain(`value="${userCode}"`);
    const submit = (code, proof) =>
      fetch(`${server.url}/device`, { method: 'POST', body: new URLSearchParams({ code, proof }) });

    expect(await (await submit('"><script>', invitation)).text()).not.toContain('<script>');
    expect([(await device.call('poll_login', { keyHash })).state, (await device.refusal('whoami')).code]).toEqual([
      'pending',
      'UNAUTHORIZED',
    ]);
    expect((await submit(userCode.toLowerCase(), invitation)).status).toBe(200);
    expect(await device.call('whoami')).toMatchObject({ member: 'newcomer', role: 'auditor', kind: 'person' });

    const guesses = await Promise.all(
      Array.from({ length: 12 }, () => device.refusal('approve_login', { userCode: 'BBBB-BBBB' })),
    );
    expect(guesses.filter(({ code }) => code === 'OVERLOADED')).toHaveLength(2);
  });
});

describe('the gateway', () => {
  const statusWith = (headers) =>
    new Promise((resolve) =>
      request(`${server.url}/healthz`, { headers }, (response) => resolve(response.resume().statusCode)).end(),
    );

  test('listens on loopback, and turns away other names and other sites', async () => {
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    const allowed = [{}, { host: `localhost:${server.port}` }, { origin: server.url }];
    const refused = [
      { host: 'rebound.example' },
      { host: '127.0.0.1.example' },
      { origin: 'https://site.example' },
      { origin: 'http://localhost:1' },
      { origin: 'null' },
    ];
    expect(await Promise.all([...allowed, ...refused].map(statusWith))).toEqual([
      ...allowed.map(() => 200),
      ...refused.map(() => 403),
    ]);
  });

  test.each([
    ['/api/v1/whoami', '{"broken', 400, 'INVALID'],
    ['/api/v1/whoami', Buffer.from([0x22, 0xff, 0x22]), 400, 'INVALID'],
    ['/api/v1/whoami', `{"n": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`, 400, 'INVALID'],
    ['/api/v1/next_issue', '{}', 400, 'INVALID'],
    ['/api/v1/constructor', '{}', 404, 'NOT_FOUND'],
    ['/api/v1/%zz', '{}', 400, 'INVALID'],
    ['/elsewhere', '{}', 404, 'NOT_FOUND'],
  ])('answers bad request %# to %s with a named error', async (path, body, status, code) => {
    const response = await fetch(server.url + path, {
      method: 'POST',
      headers: { authorization: `Bearer ${server.ownerKey}` },
      body,
    });
    expect([response.status, (await response.json()).error.code]).toEqual([status, code]);
  });

  test('refuses a request over 1 MiB by its length alone', async () => {
    const response = await new Promise((resolve) => {
      request(
        `${server.url}/mcp`,
        { method: 'POST', headers: { 'content-length': 2 ** 20 + 1, 'content-type': 'application/json' } },
        resolve,
      )
        .on('error', () => {})
        .flushHeaders();
    });
    expect(JSON.parse(Buffer.concat(await response.toArray()).toString()).error).toMatchObject({
      code: 'TOO_LARGE',
      message: expect.stringContaining('1 MiB'),
    });
  });

  test('limits the rate of each key', async () => {
    const limited = await newMachine().serve(['--rate-limit', '5']);
    const { agent, owner } = await limited.project();
    const answers = await Promise.all(Array.from({ length: 200 }, () => agent('a').send('whoami')));
    expect(answers.find(({ status }) => status === 429).body.error).toMatchObject({
      code: 'OVERLOADED',
      message: expect.stringContaining('5 requests'),
    });
    expect((await owner.send('whoami')).status).toBe(200);
  });

  test('keeps keys and tokens out of its files and its log', async () => {
    const project = await server.project();
    const [identifier, agent] = [await project.file(), project.agent('a').with({ 'idempotency-key': 'k' })];
    const { claimToken } = await agent.call('next_issue');
    await agent.call('checkpoint', { identifier, claimToken, note: 'a findable note' });
    await agent.refusal('checkpoint', { identifier, claimToken });

    const { home } = server.machine;
    const files = readdirSync(home).filter((name) => name !== 'keystore.json' && statSync(join(home, name)).isFile());
    const everything = files.map((name) => readFileSync(join(home, name), 'latin1')).join() + server.output.stderr;
    expect(
      ['a findable note', claimToken, project.key, server.ownerKey].map((text) => everything.includes(text)),
    ).toEqual([true, false, false, false]);
    expect(statSync(join(home, 'keystore.json')).mode & 0o777).toBe(0o600);
  });
});
