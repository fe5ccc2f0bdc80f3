import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { systemActor } from '#domain/model/log-state';
import { StoreUnavailable } from '#store/port';
import { log, Site } from './testing/site.js';

afterEach(() => void jest.restoreAllMocks());

/** A site with issues claimed on a lease of 90 seconds. */
async function withClaims(count, storeTraits?) {
  const site = new Site(storeTraits);
  const one = await site.gateway();
  await one.call('change_settings', { leaseSeconds: 90, sessionClaimCap: 100 });
  for (let made = 0; made < count; made++) await one.call('claim_issue', { identifier: await one.file() });
  return { site, one };
}

const recordIn = ({ engine: { directory } }, type, data) =>
  directory.submit({ decide: () => directory.state.record('members', { type, data }, systemActor) });

/** Lets a pull wait. `woken` settles when it would pull again. */
async function waitIn(
  gateway,
  filter = {},
  { keyId = 'key', timeoutMs = 600_000, signal = new AbortController().signal } = {},
) {
  const roster = gateway.engine.directory.state;
  if (!roster.keys.has(keyId))
    await recordIn(gateway, 'KeyCreated', { id: keyId, keyHash: keyId, member: 'owner', project: null });
  const context = { project: gateway.loop.state, roster, caller: { member: 'owner', keyId, session: keyId } };
  const { waitingPulls } = await gateway.engine.queue('ACME');
  const woken = waitingPulls.wait({ context, filter: { kind: 'any', allLanes: false, ...filter } }, timeoutMs, signal);
  return { woken, waitingPulls };
}

describe('an outage', () => {
  test('leaves holders a third of a lease, once, however many gateways come back', async () => {
    const { site, one } = await withClaims(1);
    site.outage(600_000);
    await one.meetDeadlines();
    site.pass(29_999);
    await (await site.gateway()).meetDeadlines();
    expect(site.events('LeaseRenewed')).toHaveLength(1);
    expect(site.events('LeaseExpired')).toEqual([]);
    site.pass(1);
    await one.meetDeadlines();
    expect(site.events('LeaseExpired')).toHaveLength(1);
  });

  test('also spares a claim whose append was under way all through it', async () => {
    const { site, one } = await withClaims(0);
    const two = await site.gateway();
    await one.file();
    const append = site.store.append.bind(site.store);
    jest.spyOn(site.store, 'append').mockImplementationOnce(async (...args) => {
      site.outage(600_000);
      await two.meetDeadlines();
      return append(...args);
    });
    await one.call('next_issue');
    await two.meetDeadlines();
    expect(site.events().at(-1)).toMatchObject({ type: 'LeaseRenewed', data: { afterOutage: true } });
  });

  test('shortens no lease', async () => {
    const { site, one } = await withClaims(1);
    site.outage(10_000);
    await one.meetDeadlines();
    expect(site.events('LeaseRenewed')).toEqual([]);
  });

  test('is not one more gateway starting, nor one gateway sleeping', async () => {
    const { site, one } = await withClaims(1);
    site.pass(90_000);
    await site.gateway();
    await expect(one.call('heartbeat', { identifier: 'ACME-1' })).rejects.toMatchObject({ code: 'CLAIM_LOST' });
  });

  test.each([false, true])('spares more claims than one append can hold (a full disk: %s)', async (isDiskFull) => {
    const { site, one } = await withClaims(40, { maxAppendBytes: 3000, exclusive: isDiskFull });
    if (isDiskFull) {
      site.pass(600_000);
      jest.spyOn(site.store, 'append').mockRejectedValueOnce(new StoreUnavailable('full'));
      await expect(one.file()).rejects.toThrow(StoreUnavailable);
    } else site.outage(600_000);
    one.engine.on('appended', () => site.pass(1));
    await one.meetDeadlines();
    expect(site.events('LeaseRenewed')).toHaveLength(40);
    expect(site.events('LeaseExpired')).toEqual([]);
  });
});

describe('an embedded store that refuses writes', () => {
  test('keeps nothing of them, answers reads, and costs no lease', async () => {
    const { site, one } = await withClaims(1, { exclusive: true });
    const append = jest.spyOn(site.store, 'append').mockRejectedValue(new StoreUnavailable('full'));
    const read = () => one.call('check_claim', { identifier: 'ACME-1' }, { readOnly: true });
    const [filing, reading] = await Promise.allSettled([one.file(), read()]);
    expect(filing.reason).toBeInstanceOf(StoreUnavailable);
    expect(reading.value).toMatchObject({ youHold: true });

    site.pass(600_000);
    await expect(one.meetDeadlines()).rejects.toThrow(StoreUnavailable);
    append.mockRestore();
    await one.meetDeadlines();
    expect(await read()).toMatchObject({ youHold: true });
    expect(await one.file()).toBe('ACME-2');
    site.pass(30_000);
    expect(await read()).toMatchObject({ state: 'unclaimed' });
  });
});

