import { expect, test } from '@jest/globals';
import { instantOf, parseDate } from './dates.js';

test.each([
  '2026-03-24',
  '2026/3/24',
  '20260324',
  '24.03.2026',
  '3/24/26',
  '24-Mar-26',
  'March 24th, 2026',
  'Tue, 24 Mar 2026',
  '24. März 2026',
  '2026年3月24日',
  '24/3月/26 12:00 上午',
  '24/Mrz/26',
  '24/мар./26',
  '46105',
  '1774310400',
  '24/Mar/26 12:00 AM',
  '2026-03-24T05:30:00+05:30',
  '2026-03-24T05:30:00+5:30',
  '24 Marz 2026',
  '2026-03-23 16:00:00 -0800',
])('%s is 24 March 2026', (text) => {
  expect(instantOf(parseDate(text)!, 'dmy')).toBe('2026-03-24T00:00:00.000Z');
});

test.each([
  '2026-02-30',
  '13/13/2026',
  'soon',
  'March 2026',
  '12',
  '2026-03-24 25:00',
  '2026-03-24 10:00 EST',
  '24 March 2026 EST 10',
  '0001-01-01T00:00:00Z',
])('%s is not guessed at', (text) => {
  expect(parseDate(text)).toBeUndefined();
});
