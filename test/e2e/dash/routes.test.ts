import { describe, expect, test } from '@jest/globals';
import { operations } from '#contract/operations';
import { eventsIn, sessionHeadersFor } from '../../support/browser.js';
import { Api } from '../../support/dibs.js';
import { describeOnEachStore, newMachine } from '../../support/end-to-end.js';
import { describeWithPostgres } from '../../support/postgres.js';

async function post(url, headers, path, args = {}) {
  const response = await fetch(`${url}/${path}`, { method: 'POST', headers, body: JSON.stringify(args) });
  return { status: response.status, ...(await response.json()) };
}

const identifiersOf = ({ issues }) => issues.map(({ identifier }) => identifier);

describeOnEachStore("the Dash's routes", (site) => {
  test('a session needs its cookie and its header, and opens only the routes of the Dash', async () => {
    const { owner } = await site.server.project();
    const { cookie, 'dibs-csrf': token, ...rest } = await sessionHeadersFor(owner);
    const statusWith = async (headers, path = 'dash/api/whoami') => (await post(owner.url, headers, path)).status;
    const both = { ...rest, cookie, 'dibs-csrf': token };
    expect(await statusWith(both)).toBe(200);
    expect(await statusWith({ cookie })).toBe(401);
    expect(await statusWith({ 'dibs-csrf': token })).toBe(401);
    expect(await statusWith({ ...both, origin: 'http://127.0.0.1:1' })).toBe(403);
    expect(await statusWith(both, 'api/v1/whoami')).toBe(401);

    const { events } = await owner.call('export_events', { log: 'directory', after: 0 });
    for (const secret of [token, cookie.split('=')[1]]) expect(JSON.stringify(events)).not.toContain(secret);
    await post(owner.url, both, 'dash/sign-out');
    expect(await statusWith(both)).toBe(401);
  });

  test("a browser gets no person key, claim token or further link, and no more than its member's role", async () => {
    const { owner, agent, file } = await site.server.project();
    const headers = await sessionHeadersFor(owner);
    const call = (operation, args?, sent = headers) => post(owner.url, sent, `dash/api/${operation}`, args);
    expect((await call('create_key', { kind: ' Person' })).error.code).toBe('FORBIDDEN');
    expect((await call('create_dash_link')).error.code).toBe('FORBIDDEN');
    expect((await agent('one').refusal('create_dash_link')).code).toBe('FORBIDDEN');
    const grant = await call('claim_issue', { identifier: await file() });
    expect([grant.issue.status, grant.claimToken]).toEqual(['doing', undefined]);

    await owner.call('add_member', { name: 'inspector', role: 'auditor' });
    const { key } = await owner.call('create_key', { kind: 'person', member: 'inspector' });
    const auditor = await sessionHeadersFor(new Api(owner.url, key, owner.headers));
    expect((await call('save_issue', { title: 'Mine' }, auditor)).error.code).toBe('FORBIDDEN');
  });

  test('the board lists the latest closed issues first, and filters find issues of any status', async () => {
    const { owner, file } = await site.server.project();
    const [a, b, c] = [
      await file({ title: 'Red fox' }),
      await file({ labels: ['x'] }),
      await file({ title: 'Red hen' }),
    ];
    for (const identifier of [b, c, a]) await owner.call('save_issue', { identifier, status: 'done' });
    expect(identifiersOf((await owner.call('dash_board')).columns.done)).toEqual([a, c, b]);

    await owner.call('save_issue', { identifier: a, status: 'todo' });
    const { columns } = await owner.call('dash_board', { limit: 1 });
    expect([identifiersOf(columns.todo), identifiersOf(columns.done), columns.done.total]).toEqual([[a], [c], 2]);
    const { ready, closed } = await owner.call('dash_queue', { query: 'red' });
    expect([identifiersOf(ready), identifiersOf(closed)]).toEqual([[a], [c]]);
    expect(identifiersOf((await owner.call('dash_board', { label: 'x' })).columns.done)).toEqual([b]);
  });

  test('a card says whether the caller may accept it', async () => {
    const { owner, agent, file } = await site.server.project({ reviewBy: 'session' });
    const identifier = await file();
    await agent('author').call('claim_issue', { identifier });
    await agent('author').call('save_issue', { identifier, status: 'review', handoff: 'pull/7' });
    const mayAccept = async () => (await owner.call('dash_board')).columns.review.issues[0].mayAccept;
    expect(await mayAccept()).toBe(true);
    await owner.call('change_settings', { reviewBy: 'member' });
    expect(await mayAccept()).toBe(false);
  });
});

