import { afterEach, beforeEach, expect, test } from '@jest/globals';
import pg from 'pg';
import { describeWithPostgres, runSql } from '../../../../test/support/postgres.js';
import { startTcpRelay } from '../../../../test/support/tcp-relay.js';
import { openStore } from '../open-store.js';
import { AppendConflict, OutcomeUnknown, StoreUnavailable } from '../port.js';
import { appendUntilHinted, eventually, storedEvent } from '../testing/conformance.js';

// Left alone, this server keeps a commit in memory for ten seconds.
const forgetfulSettings = { synchronous_commit: 'off', wal_writer_delay: '10s', bgwriter_lru_maxpages: 0 };

describeWithPostgres(
  'PostgreSQL under faults',
  (cluster) => {
    const [log, stream] = ['project-ACME', 'issue-ACME-1'];
    const first = [storedEvent(1, stream, 1)];
    let url, relay, store, healthy;

    beforeEach(async () => {
      url = await cluster.createDatabase();
      relay = await startTcpRelay(url);
      [store, healthy] = await Promise.all([openStore(relay.url), openStore(url)]);
    });
    afterEach(async () => {
      await relay.close();
      await Promise.all([store.close(), healthy.close()]);
    });

    const failAt = (text, fault) =>
      new Promise<void>((resolve) => {
        relay.onRequest = (bytes) => {
          if (!bytes.includes(text)) return undefined;
          relay.onRequest = undefined;
          resolve();
          return fault;
        };
      });
    const expectUnavailable = (...calls) =>
      Promise.all(calls.map((call) => expect(call).rejects.toBeInstanceOf(StoreUnavailable)));

    test('an acknowledged append survives a crash, and the store comes back by itself', async () => {
      await store.append(log, first, '');
      await cluster.stop();
      await expectUnavailable(store.read(log, 0, 1), store.head(log), store.logs(), store.pulse());
      await expectUnavailable(store.append(log, [storedEvent(2, stream, 2)], first[0].hash));
      await cluster.start();
      expect(await store.read(log, 0, 10)).toEqual(first);
      await store.append(log, [storedEvent(2, stream, 2)], first[0].hash);
    });

    test.each(['cut at the answer', 'lose the answer'])(
      'the outcome is unknown when the link fails: %s',
      async (fault) => {
        void failAt('dibs_append', fault);
        await expect(store.append(log, first, '')).rejects.toBeInstanceOf(OutcomeUnknown);
        await expect(store.append(log, first, '')).rejects.toBeInstanceOf(AppendConflict);
        expect(await store.read(log, 0, 10)).toEqual(first);
      },
    );

    test('a gateway that stalls while it sends holds no lock', async () => {
      const stalled = failAt('dibs_append', 'stall before the end');
      await expect(store.append(log, [storedEvent(1, stream, 1)], '')).rejects.toBeInstanceOf(OutcomeUnknown);
      await stalled;
      await healthy.append(log, first, '');
      expect(await healthy.read(log, 0, 10)).toEqual(first);
    });

    test('calls into a black hole fail, and the first call after it works', async () => {
      await Promise.all(Array.from({ length: 6 }, () => store.head(log)));
      relay.blackHole();
      await expectUnavailable(store.read(log, 0, 1), store.pulse());
      await expectUnavailable(store.append(log, first, ''));
      relay.heal();
      expect(await store.head(log)).toBe(0);
    });

    test('an append that the server turns down was not written', async () => {
      const blocker = new pg.Client(url);
      await blocker.connect();
      await blocker.query('BEGIN; LOCK dibs_events');
      await expectUnavailable(store.append(log, first, ''));
      await blocker.end();
      expect(await store.head(log)).toBe(0);
    });

    test.each(['cut', 'blackHole'])('hints resume after a %s', async (fault) => {
      await appendUntilHinted(healthy, store);
      relay[fault]();
      relay.heal();
      await appendUntilHinted(healthy, store);
    });

    test('through crashes and cuts, the log holds exactly what the writers were told', async () => {
      const acknowledged = [];
      let running = true;
      const write = async (writer) => {
        while (running) {
          const head = await eventually(() => writer.headWithHash(log));
          const next = head.position + 1;
          const event = storedEvent(next, stream, next);
          const send = () => writer.append(log, [event], head.hash).catch((error) => error);
          let error = await send();
          if (error instanceof OutcomeUnknown) {
            await eventually(async () => expect((await writer.head(log)) >= next || !(await send())).toBe(true));
            const [stored] = await eventually(() => writer.readAt(log, [next]));
            if (stored.hash === event.hash) error = undefined;
          }
          if (!error) acknowledged.push(event);
        }
      };
      const writers = Promise.all([store, store, healthy].map(write));
      for (const fault of [cluster.restart, relay.cut, cluster.restart, relay.cut, () => (running = false)]) {
        const goal = acknowledged.length + 20;
        await eventually(() => expect(acknowledged.length).toBeGreaterThan(goal));
        await fault();
      }
      await writers;
      const stored = await runSql(url, 'SELECT hash FROM dibs_events ORDER BY position');
      expect(stored).toEqual(acknowledged.sort((a, b) => a.position - b.position).map(({ hash }) => ({ hash })));
    });
  },
  forgetfulSettings,
);
