import { expect, test } from '@jest/globals';
import { insistenceFor, type MovableCard, promptFor, targetsOf } from './moves.js';

const issue = (fields: Partial<MovableCard>): MovableCard => ({
  identifier: 'A-1',
  status: 'todo',
  revision: 1,
  waitingFor: null,
  work: true,
  isBlocked: false,
  mayAccept: true,
  ...fields,
});

test('moves that could only be refused are not offered', () => {
  expect(targetsOf(issue({ status: 'done' }))).toEqual(['todo']);
  expect(targetsOf(issue({ status: 'blocked', waitingFor: 'approval' }))).toEqual(['canceled']);
  expect(targetsOf(issue({ status: 'blocked', waitingFor: 'person' }))).toEqual(['todo', 'review', 'done', 'canceled']);
  expect(targetsOf(issue({}), { requireReview: true })).toEqual(['doing', 'review', 'blocked', 'canceled']);
  expect(targetsOf(issue({ status: 'review' }), { requireReview: true })).toContain('done');
  expect(targetsOf(issue({ isBlocked: true }))).toEqual(['review', 'blocked', 'done', 'canceled']);
  expect(targetsOf(issue({ status: 'review', mayAccept: false }))).toEqual(['todo', 'blocked', 'canceled']);
  expect(targetsOf(issue({}), { requireVerify: true })).toEqual(['doing', 'blocked', 'canceled']);
  expect(targetsOf(issue({ work: false }), { requireVerify: true })).toContain('done');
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
