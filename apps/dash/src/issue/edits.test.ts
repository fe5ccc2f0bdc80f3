import { expect, test } from '@jest/globals';
import { changesBetween, clashesOf, type Edits, fieldsOf, merged } from './edits.js';

const start = { ...fieldsOf(undefined), title: 'Old', labels: 'a\nb\nc' };

test('fields that only one side changed merge, and only mine are sent', () => {
  const edits: Edits = { title: { before: 'Old', mine: 'Mine' } };
  const theirs = { ...start, priority: 'high' };
  expect(clashesOf(edits, theirs)).toEqual([]);
  expect(changesBetween(theirs, merged(edits, theirs))).toEqual({ title: 'Mine', clear: [] });
});

test("a list keeps both sides' additions and removals", () => {
  const edits: Edits = { labels: { before: start.labels, mine: 'b\nc\n mine \n' } };
  const theirs = { ...start, labels: 'a\nb\ntheirs' };
  expect(clashesOf(edits, theirs)).toEqual([]);
  expect(changesBetween(theirs, merged(edits, theirs)).labels).toEqual(['b', 'theirs', 'mine']);
});

test.each([
  ['Mine', ['title'], 'Mine'],
  ['Theirs', [], 'Theirs'],
  ['Old', [], 'Theirs'],
])('with "%s" typed over a title that changed, the clashes are %j', (mine, clashes, title) => {
  const edits: Edits = { title: { before: 'Old', mine } };
  const theirs = { ...start, title: 'Theirs' };
  expect([clashesOf(edits, theirs), merged(edits, theirs).title]).toEqual([clashes, title]);
});

test('an emptied field is cleared, and other blockers replace the earlier ones', () => {
  expect(changesBetween({ ...start, blockedBy: 'A-1' }, { ...start, labels: ' ', blockedBy: 'A-2, A-3' })).toEqual({
    blockedBy: ['A-2', 'A-3'],
    clear: ['blockedBy', 'labels'],
  });
});
