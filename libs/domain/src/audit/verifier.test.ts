import { expect, test } from '@jest/globals';
import { NewerEventVersion } from '../project/envelope.js';
import { TestQueue } from '../testing/test-queue.js';
import { chained, chainHash, randomQueues } from './testing/logs.js';
import { notedHead, Verifier } from './verifier.js';

function verify(links, noted = [], log = 'project-ACME') {
  const verifier = new Verifier(chainHash, noted);
  verifier.startLog(log);
  for (const link of links) verifier.add(link);
  return verifier.finish();
}

/** ACME-1 is held and blocks ACME-2. ACME-3 is in review, ACME-4 is ready, and ACME-5 is its child and done. */
function busyQueue() {
  const queue = new TestQueue({ leaseSeconds: 60, sessionClaimCap: 1 });
  const [held] = [queue.file(), queue.file({ blockedBy: ['ACME-1'] }), queue.file(), queue.file()];
  queue.person.save(queue.file({ parent: 'ACME-4' }), { status: 'done' });
  queue.agent('author').claim('ACME-3');
  queue.agent('author').save('ACME-3', { status: 'review', handoff: 'branch' });
  queue.agent('holder').claim(held);
  return queue;
}

test('whatever the decisions allow passes', () => {
  const logs = randomQueues(150).map(({ log }) => log);
  expect(logs.flatMap((log) => verify(chained(log)).problems)).toEqual([]);
  const types = new Set(logs.flat().map(({ type }) => type));
  expect([...types]).toEqual(
    expect.arrayContaining([
      'LeaseExpired',
      'ClaimRebound',
      'IssueSentBack',
      'LinkAdded',
      'LandingReturned',
      'IssueLanded',
      'QuestionAnswered',
      'MemoryForgotten',
    ]),
  );
});

test('any one changed character is found, at its event', () => {
  const links = chained(busyQueue().log);
  const { json } = links[3];
  for (let index = 0; index < json.length; index++) {
    const changed = json.slice(0, index) + (json[index] === 'x' ? 'y' : 'x') + json.slice(index + 1);
    const { problems, heads } = verify(links.with(3, { ...links[3], json: changed }));
    expect([problems, heads]).toMatchObject([[{ check: 'chain', position: 4 }], [{ position: 3 }]]);
  }
});

test.each([
  ['a removed event', (links) => links.toSpliced(3, 1), /is missing/],
  ['an event filed under another stream', (links) => links.with(3, { ...links[3], stream: 'issue-ACME-9' }), /another/],
  ['text that is no event', (links) => links.with(3, { json: '[]', hash: chainHash(links[2].hash, '[]') }), /not an/],
])('%s breaks the chain', (_, damage, message) => {
  const { problems } = verify(damage(chained(busyQueue().log)));
  expect(problems).toMatchObject([{ check: 'chain', position: 4, message: expect.stringMatching(message) }]);
});

test('an event of a newer version is refused, and not called damage', () => {
  const json = '{"v":99,"position":1}';
  expect(() => verify([{ json, hash: chainHash('', json) }])).toThrow(NewerEventVersion);
});

const session = (name) => `key_owner_agent:${name}`;
const claim = { status: 'doing', expiresAt: '2028-01-01T00:00:00Z', agent: {}, reason: { via: 'next_issue' } };
const ended = { member: 'owner', session: session('holder') };

