import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { Verifier } from '#domain/audit/verifier';
import { dateOf } from '#domain/model/clock';
import { iso } from '#domain/model/time';
import { Project } from '#domain/project/project';
import { seededRandom } from '../../../test/support/seeded-random.js';
import { chainHash } from './hashing.js';
import { steadyClock } from './steady-clock.js';
import { log, Site } from './testing/site.js';
import { dumpOf } from './testing/state-dump.js';

const [minute, hour, day] = [60_000, 3_600_000, 86_400_000];
const leaseMs = 90_000;

afterEach(() => void jest.restoreAllMocks());

/** ACME-1 was filed an hour ago, and has 60 seconds of its lease left. */
async function withClaim() {
  const site = new Site();
  const one = await site.gateway();
  await one.call('change_settings', { leaseSeconds: leaseMs / 1000, duplicateCheck: false });
  await one.file();
  site.pass(hour);
  await one.call('claim_issue', { identifier: 'ACME-1' });
  site.pass(30_000);
  await one.loop.refresh();
  return { site, one, start: site.now };
}

const issueOf = ({ loop }, number) => loop.state.node(`ACME-${number}`).issue;

async function expectLapseAfter(ms, site, gateway) {
  await gateway.meetDeadlines();
  site.pass(ms - 1);
  await gateway.meetDeadlines();
  expect(site.events('LeaseExpired')).toEqual([]);
  site.pass(1);
  await gateway.meetDeadlines();
  expect(site.events('LeaseExpired')).toHaveLength(1);
}

function problemsIn(stored) {
  const verifier = new Verifier(chainHash);
  verifier.startLog(log);
  for (const event of stored) verifier.add(event);
  return verifier.finish().problems.map(({ message }) => message);
}

describe.each([30 * day, hour, -hour, -30 * day])('a jump of %d ms', (ms) => {
  test('that one gateway records is taken back by another, which never saw it', async () => {
    const { site, one } = await withClaim();
    const two = await site.gateway();
    await two.loop.refresh();
    site.jump(ms);
    await one.file({}, { receiptKey: 'once' });
    site.jump(-ms);
    await two.file({}, { receiptKey: 'once' });
    await two.meetDeadlines();
    expect(site.events('ClockCorrected')).toHaveLength(2);
    expect(site.events('IssueCreated')).toHaveLength(2);
    await expectLapseAfter(60_000, site, two);
  });

  test('for good keeps the time that a lease has left, and is recorded once', async () => {
    const { site, one, start } = await withClaim();
    const two = await site.gateway({ skewMs: minute });
    const told = [];
    one.engine.on('corrected', (...correction) => told.push(correction));
    site.jump(ms);
    await Promise.all([one.loop.refresh(), two.loop.refresh()]);
    await expectLapseAfter(60_000, site, two);
    await one.loop.refresh();
    expect(site.events('ClockCorrected')).toMatchObject([{ v: 2, data: { from: iso(start), to: iso(start + ms) } }]);
    expect(told).toMatchObject([[log, { from: start, to: start + ms }]]);
    expect(problemsIn(site.store.events.get(log))).toEqual([]);
  });

  test('for one write leaves leases, dates, due times and receipts as they would have been', async () => {
    const { site, one, start } = await withClaim();
    const due = await one.file({ dueAt: iso(start + 30 * minute) }, { receiptKey: 'before' });
    const { rank } = one.loop.state.node(due).ticket;
    site.jump(ms);
    await one.file({}, { receiptKey: 'during' });
    await one.meetDeadlines();
    site.jump(-ms);
    await one.file();
    expect([await one.file({}, { receiptKey: 'before' }), await one.file({}, { receiptKey: 'during' })]).toEqual([
      'ACME-2',
      'ACME-3',
    ]);
    expect([1, 2, 3, 4].map((number) => issueOf(one, number).createdAt - start)).toEqual([-hour - 30_000, 0, 0, 0]);
    expect(issueOf(one, 1).updatedAt).toBe(start - 30_000);
    expect(one.loop.state.node(due).ticket.rank).toBe(rank);
    await expectLapseAfter(60_000, site, one);
  });

  test('for one write, between two restarts, is mended from a snapshot too', async () => {
    const { site, one, start } = await withClaim();
    await one.call('save_issue', { identifier: await one.file(), status: 'canceled', note: 'No' });
    site.jump(ms);
    const wrong = await site.gateway();
    await wrong.call('save_issue', { identifier: await wrong.file(), status: 'canceled', note: 'No' });
    await wrong.engine.snapshots.archive(wrong.loop);
    await wrong.engine.snapshots.save(wrong.loop);
    expect(wrong.loop.state.nodes.size).toBe(1);
    const before = [...site.store.events.get(log)];

    site.jump(-ms);
    const right = await site.gateway();
    await right.file();
    expect([1, 2, 3, 4].map((number) => issueOf(right, number).createdAt - start)).toEqual([-hour - 30_000, 0, 0, 0]);
    await expectLapseAfter(60_000, site, right);
    expect(site.store.events.get(log).slice(0, before.length)).toEqual(before);
    expect(right.troubles).toEqual([]);
  });
});

