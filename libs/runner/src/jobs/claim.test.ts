import { expect, test } from '@jest/globals';
import { Question } from './claim.js';

test("a worker's long question is announced by its last lines, each set off, and is asked whole", () => {
  const text = `${'A step\n'.repeat(300)}ACME-9 landed.\nWhich currency?`;
  const question = new Question(text);
  expect(question.message).toBe(
    `The worker asks:${'\n  | A step'.repeat(10)}\n  | ACME-9 landed.\n  | Which currency?`,
  );
  expect(question.text).toBe(text);
});
