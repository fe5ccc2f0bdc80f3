import { expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';

function submitted(settings = {}, members = ['owner', 'second'], fields = {}) {
  const queue = new TestQueue(settings, members);
  const [identifier, author, reviewer] = [queue.file(), queue.agent('author'), queue.agent('reviewer', members.at(-1))];
  author.claim(identifier);
  author.save(identifier, { status: 'review', handoff: 'PR 12', ...fields });
  const done = (caller) => caller.refusal('save_issue', { identifier, status: 'done' })?.code;
  return { queue, identifier, author, reviewer, done };
}

test('a submission needs a handoff or an earlier checkpoint', () => {
  const queue = new TestQueue();
  const [identifier, author] = [queue.file(), queue.agent('author')];
  author.claim(identifier);
  expect(author.refusal('save_issue', { identifier, status: 'review' }).code).toBe('HANDOFF_REQUIRED');
  author.call('checkpoint', { identifier, note: 'on the branch' });
  expect(author.save(identifier, { status: 'review' }).issue.summary).toMatchObject({
    status: 'review',
    assignee: null,
  });
});

test('the reviewer claims it, gets the handoff and accepts, and only then are dependents free', () => {
  const { queue, identifier, reviewer, done } = submitted();
  const dependent = queue.file({ blockedBy: [identifier] });
  expect(done(reviewer)).toBe('CLAIM_REQUIRED');
  const { grant } = reviewer.call('next_issue');
  expect([grant.issue.summary.status, queue.dataAt(grant.handoffIn).handoff]).toEqual(['review', 'PR 12']);
  expect(reviewer.refusal('save_issue', { identifier, status: 'review', handoff: 'again' }).code).toBe('INVALID');
  expect(reviewer.save(identifier, { status: 'done' }).unblocked).toEqual([dependent]);
});

test("with two members, none of the author's keys can claim or accept it", () => {
  const { queue, identifier, author, done } = submitted();
  for (const caller of [author, queue.agent('fresh session'), queue.person]) {
    expect([caller.offers(), caller.counts().awaitingReview]).toEqual([[], 1]);
    expect([caller.refusal('claim_issue', { identifier }).code, done(caller)]).toEqual([
      'AUTHOR_CANNOT_REVIEW',
      'AUTHOR_CANNOT_REVIEW',
    ]);
  }
  expect(done(queue.caller('second', 'person', 'terminal'))).toBeUndefined();
});

test('with one member, another session reviews, but cannot pass its claim to the author', () => {
  const { queue, identifier, author, reviewer, done } = submitted({}, ['owner']);
  const claimToken = reviewer.claim(identifier);
  expect(author.refusal('claim_issue', { identifier, claimToken }).code).toBe('AUTHOR_CANNOT_REVIEW');
  expect(author.refusal('save_issue', { identifier, claimToken, status: 'done' }).code).toBe('AUTHOR_CANNOT_REVIEW');
  reviewer.call('release_issue', { identifier });
  expect(done(queue.person)).toBeUndefined();
});

test('reviewBy=member with nobody else names both ways out', () => {
  expect(() => submitted({ reviewBy: 'member' }, ['owner'])).toThrow(
    expect.objectContaining({ code: 'NO_REVIEWER', message: expect.stringMatching(/member add.*reviewBy=session/) }),
  );
});

test("a send-back needs a note, which reaches the author's lane for laneSeconds", () => {
  const { queue, identifier, author, reviewer, done } = submitted({ laneSeconds: 100 });
  reviewer.claim(identifier);
  expect(reviewer.refusal('save_issue', { identifier, status: 'todo' }).code).toBe('INVALID');
  reviewer.save(identifier, { status: 'todo', note: 'add tests' });
  expect([reviewer.offers(), author.offers()]).toEqual([[], [identifier]]);
  queue.pass(100);
  expect(reviewer.offers()).toEqual([identifier]);
  expect(queue.dataAt(author.call('next_issue').grant.checkpointIn).note).toBe('add tests');
  expect(done(author)).toBe('REVIEW_REQUIRED');
});

test.each([
  ['parking', ['blocked', 'todo'], 'REVIEW_REQUIRED'],
  ['canceling and reopening', ['canceled', 'todo'], 'REVIEW_REQUIRED'],
  ['withdrawing', ['todo'], 'REVIEW_REQUIRED'],
  ['parking and resuming the review', ['blocked', 'review'], 'AUTHOR_CANNOT_REVIEW'],
])('%s gets an author no way round the review', (_, statuses, code) => {
  const { queue, identifier } = submitted();
  for (const status of statuses) queue.person.save(identifier, { status, note: 'because' });
  expect(queue.person.refusal('save_issue', { identifier, status: 'done', force: true }).code).toBe(code);
});

test("an author's agent may cancel its submission until a reviewer holds it, which accepts nothing", () => {
  const cancel = { status: 'canceled', note: 'A wrong turn' };
  const held = submitted();
  held.reviewer.claim(held.identifier);
  expect(held.author.refusal('save_issue', { identifier: held.identifier, ...cancel }).code).toBe('ALREADY_CLAIMED');

  const { queue, identifier, author, done } = submitted();
  expect(author.save(identifier, cancel).issue.summary.status).toBe('canceled');
  expect(queue.person.call('list_landings').landings).toEqual([]);
  author.save(identifier, { status: 'todo' });
  author.claim(identifier);
  expect(done(author)).toBe('REVIEW_REQUIRED');
});

test('having someone else submit it again does not make the author a reviewer', () => {
  const { queue, identifier, done } = submitted({}, ['owner', 'second', 'third']);
  const helper = queue.caller('second', 'person', 'terminal');
  helper.save(identifier, { status: 'todo', note: 'one moment' });
  helper.save(identifier, { status: 'review' });
  expect(done(queue.person)).toBe('AUTHOR_CANNOT_REVIEW');
});

test('a lapsed or released review stays a review', () => {
  const { queue, identifier, reviewer } = submitted({ leaseSeconds: 10 });
  reviewer.claim(identifier);
  expect(reviewer.call('release_issue', { identifier }).issue.status).toBe('review');
  reviewer.claim(identifier);
  queue.pass(10);
  expect(reviewer.offers({ kind: 'review' })).toEqual([identifier]);
});

test("a review rises to overdue, and then leaves its reviewer's lane", () => {
  const { queue, identifier } = submitted({ reviewDueSeconds: 100 }, ['owner', 'second', 'third'], {
    reviewer: 'second',
  });
  const after = (seconds) => (
    queue.pass(seconds),
    [queue.issue(identifier).effectivePriority, queue.issue(identifier).assignee]
  );
  expect([0, 90, 10, 1].map(after)).toEqual([
    ['high', 'second'],
    ['urgent', 'second'],
    ['urgent', 'second'],
    ['overdue', null],
  ]);
});

test('requireReview refuses done to everyone, and reviewLimit pauses fresh work', () => {
  const { queue, identifier, author, reviewer } = submitted({ requireReview: true, reviewLimit: 1 });
  const fresh = queue.file();
  expect(queue.person.refusal('save_issue', { identifier: fresh, status: 'done' }).code).toBe('REVIEW_REQUIRED');
  expect([author.offers(), author.counts().paused]).toEqual([[], 1]);
  expect(reviewer.pull()).toBe(identifier);
  expect(author.pull()).toBe(fresh);
});

test('a holder whose work a person submits by force is its author too', () => {
  const queue = new TestQueue({}, ['owner', 'second', 'third']);
  const [identifier, holder] = [queue.file(), queue.agent('holder', 'second')];
  holder.claim(identifier);
  queue.person.save(identifier, { status: 'review', handoff: 'branch', force: true });
  expect([holder.offers(), queue.agent('other', 'third').offers()]).toEqual([[], [identifier]]);
});

test("a resubmission keeps the earlier handoff, and reopened work leaves the reviewer's lane", () => {
  const { queue, identifier, author, reviewer } = submitted();
  reviewer.claim(identifier);
  reviewer.save(identifier, { status: 'todo', note: 'add tests' });
  author.claim(identifier);
  expect(author.save(identifier, { status: 'review', assignee: 'second' }).issue.summary.assignee).toBe('second');
  expect(queue.dataAt(reviewer.call('next_issue').grant.handoffIn).handoff).toBe('PR 12');
  reviewer.save(identifier, { status: 'done' });
  expect(author.save(identifier, { status: 'todo' }).issue.summary.assignee).toBeNull();
});
