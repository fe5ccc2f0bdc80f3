import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { meetDeadlines } from '#domain/claims/leases';
import { systemActor } from '#domain/model/log-state';
import { StoreUnavailable } from '#store/port';
import { Engine } from '../engine.js';
import { RetryLater } from '../reactors/reactor.js';
import { Reactors } from '../reactors/reactors.js';
import { gate, log, Site } from '../testing/site.js';

const idleMs = 1000;
const leaseMs = 30_000;
const day = 86_400_000;
let site;

beforeEach(() => void jest.useFakeTimers({ doNotFake: ['setImmediate', 'nextTick'] }));
afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

/** Time passes in ticks. */
async function pass(ms) {
  for (let passed = 0; passed < ms; passed += 100) {
    site.pass(100);
    jest.advanceTimersByTime(100);
    for (let turn = 0; turn < 6; turn++) await new Promise((resolve) => setImmediate(resolve));
  }
}

/** Most of a long time passes at once. */
async function leap(ms) {
  site.pass(ms - 1000);
  await pass(1000);
}

/** A gateway whose timers run, and which keeps no project for long. */
async function started(reactor?) {
  const engine = new Engine(
    site.store,
    () => site.now,
    site.snapshots,
    () => site.steadyNow,
  );
  Object.assign(engine.projects.policy, { alwaysLoaded: 0, idleMs, idleMsPerIssue: 0 });
  const [loads, troubles] = [[], []];
  engine.on('loaded', (prefix) => loads.push(prefix)).on('trouble', (error) => troubles.push(error));
  await engine.load();
  engine.start(async (prefix) => {
    const { loop } = await engine.queue(prefix);
    await loop.submit({ decide: () => meetDeadlines(loop.state) });
  });
  const reactors = new Reactors(engine, async () => (reactor ? [reactor] : []));
  reactors.start();
  const stop = () => reactors.stop().then(() => engine.stop());
  return { engine, reactors, loads, troubles, stop, isLoaded: () => engine.queues.has('ACME') };
}

/** The writer's timers do not run, as if it had died after each call. */
async function withClaim(storeTraits?) {
  site = new Site(storeTraits);
  const writer = await site.gateway();
  await writer.call('change_settings', { leaseSeconds: leaseMs / 1000 });
  await writer.call('claim_issue', { identifier: await writer.file() });
  return writer;
}

const recordIn = ({ engine: { directory } }, stream, type, data) =>
  directory.submit({ decide: () => directory.state.record(stream, { type, data }, systemActor) });

async function expectLapseIn(ms) {
  await leap(ms - 500);
  expect(site.events('LeaseExpired')).toEqual([]);
  await pass(1000);
  expect(site.events('LeaseExpired')).toHaveLength(1);
}

describe.each([true, false])('on a store that is exclusive: %s', (exclusive) => {
  test('an idle project is dropped, and comes back only for its lease', async () => {
    await withClaim({ exclusive });
    const one = await started();
    await pass(5000);
    expect([one.isLoaded(), one.loads]).toEqual([false, ['ACME']]);
    expect(one.engine.projects.dormant.get('ACME').outline.counts.claimed).toBe(1);
    await expectLapseIn(leaseMs - 5000);
    await pass(1000);
    expect([one.isLoaded(), one.loads, one.troubles]).toEqual([false, ['ACME', 'ACME'], []]);
  });

  test('a restart loads no project before its lease ends', async () => {
    await withClaim({ exclusive });
    const one = await started();
    await pass(2000);
    await one.stop();
    const two = await started();
    await pass(3000);
    expect(two.loads).toEqual([]);
    await expectLapseIn(leaseMs - 5000);
  });

  test.each([30 * day, -30 * day])('a dormant lease keeps its time through a jump of %d ms', async (ms) => {
    await withClaim({ exclusive });
    const one = await started();
    await pass(2000);
    await one.stop();
    await started();
    await pass(1000);
    site.jump(ms);
    jest.advanceTimersByTime(500);
    await pass(2000);
    expect(site.events('ClockCorrected')).toHaveLength(1);
    await expectLapseIn(leaseMs - 5000);
  });

  test.each([false, true])('a reactor is back for its next try, with a restart between: %s', async (restarts) => {
    site = new Site({ exclusive });
    const writer = await site.gateway();
    const heard = [];
    const reactor = {
      name: 'r',
      select: ({ type, data }) => (type === 'IssueCreated' ? data.title : undefined),
      async react(titles) {
        if (heard.push(...titles) === 1) throw new RetryLater('busy', 60_000);
      },
    };
    await writer.file({ title: 'a' });
    let one = await started(reactor);
    await one.reactors.enroll('ACME', 'r', 0);
    await pass(2000);
    expect([heard, one.isLoaded()]).toEqual([['a'], false]);
    if (restarts) one = await one.stop().then(() => started(reactor));
    await leap(40_000);
    expect(one.isLoaded()).toBe(false);
    await leap(20_000);
    await pass(1000);
    expect([heard, one.isLoaded()]).toEqual([['a', 'a'], false]);
  });

  test('a project that was only loaded is dropped again', async () => {
    await withClaim({ exclusive });
    const one = await started();
    await pass(2000);
    await one.engine.queue('ACME');
    await pass(2000);
    expect([one.isLoaded(), one.loads.length]).toEqual([false, 2]);
  });
});

