import { expect, test } from '@jest/globals';
import { addMember, issueOwnerKey, removeMember, setMemberRole } from './administration.js';
import { Directory } from './directory.js';
import { inviteMember } from './invitations.js';
import { acceptInvitation, approveLogin, loginState, startLogin } from './logins.js';

function installation() {
  const directory = new Directory();
  issueOwnerKey(directory, { id: 'key_owner', keyHash: 'owner' }, undefined);
  const context = { directory, caller: { member: 'owner', role: 'owner', keyId: 'key_owner', session: 'key_owner' } };
  const device = (name) => startLogin(directory, { id: `key_${name}`, keyHash: name }, `code-${name}`, 'laptop');
  return { directory, context, device, pass: (seconds) => directory.advanceTo(directory.now + seconds * 1000) };
}

test('the last owner can be neither removed nor demoted', () => {
  const { directory, context } = installation();
  expect(() => removeMember(context, { name: 'Owner' })).toThrow(/last owner/);
  expect(() => setMemberRole(context, { name: 'owner', role: 'auditor' })).toThrow(/last owner/);
  addMember(directory, context.caller, { name: 'successor', role: 'owner' });
  removeMember(context, { name: 'owner' });
  expect(directory.keys.get('key_owner').revokedAt).not.toBeNull();
});

test('a login code works once, and for ten minutes', () => {
  const { directory, context, device, pass } = installation();
  ['approved', 'denied', 'late'].forEach(device);
  pass(599);
  approveLogin(context, 'code-approved', false);
  approveLogin(context, 'code-denied', true);
  for (const used of ['code-approved', 'code-denied'])
    expect(() => approveLogin(context, used, false)).toThrow(/wrong, used or expired/);
  pass(1);
  expect(() => approveLogin(context, 'code-late', false)).toThrow(/wrong, used or expired/);
  expect(['approved', 'denied', 'late'].map((hash) => loginState(directory, hash).state)).toEqual([
    'approved',
    'denied',
    'expired',
  ]);
});

test.each([
  ['was used', ({ directory, device }) => (device('first'), acceptInvitation(directory, 'invitation', 'code-first'))],
  ['is a week old', ({ pass }) => pass(7 * 86_400)],
  [
    'comes from a former owner',
    ({ directory, context }) => (
      addMember(directory, context.caller, { name: 'successor', role: 'owner' }),
      removeMember(context, { name: 'owner' })
    ),
  ],
])('an invitation that %s admits nobody', (_, spoil) => {
  const site = installation();
  inviteMember(site.context, { name: 'newcomer', role: 'member' }, 'invitation');
  spoil(site);
  site.device('second');
  expect(() => acceptInvitation(site.directory, 'invitation', 'code-second')).toThrow(
    /invitation is wrong, used or expired/,
  );
});
