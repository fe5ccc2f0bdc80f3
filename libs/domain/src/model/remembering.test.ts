import { expect, jest, test } from '@jest/globals';
import { remembering } from './remembering.js';

test('an answer is computed once, and is not kept for ever', () => {
  const compute = jest.fn((n: number) => `answer ${n}`);
  const ask = remembering(compute);
  expect([ask(0), ask(1), ask(0)]).toEqual(['answer 0', 'answer 1', 'answer 0']);
  expect(compute).toHaveBeenCalledTimes(2);

  for (let n = 2; n <= 1000; n++) ask(n);
  compute.mockClear();
  expect(ask(0)).toBe('answer 0');
  expect(compute).toHaveBeenCalledTimes(1);
});