test('with a shared store down, reads fail too and the gateway is not ready, until it is back', async () => {
  const { site, one } = await withClaims(1);
  site.outage(5000);
  for (const method of ['pulse', 'headWithHash'])
    jest.spyOn(site.store, method).mockRejectedValue(new StoreUnavailable('down'));
  await expect(one.loop.refresh()).rejects.toThrow(StoreUnavailable);
  expect(await one.engine.isReady()).toBe(false);
  jest.restoreAllMocks();
  expect(await one.engine.isReady()).toBe(true);
  one.engine.beginStop();
  expect(await one.engine.isReady()).toBe(false);
});

test.each([-60_000, 60_000])("a gateway whose clock is off by %d ms goes by the store's", async (skewMs) => {
  const { site } = await withClaims(1);
  const skewed = await site.gateway({ skewMs });
  site.pass(89_999);
  await skewed.meetDeadlines();
  expect(site.events('LeaseExpired')).toEqual([]);
  site.pass(1);
  await skewed.meetDeadlines();
  expect(site.events('LeaseExpired')).toMatchObject([{ at: site.now }]);
});

test("a log's time stands still while the store's clock makes up a small step back", async () => {
  const { site, one } = await withClaims(1);
  const before = site.now;
  site.jump(-4000);
  await one.file();
  expect(site.events().at(-1).at).toBe(before);
});

test('a decision sees a change to the directory that another gateway made a second ago', async () => {
  const site = new Site();
  const [one, two] = [await site.gateway(), await site.gateway()];
  await two.loop.refresh();
  await recordIn(one, 'MemberAdded', { name: 'second', role: 'member' });
  jest.spyOn(performance, 'now').mockReturnValue(performance.now() + 1000);
  expect(await two.loop.submit({ decide: () => two.engine.directory.state.workers() })).toContain('second');
});

test("a sweep empties a removed member's lane, and spares one that another gateway fills meanwhile", async () => {
  const site = new Site();
  const [one, two] = [await site.gateway(), await site.gateway()];
  await recordIn(one, 'MemberAdded', { name: 'leaver', role: 'member' });
  await one.file({ assignee: 'leaver' });
  await recordIn(one, 'MemberRemoved', { name: 'leaver' });
  const append = site.store.append.bind(site.store);
  jest.spyOn(site.store, 'append').mockImplementationOnce(async (...args) => {
    await recordIn(one, 'MemberAdded', { name: 'joiner', role: 'member' });
    await one.file({ assignee: 'joiner' });
    return append(...args);
  });
  await two.engine.emptyDeadLanes();
  expect(site.events('LaneReturned')).toMatchObject([{ stream: 'issue-ACME-1' }]);
});

test.each(['a hint', 'polling'])("an engine learns of another's append by %s", async (way) => {
  const site = new Site();
  const [one, two] = [await site.gateway(), await site.gateway()];
  if (way === 'a hint') jest.spyOn(globalThis, 'setInterval').mockReturnValue(undefined);
  two.engine.start(two.meetDeadlines);
  const advanced = new Promise((resolve) =>
    two.engine.on('advanced', (name, position) => name === log && resolve(position)),
  );
  // Only a waiting pull makes a hint urgent.
  if (way === 'a hint') await waitIn(two, { labels: ['never'] });
  await one.file();
  if (way === 'a hint') for (const watcher of site.store.watchers) watcher(log);
  expect(await advanced).toBe(1);
  await two.engine.stop();
});

describe('waiting pulls', () => {
  test("wake for another gateway's write, and only if it concerns them", async () => {
    const site = new Site();
    const [one, two] = [await site.gateway(), await site.gateway()];
    await waitIn(two, { labels: ['ui'] });
    const { woken, waitingPulls } = await waitIn(two, { labels: ['api'] });
    await one.file({ labels: ['api'] });
    await two.loop.refresh();
    await woken;
    expect(waitingPulls.size).toBe(1);
    waitingPulls.wakeAll();
  });

  test('wake when their key is revoked', async () => {
    const one = await new Site().gateway();
    await waitIn(one);
    const { woken, waitingPulls } = await waitIn(one, {}, { keyId: 'leaked' });
    await recordIn(one, 'KeyRevoked', { id: 'leaked' });
    await one.loop.refresh();
    await woken;
    expect(waitingPulls.size).toBe(1);
    waitingPulls.wakeAll();
  });

  test('end with their time or their caller, and do not begin when work is already there', async () => {
    const one = await new Site().gateway();
    const caller = new AbortController();
    await one.file();
    const waits = [
      await waitIn(one, { kind: 'review' }, { timeoutMs: 1 }),
      await waitIn(one, { kind: 'review' }, { signal: caller.signal }),
      await waitIn(one),
    ];
    caller.abort();
    await Promise.all(waits.map(({ woken }) => woken));
    expect(waits[0].waitingPulls.size).toBe(0);
  });
});
