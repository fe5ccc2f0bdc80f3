import { expect, test } from '@jest/globals';
import { landingStatus } from '../delivery/merge-queue.js';
import { unreadCount } from '../messages/messages.js';
import { countInbox } from '../overview/inbox.js';
import { LandingQueue } from '../testing/landing-queue.js';
import { countsFor, waitsFor } from './offers.js';

/** How often the second of two rounds of calls reads an issue, a bucket or a letter. */
function readsOf(project, calls): number {
  calls();
  let reads = 0;
  const watch = (object, field) => {
    let value = object[field];
    Object.defineProperty(object, field, { get: () => (reads++, value), set: (next) => (value = next) });
  };
  for (const bucket of project.indexes.ready.buckets()) watch(bucket, 'repository');
  for (const node of project.nodes.values()) for (const field of ['issue', 'placement']) watch(node, field);
  for (const letters of project.mailboxes.lettersByAddress.values())
    for (const one of letters) for (const field of ['position', 'sender']) watch(one, field);
  calls();
  return reads;
}

function everydayCalls(queue, caller, filter) {
  const { context } = caller;
  queue.project.dryRun(() => [caller.decide('next_issue', filter), caller.decide('read_messages')]);
  return [
    countsFor(context, false),
    waitsFor(context),
    landingStatus(context),
    countInbox(context),
    unreadCount(context),
  ];
}

const submit = (queue, author, fields = {}) => {
  const identifier = queue.file(fields);
  author.save(identifier, {
    claimToken: author.claim(identifier),
    status: 'review',
    handoff: 'branch',
    noChange: true,
  });
};
const send = (sender, to) => sender.call('send_message', { to, body: 'x'.repeat(4000) });
const inWeb = { repository: 'web' };

const loads = {
  'issues that have one of two labels': {
    add: (queue, index) => queue.file({ labels: [index % 2 ? 'backend' : 'bug', `own-${index}`] }),
    filter: { labels: ['backend', 'bug'] },
  },
  'reviews from as many sessions': {
    settings: { reviewBy: 'session' },
    add: (queue, index) => submit(queue, queue.agent(`session-${index}`)),
  },
  "reviews from the sessions of the caller's member": {
    add: (queue, index) => submit(queue, queue.agent(`session-${index}`)),
  },
  "the caller's own reviews": {
    settings: { reviewBy: 'session' },
    add: (queue, index) => submit(queue, queue.agent('caller'), { repository: `repository-${index}` }),
  },
  lanes: { add: (queue, index) => queue.file({ assignee: `member${index}` }) },
  'repositories, seen from one': { add: (queue, index) => queue.file({ repository: `r${index}` }), source: inWeb },
  'repositories, seen from none': { add: (queue, index) => queue.file({ repository: `r${index}` }) },
  "repositories in another's org role": {
    add(queue, index) {
      if (index === 0) queue.person.call('add_org_role', { name: 'api', labels: ['api'], members: ['member0'] });
      queue.file({ labels: ['api'], repository: `r${index}` });
    },
  },
  landings: { add: (queue, index) => queue.handOver(index.toString(16).padStart(40, 'a')), source: inWeb },
  holds: { add: (queue) => queue.person.save(queue.file(), { status: 'blocked', note: 'Later' }), source: inWeb },
  'unread broadcasts': { add: (queue) => send(queue.person, 'all') },
  "the caller's own broadcasts": { add: (queue) => send(queue.agent('caller'), 'all') },
  'direct messages': { add: (queue) => send(queue.person, queue.agent('caller').session) },
  'messages to as many sessions, read by an auditor': {
    add: (queue, index) => send(queue.person, queue.agent(`session-${index}`).session),
    source: { role: 'auditor' },
  },
};

test.each(Object.entries(loads))('calls cost hardly more among eight times as many: %s', (_, load) => {
  const [few, many] = [25, 200].map((count) => {
    const members = ['owner', ...Array.from({ length: count }, (_, index) => `member${index}`)];
    const queue = new LandingQueue(load.settings, members);
    for (let index = 0; index < count; index++) load.add(queue, index);
    const caller = queue.caller('owner', 'agent', 'caller', load.source);
    return readsOf(queue.project, () => everydayCalls(queue, caller, load.filter));
  });
  // Heaps and binary searches take a few more steps.
  expect(many).toBeLessThanOrEqual(2 * few);
});

test('a filter stays right when it was forgotten for a thousand others, each of which cost only its rarest label', () => {
  const queue = new LandingQueue();
  const agent = queue.agent('one');
  const both = queue.file({ labels: ['api', 'ui'] });
  for (let count = 0; count < 20; count++) queue.file({ labels: ['api', `own-${count}`] });
  expect(agent.offers({ labels: ['api', 'ui'] })).toEqual([both]);
  const { selections } = queue.project.indexes.ready;
  for (let count = 0; count < 1100; count++) agent.offers({ labels: ['api', `own-${count}`] });
  expect([selections.steps, selections.all().length]).toEqual([21, 1025]);
  const later = queue.file({ labels: ['ui', 'api'] });
  expect(agent.offers({ labels: ['api', 'ui'] })).toEqual([both, later]);
});
