import { expect, test } from '@jest/globals';
import { Refusal } from '#contract/refusal';
import { TestQueue } from '../testing/test-queue.js';
import { addMember, issueOwnerKey, setMemberRole } from './administration.js';
import { Directory } from './directory.js';
import { inviteMember } from './invitations.js';

const namesReviewBy = [expect.stringMatching(/owner can no longer accept.*reviewBy=session/)];

test('whatever brings a second member who works names reviewBy', () => {
  const directory = new Directory();
  issueOwnerKey(directory, { id: 'key_owner', keyHash: 'owner' }, undefined);
  const context = { directory, caller: { member: 'owner', role: 'owner', keyId: 'key_owner', session: 'key_owner' } };
  const add = (name, role) => addMember(directory, context.caller, { name, role }).warnings;
  const setRole = (name, role) => setMemberRole(context, { name, role }).warnings;

  expect(inviteMember(context, { name: 'invited', role: 'member' }, 'code').warnings).toEqual(namesReviewBy);
  expect([add('watcher', 'auditor'), setRole('owner', 'owner')]).toEqual([undefined, undefined]);
  expect(setRole('watcher', 'member')).toEqual(namesReviewBy);
  setRole('watcher', 'auditor');
  expect([add('second', 'member'), add('third', 'member')]).toEqual([namesReviewBy, undefined]);
});

test("the owner who can no longer accept their agent's work is told of reviewBy, after the released words", () => {
  const queue = new TestQueue({}, ['owner', 'second']);
  const identifier = queue.file();
  const author = queue.agent('author');
  author.claim(identifier);
  author.save(identifier, { status: 'review', handoff: 'PR 12' });

  const error = queue.person.refusal('save_issue', { identifier, status: 'done' });
  expect(error.message).toContain(
    'You submitted ACME-1, so another member must review it. Call next_issue for other work.',
  );
  for (const words of [error.message, Refusal.fromBody({ error }).messageForPerson])
    expect(words).toContain('reviewBy=session');
  queue.person.call('change_settings', { reviewBy: 'session' });
  expect(queue.person.refusal('save_issue', { identifier, status: 'done' })).toBeUndefined();
});
