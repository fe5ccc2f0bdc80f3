import { expect, test } from '@jest/globals';
import { parseArguments } from '#contract/arguments';
import { parkedOnImport } from '#contract/imports';
import { atOnce } from '#domain/model/steps';
import { TestQueue } from '#domain/testing/test-queue';
import { OutcomeUnknown, StoreUnavailable } from '#store/port';
import { Call } from '../calls/call.js';
import { finishInParts, importInParts } from './import-issues.js';

const issues = [200, 200, 600, 0].map((comments, key) => ({
  ...{ key: `${key}`, id: `${key}`, title: 'Work', status: 'todo', priority: 'low', work: true },
  comments: Array(comments).fill({ body: 'More' }),
}));
const args = parseArguments('import_issues', { importId: 'one', format: 'test', issues });

test('a large request is committed in parts, each with its own receipt, and no issue is cut in two', async () => {
  const queue = new TestQueue();
  const commits = [];
  const inProject = async ({ context }, decide) => {
    const start = queue.log.length;
    const answer = queue.commit(() => atOnce(decide(queue.person.context)));
    commits.push([context.idempotencyKey, queue.log.length - start]);
    return answer;
  };
  const result = await importInParts({ inProject }, new Call('import_issues', args, { idempotencyKey: 'key' }));
  expect(result).toEqual({ created: 4, existing: 0, warnings: [] });
  expect(commits).toEqual([
    ['key', 402],
    ['key part 1', 601],
    ['key part 2', 1],
  ]);
});

test('many issues are freed in parts, and only the last part has the receipt', async () => {
  const queue = new TestQueue();
  const job = { importId: 'one', format: 'test' };
  const row = (_, key) => ({ key: `${key}`, id: `${key}`, title: 'Work', status: 'todo', priority: 'low', work: true });
  const issues = Array.from({ length: 501 }, row);
  const parked = issues.map((one) => ({ ...one, status: 'blocked', note: `${parkedOnImport} it is deferred.` }));
  for (const rows of [parked, issues]) queue.person.call('import_issues', { ...job, issues: rows });
  const commits = [];
  const inProject = async ({ context }, decide) => {
    const start = queue.log.length;
    const answer = queue.commit(() => decide(queue.person.context));
    commits.push([context.idempotencyKey, queue.log.length - start]);
    return answer;
  };
  const call = new Call('import_finish', { importId: 'one' }, { idempotencyKey: 'key' });
  expect(await finishInParts({ inProject }, call)).toEqual({ released: 501 });
  expect(commits).toEqual([
    [undefined, 500],
    [undefined, 1],
    ['key', 1],
  ]);
});

test.each([
  [0, StoreUnavailable],
  [1, OutcomeUnknown],
])('an outage after %i parts says that nothing was stored only if that is so', async (parts, failure) => {
  const inProject = async () =>
    parts-- > 0 ? { created: 2, existing: 0, warnings: [] } : Promise.reject(new StoreUnavailable('The store is away'));
  await expect(importInParts({ inProject }, new Call('import_issues', args, {}))).rejects.toBeInstanceOf(failure);
});
