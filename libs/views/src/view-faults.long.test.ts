import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { openStore } from '#store/open-store';
import { StoreUnavailable } from '#store/port';
import { describeWithPostgres } from '../../../test/support/postgres.js';
import { scratchFolder } from '../../../test/support/scratch.js';
import { startTcpRelay } from '../../../test/support/tcp-relay.js';
import { TestQueue } from '../../domain/src/testing/test-queue.js';
import { openViewDatabase } from './open-views.js';
import { viewsOf } from './testing/views-suite.js';

test('an event store that is named as the read store is refused, and left as it was', async () => {
  const file = join(scratchFolder(), 'events.db');
  await (await openStore(`sqlite:${file}`)).close();
  const before = readFileSync(file);
  await expect(openViewDatabase(`sqlite:${file}`)).rejects.toThrow(/something other than views/);
  expect(readFileSync(file).equals(before)).toBe(true);
});

describeWithPostgres('views in PostgreSQL', (cluster) => {
  const queueOfOne = () => {
    const queue = new TestQueue();
    queue.file();
    return queue;
  };

  test.each(['stall before the end', 'lose the answer'])(
    'a gateway that goes silent (%s) holds no lock',
    async (fault) => {
      const [queue, url] = [queueOfOne(), await cluster.createDatabase()];
      const relay = await startTcpRelay(url);
      try {
        const [frozen, other] = [await viewsOf(queue, relay.url), await viewsOf(queue, url)];
        const isFrozen = new Promise((resolve) => {
          relay.onRequest = (bytes) => (bytes.includes('INSERT INTO log_entries') ? (resolve(), fault) : undefined);
        });
        const failure = frozen.catchUp().catch((error) => error);
        await isFrozen;
        // A lock that was held would fail this, because nobody waits for one for long.
        await other.catchUp();
        relay.onRequest = undefined;
        relay.cut();
        expect(await failure).toBeInstanceOf(StoreUnavailable);
        await frozen.catchUp();
        expect(await frozen.issueNumbers('ACME', {})).toEqual([1]);
      } finally {
        await relay.close();
      }
    },
  );

  test.each(['refuse', 'blackHole'])('queries fail while the database is away (%s), and work after', async (fault) => {
    const relay = await startTcpRelay(await cluster.createDatabase());
    try {
      const views = await viewsOf(queueOfOne(), relay.url);
      relay[fault]();
      await expect(views.catchUp()).rejects.toBeInstanceOf(StoreUnavailable);
      relay.heal();
      await views.catchUp();
      expect(await views.issueCount('ACME', {})).toBe(1);
    } finally {
      await relay.close();
    }
  });

  test('a gateway notices that another has emptied the views', async () => {
    const [queue, url] = [queueOfOne(), await cluster.createDatabase()];
    const [views, other] = await Promise.all([viewsOf(queue, url), viewsOf(queue, url)]);
    await views.catchUp();
    await other.follower('ACME').reset();
    await views.catchUp();
    expect(await views.issueCount('ACME', {})).toBe(1);
  });
});
