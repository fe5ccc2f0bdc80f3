import type { Arguments, Result } from '#contract/operations';
import { quoted, Refusal } from '#contract/refusal';
import type { Actor, KeyInfo, MemberInfo } from '#contract/results';
import { prefixPattern, type Role } from '#contract/vocabulary';
import { actorOf, type Caller } from '../model/caller.js';
import { systemActor } from '../model/log-state.js';
import { may, projectFor } from './access.js';
import type { Directory } from './directory.js';
import { secondMemberWarning } from './second-member.js';

export interface DirectoryContext {
  directory: Directory;
  caller: Caller;
}

/** A new key as the log sees it. */
export interface MintedKey {
  id: string;
  keyHash: string;
}

const firstOwnerName = 'owner';

export function createProject(
  { directory, caller }: DirectoryContext,
  args: Arguments<'create_project'>,
): Result<'create_project'> {
  const prefix = args.prefix.trim().toUpperCase();
  if (!prefixPattern.test(prefix)) {
    throw new Refusal(
      'INVALID',
      `${quoted(args.prefix)} is no prefix. Use 2 to 10 letters or digits, a letter first, like ACME.`,
    );
  }
  if (directory.projects.has(prefix))
    throw new Refusal('CONFLICT', `The project ${prefix} exists. Use it, or pick another prefix.`);
  directory.record('projects', { type: 'ProjectCreated', data: { prefix } }, actorOf(caller));
  return { project: directory.projects.get(prefix)! };
}

export function newMemberName(directory: Directory, sent: string): string {
  const name = sent.trim().normalize('NFC');
  if (
    !/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@+'-]{0,63}$/u.test(name) ||
    ['all', systemActor.member].includes(name.toLowerCase())
  ) {
    throw new Refusal(
      'INVALID',
      `${quoted(sent)} cannot name a member. Use up to 64 letters, digits, spaces and ._@+'- (not "all" or "dibs").`,
    );
  }
  if (directory.member(name)) throw new Refusal('CONFLICT', `${quoted(name)} is already a member. Pick another name.`);
  return name;
}

export function addMember(directory: Directory, actor: Actor, args: Arguments<'add_member'>): Result<'add_member'> {
  const name = newMemberName(directory, args.name);
  const warning = secondMemberWarning(directory, name, args.role);
  directory.record('members', { type: 'MemberAdded', data: { name, role: args.role } }, actor);
  return { member: directory.member(name)!, ...warning };
}

export function setMemberRole(
  { directory, caller }: DirectoryContext,
  args: Arguments<'set_member_role'>,
): Result<'set_member_role'> {
  const { name } = requireMember(directory, args.name);
  requireAnOwnerLeft(directory, name, args.role);
  const warning = secondMemberWarning(directory, name, args.role);
  directory.record('members', { type: 'MemberRoleChanged', data: { name, role: args.role } }, actorOf(caller));
  return { member: directory.member(name)!, ...warning };
}

export function removeMember(
  { directory, caller }: DirectoryContext,
  args: Arguments<'remove_member'>,
): Result<'remove_member'> {
  const member = requireMember(directory, args.name);
  requireAnOwnerLeft(directory, member.name, undefined);
  for (const key of [...directory.keys.values()])
    if (key.member === member.name) revoke(directory, key, actorOf(caller));
  // An invitation to sign in again must not outlast its member.
  if (directory.invitations.has(member.name.toLowerCase()))
    directory.record('members', { type: 'InvitationRevoked', data: { name: member.name } }, actorOf(caller));
  directory.record('members', { type: 'MemberRemoved', data: { name: member.name } }, actorOf(caller));
  return { member };
}

export function createKey(
  { directory, caller }: DirectoryContext,
  args: Arguments<'create_key'>,
  minted: MintedKey,
): KeyInfo {
  const member = requireMember(directory, args.member ?? caller.member).name;
  if (member !== caller.member && !may(caller, 'own')) {
    throw new Refusal(
      'FORBIDDEN',
      'Only an owner creates keys for other members. Leave "member" out for one of your own.',
    );
  }
  const named = projectFor(directory, null, args.project);
  if (args.kind !== 'person' && named === undefined) {
    throw new Refusal('INVALID', 'An agent or runner key opens one project. Name it with "project" (--project).');
  }
  const project = args.kind === 'person' ? null : named!;
  return recordKey(directory, actorOf(caller), minted, { member, kind: args.kind, project, name: args.name ?? null });
}

export function recordKey(
  directory: Directory,
  actor: Actor,
  minted: MintedKey,
  key: Pick<KeyInfo, 'member' | 'kind' | 'project' | 'name'>,
): KeyInfo {
  directory.record('keys', { type: 'KeyCreated', data: { ...minted, ...key } }, actor);
  return directory.keys.get(minted.id)!;
}

export function listKeys({ directory, caller }: DirectoryContext): Result<'list_keys'> {
  return {
    keys: [...directory.keys.values()].filter((key) => may(caller, 'oversee') || key.member === caller.member),
  };
}

export function revokeKey(context: DirectoryContext, { id }: Arguments<'revoke_key'>): Result<'revoke_key'> {
  const key = listKeys(context).keys.find((candidate) => candidate.id === id.trim());
  if (!key) throw Refusal.explaining('NOT_FOUND', `You have no key with the id ${quoted(id)}.`, 'See `dibs key list`.');
  revoke(context.directory, key, actorOf(context.caller));
  return { key: context.directory.keys.get(key.id)! };
}

/** Gives an owner a new person key, on the word of whoever can open the store. An empty store gets its first owner. */
export function issueOwnerKey(directory: Directory, minted: MintedKey, ownerName: string | undefined): KeyInfo {
  if (directory.members.size === 0)
    addMember(directory, systemActor, { name: ownerName ?? firstOwnerName, role: 'owner' });
  const owners = [...directory.members.values()].filter(({ role }) => role === 'owner');
  const owner = ownerName === undefined ? owners[0] : owners.find((one) => one === directory.member(ownerName));
  if (!owner)
    throw new Refusal(
      'NOT_FOUND',
      `${quoted(ownerName!)} is not an owner. Name one of: ${owners.map(({ name }) => name).join(', ')}.`,
    );
  return recordKey(directory, systemActor, minted, {
    member: owner.name,
    kind: 'person',
    project: null,
    name: 'made on the server',
  });
}

function revoke(directory: Directory, key: KeyInfo, actor: Actor): void {
  if (key.revokedAt === null) directory.record('keys', { type: 'KeyRevoked', data: { id: key.id } }, actor);
}

export function requireMember(directory: Directory, name: string): MemberInfo {
  const member = directory.member(name);
  if (member) return member;
  throw Refusal.explaining(
    'NOT_FOUND',
    `${quoted(name)} is not a member.`,
    'See `dibs member list`, or add them with `dibs member add`.',
  );
}

function requireAnOwnerLeft(directory: Directory, changing: string, newRole: Role | undefined): void {
  if ([...directory.members.values()].some(({ name, role }) => (name === changing ? newRole : role) === 'owner'))
    return;
  throw new Refusal('FORBIDDEN', `${changing} is the last owner. Make another member an owner first.`);
}