test('a start after the clock went back corrects a dormant project', async () => {
  await withClaim();
  const one = await started();
  await pass(2000);
  await one.stop();
  site.jump(-day);
  const two = await started();
  await pass(2000);
  expect(site.events('ClockCorrected')).toHaveLength(1);
  const { from, to } = two.engine.projects.lastJump();
  expect([two.isLoaded(), Math.round((to - from) / day)]).toEqual([false, -1]);
});

test('an outage leaves a dormant claim a third of a lease', async () => {
  await withClaim();
  await started();
  await pass(2000);
  site.outage(600_000);
  await (await site.gateway()).engine.clock.pulse();
  await pass(1000);
  await expectLapseIn(leaseMs / 3 - 1000);
});

/** The next load of a project takes that long. */
function slowNextLoad(ms) {
  const newest = site.snapshots.newest.bind(site.snapshots);
  jest.spyOn(site.snapshots, 'newest').mockImplementationOnce(async (...args) => {
    await new Promise((resolve) => setTimeout(resolve, ms));
    return newest(...args);
  });
}

test('a lease lapses on time in a project that is slow to load', async () => {
  await withClaim();
  await started();
  await pass(2000);
  slowNextLoad(5000);
  await pass(leaseMs - 3000);
  await expectLapseIn(1000);
});

test('a slow load takes nothing from the third of a lease that an outage leaves', async () => {
  await withClaim({ exclusive: true });
  const one = await started();
  await pass(2000);
  await one.stop();
  site.outage(600_000);
  const two = await started();
  await two.engine.clock.pulse();
  slowNextLoad(leaseMs / 2);
  await pass(leaseMs / 2 + 1000);
  await expectLapseIn(leaseMs / 3 - 1000);
});

test('an outage during a load does not cost the project its snapshot', async () => {
  const { engine, loop } = await withClaim();
  await engine.snapshots.save(loop);
  const one = await started();
  await pass(2000);
  jest.spyOn(site.store, 'readAt').mockRejectedValueOnce(new StoreUnavailable('down'));
  await expect(one.engine.queue('ACME')).rejects.toThrow('down');
  expect((await one.engine.queue('ACME')).snapshotAt).toBe(loop.head.position);
});

test('an outline that the log has left behind, or that is damaged, is not believed', async () => {
  site = new Site();
  const writer = await site.gateway();
  await writer.file();
  for (const spoil of [writer.file, () => site.snapshots.byLog.get('outlines').parts[0].fill(0, 20, 40)]) {
    const one = await started();
    await pass(2000);
    await one.stop();
    await spoil();
    const two = await started();
    await pass(1000);
    expect(two.loads).toEqual(['ACME']);
    await two.stop();
  }
});

test.each(['a hint', 'no hint'])('the lease of a gateway that died lapses at another, with %s', async (way) => {
  site = new Site();
  const writer = await site.gateway();
  await writer.call('change_settings', { leaseSeconds: leaseMs / 1000 });
  const one = await started();
  await pass(2000);
  expect(one.isLoaded()).toBe(false);
  await writer.call('claim_issue', { identifier: await writer.file() });
  if (way === 'a hint') for (const watcher of site.store.watchers) watcher(log);
  const noticedWithinMs = way === 'a hint' ? 200 : 3000;
  await pass(noticedWithinMs);
  expect(one.loads).toHaveLength(2);
  await expectLapseIn(leaseMs - noticedWithinMs);
});

