import { spawnSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { branchOf } from '../model/branch.js';
import { TestQueue } from '../testing/test-queue.js';

test('absent, null and empty values change nothing, and only clear empties a field', () => {
  const queue = new TestQueue();
  const other = queue.file();
  const filled = { labels: ['api'], assignee: 'owner', parent: queue.file(), touches: ['src'], blockedBy: [other] };
  const identifier = queue.file({ ...filled, dueAt: '2027-03-01' });
  const before = queue.issue(identifier);
  queue.person.save(identifier, {
    title: '',
    labels: [],
    assignee: null,
    parent: '',
    touches: '[]',
    dueAt: null,
    blockedBy: [],
  });
  expect(queue.issue(identifier)).toEqual({ ...before, ...filled, dueAt: '2027-03-01T00:00:00.000Z' });
  queue.person.save(identifier, { clear: [...Object.keys(filled), 'dueAt'] });
  expect(queue.issue(identifier)).toMatchObject({
    labels: [],
    assignee: null,
    parent: null,
    touches: [],
    blockedBy: [],
    dueAt: null,
  });
});

test('a save that is refused halfway leaves nothing behind', () => {
  const queue = new TestQueue();
  const parent = queue.file();
  expect(queue.person.refusal('save_issue', { title: 'New', parent, blockedBy: [parent] }).code).toBe('CYCLE');
  expect(queue.person.refusal('save_issue', { identifier: parent, title: 'Renamed', status: 'blocked' }).code).toBe(
    'INVALID',
  );
  expect([queue.issue(parent).title, queue.person.offers(), queue.file()]).toEqual(['Some work', [parent], 'ACME-2']);
});

test('expectedRevision conflicts with an edit, but not with a heartbeat', () => {
  const queue = new TestQueue();
  const [identifier, agent] = [queue.file(), queue.agent('a')];
  agent.claim(identifier);
  const expectedRevision = queue.issue(identifier).revision;
  agent.call('heartbeat');
  expect(queue.person.refusal('save_issue', { identifier, title: 'First', expectedRevision })).toBeUndefined();
  expect(queue.person.refusal('save_issue', { identifier, title: 'Second', expectedRevision }).code).toBe('CONFLICT');
});

test('reopening a blocker makes its dependents wait again', () => {
  const queue = new TestQueue();
  const blocker = queue.file({ status: 'done' });
  const dependent = queue.file({ blockedBy: [` ${blocker.toLowerCase()} `] });
  expect(queue.person.offers()).toEqual([dependent]);
  queue.person.save(blocker, { status: 'todo' });
  expect(queue.person.offers()).toEqual([blocker]);
});

test('a related link is one link, whichever end names it', () => {
  const queue = new TestQueue();
  const [a, b] = [queue.file(), queue.file()];
  const types = (identifier) => queue.person.call('get_issue', { identifier }).relations.map(({ type }) => type);
  queue.person.call('add_relation', { sourceId: a, targetId: b, type: 'related' });
  queue.person.call('add_relation', { sourceId: b, targetId: a, type: 'related' });
  queue.person.call('add_relation', { sourceId: b, targetId: a, type: 'duplicate' });
  expect([types(a), types(b)]).toEqual([
    ['duplicated_by', 'related'],
    ['duplicate', 'related'],
  ]);
  queue.person.call('remove_relation', { sourceId: b, targetId: a, type: 'related' });
  expect(types(a)).toEqual(['duplicated_by']);
});

test('parents go 64 levels deep and no further', () => {
  const queue = new TestQueue();
  let parent = queue.file();
  for (let level = 0; level < 64; level++) parent = queue.file({ parent });
  expect(queue.person.refusal('save_issue', { title: 'Too deep', parent }).code).toBe('TOO_LARGE');
  expect(queue.person.refusal('save_issue', { identifier: 'ACME-1', parent: queue.file() }).code).toBe('TOO_LARGE');
});

test('an issue takes 10,000 links and no more', () => {
  const queue = new TestQueue();
  const blockers = Array.from({ length: 10_001 }, () => queue.file());
  const identifier = queue.file({ blockedBy: blockers.slice(1) });
  expect(
    queue.person.refusal('add_relation', { sourceId: blockers[0], targetId: identifier, type: 'related' }).code,
  ).toBe('TOO_LARGE');
});

test('the branch is fixed at the first claim', () => {
  const queue = new TestQueue();
  const [identifier, agent] = [queue.file({ title: 'Draft' }), queue.agent('a')];
  queue.person.save(identifier, { title: 'Retry failed webhooks' });
  agent.claim(identifier);
  agent.call('release_issue', { identifier });
  queue.person.save(identifier, { title: 'Something else' });
  expect(agent.call('next_issue').grant.issue.summary.branch).toBe('acme-1/retry-failed-webhooks');
});

test.each([
  'Crème brûlée',
  '日本語だけ',
  '--force ../x.lock @{u} ~^:?*[\\',
  '🙂',
  '\0',
  'x'.repeat(500),
  '$(rm -rf) `id`',
])('the branch for %j is a valid git ref that needs no quoting', (title) => {
  const branch = branchOf({ identifier: 'ACME-1', title, branch: null });
  expect(branch).toMatch(/^acme-1\/[a-z0-9][a-z0-9-]{0,47}$/);
  expect(spawnSync('git', ['check-ref-format', '--branch', branch]).status).toBe(0);
});
