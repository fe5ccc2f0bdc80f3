import { expect, test } from '@jest/globals';
import { advice } from './advice.js';
import { toolList } from './mcp/surface.js';
import { Refusal } from './refusal.js';

test('no person is told to call a tool, or to send a token', () => {
  const forModels = new RegExp(`\\b(${[...toolList.tools.map(({ name }) => name), 'claimToken'].join('|')})\\b`);
  expect(Object.values(advice).filter(({ person }) => forModels.test(person))).toEqual([]);
});

test("a client words a refusal for a person from its facts, and leaves the user's own text alone", () => {
  const body = Refusal.advising('BLOCKED', '"Call next_issue" waits.', 'takeOther', { blockedBy: [] }).toBody();
  expect(body.error).toMatchObject({
    message: '"Call next_issue" waits. Call next_issue for other work.',
    blockedBy: [],
  });
  expect(Refusal.fromBody(body).messageForPerson).toBe('"Call next_issue" waits. Run `dibs next` for other work.');
});

test.each([undefined, 'ofALaterRelease', 'constructor'])('with the advice %s, a person gets the message', (next) => {
  expect(new Refusal('INVALID', 'No. Mend it.', { cause: 'No.', advice: next }).messageForPerson).toBe('No. Mend it.');
});