test('a project stays while it is in use, and for a while after', async () => {
  await withClaim();
  const one = await started();
  const endUse = one.engine.projects.use('ACME');
  await pass(3 * idleMs);
  endUse();
  await pass(idleMs - 100);
  expect([one.isLoaded(), one.loads.length]).toEqual([true, 1]);
  await pass(1000);
  expect(one.isLoaded()).toBe(false);
});

test('those that were used last stay for good', async () => {
  const writer = await withClaim();
  await recordIn(writer, 'projects', 'ProjectCreated', { prefix: 'OTHER' });
  const { engine } = await started();
  engine.projects.policy.alwaysLoaded = 1;
  engine.projects.use('OTHER')();
  await pass(3 * idleMs);
  expect([...engine.queues.keys()]).toEqual(['OTHER']);
});

test('a write under way holds up the drop, and a loop that was dropped takes no more', async () => {
  await withClaim({ exclusive: true });
  const one = await started();
  const { loop } = await one.engine.queue('ACME');
  const change = () =>
    loop.submit({
      decide: () =>
        loop.state.record('settings-ACME', { type: 'SettingsChanged', data: { laneSeconds: 5 } }, systemActor),
    });
  await pass(300);
  const [slow, append] = [gate(), site.store.append.bind(site.store)];
  jest.spyOn(site.store, 'append').mockImplementationOnce((...args) => slow.opened.then(() => append(...args)));
  const written = change();
  await pass(3 * idleMs);
  expect(one.isLoaded()).toBe(true);
  slow.open();
  const position = await written;
  await pass(2000);
  await expect(change()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  expect((await one.engine.queue('ACME')).loop.head.position).toBe(position);
});

test('a full disk keeps a project loaded, so that it costs no lease', async () => {
  await withClaim({ exclusive: true });
  const one = await started();
  const { loop } = await one.engine.queue('ACME');
  await pass(300);
  jest.spyOn(site.store, 'append').mockRejectedValueOnce(new StoreUnavailable('full'));
  const decide = () => loop.state.record('settings-ACME', { type: 'SettingsChanged', data: {} }, systemActor);
  await expect(loop.submit({ decide })).rejects.toThrow('full');
  await pass(3 * idleMs);
  expect(one.isLoaded()).toBe(true);
});

test("a member's removal empties their lane in a dormant project, and loads no other", async () => {
  site = new Site();
  const writer = await site.gateway();
  await recordIn(writer, 'members', 'MemberAdded', { name: 'leaver', role: 'member' });
  await recordIn(writer, 'projects', 'ProjectCreated', { prefix: 'OTHER' });
  await writer.file({ assignee: 'leaver' });
  const one = await started();
  await pass(2000);
  one.loads.length = 0;
  await recordIn(one, 'members', 'MemberRemoved', { name: 'leaver' });
  await one.engine.emptyDeadLanes();
  expect([site.events('LaneReturned').length, one.loads]).toEqual([1, ['ACME']]);
});

test('a dormant project whose log cannot be followed makes the gateway unready, and is not read again at once', async () => {
  const writer = await withClaim();
  const one = await started();
  await pass(2000);
  await writer.file();
  const event = site.store.events.get(log).at(-1);
  const { json } = event;
  event.json = JSON.stringify({ ...JSON.parse(json), v: 99 });
  await pass(5000);
  expect([await one.engine.isReady(), one.troubles.length]).toEqual([false, 1]);
  event.json = json;
  await leap(30_000);
  expect(await one.engine.isReady()).toBe(true);
});

test('events that the store has lost of a dormant project are told of', async () => {
  await withClaim();
  const one = await started();
  await pass(2000);
  const lost = jest.fn();
  one.engine.on('reloaded', lost);
  const { position, hash } = site.store.events.get(log).pop();
  await pass(3000);
  expect(lost.mock.calls).toEqual([[log, { position, hash }]]);
});
