import { expect, test } from '@jest/globals';
import { memories } from '../memories/events.js';
import { unreadCount } from '../messages/messages.js';
import { TestQueue, tokenOf } from '../testing/test-queue.js';

test('a grant names the ancestors, nearest first, and an epic is told of its children and how to close', () => {
  const queue = new TestQueue({ delivery: 'land' });
  const epic = queue.file({ title: 'Billing', body: 'Money is integer cents' });
  const story = queue.file({ title: 'Invoices', parent: epic });
  const [task, agent] = [queue.file({ parent: story }), queue.agent('one')];
  const first = agent.call('next_issue');
  const [near, far] = first.grant.background.ancestors.items;
  expect([near.identifier, near.body, queue.dataAt(far.body.position).body]).toEqual([
    story,
    null,
    'Money is integer cents',
  ]);
  expect(first.rules).not.toContain('Its children');
  agent.call('checkpoint', { identifier: task, note: 'Half' });
  agent.save(task, { status: 'done', noChange: true, note: 'It was there' });

  const { grant, rules } = agent.call('next_issue');
  const [child] = grant.background.children.items;
  expect([child.identifier, child.status, queue.dataAt(child.note.position).note]).toEqual([
    task,
    'done',
    'It was there',
  ]);
  expect(rules).toMatch(/Its children are closed.*noChange true/);
  const closed = agent.save(story, { claimToken: tokenOf(grant), status: 'done', noChange: true });
  expect([closed.issue.summary.status, closed.unblocked]).toEqual(['done', [epic]]);
});

/** How often a pull looks into the lists that grow with memories, comments, questions and messages. */
function readsOfAPull(count: number): number {
  const queue = new TestQueue();
  const [identifier, asker] = [queue.file({ touches: ['src/a.ts'] }), queue.agent('asker')];
  for (let index = 0; index < count; index++) {
    const paths = [[], ['src'], [`lib/part-${index}.ts`]][index % 3];
    asker.call('remember', { text: 'A fact', paths });
    asker.call('ask_person', { identifier, claimToken: asker.claim(identifier), question: 'Why?' });
    queue.person.call('answer_question', { identifier, answer: 'Because' });
    queue.person.call('save_comment', { identifier, body: 'More' });
    queue.person.call('send_message', { to: 'all', body: 'Hello' });
  }

  let reads = 0;
  const watched = (items) =>
    items.map((item) => new Proxy(item, { get: (...args) => (reads++, Reflect.get(...args)) }));
  const watchedList = (items) => new Proxy(items, { get: (...args) => (reads++, Reflect.get(...args)) });
  const { project } = queue;
  const { issue } = project.node(identifier);
  Object.assign(issue, { feedback: issue.feedback.map(watched), comments: issue.comments.map(watchedList) });
  memories.set(project, watchedList(watched(memories.of(project))));
  project.mailboxes.lettersByAddress.set('all', watchedList(project.mailboxes.lettersByAddress.get('all')));

  // The first grant after a change of the memories makes their index.
  const puller = queue.agent('puller');
  puller.call('next_batch', { n: 1 });
  reads = 0;
  const { grants } = puller.call('next_batch', { n: 1, claim: true });
  expect([grants[0].background.memories.hasMore, unreadCount(puller.context)]).toEqual([true, count]);
  return reads;
}

test('a pull reads no more among 500 memories, comments, questions and messages than among 125', () => {
  // Only the search for the first unread message takes two steps more.
  expect(readsOfAPull(500) - readsOfAPull(125)).toBeLessThanOrEqual(2);
});