test('a gateway that has not yet seen a jump back does not undo its correction', async () => {
  const { site, one } = await withClaim();
  const two = await site.gateway({ ownClock: () => site.steadyNow });
  await two.loop.refresh();
  site.jump(-day);
  await one.loop.refresh();
  await two.file();
  expect(site.events().slice(-2)).toMatchObject([{ type: 'ClockCorrected' }, { type: 'IssueCreated', at: site.now }]);
});

test('the return of a jump back is recorded by a gateway whose pulse was slow', async () => {
  const { site, one } = await withClaim();
  const two = await site.gateway();
  await two.loop.refresh();
  site.jump(-2 * hour);
  await one.file({}, { receiptKey: 'once' });
  await two.engine.clock.pulse();
  const pulse = site.store.pulse.bind(site.store);
  jest.spyOn(site.store, 'pulse').mockImplementationOnce(() => {
    site.jump(2 * hour);
    site.outage(16_000);
    return pulse();
  });
  await two.engine.clock.pulse();
  await two.file({}, { receiptKey: 'once' });
  expect(site.events('ClockCorrected')).toHaveLength(2);
  expect(site.events('IssueCreated')).toHaveLength(2);
});

test('a long stop after a small jump back is not taken for its return', async () => {
  const { site, one } = await withClaim();
  site.jump(-20_000);
  await one.loop.refresh();
  site.outage(7 * day);
  await (await site.gateway()).file();
  expect(site.events('ClockCorrected')).toHaveLength(1);
});

test('a gateway that has not yet seen a jump ahead does not take it for one back', async () => {
  const { site } = await withClaim();
  const two = await site.gateway({ ownClock: () => site.steadyNow });
  await two.loop.refresh();
  site.jump(day);
  await (await site.gateway()).file();
  await two.file();
  expect(site.events('ClockCorrected')).toEqual([]);
});

test("a jump of a gateway's own clock is told of, and changes nothing", async () => {
  const { site } = await withClaim();
  let skewMs = 0;
  const two = await site.gateway({ ownClock: () => site.now + skewMs });
  const told = [];
  two.engine.clock.on('jumped', (...jump) => told.push(jump));
  skewMs = 30 * day;
  expect(two.engine.clock.now).toBe(site.now);
  await expectLapseAfter(60_000, site, two);
  expect([told, site.events('ClockCorrected')]).toEqual([[['gateway', 30 * day]], []]);
});

test('a gateway that stood still while others ran sees no jump', async () => {
  const { site, one } = await withClaim();
  site.jump(20_000);
  site.pass(0);
  await expectLapseAfter(40_000, site, one);
  expect(site.events('ClockCorrected')).toEqual([]);
});

