import { expect, test } from '@jest/globals';
import { issueOwnerKey, removeMember, revokeKey, setMemberRole } from './administration.js';
import { join, keyBehind, signInWithKey } from './dash-passes.js';
import { Directory } from './directory.js';
import { inviteMember, requireInvitation } from './invitations.js';
import { acceptInvitation, startLogin } from './logins.js';

function withTeammate() {
  const directory = new Directory();
  issueOwnerKey(directory, { id: 'key_owner', keyHash: 'owner' }, undefined);
  const context = { directory, caller: { member: 'owner', role: 'owner', keyId: 'key_owner', session: 'key_owner' } };
  const joinWith = (code) =>
    join(directory, code, { id: `key_${code}`, keyHash: `key of ${code}` }, `session of ${code}`);
  inviteMember(context, { name: 'mate', role: 'auditor' }, 'first');
  joinWith('first');
  const memberOf = (session) => keyBehind(directory, 'session', session, directory.now)?.member;
  const inviteAgain = (code) => inviteMember(context, { name: 'Mate', role: 'member', again: true }, code);
  return { directory, context, joinWith, memberOf, inviteAgain };
}

test('an invitation signs one browser in, and its key signs in again until it is revoked', () => {
  const { directory, context, joinWith, memberOf } = withTeammate();
  expect([memberOf('session of first'), directory.member('mate').role]).toEqual(['mate', 'auditor']);
  expect(() => joinWith('first')).toThrow('wrong, used or expired');
  signInWithKey(directory, 'key of first', 'phone');
  expect(memberOf('phone')).toBe('mate');
  expect(() => signInWithKey(directory, 'a guess', 'other')).toThrow('is wrong');
  revokeKey(context, { id: 'key_first' });
  expect(memberOf('phone')).toBeUndefined();
  expect(() => signInWithKey(directory, 'key of first', 'other')).toThrow('revoked');
});

test('an invitation to sign in again works once, in a browser or a terminal, and leaves the role', () => {
  const { directory, context, joinWith, memberOf, inviteAgain } = withTeammate();
  expect(inviteAgain('second')).toMatchObject({ name: 'mate', role: 'auditor', again: true });
  joinWith('second');
  expect([memberOf('session of second'), directory.member('mate').role]).toEqual(['mate', 'auditor']);
  expect(() => joinWith('second')).toThrow('used');

  inviteAgain('third');
  startLogin(directory, { id: 'key_laptop', keyHash: 'laptop' }, 'code', null);
  expect(acceptInvitation(directory, 'third', 'code').member.name).toBe('mate');
  expect(() => joinWith('third')).toThrow('used');
  expect(() => inviteMember(context, { name: 'stranger', again: true }, 'fourth')).toThrow('not a member');
});

test.each([
  ['removal', (context) => removeMember(context, { name: 'mate' })],
  ['a change of role', (context) => setMemberRole(context, { name: 'mate', role: 'owner' })],
])('%s ends an invitation to sign in again', (_, change) => {
  const { directory, context, inviteAgain } = withTeammate();
  inviteAgain('second');
  change(context);
  expect(() => requireInvitation(directory, 'second')).toThrow('wrong, used or expired');
});
