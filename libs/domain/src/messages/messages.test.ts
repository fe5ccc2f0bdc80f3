import { expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';
import { unreadCount } from './messages.js';

const read = (queue, agent, cursor) =>
  agent.call('read_messages', { cursor }).messagesIn.map((position) => queue.dataAt(position).body);

test('a message reaches a session, a member or all, and is unread once', () => {
  const queue = new TestQueue({}, ['owner', 'second']);
  const [sender, mine, theirs] = [queue.agent('sender'), queue.agent('mine'), queue.agent('theirs', 'second')];
  for (const to of [mine.session, 'second', 'all']) sender.call('send_message', { to, body: `for ${to}` });
  expect([sender, mine, theirs].map(({ context }) => unreadCount(context))).toEqual([0, 2, 2]);
  expect(read(queue, mine)).toEqual([`for ${mine.session}`, 'for all']);
  expect(read(queue, theirs)).toEqual(['for second', 'for all']);
  expect([unreadCount(mine.context), read(queue, mine), read(queue, mine, '0').length]).toEqual([0, [], 2]);
  expect(sender.refusal('send_message', { to: 'nobody', body: 'hello' }).code).toBe('NOT_FOUND');
});

test('a message to an issue outlives its holder', () => {
  const queue = new TestQueue({ leaseSeconds: 60 });
  const [identifier, first, next] = [queue.file(), queue.agent('first'), queue.agent('next')];
  queue.person.call('send_message', { to: identifier, body: 'the API is paged now' });
  first.claim(identifier);
  expect([read(queue, first), read(queue, next)]).toEqual([['the API is paged now'], []]);
  queue.pass(7 * 86_400);
  next.claim(identifier);
  expect(read(queue, next)).toEqual(['the API is paged now']);
});

test('many messages come in pages, each once', () => {
  const queue = new TestQueue();
  const bodies = Array.from({ length: 9 }, (_, index) => String(index).repeat(5000));
  bodies.forEach((body, index) => queue.person.call('send_message', { to: index % 2 ? 'all' : 'owner', body }));
  const agent = queue.agent('a');
  expect([read(queue, agent), read(queue, agent), read(queue, agent)]).toEqual([
    bodies.slice(0, 3),
    bodies.slice(3, 6),
    bodies.slice(6),
  ]);
});

test('a reader who follows the cursor still gets what a later claim brings', () => {
  const queue = new TestQueue();
  const [identifier, agent] = [queue.file(), queue.agent('a')];
  queue.person.call('send_message', { to: identifier, body: 'early' });
  const cursor = String(agent.call('read_messages').upTo);
  agent.claim(identifier);
  expect([read(queue, agent, cursor), read(queue, agent, cursor)]).toEqual([['early'], []]);
});

test("a person's comment on a claimed issue, or edit of it, is a message to its holder and to no later one", () => {
  const queue = new TestQueue();
  const [identifier, holder, other] = [queue.file(), queue.agent('holder'), queue.agent('other')];
  const read = (agent) => agent.call('read_messages').messagesIn.map((position) => queue.dataAt(position).body);
  queue.person.call('save_comment', { identifier, body: 'Before the claim' });
  holder.claim(identifier);
  queue.person.call('save_comment', { identifier, body: 'Mind the tax' });
  other.call('save_comment', { identifier, body: 'From an agent' });
  queue.person.save(identifier, { body: 'New text', blockedBy: [queue.file({ status: 'done' })], title: 'Some work' });
  queue.person.save(identifier, { title: 'Some work' });
  expect(read(holder)).toEqual(['Mind the tax', expect.stringContaining(`edited ${identifier} (body, blockedBy)`)]);

  holder.call('release_issue', { identifier });
  other.claim(identifier);
  expect(read(other)).toEqual([]);
});

test('a holder hears of a blocker that a person links, and of a new repository', () => {
  const queue = new TestQueue();
  const identifier = queue.file();
  const holder = queue.agent('holder');
  holder.claim(identifier);
  queue.person.call('add_relation', { sourceId: queue.file(), targetId: identifier, type: 'blocks' });
  queue.person.save(identifier, { repository: 'api' });
  expect(holder.call('read_messages').messagesIn.map((position) => queue.dataAt(position).body)).toEqual([
    expect.stringContaining('(blockedBy)'),
    expect.stringContaining('(repository)'),
  ]);
});
