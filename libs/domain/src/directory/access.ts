import type { Access } from '#contract/operation';
import { quoted, Refusal } from '#contract/refusal';
import type { Caller } from '../model/caller.js';
import type { Directory } from './directory.js';

export function requireAccess(caller: Pick<Caller, 'role' | 'kind'>, access: Access, operation: string): void {
  const forbidden = (cause: string): Refusal => new Refusal('FORBIDDEN', `${operation} ${cause}`);
  if (access === 'anyone' || access === 'reader') return;
  if (access !== 'worker' && caller.kind !== 'person') {
    throw forbidden(
      'needs a person key: agent and runner keys administer nothing. Ask your user to do it with the dibs command.',
    );
  }
  if (access !== 'personReader' && caller.role === 'auditor') {
    throw forbidden('changes something, and an auditor only reads. Ask an owner for another role.');
  }
  if (access === 'owner' && caller.role !== 'owner') throw forbidden('is for owners. Ask one to do it.');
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
