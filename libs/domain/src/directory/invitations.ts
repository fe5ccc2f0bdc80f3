import type { Arguments, Result } from '#contract/operations';
import type { InvitationInfo } from '#contract/operations/people';
import { quoted, Refusal } from '#contract/refusal';
import type { Actor } from '#contract/results';
import { actorOf } from '../model/caller.js';
import { iso, secondsAfter } from '../model/time.js';
import { addMember, type DirectoryContext, newMemberName, requireMember } from './administration.js';
import type { Directory } from './directory.js';
import type { Invitation } from './events.js';
import { secondMemberWarning } from './second-member.js';

const invitationSeconds = 7 * 24 * 60 * 60;

export function inviteMember(
  { directory, caller }: DirectoryContext,
  args: Arguments<'invite_member'>,
  codeHash: string,
): InvitationInfo & { warnings?: string[] } {
  const { name, role } = args.again
    ? requireMember(directory, args.name)
    : { name: newMemberName(directory, args.name), role: args.role };
  const expiresAt = iso(secondsAfter(directory.now, invitationSeconds));
  const data = { name, role, codeHash, expiresAt, ...(args.again && { again: args.again }) };
  directory.record('members', { type: 'MemberInvited', data }, actorOf(caller));
  return {
    ...infoOf(directory.invitations.get(name.toLowerCase())!),
    ...secondMemberWarning(directory, name, role),
  };
}

/** An invitation is worth only as much as its sender still is: it ends when they stop being an owner. */
function usableInvitations(directory: Directory): Invitation[] {
  return [...directory.invitations.values()].filter(
    ({ expiresAt, invitedBy }) =>
      Date.parse(expiresAt) > directory.now && directory.member(invitedBy)?.role === 'owner',
  );
}

export function requireInvitation(directory: Directory, codeHash: string): InvitationInfo {
  const invitation = usableInvitations(directory).find((one) => one.codeHash === codeHash);
  if (invitation) return infoOf(invitation);
  throw new Refusal('NOT_FOUND', 'That invitation is wrong, used or expired. Ask an owner for a new one.');
}

export function inviteeOf({ name }: InvitationInfo): Actor {
  return { member: name, keyId: null, session: null };
}

/** Uses an invitation up. Its holder is a member afterwards. */
export function redeem(directory: Directory, invitation: InvitationInfo): Result<'accept_invitation'> {
  const { name, again } = invitation;
  if (!again) return addMember(directory, inviteeOf(invitation), invitation);
  directory.record('members', { type: 'InvitationRevoked', data: { name } }, inviteeOf(invitation));
  return { member: requireMember(directory, name) };
}

export function listInvitations({ directory }: DirectoryContext): { invitations: InvitationInfo[] } {
  return { invitations: usableInvitations(directory).map(infoOf) };
}

export function revokeInvitation(
  { directory, caller }: DirectoryContext,
  { name }: Arguments<'revoke_invitation'>,
): InvitationInfo {
  const invitation = directory.invitations.get(name.trim().toLowerCase());
  if (!invitation)
    throw Refusal.explaining('NOT_FOUND', `There is no invitation for ${quoted(name)}.`, 'See `dibs member list`.');
  directory.record('members', { type: 'InvitationRevoked', data: { name: invitation.name } }, actorOf(caller));
  return infoOf(invitation);
}

function infoOf({ codeHash, madeAt, ...info }: Invitation): InvitationInfo {
  return info;
}
