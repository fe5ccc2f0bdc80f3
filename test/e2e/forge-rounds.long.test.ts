import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { saveIssue } from '#domain/issues/save-issue';
import { atOnce } from '#domain/model/steps';
import { changeRecord } from '#engine/records';
import { ForgeFault } from '#forge/port';
import { MemoryForge } from '#forge/testing/memory-forge';
import { Api } from '../support/dibs.js';
import { ForgeSite } from '../support/forge-site.js';
import { describeWithPostgres } from '../support/postgres.js';
import { eventually } from './gateways/eventually.js';

/** By `OWNER/REPO`: the forge, the credentials that it was opened with, and what each step does. */
const places = new Map();
const url = 'http://127.0.0.1:9';
const stepNamed = (name) => ({
  name,
  appliesTo: ({ issues }) => issues,
  wakesOn: ({ type }) => type === 'IssueCreated',
  run: async (round) => places.get(round.connection.slug)[name](round),
});
const options = {
  forgeSteps: [stepNamed('first'), stepNamed('second')],
  async openForge({ repository, credential }) {
    const { world, tokens } = places.get(repository);
    tokens.push(credential.token);
    if (credential.token === 'expired') world.failNext('bad-credential');
    return world.as('dibs');
  },
};

let shared;
beforeAll(async () => void (shared = await ForgeSite.start(options)));

async function given(site = shared) {
  const project = await site.project();
  const slug = `acme/${project.prefix}`;
  const world = new MemoryForge({ repository: slug });
  const place = {
    world,
    tokens: [],
    first: (round) => round.forge.changes(null),
    second: (round) => round.did('runs'),
  };
  places.set(slug, place);
  const args = { kind: 'gitea', slug, url };
  const connect = (more = {}) => project.owner.call('connect_forge', { ...args, credential: 's3cr3t-token', ...more });
  const sync = async (api = project.owner) => (await api.call('sync_forge')).connections[0];
  const status = async (api = project.owner) => (await api.call('forge_status')).connections[0];
  return { ...project, place, world, args, connect, sync, status };
}

test('a credential is checked before it is kept, and a refused one leaves the old in place', async () => {
  const { owner, args, connect, sync, status, place } = await given();
  const refusalOf = async (more) => (await owner.refusal('connect_forge', { ...args, ...more })).message;
  expect(await refusalOf({ credential: 'expired' })).toMatch(/bad-credential\. Nothing was changed/);
  expect(await refusalOf({})).toMatch(/There is no token/);
  expect(await refusalOf({ credential: 'two\nlines' })).toMatch(/not a token/);
  expect(await refusalOf({ credential: 't', url: undefined })).toMatch(/Gitea needs its address/);
  expect(await refusalOf({ credential: 't', url: 'http://me:pw@127.0.0.1:9' })).toMatch(/no login/);
  expect(await status()).toBeUndefined();

  await connect({ label: 'agents' });
  await refusalOf({ credential: 'expired' });
  // The stored token goes to no other address.
  expect(await refusalOf({ url: 'http://127.0.0.1:10' })).toMatch(/There is no token/);
  const changed = await connect({ credential: undefined, url: undefined, publish: true });
  expect(changed).toMatchObject({ renewed: true, connection: { url, label: 'agents', publish: true } });
  expect([(await sync()).state, place.tokens.at(-1)]).toEqual(['ok', 's3cr3t-token']);
  const pasted = await connect({ credential: undefined, url: `${url}/${args.slug}.git`, noLabel: true });
  expect(pasted.connection).toMatchObject({ url, label: null });
});

test('a credential is in no answer, file, log or export, and goes with its connection', async () => {
  const { owner, prefix, connect, sync } = await given();
  const { connection } = await connect();
  const exported = await new Api(shared.url, shared.ownerKey).call('export_events', {
    log: `project-${prefix}`,
    after: 0,
  });
  const folder = dirname(shared.storeUrl.replace('sqlite:', ''));
  const files = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'latin1'));
  const everything = JSON.stringify([await sync(), await owner.call('audit_log'), exported, shared.logged, files]);
  expect([everything.includes(connection.slug), everything.includes('s3cr3t')]).toEqual([true, false]);

  const secret = () => shared.gateway.engine.store.records.read(`secret-forge-${prefix}-${connection.id}`);
  expect((await secret()).value).not.toBeNull();
  await owner.call('disconnect_forge');
  expect([(await secret()).value, (await owner.refusal('sync_forge')).code]).toEqual([null, 'NOT_FOUND']);
});

test('a round makes no request of its own, and an agent cannot call for one', async () => {
  const { connect, sync, world, agent } = await given();
  await connect();
  await sync();
  world.calls.length = 0;
  expect((await sync()).lastRound.did).toEqual({ runs: 1 });
  expect(world.calls.map(({ method }) => method)).toEqual(['changes']);
  expect((await agent('a').refusal('sync_forge')).code).toBe('FORBIDDEN');
});

