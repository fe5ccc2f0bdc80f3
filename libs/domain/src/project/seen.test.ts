import { expect, test } from '@jest/globals';
import { toolList } from '#contract/mcp/surface';
import { TestQueue } from '../testing/test-queue.js';

function claimed() {
  const queue = new TestQueue();
  const [identifier, author] = [queue.file(), queue.agent('author')];
  author.claim(identifier);
  const look = () => ({ identifier, seenRevision: queue.project.node(identifier).issue.revision });
  const submit = () => author.save(identifier, { status: 'review', handoff: 'PR 12' });
  return { queue, person: queue.person, identifier, author, look, submit };
}

test('a send-back does not reopen what was accepted meanwhile', () => {
  const { person, identifier, look, submit } = claimed();
  submit();
  const seen = look();
  person.save(identifier, { status: 'done' });
  expect(person.refusal('save_issue', { ...seen, status: 'todo', note: 'No' })).toMatchObject({
    code: 'CONFLICT',
    message: expect.stringContaining('it is now done'),
  });
});

test('a later handover is not accepted unseen, though the status is the same', () => {
  const { person, identifier, author, look, submit } = claimed();
  submit();
  const seen = look();
  person.save(identifier, { status: 'todo', note: 'Again' });
  author.claim(identifier);
  submit();
  expect(person.refusal('save_issue', { ...seen, status: 'done' }).code).toBe('CONFLICT');
  expect(person.refusal('claim_issue', seen).code).toBe('CONFLICT');
  expect(person.call('save_issue', { ...look(), status: 'done' }).issue.summary.status).toBe('done');
});

test('a forced release ends the claim that was seen, however busy it is, and no later one', () => {
  const { person, identifier, author, look } = claimed();
  const seen = look();
  author.call('checkpoint', { identifier, note: 'Half way' });
  author.call('save_comment', { identifier, body: 'A remark' });
  author.save(identifier, { addLabels: ['api'] });
  expect(person.call('release_issue', { ...seen, force: true }).issue.status).toBe('todo');
  author.claim(identifier);
  expect(person.refusal('release_issue', { ...seen, force: true }).code).toBe('CONFLICT');
});

test('a revision that the issue never had is refused', () => {
  const { person, identifier } = claimed();
  expect(person.refusal('release_issue', { identifier, seenRevision: 99, force: true }).code).toBe('CONFLICT');
});

test('no tool lists the argument', () => {
  expect(JSON.stringify(toolList)).not.toContain('seenRevision');
});
