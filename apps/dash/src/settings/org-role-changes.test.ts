import { expect, test } from '@jest/globals';
import { changesTo } from './org-role-changes.js';

const untouched = { instructions: '', labels: ['api'], paths: [], reportsTo: 'lead', members: ['a', 'b'], worker: '' };

test('only what the form changed is sent, and what it emptied is cleared', () => {
  const earlier = { ...untouched, members: ['b', 'a'], worker: null };
  expect(changesTo(earlier, untouched)).toEqual({ changed: {}, clear: [] });
  expect(changesTo(earlier, { ...untouched, labels: [], reportsTo: '', worker: 'fast' })).toEqual({
    changed: { worker: 'fast' },
    clear: ['labels', 'reportsTo'],
  });
});
