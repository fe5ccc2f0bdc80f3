import { expect, test } from '@jest/globals';
import { insistenceFor, type Movable, promptFor, targetsOf } from './moves.js';

const issue = (fields: Partial<Movable>): Movable => ({
  identifier: 'A-1',
  status: 'todo',
  revision: 1,
  waitingFor: null,
  ...fields,
});

test('moves that could only be refused are not offered', () => {
  expect(targetsOf(issue({ status: 'done' }))).toEqual(['todo']);
  expect(targetsOf(issue({ status: 'blocked', waitingFor: 'approval' }))).toEqual(['canceled']);
  expect(targetsOf(issue({ status: 'blocked', waitingFor: 'person' }))).toEqual(['todo', 'review', 'done', 'canceled']);
  expect(targetsOf(issue({}), { requireReview: true })).toEqual(['doing', 'review', 'blocked', 'canceled']);
  expect(targetsOf(issue({ status: 'review' }), { requireReview: true })).toContain('done');
});

test('no move gives up a landing or a question without a warning', () => {
  for (const waitingFor of ['landing', 'answer'] as const) {
    const parked = issue({ status: 'blocked', waitingFor });
    for (const to of targetsOf(parked)) expect(promptFor({ issue: parked, to })?.warning).toBeDefined();
  }
  expect(promptFor({ issue: issue({}), to: 'done' })).toBeUndefined();
});

test('ending a claim says so where that also skips the landing', () => {
  const move = { issue: issue({ status: 'doing' }), to: 'done' as const };
  expect(insistenceFor(move, 'ALREADY_CLAIMED', true)).toBe('End the claim and move it without a merge');
  expect(insistenceFor(move, 'ALREADY_CLAIMED', false)).toBe('End the claim and move it');
  expect(insistenceFor(move, 'CONFLICT', true)).toBeUndefined();
});
