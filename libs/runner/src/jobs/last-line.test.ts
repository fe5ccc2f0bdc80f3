import { expect, test } from '@jest/globals';
import { readStatus, readVerdict } from './last-line.js';

test.each([
  ['Added it.\nSTATUS: done\n', 'done', 'Added it.'],
  ['Which API?\r\n\r\n**STATUS: question**\r\n', 'question', 'Which API?'],
  ['Nothing to do.\n```\nSTATUS: no-change\n```\n', 'no-change', 'Nothing to do.'],
  ['status: Done.', 'done', ''],
  ['Added it.\n"STATUS: done"', 'done', 'Added it.'],
  ['STATUS: done\nBut wait, it fails.', undefined, 'STATUS: done\nBut wait, it fails.'],
  ['I will end with STATUS: done', undefined, 'I will end with STATUS: done'],
  ['STATUS: finished', undefined, 'STATUS: finished'],
])('the status of %j is %s', (stdout, status, account) => {
  expect(readStatus(stdout)).toEqual({ status, account });
});

test('only the last line is a verdict', () => {
  expect(readVerdict('Fine.\n`VERDICT: approve`\n')).toBe('approve');
  expect(readVerdict('VERDICT: approve\nI could not decide')).toBeUndefined();
});
