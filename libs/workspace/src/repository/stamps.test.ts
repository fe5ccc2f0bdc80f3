import { join } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { localRepository, write } from '../testing/sandbox.js';
import { longestTickMs, readByStamp } from './stamps.js';

test('a file is read again until its stamp has stood for a tick, and then only when it changes', async () => {
  const { root } = await localRepository({ 'a.txt': 'One' });
  const clock = jest.spyOn(performance, 'now');
  let reads = 0;
  const readAt = (timeMs) => {
    clock.mockReturnValue(timeMs);
    return readByStamp(join(root, 'a.txt'), () => ++reads);
  };
  expect([0, 1, longestTickMs + 1, longestTickMs + 2].map(readAt)).toEqual([1, 2, 3, 3]);
  write(root, { 'a.txt': 'Another' });
  expect([60_000, 60_001].map(readAt)).toEqual([4, 5]);
  clock.mockRestore();
});
