import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { freePort } from '../../../../test/support/postgres-cluster.js';
import { describeWithPostgres, runSql } from '../../../../test/support/postgres.js';
import { startTcpRelay } from '../../../../test/support/tcp-relay.js';
import { openStore } from '../open-store.js';
import { eventually, storedEvent } from '../testing/conformance.js';
import { PostgresDatabase } from './database.js';

describeWithPostgres('connecting to PostgreSQL', (cluster) => {
  const opened = [];
  afterEach(() => Promise.all(opened.splice(0).map((one) => one.close())));
  const open = async (url) => opened[opened.push(await openStore(url)) - 1];
  const nameOf = (url) => new URL(url).pathname.slice(1);

  /** How the connection was made, or why it was not. */
  async function outcomeOf(url) {
    try {
      const database = await PostgresDatabase.open(url, async () => {});
      opened.push(database);
      const [{ ssl }] = await database.query('SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()');
      return ssl ? 'encrypted' : 'plain';
    } catch (error) {
      return error.message;
    }
  }

  test('of several hosts, the first that works is used, and the next when that fails', async () => {
    const url = await cluster.createDatabase();
    const [relay, closed] = [await startTcpRelay(url), `127.0.0.1:${await freePort()}`];
    const { host } = new URL(url);
    const store = await open(url.replace(host, [closed, new URL(relay.url).host, host].join()));
    await relay.close();
    await eventually(() => store.append('log', [storedEvent(1, 'a', 1)], ''));
    const asOptions = `?host=127.0.0.1,127.0.0.1&port=${closed.split(':')[1]},${cluster.port}`;
    expect(await (await open(url.replace(host, '') + asOptions)).head('log')).toBe(1);

    await runSql(url, `ALTER DATABASE ${nameOf(url)} SET default_transaction_read_only = on`);
    expect(await outcomeOf(url.replace(host, `${closed},${host}`))).toMatch(
      new RegExp(`${closed}: connect ECONNREFUSED .*; ${host}: it is read-only.*name the primary`),
    );
  });

  test('a store tells when it cannot be written, and when it can again', async () => {
    const url = await cluster.createDatabase();
    const store = await open(url);
    const readOnly = (state) =>
      runSql(
        `${url}?options=-c%20default_transaction_read_only=off`,
        `ALTER DATABASE ${nameOf(url)} SET default_transaction_read_only = ${state}`,
      );
    await store.checkWritable();
    expect(await store.logs()).toEqual([]);

    await runSql(url, 'ALTER TABLE dibs_events ADD CONSTRAINT no_room CHECK (false)');
    await expect(store.checkWritable()).rejects.toThrow('no_room');
    await runSql(url, 'ALTER TABLE dibs_events DROP CONSTRAINT no_room');
    await readOnly('on');
    const others = 'SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()';
    await runSql(url, `SELECT pg_terminate_backend(pid) FROM (${others}) others`);
    await eventually(() => expect(store.checkWritable()).rejects.toThrow('read-only'));
    await readOnly('off');
    await store.checkWritable();
  });

  test('sslmode means what it does in psql', async () => {
    const url = await cluster.createDatabase();
    const expectOutcomes = async (outcomes) => {
      for (const [options, outcome] of Object.entries(outcomes))
        expect([options, await outcomeOf(`${url}?${options}`)]).toEqual([options, expect.stringMatching(outcome)]);
    };
    await expectOutcomes({ 'sslmode=prefer': 'plain', 'sslmode=require': 'does not support SSL.*Turn on ssl' });

    const root = await cluster.useTls('db.test');
    await cluster.restart();
    await expectOutcomes({
      'sslmode=disable': 'plain',
      'sslmode=allow': 'plain',
      'sslmode=prefer': 'encrypted',
      'sslmode=require': 'encrypted',
      'sslmode=no-verify': 'encrypted',
      'sslmode=verify-ca': 'self.signed.*sslrootcert',
      'sslmode=verify-full&sslrootcert=system': 'self.signed.*sslrootcert',
      [`sslmode=verify-ca&sslrootcert=${root}`]: 'encrypted',
      [`sslmode=verify-full&sslrootcert=${root}`]: 'does not match.*host as the certificate does',
      [`sslmode=require&sslrootcert=${root}.absent`]: 'ENOENT.*Check the files',
    });

    writeFileSync(join(dirname(root), 'pg_hba.conf'), 'hostssl all all 127.0.0.1/32 scram-sha-256');
    await cluster.restart();
    await expectOutcomes({
      '': 'encrypted',
      'sslmode=allow': 'encrypted',
      'sslmode=disable': 'no encryption.*sslmode',
    });
  });
});
