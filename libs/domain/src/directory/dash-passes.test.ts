import { expect, test } from '@jest/globals';
import { issueOwnerKey, revokeKey } from './administration.js';
import { createDashLink, keyBehind, linkSeconds, sessionSeconds, signIn } from './dash-passes.js';
import { Directory } from './directory.js';

function withLink() {
  const directory = new Directory();
  const { id: keyId } = issueOwnerKey(directory, { id: 'key_1', keyHash: 'key' }, undefined);
  const context = {
    directory,
    caller: { member: 'owner', role: 'owner', keyId, kind: 'person', session: keyId, agent: {} },
  };
  createDashLink(context, 'link');
  return { directory, context, isSignedIn: (hash, at = directory.now) => !!keyBehind(directory, 'session', hash, at) };
}

test('a link signs in once, and neither a link nor a session serves as the other', () => {
  const { directory, isSignedIn } = withLink();
  expect(isSignedIn('link')).toBe(false);
  signIn(directory, 'link', 'session');
  expect(isSignedIn('session')).toBe(true);
  expect(() => signIn(directory, 'link', 'second')).toThrow('used already');
  expect(() => signIn(directory, 'session', 'second')).toThrow('used already');
});

test('a link and a session expire, and are then forgotten', () => {
  const { directory, context, isSignedIn } = withLink();
  createDashLink(context, 'late');
  signIn(directory, 'link', 'session');
  directory.advanceTo(1000 * linkSeconds);
  expect(() => signIn(directory, 'late', 'second')).toThrow('expired');
  expect([-1, 0].map((ms) => isSignedIn('session', 1000 * sessionSeconds + ms))).toEqual([true, false]);

  directory.advanceTo(1000 * sessionSeconds);
  createDashLink(context, 'fresh');
  expect([...directory.dashPasses.keys()]).toEqual(['fresh']);
});

test('revoking a key ends its links and sessions', () => {
  const { directory, context, isSignedIn } = withLink();
  createDashLink(context, 'unused');
  signIn(directory, 'link', 'session');
  revokeKey(context, { id: 'key_1' });
  expect(isSignedIn('session')).toBe(false);
  expect(() => signIn(directory, 'unused', 'second')).toThrow('dibs dash');
});
