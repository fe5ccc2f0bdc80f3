import { expect, test } from '@jest/globals';
import { parseArguments } from '#contract/arguments';
import { atOnce } from '#domain/model/steps';
import { TestQueue } from '#domain/testing/test-queue';
import { Call } from '../calls/call.js';
import { importInParts } from './import-issues.js';

test('a large request is committed in parts, each with its own receipt, and no issue is cut in two', async () => {
  const queue = new TestQueue();
  const commits = [];
  const inProject = async ({ context }, decide) => {
    const start = queue.log.length;
    const answer = queue.commit(() => atOnce(decide(queue.person.context)));
    commits.push([context.idempotencyKey, queue.log.length - start]);
    return answer;
  };
  const issues = [200, 200, 600, 0].map((comments, key) => ({
    ...{ key: `${key}`, id: `${key}`, title: 'Work', status: 'todo', priority: 'low', work: true },
    comments: Array(comments).fill({ body: 'More' }),
  }));
  const args = parseArguments('import_issues', { importId: 'one', format: 'test', issues });
  const result = await importInParts({ inProject }, new Call('import_issues', args, { idempotencyKey: 'key' }));
  expect(result).toEqual({ created: 4, existing: 0, warnings: [] });
  expect(commits).toEqual([
    ['key', 402],
    ['key part 1', 601],
    ['key part 2', 1],
  ]);
});
