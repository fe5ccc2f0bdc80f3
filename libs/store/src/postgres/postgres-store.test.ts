import { expect, test } from '@jest/globals';
import { describeWithPostgres, runSql } from '../../../../test/support/postgres.js';
import { openStore } from '../open-store.js';
import { StoreRefused } from '../port.js';
import { describeSharedEventStore, storedEvent } from '../testing/conformance.js';
import { PostgresDatabase } from './database.js';
import { migrate } from './migrate.js';

// Defaults that an operator may have chosen, and that must make no difference.
const awkwardSettings = { default_transaction_isolation: 'serializable', standard_conforming_strings: 'off' };

describeWithPostgres(
  'on a real server',
  (cluster) => {
    describeSharedEventStore('PostgreSQL', async () => {
      const url = await cluster.createDatabase();
      return () => openStore(url);
    });

    const migrateTo = async (url, steps) =>
      (await PostgresDatabase.open(url, (db) => migrate(db, 'notes', steps))).close();
    const steps = ['CREATE TABLE notes (body text)', "INSERT INTO notes VALUES ($$it's \\ one$$)"];

    test('gateways that start together apply each migration once', async () => {
      const url = await cluster.createDatabase();
      await Promise.all(Array.from({ length: 6 }, () => migrateTo(url, steps.slice(0, 1))));
      await Promise.all(Array.from({ length: 6 }, () => migrateTo(url, steps)));
      expect(await runSql(url, 'SELECT body FROM notes')).toEqual([{ body: "it's \\ one" }]);
    });

    test('a migration that fails leaves nothing behind', async () => {
      const url = await cluster.createDatabase();
      await expect(migrateTo(url, [...steps, 'SELECT 1 / 0'])).rejects.toThrow('division by zero');
      expect(await runSql(url, "SELECT to_regclass('notes') AS notes")).toEqual([{ notes: null }]);
    });

    test('a store of a newer format is refused', async () => {
      const url = await cluster.createDatabase();
      await (await openStore(url)).close();
      await runSql(url, "UPDATE dibs_formats SET version = 99 WHERE part = 'store'");
      await expect(openStore(url)).rejects.toThrow(/store format 99.*Upgrade Dibs/);
    });

    test('a database that cannot hold all text is refused', async () => {
      const url = await cluster.createDatabase("ENCODING 'LATIN1' TEMPLATE template0");
      await expect(openStore(url)).rejects.toThrow(/LATIN1.*UTF8/);
    });

    test('a refused login names the server and not the password', async () => {
      const address = `127.0.0.1:${cluster.port}/postgres`;
      for (const url of [
        `postgresql://dibs:hunter2@${address}`,
        `postgresql://${address}?user=dibs&password=hunter2`,
      ]) {
        const error = await openStore(url).catch((error) => error);
        expect(error).toBeInstanceOf(StoreRefused);
        expect(error.message).toContain(`Cannot open postgresql://${address}: password authentication failed`);
        expect(error.message).not.toContain('hunter2');
      }
    });

    test('a page of large events is cut short, but never empty', async () => {
      const store = await openStore(await cluster.createDatabase());
      const events = [9_000_000, 1, 1].map((size, index) => storedEvent(index + 1, 'a', index + 1, 'x'.repeat(size)));
      await store.append('log', events, '');
      expect((await store.read('log', 0, 10)).map(({ hash }) => hash)).toEqual([events[0].hash]);
      expect(await store.read('log', 1, 10)).toEqual(events.slice(1));
      await store.close();
    });
  },
  awkwardSettings,
);
