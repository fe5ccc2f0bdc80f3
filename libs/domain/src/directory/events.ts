import type { InvitationInfo, LoginInfo } from '#contract/operations/people';
import type { KeyKind, Role } from '#contract/vocabulary';
import { clockEvents } from '../clock/events.js';
import { type EventsOf, eventType } from '../model/events.js';
import type { Instant } from '../model/time.js';

export interface Made {
  /** When it was made, or last moved by a jump of the clock. */
  madeAt: Instant;
}

export interface Invitation extends InvitationInfo, Made {
  codeHash: string;
}

/** A device that asks for the key with this hash to become a person key. */
export interface Login extends LoginInfo {
  id: string;
  keyHash: string;
  codeHash: string;
  denied?: true;
}

type NewKey = {
  id: string;
  keyHash: string;
  member: string;
  kind: KeyKind;
  project: string | null;
  name: string | null;
};

export const directoryEvents = {
  ProjectCreated: eventType<{ prefix: string }>({ version: 1, words: ({ prefix }) => `created the project ${prefix}` }),
  MemberAdded: eventType<{ name: string; role: Role }>({
    version: 1,
    words: ({ name, role }) => `added ${name} as ${role}`,
  }),
  MemberRoleChanged: eventType<{ name: string; role: Role }>({
    version: 1,
    words: ({ name, role }) => `changed the role of ${name} to ${role}`,
  }),
  MemberRemoved: eventType<{ name: string }>({ version: 1, words: ({ name }) => `removed ${name}` }),
  MemberInvited: eventType<Omit<Invitation, 'invitedBy' | 'madeAt'>>({
    version: 1,
    secrets: ['codeHash'],
    words: ({ name, role, again }) => `invited ${name} ${again ? 'to sign in again' : `as ${role}`}`,
  }),
  InvitationRevoked: eventType<{ name: string }>({
    version: 1,
    words: ({ name }) => `revoked the invitation of ${name}`,
  }),
  KeyCreated: eventType<NewKey>({
    version: 1,
    secrets: ['keyHash'],
    words: ({ kind, id, member, project }) =>
      `created the ${kind} key ${id} for ${member}${project ? ` in ${project}` : ''}`,
  }),
  KeyRevoked: eventType<{ id: string }>({ version: 1, words: ({ id }) => `revoked the key ${id}` }),
  LoginRequested: eventType<Login>({
    version: 1,
    secrets: ['keyHash', 'codeHash'],
    words: ({ machine }) => `was asked for a login${machine ? ` from ${machine}` : ''}`,
  }),
  LoginDenied: eventType<{ keyHash: string }>({ version: 1, secrets: ['keyHash'], words: () => 'denied a login' }),
  DashLinkCreated: eventType<{ secretHash: string; expiresAt: string }>({
    version: 1,
    secrets: ['secretHash'],
    words: ({ expiresAt }) => `made a link to the Dash, good until ${expiresAt}`,
  }),
  DashSignedIn: eventType<{ linkHash: string; secretHash: string; expiresAt: string }>({
    version: 1,
    secrets: ['linkHash', 'secretHash'],
    words: ({ expiresAt }) => `signed in to the Dash, until ${expiresAt}`,
  }),
  DashSignedOut: eventType<{ secretHash: string }>({
    version: 1,
    secrets: ['secretHash'],
    words: () => 'signed out of the Dash',
  }),
  ...clockEvents,
};

export type DirectoryEvent = EventsOf<typeof directoryEvents>;