test.each([
  ['outage', 'waiting', /tries again/],
  ['bad-credential', 'failing', /Give a new token to `dibs forge connect gitea acme\//],
  ['gone', 'failing', /dibs forge disconnect/],
  ['moved', 'failing', /--moved/],
  ['forbidden', 'failing', /may write/],
])('after %s it is %s, says what to do, and recovers', async (kind, state, nextStep) => {
  const { connect, sync, world } = await given();
  await connect();
  await sync();
  world.failNext(kind, { times: Infinity });
  const failed = await sync();
  expect(failed).toMatchObject({ state, problem: expect.stringMatching(nextStep), lastRound: { did: {} } });
  const again = await sync();
  const pauseOf = ({ nextRoundAt, lastRound }) => Date.parse(nextRoundAt) - Date.parse(lastRound.endedAt);
  expect([again.failingSince, pauseOf(again) > 1500]).toEqual([failed.failingSince, true]);
  world.recover();
  expect(await sync()).toMatchObject({ state: 'ok', problem: null, faults: [] });
});

test('a rate limit is waited out, even by sync', async () => {
  const { connect, sync, world } = await given();
  await connect();
  await sync();
  const retryAt = Date.now() + 3_000_000;
  world.failNext(new ForgeFault('rate-limit', 'Too many', { retryAt }));
  expect(Date.parse((await sync()).nextRoundAt)).toBeGreaterThan(retryAt - 1000);
  const { length } = world.calls;
  expect([(await sync()).state, world.calls.length]).toEqual(['waiting', length]);
});

test("one step's failure and one item's fault are shown, and hold up no other step", async () => {
  const { connect, sync, place } = await given();
  place.first = () => Promise.reject(new Error('some inner detail'));
  place.second = (round) => round.fault('#7', 'It was deleted.');
  await connect();
  const { state, faults, syncedAt } = await sync();
  expect([state, syncedAt, faults.map(({ item }) => item)]).toEqual(['ok', null, ['first', '#7']]);
  expect(JSON.stringify(faults)).not.toContain('inner detail');
  Object.assign(place, { first() {}, second() {} });
  expect((await sync()).faults).toEqual([faults[1]]);
  place.second = (round) => round.clearFault('#7');
  expect((await sync()).faults).toEqual([]);
});

test('a long step gives way to the one before it', async () => {
  const { owner, connect, status, place } = await given();
  let turns = 0;
  place.first = () => turns++;
  place.second = async (round) => {
    await eventually(async () => (await round.giveWay(), turns >= 2));
    round.did('turns', turns);
  };
  await owner.call('change_settings', { forgePollSeconds: 1 });
  await connect();
  await eventually(async () => (await status()).lastChange);
  expect((await status()).lastChange.did).toEqual({ turns: 2 });
  await owner.call('disconnect_forge');
});

test('a forge that hangs holds up neither its queue nor another project, and disconnecting ends its round', async () => {
  const [stuck, other] = [await given(), await given()];
  const round = await new Promise((resolve) => {
    stuck.place.first = (one) => (resolve(one), new Promise((end) => one.signal.addEventListener('abort', end)));
    void stuck.connect();
  });
  await other.connect();
  expect((await other.sync()).state).toBe('ok');
  const identifier = await stuck.file();
  expect((await stuck.agent('a').call('next_issue')).issue.identifier).toBe(identifier);
  expect((await stuck.owner.call('sync_forge', { waitSeconds: 0 })).finished).toBe(false);
  await stuck.owner.call('disconnect_forge');
  await expect(round.decide(() => 'late')).rejects.toThrow();
});

test('a cursor outlives a restart and a new token, and another secrets key is named as the fault', async () => {
  const site = await ForgeSite.start({ ...options, secretsKey: 'one' });
  const { owner, connect, sync, place, args } = await given(site);
  place.first = (round) => round.saveCursor(round.cursor() ?? 'kept');
  await connect();
  await sync();
  await site.stop();

  place.first = (round) => round.did(round.cursor());
  const again = owner.at(await ForgeSite.start({ ...options, storeUrl: site.storeUrl, secretsKey: 'two' }));
  expect(await sync(again)).toMatchObject({ state: 'failing', problem: expect.stringContaining('DIBS_SECRETS_KEY') });
  await again.call('connect_forge', { ...args, credential: 'new' });
  expect([(await sync(again)).lastRound.did, place.tokens.at(-1)]).toEqual([{ kept: 1, runs: 1 }, 'new']);
});

test("an event calls for a round unless it is the forge's own, and the setting paces the rest", async () => {
  const [woken, own, paced] = [await given(), await given(), await given()];
  own.place.first = (round) => round.decide((context) => atOnce(saveIssue(context, { title: 'From the forge' })));
  const rounds = ({ world }) => world.calls.filter(({ method }) => method === 'changes').length;
  for (const one of [own, woken, paced]) await one.connect();
  await eventually(async () => (await own.status()).lastRound && rounds(woken) === 1);
  await woken.file();
  await paced.owner.call('change_settings', { forgePollSeconds: 1 });
  await eventually(() => rounds(woken) === 2 && rounds(paced) >= 2);
  const { events } = await own.owner.call('audit_log', { type: 'IssueCreated' });
  expect(events.map(({ actor }) => actor.member)).toEqual(['(forge)']);
});

describeWithPostgres('two gateways', (cluster) => {
  test('take turns, and one goes on where the other died', async () => {
    const storeUrl = await cluster.createDatabase();
    const [one, two] = [
      await ForgeSite.start({ ...options, storeUrl }),
      await ForgeSite.start({ ...options, storeUrl }),
    ];
    const { owner, prefix, connect, sync, place } = await given(one);
    const seen = [];
    place.first = async (round) => {
      const count = round.cursor() ?? 0;
      seen.push(count);
      await round.decide(() => null);
      await round.saveCursor(count + 1);
    };
    const { connection } = await connect();
    await Promise.all([sync(), sync(owner.at(two)), sync(), sync(owner.at(two))]);
    await one.stop();
    const { length } = seen;
    // What a gateway leaves that dies in a round.
    const lease = { holder: 'dead', until: Date.now() + 700 };
    const key = `forge-${prefix}-${connection.id}`;
    await changeRecord(two.gateway.engine.store.records, key, (record) => ({ ...record, lease }));
    expect(Date.parse((await sync(owner.at(two))).lastRound.startedAt)).toBeGreaterThanOrEqual(lease.until);
    await two.stop();
    expect([seen.length > length, seen]).toEqual([true, seen.map((_, index) => index)]);
  });
});
