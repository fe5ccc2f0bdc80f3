import { expect, test } from '@jest/globals';
import { jsonBytes } from '#contract/bytes';
import { limits } from '#contract/limits';
import { TestQueue } from '#domain/testing/test-queue';
import { Presenter } from './presenter.js';

const presenterOf = (queue) => new Presenter(async (position) => queue.log[position - 1], { at: () => 'x'.repeat(48) });

async function pulled(queue) {
  const presenter = presenterOf(queue);
  const { grant, ...extra } = queue.agent('next').call('next_issue');
  return presenter.fit(await presenter.grant(grant, extra));
}

/** Epics above each issue, and memories, all as large as they may be. */
function crowded(settings = {}) {
  const queue = new TestQueue({ sessionClaimCap: 50, ...settings });
  let parent;
  for (let level = 0; level < 10; level++)
    parent = queue.file({ title: '語'.repeat(500), body: 'e'.repeat(99_000), parent });
  for (let count = 0; count < 500; count++) queue.person.call('remember', { text: '語'.repeat(1000) });
  const file = () => queue.file({ body: 'b'.repeat(99_000), parent });
  const ask = (identifier, question, answer, options) => {
    const asker = queue.agent('asker');
    asker.call('ask_person', { identifier, claimToken: asker.claim(identifier), question, options });
    queue.person.call('answer_question', { identifier, answer });
  };
  return { queue, file, ask };
}

test('a grant with little in it has all of it, and says who wrote each part', async () => {
  const queue = new TestQueue({}, ['owner', 'bea']);
  const parent = queue.file({ title: 'Billing', body: 'Money is integer cents' });
  const [identifier, agent] = [queue.file({ parent }), queue.agent('one', 'bea')];
  agent.call('remember', { text: 'Tests need Redis' });
  agent.call('ask_person', { identifier, claimToken: agent.claim(identifier), question: 'Round?', options: ['Up'] });
  queue.person.call('answer_question', { identifier, answer: 'Up' });
  queue.person.save(identifier, { clear: ['assignee'] });
  const grant = await pulled(queue);
  expect(grant).toMatchObject({
    feedback: [
      { kind: 'question', by: 'bea', text: 'Round?', options: ['Up'] },
      { kind: 'answer', by: 'owner', text: 'Up' },
    ],
    ancestors: [{ identifier: parent, title: 'Billing', body: 'Money is integer cents', by: 'owner' }],
    children: [],
    memories: [{ id: expect.stringMatching(/^mem-/), text: 'Tests need Redis', by: 'bea', byPerson: false }],
  });
  expect(JSON.stringify(grant)).not.toContain('truncated');
});

test.each([
  [64_000, 25],
  [100, 60],
])('of 60 comments of %i characters, the first %i are read', async (length, read) => {
  const queue = new TestQueue();
  const identifier = queue.file();
  for (let count = 0; count < 60; count++)
    queue.person.call('save_comment', { identifier, body: `${count}`.padEnd(length, '.') });
  const { commentsIn } = queue.person.call('get_issue', { identifier });
  const comments = await presenterOf(queue).comments(identifier, commentsIn);
  expect(comments.map(({ body }) => parseInt(body))).toEqual([...Array(read).keys()]);
});

test('where room is short the feedback stays whole, and each cut is said', async () => {
  const { queue, file, ask } = crowded();
  ask(file(), 'q'.repeat(3000), 'a'.repeat(3000));
  const grant = await pulled(queue);
  expect(jsonBytes(grant)).toBeLessThanOrEqual(limits.resultBytes);
  expect(grant.feedback.map(({ text }) => text.length)).toEqual([3000, 3000]);
  expect(grant.issue.body.length).toBeGreaterThan(grant.ancestors[0].body.length);
  expect(grant.ancestors[0].rest[0].arguments).toEqual({
    identifier: 'ACME-10',
    offset: grant.ancestors[0].body.length,
  });
  expect(grant.rest.map((call) => call.arguments)).toEqual(
    ['ancestors', 'memories'].map((part) => ({ identifier: 'ACME-11', part, offset: grant[part].length })),
  );
});

test('the largest feedback fits beside the longest rules', async () => {
  const { queue, file, ask } = crowded({ rules: 'r'.repeat(8000) });
  const [identifier, long] = [file(), '\u0001'.repeat(60_000)];
  const options = Array.from({ length: 10 }, (_, index) => index + long.slice(0, 199));
  for (let count = 0; count < 7; count++) ask(identifier, long, long, options);
  const grant = await pulled(queue);
  expect([jsonBytes(grant) <= limits.resultBytes, grant.feedback.length, grant.earlierFeedback]).toEqual([true, 12, 2]);
});

test('a wave fits, and each of its grants keeps its answer', async () => {
  const { queue, file, ask } = crowded();
  for (let count = 0; count < 25; count++) ask(file(), 'Which way?', 'a'.repeat(300), ['Left', 'Right']);
  const presenter = presenterOf(queue);
  const { grants, peeked, ...rest } = queue.agent('next').call('next_batch', { n: 25, claim: true });
  const issues = await Promise.all(grants.map((grant) => presenter.grant(grant, {})));
  expect(jsonBytes(presenter.fit({ issues, ...rest }))).toBeLessThanOrEqual(limits.resultBytes);
  expect(issues.length).toBeGreaterThan(1);
  expect(issues.map(({ feedback }) => feedback[1].text.length)).toEqual(issues.map(() => 300));
});

test('an epic names many children, though their notes are long', async () => {
  const queue = new TestQueue();
  const parent = queue.file();
  for (let count = 0; count < 20; count++) queue.file({ parent, status: 'done', note: 'n'.repeat(5000) });
  const { children } = await pulled(queue);
  expect(children).toHaveLength(20);
  expect(children[19]).toMatchObject({ status: 'done', by: 'owner', note: expect.stringMatching(/^n{300}/) });
});