describeWithPostgres('several gateways', (cluster) => {
  test('a link, a session, its events and its end work on any of them', async () => {
    const store = ['--store', await cluster.createDatabase()];
    const first = await newMachine().serve(store);
    const second = await newMachine().serve(store);
    const { owner, file } = await first.project();
    const { id, key } = await owner.call('create_key', { kind: 'person' });
    const person = new Api(first.url, key, owner.headers);

    const code = (await person.call('create_dash_link')).path.split('#signin=')[1];
    const attempts = await Promise.all([first, second].map(({ url }) => post(url, {}, 'dash/sign-in', { code })));
    expect(attempts.map(({ status }) => status).sort()).toEqual([200, 401]);

    const headers = await sessionHeadersFor(person, second.url);
    expect((await post(first.url, headers, 'dash/api/whoami')).member).toBe('owner');
    const events = eventsIn(await fetch(`${second.url}/dash/events`, { headers }));
    const { position } = (await events.next()).value;
    const identifier = await file();
    expect(identifiersOf((await post(second.url, headers, 'dash/api/dash_board')).columns.todo)).toEqual([identifier]);
    while ((await events.next()).value.position === position);

    await owner.call('revoke_key', { id });
    while (!(await events.next()).done);
    expect((await post(second.url, headers, 'dash/api/whoami')).status).toBe(401);
    await Promise.all([first.stop(), second.stop()]);
  });
});

describe('a gateway', () => {
  test('serves the page under a strict policy, describes its API, and ends its streams when it stops', async () => {
    const server = await newMachine().serve();
    const { owner } = await server.project();
    const policy = (await fetch(`${server.url}/p/ACME/queue`)).headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'$/);
    const page = await fetch(server.url);
    expect(Object.fromEntries(page.headers)).toMatchObject({ 'cache-control': 'no-cache', vary: 'accept-encoding' });
    expect(['etag', 'last-modified'].filter((name) => page.headers.has(name))).toEqual([]);
    const script = await fetch(server.url + /\/assets\/[\w-]+\.js/.exec(await page.text())[0]);
    expect(Object.fromEntries(script.headers)).toMatchObject({
      'cache-control': expect.stringContaining('immutable'),
      'content-encoding': 'gzip',
      'content-type': expect.stringContaining('javascript'),
    });
    expect(await script.text()).toContain('/dash/events');
    expect((await (await fetch(`${server.url}/assets/gone.js`)).json()).error.message).toContain('Reload the page');
    expect((await fetch(`${server.url}/assets/..%2F..%2Fcli%2Fsrc%2Fmain.js`)).status).toBe(404);

    const { paths } = await (await fetch(`${server.url}/api/v1/openapi.json`)).json();
    expect(Object.keys(paths)).toEqual(Object.keys(operations).map((name) => `/api/v1/${name}`));
    const { schema } = paths['/api/v1/checkpoint'].post.requestBody.content['application/json'];
    expect(schema.required).toEqual(['identifier', 'note']);

    const events = eventsIn(await fetch(`${server.url}/dash/events`, { headers: await sessionHeadersFor(owner) }));
    await events.next();
    const stopped = server.stop();
    // A stream that the stop had to cut off would reject here.
    while (!(await events.next()).done);
    expect((await stopped).code).toBe(0);
  });
});
