import { expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';

function withOpenIssues(settings = {}) {
  const queue = new TestQueue(settings);
  const [webhooks] = ['Retry failed webhook deliveries', 'Add a dark theme', 'Rotate the signing keys'].map((title) =>
    queue.file({ title }),
  );
  const agent = queue.agent('a');
  return {
    queue,
    webhooks,
    agent,
    file: (fields) => agent.refusal('save_issue', { noDependency: 'stands alone', ...fields }),
  };
}

test('an agent must say what a new issue depends on, and gets suggestions', () => {
  const { webhooks, agent, file } = withOpenIssues();
  agent.claim('ACME-2');
  const refusal = file({ title: 'Show webhook history', noDependency: null, blockedBy: [] });
  expect([refusal.code, refusal.suggestions.map(({ identifier }) => identifier)]).toEqual([
    'DEPENDENCY_REQUIRED',
    ['ACME-2', webhooks],
  ]);
  expect(file({ title: 'Show webhook history', noDependency: null, blockedBy: [webhooks] })).toBeUndefined();
});

test('a look-alike is stopped until the agent has named what it looks like', () => {
  const { webhooks, file } = withOpenIssues();
  const title = 'Webhook delivery should be retried when it fails';
  expect(file({ title })).toMatchObject({ code: 'DUPLICATE_CHECK_REQUIRED', similar: [{ identifier: webhooks }] });
  expect(file({ title, reviewedSimilar: ['ACME-2'] }).code).toBe('DUPLICATE_CHECK_REQUIRED');
  expect(file({ title, reviewedSimilar: [webhooks.toLowerCase()] })).toBeUndefined();
});

test('a mentioned issue must be linked or reviewed', () => {
  const { file } = withOpenIssues();
  const fields = { title: 'Document it', body: 'Follows from acme-3.' };
  expect(file(fields).similar).toMatchObject([{ identifier: 'ACME-3' }]);
  expect(file({ ...fields, blockedBy: ['ACME-3'] })).toBeUndefined();
});

test('closed issues, people and duplicateCheck=false meet no gate', () => {
  const { queue, file } = withOpenIssues();
  queue.person.save('ACME-2', { status: 'done' });
  expect(file({ title: 'Add a dark theme' })).toBeUndefined();
  expect(queue.person.refusal('save_issue', { title: 'Add a dark theme' })).toBeUndefined();
  expect(withOpenIssues({ duplicateCheck: false }).file({ title: 'Add a dark theme' })).toBeUndefined();
});

test('titles that differ only by a number are no look-alikes, and a script without spaces has them too', () => {
  const { file } = withOpenIssues();
  expect([1, 2, 3].map((number) => file({ title: `Task ${number}` }))).toEqual([undefined, undefined, undefined]);
  expect(file({ title: 'ログイン画面の表示崩れを直す' })).toBeUndefined();
  expect(file({ title: 'ログイン画面の表示崩れ' }).code).toBe('DUPLICATE_CHECK_REQUIRED');
});

test.each([true, false])(
  'a mention of the issue in hand passes, and links it (duplicateCheck=%s)',
  (duplicateCheck) => {
    const { queue, agent, file } = withOpenIssues({ duplicateCheck });
    const found = { title: 'Fix the contrast', body: 'Found in acme-2.', noDependency: null };
    queue.agent('b').claim('ACME-3');
    expect(file(found).code).toBe('DEPENDENCY_REQUIRED');
    agent.claim('ACME-2');
    expect(file({ ...found, body: 'Found in ACME-3.' }).code).toBe('DEPENDENCY_REQUIRED');
    expect(file(found)).toBeUndefined();
    expect(file({ title: 'After ACME-2, ship it', blockedBy: ['ACME-2'] })).toBeUndefined();
    expect(agent.call('get_issue', { identifier: 'ACME-2' }).relations).toMatchObject([
      { type: 'blocks', identifier: 'ACME-5' },
      { type: 'related', identifier: 'ACME-4' },
    ]);
  },
);

test('a mention of the issue in hand excuses no other look-alike', () => {
  const { webhooks, agent, file } = withOpenIssues();
  agent.claim('ACME-2');
  const refusal = file({ title: 'Retry failed webhook deliveries', body: 'Found in ACME-2.', noDependency: null });
  expect(refusal.similar).toMatchObject([{ identifier: webhooks }]);
});
