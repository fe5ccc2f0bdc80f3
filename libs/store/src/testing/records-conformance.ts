import { randomUUID } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import type { EventStore } from '../port.js';

type Prepare = () => Promise<() => Promise<EventStore>>;

async function using(store: EventStore, use: (store: EventStore) => Promise<void>) {
  try {
    await use(store);
  } finally {
    await store.close();
  }
}

/** What every store promises of its records. */
export function describeRecords(name: string, prepare: Prepare) {
  describe(`the records of ${name}`, () => {
    test('a write needs the current version, and erasing does not set it back', async () => {
      const key = randomUUID();
      await using(await (await prepare())(), async ({ records }) => {
        expect(await records.read(key)).toEqual({ version: 0, value: null });
        expect(await records.write(key, 1, '"early"')).toBe(false);
        expect(await records.write(key, 0, '"first"')).toBe(true);
        for (const version of [0, 2]) expect(await records.write(key, version, '"first"')).toBe(false);
        expect(await records.write(key, 1, null)).toBe(true);
        for (const version of [0, 1]) expect(await records.write(key, version, '"stale"')).toBe(false);
        expect(await records.read(key)).toEqual({ version: 2, value: null });
      });
    });

    test('a value comes back as it was after a restart, and is in no log', async () => {
      const [key, open] = [randomUUID(), await prepare()];
      const value = JSON.stringify({ text: `'\\ $$ \0 \ud800 日本語` }, null, 1);
      await using(await open(), async (store) => {
        const logs = await store.logs();
        await store.records.write(key, 0, value);
        await store.records.write(`${key}-other`, 0, '1');
        expect(await store.logs()).toEqual(logs);
      });
      await using(await open(), async ({ records }) => expect(await records.read(key)).toEqual({ version: 1, value }));
    });
  });
}

export function describeSharedRecords(name: string, prepare: Prepare) {
  test(`of rivals for a record of ${name}, exactly one wins each version`, async () => {
    const [key, open] = [randomUUID(), await prepare()];
    const stores = await Promise.all([open(), open(), open()]);
    try {
      for (let version = 0; version < 5; version++) {
        const wins = await Promise.all(stores.map(({ records }, index) => records.write(key, version, `${index}`)));
        expect(wins.filter(Boolean)).toHaveLength(1);
        for (const { records } of stores)
          expect(await records.read(key)).toEqual({ version: version + 1, value: `${wins.indexOf(true)}` });
      }
    } finally {
      await Promise.all(stores.map((store) => store.close()));
    }
  });
}
