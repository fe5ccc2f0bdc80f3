import { expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';

test('labels are added to and removed from those that the issue has by then', () => {
  const queue = new TestQueue();
  const identifier = queue.file({ labels: ['api'], addLabels: ['bug'] });
  const labelsAfter = (change) => queue.person.save(identifier, change).issue.summary.labels;
  expect(labelsAfter({ addLabels: ['web', 'api'] })).toEqual(['api', 'bug', 'web']);
  expect(labelsAfter({ addLabels: 'ui', removeLabels: ['bug', 'absent'] })).toEqual(['api', 'web', 'ui']);
  expect(labelsAfter({ clear: ['labels'], addLabels: ['only'] })).toEqual(['only']);

  const { revision } = queue.issue(identifier);
  labelsAfter({ addLabels: ['only'] });
  expect(queue.issue(identifier).revision).toBe(revision);
});

test.each([
  [{ addLabels: ['a'], removeLabels: ['a'] }, 'INVALID'],
  [{ addLabels: ['one more'] }, 'TOO_LARGE'],
  [{ addLabels: ['one more'], removeLabels: ['0'] }, undefined],
])('with 100 labels, %j gives %s', (change, code) => {
  const queue = new TestQueue();
  const identifier = queue.file({ labels: Array.from({ length: 100 }, (_, index) => `${index}`) });
  expect(queue.person.refusal('save_issue', { identifier, ...change })?.code).toBe(code);
});
