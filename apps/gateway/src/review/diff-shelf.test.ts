import { expect, test } from '@jest/globals';
import { DiffShelf } from './diff-shelf.js';

function newRecords() {
  const stored = new Map();
  const read = async (key) => stored.get(key) ?? { version: 0, value: null };
  const write = async (key, version, value) =>
    version === (stored.get(key)?.version ?? 0) && Boolean(stored.set(key, { version: version + 1, value }));
  return { stored, read, write };
}

const diff = (commit, handedOverAt = '1', base = 'main') => ({ commit, handedOverAt, base });
const commitsOf = (shelf, identifiers) => Promise.all(identifiers.map(async (one) => (await shelf.read(one))?.commit));

test("a handover's first diff stands until the next handover, and a late one replaces nothing", async () => {
  const shelf = new DiffShelf(newRecords(), 'A');
  expect([await shelf.keep('A-1', diff('a')), await shelf.keep('A-1', diff('a', '1', 'other'))]).toEqual([true, false]);
  expect(await shelf.read('A-1')).toEqual(diff('a'));
  expect([await shelf.keep('A-1', diff('b', '2')), await shelf.keep('A-1', diff('a'))]).toEqual([true, false]);
  expect(await commitsOf(shelf, ['A-1', 'A-2'])).toEqual(['b', undefined]);
});

test('a full shelf gives up the spare diff, or else the oldest, and does not grow', async () => {
  const records = newRecords();
  const shelf = new DiffShelf(records, 'A', 3);
  expect(await shelf.crowd()).toEqual([]);
  await Promise.all([1, 2, 3].map((number) => shelf.keep(`A-${number}`, diff(`c${number}`))));
  expect(await shelf.crowd()).toEqual(['A-1', 'A-2', 'A-3']);
  await shelf.keep('A-4', diff('c4'), 'A-2');
  expect(await commitsOf(shelf, ['A-1', 'A-2', 'A-3', 'A-4'])).toEqual(['c1', undefined, 'c3', 'c4']);
  await shelf.keep('A-5', diff('c5'));
  expect(await commitsOf(shelf, ['A-1', 'A-3', 'A-5'])).toEqual([undefined, 'c3', 'c5']);
  expect(records.stored.size).toBe(4);
});

test("a slot that was given away and never written shows nothing of another issue's", async () => {
  const records = newRecords();
  await new DiffShelf(records, 'A', 1).keep('A-1', diff('a'));
  const write = (key, ...rest) =>
    key.endsWith('places') ? records.write(key, ...rest) : Promise.reject(new Error('away'));
  await expect(new DiffShelf({ ...records, write }, 'A', 1).keep('A-2', diff('b'))).rejects.toThrow('away');
  expect(await new DiffShelf(records, 'A', 1).read('A-2')).toBeNull();
});

test('a diff from before a jump of the clock gives way, though it is dated later', async () => {
  const shelf = new DiffShelf(newRecords(), 'A');
  await shelf.keep('A-1', diff('a', '2'));
  expect([await shelf.keep('A-1', diff('b'), undefined, 1), await shelf.keep('A-1', diff('a', '2'))]).toEqual([
    true,
    false,
  ]);
});