test.each([
  ['IssueClaimed', 1, claim, {}, /while .*holder holds it/],
  ['IssueClaimed', 2, claim, {}, /waits on another/],
  ['IssueClaimed', 5, claim, {}, /which is done/],
  ['IssueClaimed', 3, { ...claim, status: 'review' }, { by: 'author' }, /for its author/],
  ['IssueClaimed', 4, claim, { by: 'holder' }, /past its cap/],
  ['LeaseRenewed', 1, claim, { by: 'holder', after: 60 }, /that has ended/],
  ['LeaseRenewed', 1, claim, { member: 'other' }, /is by other/],
  ['LeaseRenewed', 4, claim, {}, /nobody holds/],
  ['LeaseExpired', 1, { status: 'todo', ended }, { after: 59 }, /before its time/],
  ['IssueClosed', 1, { status: 'done', ended: { ...ended, session: 'x' } }, {}, /does not hold it/],
  ['IssueClosed', 1, { status: 'done' }, {}, /done with a claim/],
  ['IssueClosed', 3, { status: 'done' }, {}, /without the review/],
  ['QuestionAsked', 4, { status: 'blocked', question: 'x' }, {}, /asks about .* nobody holds/],
  ['QuestionAnswered', 4, { status: 'todo', answer: 'x' }, {}, /no open question/],
  ['IssueUnparked', 4, { status: 'doing' }, {}, /doing without a claim/],
  ['LinkAdded', 1, { type: 'blocked_by', target: 'ACME-2' }, {}, /wait on itself/],
  ['LinkAdded', 1, { type: 'related', target: 'ACME-9' }, {}, /unknown issue/],
  ['IssueEdited', 4, { parent: 'ACME-5' }, {}, /wait on itself/],
  ['IssueEdited', 9, { title: 'x' }, {}, /does not exist/],
  ['IssueEdited', 4, { title: 'x' }, { after: -1 }, /earlier than/],
  ['IssueCreated', 7, { title: 'x' }, {}, /ACME-6 is next/],
  ['IssueClaimed', 4, { status: 'doing' }, {}, /cannot be replayed/],
])('a forged %s of ACME-%i is found despite a sound chain (%#)', (type, number, data, how, message) => {
  const { log, project } = busyQueue();
  const [stream, position] = [`issue-ACME-${number}`, log.length + 1];
  const revision = log.filter((event) => event.stream === stream).length + 1;
  const actor = { member: how.member ?? 'owner', keyId: 'key_owner_agent', session: session(how.by ?? 'forger') };
  const forged = { type, data, stream, position, revision, actor, at: project.now + (how.after ?? 0) * 1000 };
  const { problems } = verify(chained([...log, forged]));
  expect(problems).toMatchObject([{ check: 'invariant', position, message: expect.stringMatching(message) }]);
});

test('an answer that skips a review, and the removal of a memory that there never was, are found', () => {
  const queue = busyQueue();
  queue.agent('reviewer').claim('ACME-3');
  queue.agent('reviewer').call('ask_person', { identifier: 'ACME-3', question: 'Is it meant?' });
  queue.person.call('answer_question', { identifier: 'ACME-3', answer: 'Yes' });
  const problemWith = (changes) => verify(chained(queue.log.with(-1, { ...queue.log.at(-1), ...changes }))).problems[0];
  expect(problemWith({ data: { status: 'todo', answer: 'Yes' } }).message).toMatch(/to todo, not to review/);
  const forgetting = { type: 'MemoryForgotten', stream: 'memories-ACME', revision: 1, data: { id: 'mem-1' } };
  expect(problemWith(forgetting).message).toMatch(/unknown memory/);
});

test('a key for somebody who is no member is found in the directory', () => {
  const event = { ...busyQueue().log[0], stream: 'keys', type: 'KeyCreated', data: { member: 'ghost' } };
  expect(verify(chained([event]), [], 'directory').problems).toMatchObject([{ check: 'invariant', position: 1 }]);
});

test('a noted head holds as the log grows, and shows a log that was shortened or rewritten', () => {
  const { log } = busyQueue();
  const [head] = verify(chained(log.slice(0, 6))).heads;
  const rewritten = log.with(1, { ...log[1], data: { ...log[1].data, title: 'Something else' } });
  expect(verify(chained(rewritten)).ok).toBe(true);
  for (const noted of [notedHead(head), head.hash]) {
    const messageOf = (events) => verify(chained(events), [noted]).problems[0]?.message;
    expect(messageOf(log)).toBeUndefined();
    expect(messageOf(log.slice(0, 5))).toMatch(/shortened/);
    expect(messageOf(rewritten)).toMatch(/rewritten/);
  }
});
