import { expect, test } from '@jest/globals';
import { entriesOf, steadied } from './entries.js';

const asked = (...ids) => entriesOf({ questions: ids.map((questionId) => ({ identifier: 'ACME-1', questionId })) });
const seen = (entries) => entries.map(({ item, isGone }) => (isGone ? -item.questionId : item.questionId));

test('what has gone keeps its place, and what is new comes last', () => {
  const later = steadied(asked(5, 6), asked(1, 6));
  expect(seen(later)).toEqual([-5, 6, 1]);
  expect(seen(steadied(later, asked(1, 5)))).toEqual([5, -6, 1]);
});

test('a new handover is a new entry, and a comment on the old one is not', () => {
  const review = (at, revision) => entriesOf({ reviews: [{ identifier: 'ACME-1', at, revision }] });
  expect(steadied(review('noon', 3), review('noon', 4))).toEqual(review('noon', 4));
  expect(steadied(review('noon', 3), review('later', 7))).toMatchObject([
    { isGone: true, item: { revision: 3 } },
    { item: { revision: 7 } },
  ]);
});
