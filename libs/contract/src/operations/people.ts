import { z } from 'zod';
import { name } from '../fields.js';
import { command, query } from '../operation.js';
import type { MemberInfo } from '../results.js';
import { type Role, roles } from '../vocabulary.js';

export interface InvitationInfo {
  name: string;
  role: Role;
  invitedBy: string;
  expiresAt: string;
  /** It is for someone who is a member already, to sign in again. */
  again?: true;
}

export interface LoginInfo {
  machine: string | null;
  expiresAt: string;
}

const keyHash = z.string().regex(/^[0-9a-f]{64}$/, 'must be the SHA-256 of the new key, in hex');
const userCode = z.string().max(40).describe('As the device shows it');

export const peopleOperations = {
  invite_member: command<InvitationInfo & { invitation: string; path: string }>()({
    description:
      'Makes a one-time invitation, and the path of its link, which are shown this once. It replaces an earlier one for that name.',
    input: {
      name,
      role: z.enum(roles).default('member'),
      again: z.boolean().optional().describe('Let a member sign in again, in the role that they have'),
    },
    memberArguments: ['again'],
    access: 'owner',
    project: 'none',
  }),
  list_invitations: query<{ invitations: InvitationInfo[] }>()({
    description: 'The invitations that can still be used.',
    input: {},
    access: 'personReader',
    project: 'none',
  }),
  revoke_invitation: command<InvitationInfo>()({
    description: 'Withdraws an invitation.',
    input: { name },
    access: 'owner',
    project: 'none',
  }),
  start_login: command<{ userCode: string; verificationPath: string; expiresAt: string; intervalSeconds: number }>()({
    description: 'Asks for a key that a device made to become a person key. The key itself never leaves the device.',
    input: { keyHash, machine: name.optional() },
    access: 'anyone',
    project: 'none',
  }),
  poll_login: query<{ state: 'pending' | 'approved' | 'denied' | 'expired' }>()({
    description: "Whether a device's login was approved.",
    input: { keyHash },
    access: 'anyone',
    project: 'none',
  }),
  describe_login: query<LoginInfo>()({
    description: 'The device that shows this code.',
    input: { userCode },
    access: 'personReader',
    project: 'none',
  }),
  approve_login: command<LoginInfo & { state: 'approved' | 'denied'; member: string }>()({
    description: 'Lets the device that shows this code act as you, or with `deny` turns it away.',
    input: { userCode, deny: z.boolean().default(false) },
    access: 'personReader',
    project: 'none',
  }),
  accept_invitation: command<{ member: MemberInfo }>()({
    description: 'Makes the invited person a member, and lets the device that shows this code act as them.',
    input: { invitation: name, userCode },
    access: 'anyone',
    project: 'none',
  }),
};
