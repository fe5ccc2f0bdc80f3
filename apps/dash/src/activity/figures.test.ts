import { expect, test } from '@jest/globals';
import { duration } from '../parts/duration.js';
import { sessionName } from '../parts/words.js';

test.each([
  [-1, '0 s'],
  [59.6, '1 min'],
  [90, '1 min 30 s'],
  [1799, '30 min'],
  [92 * 60, '1 h 32 min'],
  [7199, '2 h'],
  [47 * 3600, '47 h'],
  [60 * 3600, '2 days 12 h'],
  [30.4 * 86_400, '30 days'],
])('%d seconds are %s', (seconds, words) => expect(duration(1000 * seconds)).toBe(words));

test('only the random part of a session name is shortened', () => {
  expect(sessionName('key_1:frontend-refactoring-worker-session')).toBe('frontend-refactoring-worker-session');
  expect(sessionName('key_1:mcp-1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed')).toBe('mcp-1b9d…4bed');
});
