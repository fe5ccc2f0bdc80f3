import type { Access } from '#contract/operation';
import { quoted, Refusal } from '#contract/refusal';
import type { Caller } from '../model/caller.js';
import type { Directory } from './directory.js';

type Rights = Pick<Caller, 'role' | 'kind'>;

/** The access policy: all that a key's kind and its member's role decide. */
const policy = {
  administer: ({ kind }) => kind === 'person',
  write: ({ role }) => role !== 'auditor',
  own: ({ role }) => role === 'owner',
  // To see everybody's keys, and the log of members, keys and projects.
  oversee: ({ role }) => role !== 'member',
  // To pass the checks that are there for agents: to force a claim, or to file and close without evidence.
  overrule: ({ kind }) => kind === 'person',
  // To have one's comments given to every later holder of the issue.
  giveFeedback: ({ kind }) => kind === 'person',
  // To end an issue's wait for an answer, with one or without.
  answer: ({ kind }) => kind === 'person',
  land: ({ kind }) => kind !== 'agent',
  syncForge: ({ kind }) => kind !== 'agent',
  runJobs: ({ kind }) => kind === 'runner',
  reopenFinished: ({ kind }) => kind !== 'agent',
} satisfies Record<string, (caller: Rights) => boolean>;

/** Each ends a sentence about what was tried. */
const denials = {
  administer:
    'needs a person key: agent and runner keys administer nothing. Ask your user to do it with the dibs command.',
  write: 'changes something, and an auditor only reads. Ask an owner for another role.',
  land: 'needs a runner key or a person key. Leave that to `dibs land`.',
  syncForge: 'needs a runner key or a person key. Ask your user to run `dibs sync`.',
  own: 'is for owners. Ask one to do it.',
  oversee: 'is for owners and auditors. Ask one of them.',
};

const permissionsOfAccess: Record<Access, (keyof typeof denials)[]> = {
  anyone: [],
  reader: [],
  worker: ['write'],
  personReader: ['administer'],
  person: ['administer', 'write'],
  owner: ['administer', 'write', 'own'],
};

export function may(caller: Rights, permission: keyof typeof policy): boolean {
  return policy[permission](caller);
}

export function requirePermission(caller: Rights, permission: keyof typeof denials, deed: string): void {
  if (may(caller, permission)) return;
  // The deed is often an operation's name, which means nothing to someone who pressed a button.
  throw new Refusal('FORBIDDEN', `${deed} ${denials[permission]}`, { cause: `That ${denials[permission]}` });
}

export function requireAccess(caller: Rights, access: Access, operation: string): void {
  for (const permission of permissionsOfAccess[access]) requirePermission(caller, permission, operation);
}

/** The project that a call is about. To a key, a project that it does not open does not exist. */
export function projectFor(
  directory: Directory,
  keyProject: string | null,
  named: string | undefined,
): string | undefined {
  if (named === undefined) return keyProject ?? undefined;
  const prefix = named.trim().toUpperCase();
  if (directory.projects.has(prefix) && (keyProject ?? prefix) === prefix) return prefix;
  const next =
    keyProject === null
      ? 'See `dibs project list`, or make it with `dibs project create`'
      : `This key opens only ${keyProject}`;
  throw new Refusal('NOT_FOUND', `There is no project ${quoted(named)}. ${next}.`);
}
