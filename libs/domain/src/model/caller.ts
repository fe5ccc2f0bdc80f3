import type { AgentInfo } from '#contract/headers';
import type { Staffing } from '#contract/org';
import type { CallSource } from '#contract/repositories';
import type { Actor } from '#contract/results';
import type { KeyKind, Role } from '#contract/vocabulary';

export interface Caller extends CallSource {
  member: string;
  role: Role;
  keyId: string;
  kind: KeyKind;
  /** `KEYID:NAME`, or the key's id alone where the caller named no session. */
  session: string;
  agent: AgentInfo;
  /** What a runner says of its workers. */
  staffing?: Staffing;
}

/** Several agents may be behind such a caller, so being "the same session" proves nothing. */
export function isOnlyAKey(caller: Caller): boolean {
  return caller.session === caller.keyId;
}

/** The session of a person's key in the Dash. It is one and the same in all of their browsers. */
export function dashSessionOf(keyId: string): string {
  return `${keyId}:dash`;
}

export function actorOf({ member, keyId, session }: Caller): Actor {
  return { member, keyId, session };
}

/** What a project's decisions need to know about the installation's people. */
export interface Roster {
  /** Members who are not auditors. It is the same array until the members change. */
  workers(): readonly string[];
  isWorker(name: string): boolean;
  /** A current member's name as it was registered, from any letter case. */
  memberNamed(name: string): string | undefined;
  keyOpens(keyId: string, prefix: string): boolean;
}
