import { expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';
import { Waiters } from './waiters.js';

function waitingIn(settings = {}, members = ['owner']) {
  const queue = new TestQueue({ duplicateCheck: false, ...settings }, members);
  const waiters = new Waiters(queue.project, () => queue.person.context.roster);
  const wait = (caller, filter = {}) =>
    expect(waiters.add({ context: caller.context, filter: { kind: 'any', allLanes: false, ...filter } })).toBe(true);
  const woken = () => waiters.takeDue().map(({ context }) => context.caller.session.split(':')[1]);
  return { queue, waiters, wait, woken };
}

test('an issue wakes the one that has waited longest for it, and the next only while it is still there', () => {
  const { queue, wait, woken } = waitingIn({}, ['owner', 'second']);
  wait(queue.agent('picky'), { labels: ['api', 'ui'] });
  wait(queue.agent('first', 'second'), { labels: ['api'] });
  for (const name of ['second', 'third']) wait(queue.agent(name));
  const identifier = queue.file({ labels: ['api'] });
  // The first was canceled, or is at its claim cap.
  expect([woken(), woken()]).toEqual([['first'], ['second']]);
  queue.agent('second').claim(identifier);
  expect(woken()).toEqual([]);
});

test('1,000 pulls that wait are not looked at while nothing that they could take changes', () => {
  const members = Array.from({ length: 250 }, (_, index) => `member${index}`);
  const { queue, waiters, wait, woken } = waitingIn({}, ['owner', ...members]);
  const fileBacklog = () => {
    queue.file({ labels: ['backend'], assignee: 'owner' });
    queue.file({ labels: ['bug'], assignee: 'owner' });
    queue.file({ labels: ['backend'], repository: 'api' });
    queue.person.call('send_message', { to: 'all', body: 'Hello' });
    queue.person.call('change_settings', { maxReclaims: queue.project.position });
    queue.person.call('next_batch');
  };
  fileBacklog();
  for (const member of members) {
    wait(queue.agent('both'), { labels: ['backend', 'bug'] });
    wait(queue.agent('own-label'), { labels: ['backend', member] });
    wait(queue.caller(member, 'agent', 'own-lane', { repository: 'web' }));
    wait(queue.caller(member, 'agent', 'own-repository', { repository: member }), { labels: ['backend'] });
  }
  for (let round = 0; round < 5; round++) {
    expect(woken()).toEqual([]);
    fileBacklog();
  }
  // Those that wait for both labels count as one. It is looked at when an issue with one of them is filed or peeked at.
  expect(waiters.looks).toBeLessThanOrEqual(3 * 5);
  queue.file({ assignee: 'member7', repository: 'web' });
  expect(woken()).toEqual(['own-lane']);
});

test('the end of a pause, and a change of the members, wake those whom they free', () => {
  const { queue, wait, woken } = waitingIn({ reviewLimit: 1 }, ['owner', 'second']);
  const author = queue.agent('author');
  const identifier = queue.file();
  wait(queue.agent('worker'), { kind: 'work', labels: ['later'] });
  author.save(identifier, { claimToken: author.claim(identifier), status: 'review', handoff: 'branch' });
  wait(author, { kind: 'review' });
  wait(queue.agent('colleague'), { kind: 'review' });
  queue.file({ labels: ['later'] });
  expect(woken()).toEqual([]);
  queue.members = ['owner'];
  expect(woken()).toEqual(['colleague']);
  queue.agent('colleague').claim(identifier);
  expect(woken()).toEqual(['worker']);
});

test('more new issues than are remembered still wake those who can take one', () => {
  const { queue, wait, woken } = waitingIn();
  wait(queue.agent('never'), { labels: ['ui'] });
  wait(queue.agent('last'), { labels: ['api'] });
  for (let count = 0; count < 300; count++) queue.file({ touches: ['hot.ts'] });
  const [first, last] = ['ACME-1', queue.file({ labels: ['api'], touches: ['hot.ts'] })];
  expect(woken()).toEqual(['last']);

  const holder = queue.agent('holder');
  holder.claim(first);
  wait(queue.agent('again'), { labels: ['api'] });
  holder.save(first, { status: 'done' });
  expect([woken(), queue.agent('again').pull({ labels: ['api'] })]).toEqual([['again'], last]);
});
