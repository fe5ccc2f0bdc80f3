import { EventStoreDBClient, jsonEvent } from '@eventstore/db-client';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { startStandIn } from '../../../../test/support/eventstoredb/stand-in.js';
import { describeWithPostgres } from '../../../../test/support/postgres.js';
import { startTcpRelay } from '../../../../test/support/tcp-relay.js';
import { openStore } from '../open-store.js';
import { AppendConflict, OutcomeUnknown, StoreRefused, StoreUnavailable } from '../port.js';
import { describeSharedEventStore, eventually, storedEvent } from '../testing/conformance.js';

describeWithPostgres('against the stand-in', (cluster) => {
  let server, readStoreUrl;

  beforeEach(async () => {
    [server, readStoreUrl] = await Promise.all([startStandIn(), cluster.createDatabase()]);
  });
  afterEach(() => server.close());

  describeSharedEventStore('EventStoreDB', async () => () => openStore(server.url, { readStoreUrl }));

  describe('the EventStoreDB store', () => {
    const [log, a, b] = ['project-ACME', 'issue-ACME-1', 'issue-ACME-2'];
    const first = [storedEvent(1, a, 1)];
    const second = [storedEvent(2, a, 2)];
    let link, store, opened;

    const open = async (url = server.url) => opened[opened.push(await openStore(url, { readStoreUrl })) - 1];
    const expectUnavailable = (...calls) =>
      Promise.all(calls.map((call) => expect(call).rejects.toBeInstanceOf(StoreUnavailable)));
    const failOnce = (stream, fault) => {
      server.onAppend = (name) => (name === stream ? ((server.onAppend = undefined), fault) : undefined);
    };

    beforeEach(async () => {
      opened = [];
      link = await startTcpRelay(server.url);
      store = await open(link.url);
    });
    afterEach(async () => {
      await Promise.all(opened.map((each) => each.close()));
      await link.close();
    });

    test("an issue's stream fills by itself, and the plain client reads it", async () => {
      const event = { ...storedEvent(2, b, 1), json: '{"type":"IssueCreated","title":"日本語"}' };
      await store.append(log, [...first, event], '');
      await eventually(() => expect(server.events(b)).toHaveLength(1));
      const client = EventStoreDBClient.connectionString(server.url);
      const [copy] = await client.readStream(b).toArray();
      await client.dispose();
      expect(copy.event).toMatchObject({
        id: server.events(log)[1].id,
        type: 'IssueCreated',
        data: { title: '日本語' },
        metadata: { position: 2, revision: 1, hash: event.hash },
      });
    });

    test.each([
      ['before any copy', (name) => name === a],
      ['between its copies and its checkpoint', (name) => name === `dibs-relay-${log}`],
    ])('a relay that broke off %s is finished by the next gateway', async (_, breaksAt) => {
      server.onAppend = (name) => (breaksAt(name) ? 'time out' : undefined);
      await store.append(log, first, '');
      await expectUnavailable(store.readStream(log, a, 0, 10));

      const next = await open();
      await expect(next.append(log, [storedEvent(2, a, 1)], first[0].hash)).rejects.toBeInstanceOf(AppendConflict);
      server.onAppend = (name) => (name === log ? undefined : 'time out');
      await next.append(log, second, first[0].hash);
      await Promise.all(opened.splice(0).map((each) => each.close()));

      server.onAppend = undefined;
      await open();
      await eventually(() => expect(server.events(`dibs-relay-${log}`).at(-1).data).toBe('{"position":2}'));
      expect(server.events(a)).toEqual(server.events(log));
    });

    test('a new gateway knows the revisions of streams that were relayed long ago', async () => {
      await store.append(log, first, '');
      await store.readStream(log, a, 0, 1);
      const next = await open();
      await expect(next.append(log, [storedEvent(2, a, 1)], first[0].hash)).rejects.toMatchObject({
        subject: a,
        actual: 1,
      });
      await next.append(log, second, first[0].hash);
    });

    test('revisions are forgotten with the events that the server loses', async () => {
      server.onAppend = (name) => (name === a ? 'time out' : undefined);
      await store.append(log, [...first, ...second], '');
      server.events(log).pop();
      await store.append(log, [storedEvent(2, a, 2)], first[0].hash);
      expect(await store.head(log)).toBe(2);
    });

    test('a backlog is relayed in appends that the server takes', async () => {
      const events = [1, 2, 3, 4].map((n) => storedEvent(n, a, n, 'x'.repeat(400_000)));
      server.onAppend = (name) => (name === a ? 'time out' : undefined);
      for (const event of events) await store.append(log, [event], events[event.position - 2]?.hash ?? '');
      server.onAppend = undefined;
      expect(await eventually(() => store.readStream(log, a, 0, 10))).toEqual(events);
    });

    test('maxAppendBytes of small events fit, and an append past the limit of the server stores nothing', async () => {
      const count = Math.floor(store.maxAppendBytes / 200);
      const json = JSON.stringify({ type: 'CheckpointRecorded' }).padEnd(200);
      const events = Array.from({ length: count }, (_, index) => ({ ...storedEvent(index + 1, a, index + 1), json }));
      await expectUnavailable(store.append(log, [storedEvent(1, a, 1, 'x'.repeat(1024 * 1024))], ''));
      expect(await store.logs()).toEqual([]);
      await store.append(log, events, '');
      expect(await store.head(log)).toBe(count);
    });

    test.each(['commit, then time out', 'commit, then drop the call', 'commit, then hang'])(
      'the outcome is unknown when the server does this: %s',
      async (fault) => {
        failOnce(log, fault);
        await expect(store.append(log, first, '')).rejects.toBeInstanceOf(OutcomeUnknown);
        await expect(store.append(log, first, '')).rejects.toBeInstanceOf(AppendConflict);
        await store.append(log, second, first[0].hash);
        expect(await store.readStream(log, a, 0, 10)).toEqual([...first, ...second]);
      },
    );

    test('the loser of a race can read the winner', async () => {
      failOnce(log, 'commit slowly');
      const winning = store.append(log, first, '');
      await eventually(() => expect(server.events(log)).toHaveLength(1));
      await expect(store.append(log, [storedEvent(1, b, 1)], '')).rejects.toBeInstanceOf(AppendConflict);
      expect(await store.read(log, 0, 10)).toEqual(first);
      await winning;
    });

    test.each(['refuse', 'blackHole'])('calls fail during a network fault (%s), and work after it', async (fault) => {
      await store.append(log, first, '');
      await store.readStream(log, a, 0, 1);
      link[fault]();
      await expectUnavailable(store.read(log, 0, 1), store.readStream(log, a, 0, 1), store.pulse(), store.logs());
      await expectUnavailable(store.append(log, second, first[0].hash));
      link.heal();
      await eventually(() => store.pulse());
      await store.append(log, second, first[0].hash);
    });

    test('a follower sends the store on to the leader', async () => {
      const leader = await startStandIn();
      server.leaderPort = leader.port;
      await eventually(() => store.append(log, first, ''));
      expect([server.events(log).length, leader.events(log).length]).toEqual([0, 1]);
      leader.close();
    });

    test("someone else's event in an issue's stream is reported, not served", async () => {
      server.plant(a, jsonEvent({ type: 'IssueClosed', data: {} }));
      await expect(store.readStream(log, a, 0, 10)).rejects.toThrow(`Event 0 of the EventStoreDB stream ${a} is not`);
    });

    test("an issue's stream that has lost events is reported when the next one is copied", async () => {
      await store.append(log, first, '');
      await store.readStream(log, a, 0, 1);
      server.events(a).pop();
      await store.append(log, second, first[0].hash);
      await expect(store.readStream(log, a, 0, 10)).rejects.toThrow(`Event 0 of the EventStoreDB stream ${a} is not`);
    });

    test('a store of a newer format is refused', async () => {
      server.plant('dibs-format', jsonEvent({ type: 'FormatChosen', data: { version: 2 } }));
      await expect(open()).rejects.toThrow(/store format 2.*Upgrade Dibs/);
    });

    test.each(['', '&tlsVerifyCert=false', '&gossipTimeout=soon'])(
      'a refusal shows no password (%s)',
      async (option) => {
        const warn = jest.spyOn(console, 'warn');
        link.refuse();
        const error = await open(link.url.replace('//', '//admin:hunter2@') + option).catch((error) => error);
        expect(error).toBeInstanceOf(StoreRefused);
        expect(error.message).toContain(link.url.split('?')[0]);
        expect(error.message + warn.mock.calls.join()).not.toContain('hunter2');
        warn.mockRestore();
      },
    );

    test('a kurrentdb:// URL opens the same store', async () => {
      await (await open(server.url.replace('esdb', 'kurrentdb'))).append(log, first, '');
      expect(await store.head(log)).toBe(1);
    });

    test('a user and password in the URL are accepted', async () => {
      await (await open(server.url.replace('//', '//admin:hunter2@'))).append(log, first, '');
      expect(await store.head(log)).toBe(1);
    });
  });
});

const realUrl = process.env.DIBS_TEST_ESDB_URL;
if (realUrl) {
  describeWithPostgres('against a real server', (cluster) => {
    describeSharedEventStore('EventStoreDB', async () => {
      const readStoreUrl = await cluster.createDatabase();
      return () => openStore(realUrl, { readStoreUrl });
    });
  });
}
