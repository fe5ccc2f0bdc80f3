import { expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';

const noDependency = 'starts from nothing';
const planned = (ref, fields = {}) => ({ ref, title: `Build ${ref}`, ...fields });

function withOneIssue() {
  const queue = new TestQueue();
  const webhooks = queue.file({ title: 'Retry failed webhook deliveries' });
  const agent = queue.agent('a');
  return { queue, webhooks, agent, refusal: (issues, args) => agent.refusal('save_plan', { issues, ...args }) };
}

test('refs may be named before they are defined, beside identifiers', () => {
  const { queue, webhooks, agent } = withOneIssue();
  const { issues } = agent.call('save_plan', {
    issues: [
      planned('task-2', { parent: 'epic', blockedBy: ['task-1 ', webhooks.toLowerCase()], labels: ['a', 'a'] }),
      planned('task-1', { parent: 'epic', blockedBy: [], priority: 'High', touches: './src' }),
      planned(' epic'),
    ],
  });
  expect(issues).toEqual([
    { ref: 'task-2', identifier: 'ACME-2' },
    { ref: 'task-1', identifier: 'ACME-3' },
    { ref: 'epic', identifier: 'ACME-4' },
  ]);
  expect(queue.issue('ACME-2')).toMatchObject({ parent: 'ACME-4', blockedBy: [webhooks, 'ACME-3'], labels: ['a'] });
  expect(queue.issue('ACME-3')).toMatchObject({ priority: 'high', touches: ['src'] });
  expect(agent.offers()).toEqual(['ACME-3', webhooks]);
});

const chainOfParents = Array.from({ length: 66 }, (_, level) =>
  planned(`level${level}`, level > 0 && { parent: `level${level - 1}` }),
);

test.each([
  ['a ref used twice', [planned('a'), planned('a')], 'INVALID', 'a'],
  ['a ref like an identifier', [planned('acme-7')], 'INVALID', 'acme-7'],
  ['an unknown ref', [planned('a'), planned('b', { parent: 'c' })], 'INVALID', 'b'],
  ['a guessed identifier', [planned('a'), planned('b', { blockedBy: ['ACME-2'] })], 'NOT_FOUND', 'b'],
  ['its own blocker', [planned('a', { blockedBy: ['a'] })], 'CYCLE', 'a'],
  ['its own parent', [planned('a', { parent: 'a' })], 'CYCLE', 'a'],
  ['a child that waits for its parent', [planned('a', { parent: 'b', blockedBy: ['b'] }), planned('b')], 'CYCLE', 'a'],
  ['an unknown member', [planned('a'), planned('b', { assignee: 'nobody' })], 'INVALID', 'b'],
  ['an absolute path', [planned('a', { touches: ['/etc'] })], 'INVALID', 'a'],
  ['a missing title', [planned('a'), { ref: 'b' }], 'INVALID', 'b'],
  ['a long title', [planned('a'), planned('b', { title: 'x'.repeat(501) })], 'TOO_LARGE', 'b'],
  ['too many levels', chainOfParents, 'TOO_LARGE', 'level65'],
  ['too many links', ['a', 'b'].map((ref) => planned(ref, { blockedBy: Array(6000).fill('c') })), 'TOO_LARGE', 'b'],
])('%s is refused by its ref, and nothing is filed', (_, issues, code, ref) => {
  const { queue, refusal } = withOneIssue();
  expect(refusal(issues, { noDependency })).toMatchObject({ code, ref, message: expect.stringContaining(`"${ref}"`) });
  expect(queue.file()).toBe('ACME-2');
});

test('a cycle is told in refs, since its identifiers were never given out', () => {
  const { webhooks, refusal } = withOneIssue();
  const cycle = refusal([
    planned('a', { parent: webhooks, blockedBy: ['b'] }),
    planned('b', { blockedBy: [webhooks] }),
  ]);
  expect(cycle).toMatchObject({ code: 'CYCLE', path: ['b', webhooks, 'a', 'b'] });
  expect(cycle.message).toContain(`"b" -> ${webhooks} -> "a" -> "b"`);
});

test('a plan holds 1 to 100 issues, and its own are no look-alikes of each other', () => {
  const { refusal } = withOneIssue();
  const same = (length) => Array.from({ length }, (_, index) => planned(`r${index}`, { title: 'Port one module' }));
  expect([0, 101].map((length) => refusal(same(length), { noDependency }).code)).toEqual(['INVALID', 'TOO_LARGE']);
  expect(refusal(same(100), { noDependency })).toBeUndefined();
});

test('an agent says once what the whole plan depends on, and links inside it do not say that', () => {
  const { queue, webhooks, refusal } = withOneIssue();
  const issues = [planned('history', { title: 'Show webhook history' }), planned('b', { blockedBy: ['history'] })];
  expect(refusal(issues)).toMatchObject({ code: 'DEPENDENCY_REQUIRED', suggestions: [{ identifier: webhooks }] });
  expect(queue.person.refusal('save_plan', { issues })).toBeUndefined();
  expect(refusal([planned('north'), planned('south', { blockedBy: [webhooks] })])).toBeUndefined();
  expect(refusal([planned('east'), planned('west', { noDependency })])).toBeUndefined();
});

test('a look-alike of an open issue names its ref, and passes once it is reviewed', () => {
  const { webhooks, refusal } = withOneIssue();
  const issues = [planned('a'), planned('again', { title: 'Retry failed webhook deliveries' })];
  expect(refusal(issues, { noDependency })).toMatchObject({
    code: 'DUPLICATE_CHECK_REQUIRED',
    similar: [{ identifier: webhooks, ref: 'again' }],
  });
  expect(refusal(issues, { noDependency, reviewedSimilar: [webhooks] })).toBeUndefined();
});

test('a plan that mentions the issue in hand passes, and the issue that mentions it is linked', () => {
  const { webhooks, agent, refusal } = withOneIssue();
  agent.claim(webhooks);
  expect(refusal([planned('a'), planned('b', { body: `Seen in ${webhooks}.` })])).toBeUndefined();
  expect(agent.call('get_issue', { identifier: webhooks }).relations).toMatchObject([
    { type: 'related', identifier: 'ACME-3' },
  ]);
});
