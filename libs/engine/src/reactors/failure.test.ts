import { expect, test } from '@jest/globals';
import { nextFailure } from './failure.js';
import { SwitchOff } from './reactor.js';

test('a reactor that is switched off stays off when a try fails in another way', () => {
  const off = nextFailure(undefined, new SwitchOff('Gone'), 1000);
  expect(nextFailure(off, new Error('No answer'), 2000)).toMatchObject({ retryAt: null, reason: 'No answer' });
});
