import { expect, test } from '@jest/globals';
import { LandingQueue } from '../testing/landing-queue.js';
import { openHandoverOf } from './open-handover.js';

const commit = 'aaaaaaa';
const seenBy = (queue, { context }, identifier) => openHandoverOf(context, queue.project.node(identifier).issue);

test("a handover stays its author's through its acceptance and its approval", () => {
  const queue = new LandingQueue({ mergeApproval: 'person' }, ['owner', 'ada']);
  const reviewer = queue.caller('ada', 'person', 'dash');
  const { identifier } = queue.finish(queue.file(), commit, 'review');
  const { at } = seenBy(queue, queue.author, identifier);
  const expectToAwait = (awaits) => {
    expect(seenBy(queue, queue.author, identifier)).toMatchObject({
      commit,
      authors: ['owner'],
      at,
      awaits,
      isOwn: true,
    });
    expect(seenBy(queue, reviewer, identifier).isOwn).toBe(false);
  };
  expectToAwait('review');
  queue.pass(5);
  reviewer.save(identifier, { status: 'done' });
  expectToAwait('approval');
  reviewer.call('approve', { identifier, commit });
  expectToAwait('landing');
});

test('a person sends work that awaits a lander back to its author, with their note as a review', () => {
  const queue = new LandingQueue({ mergeApproval: 'person' }, ['owner', 'ada']);
  const { identifier } = queue.handOver(commit);
  queue.caller('ada', 'person', 'dash').save(identifier, { status: 'todo', note: 'Cap the wait' });
  expect(queue.project.node(identifier).issue).toMatchObject({
    status: 'todo',
    assignee: 'owner',
    feedback: [[{ kind: 'review' }]],
  });
  expect(seenBy(queue, queue.author, identifier)).toBeNull();
});
