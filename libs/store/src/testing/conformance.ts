import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { AppendConflict, type EventStore, outageGapMs, pagesOf } from '../port.js';
import { describeRecords, describeSharedRecords } from './records-conformance.js';

export function storedEvent(position, stream, revision, data = {}) {
  const json = JSON.stringify({ position, stream, revision, commandId: randomUUID(), data });
  return { position, stream, revision, json, hash: createHash('sha256').update(json).digest('hex') };
}

/** Fresh names for a log and two of its streams, so that a suite can run against a server that it does not own. */
function freshNames() {
  const prefix = `T${randomUUID().slice(0, 8).toUpperCase()}`;
  return [`project-${prefix}`, `issue-${prefix}-1`, `issue-${prefix}-2`];
}

/** Repeats an attempt until it passes, for what gives no signal. */
export async function eventually(attempt) {
  for (const deadline = Date.now() + 60_000; ; await sleep(25)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Appends until the watcher hears of it, because any one hint may be lost. */
export async function appendUntilHinted(writer: EventStore, watcher: EventStore) {
  const [log, stream] = freshNames();
  const hints: string[] = [];
  watcher.watch((hinted) => hints.push(hinted));
  await eventually(async () => {
    const { position, hash } = await writer.headWithHash(log);
    await writer.append(log, [storedEvent(position + 1, stream, position + 1)], hash);
    expect(hints).toContain(log);
  });
  return log;
}

/** What every event store promises. `prepare` makes a place for one, and returns how to open it, again and again. */
export function describeEventStore(name: string, prepare: () => Promise<() => Promise<EventStore>>) {
  describeRecords(name, prepare);

  describe(`${name} as an event store`, () => {
    let open, store, log, a, b;

    beforeEach(async () => {
      open = await prepare();
      store = await open();
      [log, a, b] = freshNames();
    });
    afterEach(() => store.close());

    test('an unknown log is empty', async () => {
      expect(await store.head(log)).toBe(0);
      expect(await store.headWithHash(log)).toEqual({ position: 0, hash: '' });
      expect(await store.read(log, 0, 10)).toEqual([]);
      expect(await store.readStream(log, a, 0, 10)).toEqual([]);
      expect(await store.logs()).not.toContain(log);
    });

    test('events come back by log, by stream and by position', async () => {
      const events = [storedEvent(1, a, 1), storedEvent(2, b, 1), storedEvent(3, a, 2), storedEvent(4, a, 3)];
      await store.append(log, events.slice(0, 3), '');
      await store.append(log, events.slice(3), events[2].hash);
      expect(await store.headWithHash(log)).toEqual({ position: 4, hash: events[3].hash });
      expect(await store.head(log)).toBe(4);
      expect(await store.heads([`${log}-empty`, log])).toEqual([
        { position: 0, hash: '' },
        { position: 4, hash: events[3].hash },
      ]);
      expect(await store.read(log, 1, 2)).toEqual(events.slice(1, 3));
      expect(await store.read(log, 4, 2)).toEqual([]);
      expect(await store.readStream(log, a, 1, 1)).toEqual([events[2]]);
      expect(new Set(await store.readAt(log, [4, 2]))).toEqual(new Set([events[1], events[3]]));
      expect(await store.logs()).toContain(log);
    });

    test.each([
      ['a position that is taken', () => [storedEvent(1, b, 1)]],
      ['a gap in the log', () => [storedEvent(3, b, 1)]],
      ['a revision that is taken', () => [storedEvent(2, b, 1), storedEvent(3, a, 1)]],
      ['a gap in a stream', () => [storedEvent(2, b, 1), storedEvent(3, a, 3)]],
    ])('%s is a conflict, and none of the append is stored', async (_, events) => {
      const first = storedEvent(1, a, 1);
      await store.append(log, [first], '');
      await expect(store.append(log, events(), first.hash)).rejects.toBeInstanceOf(AppendConflict);
      expect(await store.read(log, 0, 10)).toEqual([first]);
    });

    test('an append that follows another event than the last is a conflict', async () => {
      const [lost, kept, next] = [storedEvent(1, a, 1), storedEvent(1, a, 1), storedEvent(2, a, 2)];
      await store.append(log, [kept], '');
      await expect(store.append(log, [next], lost.hash)).rejects.toBeInstanceOf(AppendConflict);
      expect(await store.read(log, 0, 10)).toEqual([kept]);
      await store.append(log, [next], kept.hash);
    });

    test('of many appends at one position, one wins whole', async () => {
      const rivals = Array.from({ length: 8 }, () => [storedEvent(1, a, 1), storedEvent(2, b, 1)]);
      const outcomes = await Promise.allSettled(rivals.map((events) => store.append(log, events, '')));
      const winners = rivals.filter((_, index) => outcomes[index].status === 'fulfilled');
      expect(winners).toHaveLength(1);
      expect(await store.read(log, 0, 10)).toEqual(winners[0]);
    });

    test('an append that is sent again is stored once', async () => {
      const events = [storedEvent(1, a, 1)];
      await store.append(log, events, '');
      await store.append(log, events, '').catch((error) => expect(error).toBeInstanceOf(AppendConflict));
      expect(await store.read(log, 0, 10)).toEqual(events);
    });

    test('logs do not share positions', async () => {
      await store.append(log, [storedEvent(1, a, 1)], '');
      await store.append(`${log}X`, [storedEvent(1, `${a}X`, 1), storedEvent(2, `${a}X`, 2)], '');
      expect([await store.head(log), await store.head(`${log}X`)]).toEqual([1, 2]);
    });

    test('any text comes back byte for byte', async () => {
      const event = storedEvent(1, a, 1, { text: `\0\u001b\ud800 日本語 🙂 '; -- ${'x'.repeat(300_000)}`, z: 1, a: 2 });
      await store.append(log, [event], '');
      expect(await store.read(log, 0, 1)).toEqual([event]);
    });

    test('JSON is not reformatted', async () => {
      const event = { ...storedEvent(1, a, 1), json: '{ "type": "Odd", "b": 1.0, "2": "\\u0041", "b": 1e400 }' };
      await store.append(log, [event], '');
      expect(await store.read(log, 0, 1)).toEqual([event]);
      expect(await store.readStream(log, a, 0, 1)).toEqual([event]);
    });

    test('a long log is read whole, page by page, after reopening', async () => {
      const events = Array.from({ length: 1500 }, (_, index) => storedEvent(index + 1, a, index + 1));
      await store.append(log, events, '');
      await store.close();
      store = await open();
      const read = [];
      for await (const page of pagesOf(store, log)) read.push(...page);
      expect(read).toEqual(events);
    });

    test('a pulse tells the time, and when the last silence ended', async () => {
      const [first, second] = [await store.pulse(), await store.pulse()];
      expect(first.resumedAt).toBeGreaterThan(0);
      expect(first.resumedAt).toBeLessThanOrEqual(first.now);
      expect(second.now).toBeGreaterThanOrEqual(first.now);
    });
  });
}

/** What a store promises besides when several gateways share it. Each `open` stands for one gateway. */
export function describeSharedEventStore(name: string, prepare: () => Promise<() => Promise<EventStore>>) {
  describeEventStore(name, prepare);
  describeSharedRecords(name, prepare);

  describe(`${name} as a shared store`, () => {
    let one, other, log, a, b;

    beforeEach(async () => {
      const open = await prepare();
      [one, other] = await Promise.all([open(), open()]);
      [log, a, b] = freshNames();
    });
    afterEach(() => Promise.all([one.close(), other.close()]));

    test('what one gateway appended, the other reads at once', async () => {
      const events = [storedEvent(1, a, 1), storedEvent(2, b, 1)];
      expect(one.exclusive).toBe(false);
      expect(await other.readStream(log, b, 0, 10)).toEqual([]);
      await one.append(log, events, '');
      expect(await other.readStream(log, b, 0, 10)).toEqual([events[1]]);
      expect(await other.head(log)).toBe(2);
      expect(await other.logs()).toContain(log);
    });

    test('a gateway that is behind learns where the log or the stream is', async () => {
      const [first, second, third] = [1, 2, 3].map((position) => storedEvent(position, a, position));
      await one.append(log, [first], '');
      await other.append(log, [second, third], first.hash);
      const conflict = (subject) => ({ subject, expected: 1, actual: 3 });
      await expect(one.append(log, [storedEvent(2, b, 1)], first.hash)).rejects.toMatchObject(conflict(log));
      await expect(one.append(log, [storedEvent(4, a, 2)], third.hash)).rejects.toMatchObject(conflict(a));
      await one.append(log, [storedEvent(4, a, 4)], third.hash);
    });

    test('racing gateways leave a gapless log of exactly the acknowledged appends', async () => {
      const acknowledged = [];
      const race = async (store) => {
        for (let head = 0, hash = ''; head < 60; { position: head, hash } = await store.headWithHash(log)) {
          const events = [storedEvent(head + 1, a, head / 2 + 1), storedEvent(head + 2, b, head / 2 + 1)];
          await store.append(log, events, hash).then(
            () => acknowledged.push(...events),
            (error) => expect(error).toBeInstanceOf(AppendConflict),
          );
        }
      };
      await Promise.all([one, other, one, other].map(race));
      acknowledged.sort((first, second) => first.position - second.position);
      expect(acknowledged).toHaveLength(60);
      expect(await one.read(log, 0, 100)).toEqual(acknowledged);
      expect(await other.readStream(log, b, 0, 100)).toEqual(acknowledged.filter(({ stream }) => stream === b));
    });

    test('a gateway hears of the appends of others, and not of its own', async () => {
      const ownHints = [];
      one.watch((hinted) => ownHints.push(hinted));
      await appendUntilHinted(other, one);
      const written = await appendUntilHinted(one, other);
      await appendUntilHinted(other, one);
      expect(ownHints).not.toContain(written);
    });

    test('only a silence of every gateway is an outage', async () => {
      let last = await one.pulse();
      const pulseAndCheck = async (store) => {
        const pulse = await store.pulse();
        expect(pulse.resumedAt).toBe(pulse.now - last.now > outageGapMs ? pulse.now : last.resumedAt);
        last = pulse;
      };
      for (const start = last.now; last.now - start <= outageGapMs; await sleep(200)) await pulseAndCheck(other);
      await pulseAndCheck(one);

      await sleep(outageGapMs + 100);
      const after = await Promise.all([one.pulse(), other.pulse()]);
      const resumedAt = Math.min(...after.map(({ now }) => now));
      expect(after).toMatchObject([{ resumedAt }, { resumedAt }]);
    });
  });
}
