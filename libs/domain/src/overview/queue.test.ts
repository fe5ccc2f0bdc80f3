import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { atOnce } from '../model/steps.js';
import { TestQueue } from '../testing/test-queue.js';
import { changesOf } from './changes.js';
import { nextAndApart } from './queue.js';

const members = ['owner', 'guest'];
const filing = fc.record(
  {
    priority: fc.constantFrom('low', 'medium', 'urgent'),
    touches: fc.subarray(['api/', 'api/pay.ts', 'web/'], { maxLength: 1 }),
    assignee: fc.constantFrom(...members),
    repository: fc.constantFrom('api', 'web'),
    submittedBy: fc.constantFrom(...members),
  },
  { requiredKeys: [] },
);
const outlook = fc.record({ member: fc.constantFrom(...members), repository: fc.constantFrom(undefined, 'api') });

test('the places are what successive pulls then get, every other ready issue has a reason, and a filter moves none', () => {
  const holds = (filings, reviewLimit, { member, repository }) => {
    const queue = new TestQueue(reviewLimit === null ? {} : { reviewLimit }, members);
    for (const { submittedBy, ...fields } of filings) {
      const identifier = queue.file(fields);
      const author = submittedBy && queue.agent(identifier, submittedBy);
      author?.save(identifier, {
        claimToken: author.claim(identifier, { allowOverlap: true }),
        status: 'review',
        handoff: 'Look',
      });
    }
    const look = (matches?) => atOnce(nextAndApart(queue.person.context, { member, repository, limit: 50 }, matches));
    const { next, apart } = look();
    expect(queue.project.uncommitted).toEqual([]);
    expect(next.total + apart.total).toBe(filings.length);
    expect(apart.issues.filter(({ why }) => why.keptBack.length > 0)).toHaveLength(apart.total);
    const isEven = ({ identifier }) => /[02468]$/.test(identifier);
    const filtered = look([...queue.project.nodes.values()].filter(({ issue }) => isEven(issue)));
    expect(filtered.next.issues).toEqual(next.issues.filter(isEven));
    expect(filtered.apart.total).toBe(apart.issues.filter(isEven).length);

    const pulled = filings.map((_, index) => queue.caller(member, 'agent', `new-${index}`, { repository }).pull());
    expect(pulled.filter(Boolean)).toEqual(next.issues.map(({ identifier }) => identifier));
  };
  const reviewLimit = fc.option(fc.integer({ min: 1, max: 3 }));
  fc.assert(fc.property(fc.array(filing, { minLength: 4 }), reviewLimit, outlook, holds), { seed: 3, numRuns: 60 });
});

test('an issue that is further off than a filter looks has no place, and is still counted', () => {
  const queue = new TestQueue();
  const nodes = Array.from({ length: 201 }, () => queue.project.node(queue.file()));
  const { next } = atOnce(nextAndApart(queue.person.context, { limit: 5 }, nodes.slice(-2)));
  expect(next).toMatchObject({ issues: [{ place: 200 }, { place: null }], total: 2 });
  expect(atOnce(nextAndApart(queue.person.context, { limit: 5 })).next.total).toBe(201);
});

test('an edit of a long text shows the part that differs', () => {
  const around = (word) => `${'same '.repeat(300)}${word} ${'tail '.repeat(300)}`;
  const shown = (word) => `…${'same '.repeat(5)}${word} ${'tail '.repeat(5)}…`;
  expect(
    changesOf({ body: around('new'), labels: [], work: false }, { body: around('old'), labels: ['a', 'b'] }),
  ).toEqual([
    { field: 'description', before: shown('old'), after: shown('new') },
    { field: 'labels', before: 'a, b', after: '' },
    { field: 'for agents', before: null, after: 'no' },
  ]);
});
