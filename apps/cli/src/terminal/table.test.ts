import { expect, test } from '@jest/globals';
import { table } from './table.js';

test.each([
  ['plain letters', 'abcd', 4],
  ['wide letters', '日本語', 6],
  ['a combining accent', 'Cafe\u0301', 4],
  ['an emoji of several code points', '👩‍💻', 2],
  ['a control character, which is shown escaped', '\u001b', 6],
])('the next column lines up after %s', (_, cell, columns) => {
  const [heading, row] = table(['A', 'B'], [[cell, null]]).split('\n');
  expect(heading).toBe(`${'A'.padEnd(columns)}  B`);
  expect(row).toMatch(/^\S+ {2}-$/);
});
