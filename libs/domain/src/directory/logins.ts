import type { Result } from '#contract/operations';
import type { LoginInfo } from '#contract/operations/people';
import { Refusal } from '#contract/refusal';
import type { Actor } from '#contract/results';
import { actorOf } from '../model/caller.js';
import { systemActor } from '../model/log-state.js';
import { iso, secondsAfter } from '../model/time.js';
import { type DirectoryContext, type MintedKey, recordKey } from './administration.js';
import type { Directory } from './directory.js';
import type { Login } from './events.js';
import { inviteeOf, redeem, requireInvitation } from './invitations.js';

const loginSeconds = 10 * 60;
/** Anyone can ask, so this bounds what strangers can add to the log. */
const maxPendingLogins = 100;

export function startLogin(
  directory: Directory,
  key: MintedKey,
  codeHash: string,
  machine: string | null,
): { expiresAt: string } {
  if (directory.keyWithHash(key.keyHash) || directory.logins.has(key.keyHash)) {
    throw new Refusal('CONFLICT', 'That key was used before. Run `dibs login` again, which makes a new one.');
  }
  if (pendingLogins(directory).length >= maxPendingLogins) {
    throw new Refusal('OVERLOADED', `${maxPendingLogins} logins are waiting for approval. Try again in ten minutes.`);
  }
  const expiresAt = iso(secondsAfter(directory.now, loginSeconds));
  directory.record('keys', { type: 'LoginRequested', data: { ...key, codeHash, machine, expiresAt } }, systemActor);
  return { expiresAt };
}

export function loginState(directory: Directory, keyHash: string): Result<'poll_login'> {
  if (directory.keyWithHash(keyHash)?.revokedAt === null) return { state: 'approved' };
  const login = directory.logins.get(keyHash);
  if (login?.denied) return { state: 'denied' };
  return { state: login && pendingLogins(directory).includes(login) ? 'pending' : 'expired' };
}

export function describeLogin(directory: Directory, codeHash: string): LoginInfo {
  const { machine, expiresAt } = requireLogin(directory, codeHash);
  return { machine, expiresAt };
}

export function approveLogin(
  { directory, caller }: DirectoryContext,
  codeHash: string,
  deny: boolean,
): Result<'approve_login'> {
  const login = requireLogin(directory, codeHash);
  const info = describeLogin(directory, codeHash);
  if (deny) directory.record('keys', { type: 'LoginDenied', data: { keyHash: login.keyHash } }, actorOf(caller));
  else admitDevice(directory, login, actorOf(caller));
  return { ...info, state: deny ? 'denied' : 'approved', member: caller.member };
}

export function acceptInvitation(
  directory: Directory,
  invitationHash: string,
  codeHash: string,
): Result<'accept_invitation'> {
  const invitation = requireInvitation(directory, invitationHash);
  const login = requireLogin(directory, codeHash);
  const added = redeem(directory, invitation);
  admitDevice(directory, login, inviteeOf(invitation));
  return added;
}

function admitDevice(directory: Directory, { id, keyHash, machine }: Login, actor: Actor): void {
  recordKey(directory, actor, { id, keyHash }, { member: actor.member, kind: 'person', project: null, name: machine });
}

function pendingLogins(directory: Directory): Login[] {
  return [...directory.logins.values()].filter(
    ({ denied, expiresAt }) => !denied && Date.parse(expiresAt) > directory.now,
  );
}

function requireLogin(directory: Directory, codeHash: string): Login {
  const login = pendingLogins(directory).find((one) => one.codeHash === codeHash);
  if (login) return login;
  throw new Refusal(
    'NOT_FOUND',
    'That code is wrong, used or expired. Check it, or run `dibs login` again for a new one.',
  );
}