test.each([-4000, -128, 128, 1400])('a step of %d ms writes nothing', async (ms) => {
  const { site, one } = await withClaim();
  const count = site.events().length;
  site.jump(ms);
  await one.meetDeadlines();
  expect(site.events()).toHaveLength(count);
});

test('a correction that could not be stored is made again', async () => {
  const { site, one } = await withClaim();
  site.jump(day);
  jest.spyOn(site.store, 'append').mockRejectedValueOnce(new Error('refused'));
  await expect(one.file()).rejects.toThrow('refused');
  await expectLapseAfter(60_000, site, one);
});

test('verify finds a correction that does not start from the time of the log', async () => {
  const { site, one, start } = await withClaim();
  await one.loop.submit({ decide: () => one.loop.state.correctClock({ from: start - hour, to: start - day }) });
  expect(problemsIn(site.store.events.get(log))).toEqual([expect.stringContaining('is earlier than the event before')]);
});

test('the steady clock counts a sleep, and no jump', () => {
  const clocks = { wall: 0, running: 0, uptime: 0 };
  jest.spyOn(Date, 'now').mockImplementation(() => clocks.wall);
  jest.spyOn(performance, 'now').mockImplementation(() => clocks.running);
  const steadyNow = steadyClock(() => clocks.uptime);
  const after = (change) => Object.assign(clocks, change) && steadyNow();
  expect(after({ wall: day })).toBe(0);
  expect(after({ wall: day + hour, uptime: hour })).toBe(hour);
  expect(after({ wall: 0, running: 10, uptime: hour + 10 })).toBe(hour + 10);
});

test.each([1, 2, 3, 4, 5, 6, 7, 8])('through random jumps no lease ends early or lasts on (seed %d)', async (seed) => {
  const random = seededRandom(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const { site, one } = await withClaim();
  await one.call('change_settings', { maxReclaims: 99 });
  const gateways = [one, await site.gateway({ skewMs: minute })];
  const renewedAt = new Map([['issue-ACME-1', site.steadyNow - 30_000]]);
  let [seen, errorMs] = [site.events().length, 0];

  const look = async () => {
    for (const gateway of random() < 0.5 ? gateways : gateways.toReversed()) await gateway.meetDeadlines();
    for (const { type, stream, data } of site.events().slice(seen)) {
      seen++;
      if (type === 'LeaseExpired') expect(site.steadyNow - renewedAt.get(stream)).toBeGreaterThanOrEqual(leaseMs);
      if (data.expiresAt && !data.afterOutage) renewedAt.set(stream, site.steadyNow);
    }
  };
  for (let step = 0; step < 60; step++) {
    const [gateway, session, kind] = [pick(gateways), pick(['one', 'two', 'three']), random()];
    if (kind < 0.25) {
      const ms = errorMs !== 0 && random() < 0.6 ? -errorMs : pick([20_000, hour, 30 * day]) * pick([1, -1]);
      errorMs += ms;
      site.jump(ms);
    } else if (kind < 0.5) site.pass(pick([1000, 20_000, 50_000]));
    else if (kind < 0.65) await gateway.file({ dueAt: iso(site.now + hour) });
    else if (kind < 0.85) await gateway.call('next_issue', {}, { session });
    else if (kind < 0.95) await gateway.call('heartbeat', {}, { session });
    else {
      await gateway.engine.snapshots.save(gateway.loop);
      gateways[gateways.indexOf(gateway)] = await site.gateway();
    }
    await look();
  }
  site.pass(leaseMs);
  await look();

  const replayed = new Project('ACME');
  for (const event of site.events()) replayed.replay(event);
  replayed.advanceTo(site.now);
  expect(replayed.claimed()).toEqual([]);
  for (const { loop } of gateways) expect(dumpOf(loop.state)).toEqual(dumpOf(replayed));
  const dates = site.events().map((event) => dateOf(event, replayed.corrections));
  expect(dates).toEqual(dates.toSorted((a, b) => a - b));
  expect(problemsIn(site.store.events.get(log))).toEqual([]);
});
