import { expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';
import { countInbox } from './inbox.js';

test("the count is that of the caller's own lists, with what they leave out", () => {
  const queue = new TestQueue({ delivery: 'land', mergeApproval: 'person' }, ['owner', 'second']);
  const agent = queue.agent('author', 'second');
  const claimed = (fields = {}) => {
    const identifier = queue.file(fields);
    agent.claim(identifier);
    return identifier;
  };
  const commit = 'c0ffee'.padEnd(40, '0');
  queue.person.call('add_org_role', { name: 'tax', labels: ['tax'], members: ['second'] });
  agent.call('ask_person', { identifier: claimed(), question: 'For all?' });
  agent.call('ask_person', { identifier: claimed({ labels: ['tax'] }), question: 'For second?' });
  agent.save(claimed(), { status: 'done', commit });
  agent.save(claimed(), { status: 'blocked', note: 'No access' });
  for (let count = 0; count < 102; count++) agent.save(claimed(), { status: 'review', handoff: 'Branch', commit });

  const countOf = ({ context }) => countInbox(context).count;
  expect(queue.person.call('inbox')).toMatchObject({ reviews: { length: 100 }, more: { reviews: 2 }, forOthers: 1 });
  expect([queue.person, queue.caller('second', 'person', 'terminal')].map(countOf)).toEqual([105, 4]);
});
