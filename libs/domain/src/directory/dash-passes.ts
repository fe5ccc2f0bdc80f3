import { Refusal } from '#contract/refusal';
import type { Actor, KeyInfo } from '#contract/results';
import { actorOf } from '../model/caller.js';
import { type Instant, iso, secondsAfter } from '../model/time.js';
import { type DirectoryContext, type MintedKey, recordKey } from './administration.js';
import type { DashPass, Directory } from './directory.js';
import { inviteeOf, redeem, requireInvitation } from './invitations.js';

export const linkSeconds = 600;
export const sessionSeconds = 7 * 24 * 3600;

const stream = 'dash';

export function createDashLink({ directory, caller }: DirectoryContext, secretHash: string): { expiresAt: string } {
  const expiresAt = iso(secondsAfter(directory.now, linkSeconds));
  directory.record(stream, { type: 'DashLinkCreated', data: { secretHash, expiresAt } }, actorOf(caller));
  return { expiresAt };
}

/** Uses a link up, and starts a session for the key that made it. */
export function signIn(directory: Directory, linkHash: string, secretHash: string): void {
  const key = keyBehind(directory, 'link', linkHash, directory.now);
  if (!key) {
    throw new Refusal('UNAUTHORIZED', 'This link was used already, or has expired. Run `dibs dash` for a new one.');
  }
  startSession(directory, key, linkHash, secretHash);
}

/** Uses an invitation up, gives its holder a sign-in key, and starts a session for that. */
export function join(directory: Directory, invitationHash: string, minted: MintedKey, secretHash: string): void {
  const invitation = requireInvitation(directory, invitationHash);
  const member = redeem(directory, invitation).member.name;
  const facts = { member, kind: 'person', project: null, name: 'sign-in key' } as const;
  startSession(directory, recordKey(directory, inviteeOf(invitation), minted, facts), invitationHash, secretHash);
}

export function signInWithKey(directory: Directory, keyHash: string, secretHash: string): void {
  const key = directory.keyWithHash(keyHash);
  if (key?.kind !== 'person' || key.revokedAt !== null)
    throw new Refusal(
      'UNAUTHORIZED',
      'That sign-in key is wrong, or was revoked. Check it, or ask an owner for a new link.',
    );
  startSession(directory, key, keyHash, secretHash);
}

/** `linkHash` is that of whatever let the browser in. */
function startSession(directory: Directory, key: KeyInfo, linkHash: string, secretHash: string): void {
  const expiresAt = iso(secondsAfter(directory.now, sessionSeconds));
  directory.record(stream, { type: 'DashSignedIn', data: { linkHash, secretHash, expiresAt } }, holderOf(key));
}

/** False if there was no such session. */
export function signOut(directory: Directory, secretHash: string): boolean {
  const key = keyBehind(directory, 'session', secretHash, directory.now);
  if (key) directory.record(stream, { type: 'DashSignedOut', data: { secretHash } }, holderOf(key));
  return key !== undefined;
}

/** The key for which a link or a session stands, as long as both are live. */
export function keyBehind(
  directory: Directory,
  kind: DashPass['kind'],
  secretHash: string,
  now: Instant,
): KeyInfo | undefined {
  const pass = directory.dashPasses.get(secretHash);
  const key = pass?.kind === kind && now < pass.expiresAt ? directory.keys.get(pass.keyId) : undefined;
  return key?.revokedAt === null ? key : undefined;
}

function holderOf({ member, id }: KeyInfo): Actor {
  return { member, keyId: id, session: id };
}
