import { expect, test } from '@jest/globals';
import { TextEvents } from './text-events.js';

function onStore({ bodyLength = 1, failures = 0 } = {}) {
  const reads = [];
  const readAt = async (_log, positions) => {
    if (reads.push(positions) <= failures) throw new Error('The store is down');
    const jsonOf = (position) => JSON.stringify({ v: 1, position, data: { body: `${position}`.repeat(bodyLength) } });
    return positions.map((position) => ({ position, json: jsonOf(position) }));
  };
  const events = new TextEvents({ readAt }, 'project-ACME');
  const bodiesAt = async (...positions) => {
    const found = await Promise.all(positions.map((position) => events.at(position)));
    return found.map(({ data }) => data.body[0]).join('');
  };
  return { reads, bodiesAt };
}

test('calls that come together share a read, and a later one needs none', async () => {
  const { reads, bodiesAt } = onStore();
  expect(await Promise.all([bodiesAt(1, 2), bodiesAt(2, 3), bodiesAt()])).toEqual(['12', '23', '']);
  expect(await bodiesAt(3, 1)).toBe('31');
  expect(reads).toEqual([[1, 2, 3]]);
});

test('a call gets more than can be kept, and the oldest is read again', async () => {
  const { reads, bodiesAt } = onStore({ bodyLength: 600_000 });
  expect([await bodiesAt(1, 2, 3, 4, 5), await bodiesAt(4, 5), await bodiesAt(1)]).toEqual(['12345', '45', '1']);
  expect(reads).toEqual([[1, 2, 3, 4, 5], [1]]);
});

test('a failed read is tried again by the next call', async () => {
  const { bodiesAt } = onStore({ failures: 1 });
  await expect(bodiesAt(1)).rejects.toThrow('down');
  expect(await bodiesAt(1)).toBe('1');
});
