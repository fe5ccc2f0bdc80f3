import type { Arguments } from '#contract/operations';
import type { InvitationInfo } from '#contract/operations/people';
import { quoted, Refusal } from '#contract/refusal';
import { actorOf } from '../model/caller.js';
import { iso, secondsAfter } from '../model/time.js';
import { type DirectoryContext, newMemberName } from './administration.js';
import type { Directory } from './directory.js';
import type { Invitation } from './events.js';
import { secondMemberWarning } from './second-member.js';

const invitationSeconds = 7 * 24 * 60 * 60;

export function inviteMember(
  { directory, caller }: DirectoryContext,
  args: Arguments<'invite_member'>,
  codeHash: string,
): InvitationInfo & { warnings?: string[] } {
  const name = newMemberName(directory, args.name);
  const data = { name, role: args.role, codeHash, expiresAt: iso(secondsAfter(directory.now, invitationSeconds)) };
  directory.record('members', { type: 'MemberInvited', data }, actorOf(caller));
  return {
    ...infoOf(directory.invitations.get(name.toLowerCase())!),
    ...secondMemberWarning(directory, name, args.role),
  };
}

/** An invitation is worth only as much as its sender still is: it ends when they stop being an owner. */
export function usableInvitations(directory: Directory): Invitation[] {
  return [...directory.invitations.values()].filter(
    ({ expiresAt, invitedBy }) =>
      Date.parse(expiresAt) > directory.now && directory.member(invitedBy)?.role === 'owner',
  );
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

function infoOf({ codeHash, ...info }: Invitation): InvitationInfo {
  return info;
}
