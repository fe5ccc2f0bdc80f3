import type { KeyInfo, MemberInfo, ProjectInfo } from '#contract/results';
import type { Roster } from '../model/caller.js';
import { LogState, put, type Recorded, type Undo } from '../model/log-state.js';
import { type Instant, iso } from '../model/time.js';
import type { DirectoryEvent, Invitation, Login } from './events.js';

export const directoryLog = 'directory';

/** A one-time link to the Dash, or a browser's session. It stands for the key that made it. */
export interface DashPass {
  kind: 'link' | 'session';
  keyId: string;
  expiresAt: Instant;
}

/** The fold of the installation's own log: its projects, members and keys. */
export class Directory extends LogState<DirectoryEvent> implements Roster {
  readonly projects = new Map<string, ProjectInfo>();
  /** By name in lower case. */
  readonly members = new Map<string, MemberInfo>();
  readonly keys = new Map<string, KeyInfo>();
  /** By name in lower case. */
  readonly invitations = new Map<string, Invitation>();
  /** By the hash of the device's key. */
  readonly logins = new Map<string, Login>();
  /** By the hash of the secret. */
  readonly dashPasses = new Map<string, DashPass>();
  private readonly keyIdsByHash = new Map<string, string>();
  private knownWorkers: string[] | undefined;

  member(name: string): MemberInfo | undefined {
    return this.members.get(name.trim().toLowerCase());
  }

  /** The key with this hash, revoked or not. */
  keyWithHash(keyHash: string): KeyInfo | undefined {
    return this.keys.get(this.keyIdsByHash.get(keyHash) ?? '');
  }

  workers(): readonly string[] {
    return (this.knownWorkers ??= [...this.members.values()].flatMap(({ name, role }) =>
      role === 'auditor' ? [] : name,
    ));
  }

  isWorker(name: string): boolean {
    const member = this.member(name);
    return member?.name === name && member.role !== 'auditor';
  }

  memberNamed(name: string): string | undefined {
    return this.member(name)?.name;
  }

  keyOpens(keyId: string, prefix: string): boolean {
    const key = this.keys.get(keyId);
    return key?.revokedAt === null && (key.project ?? prefix) === prefix;
  }

  protected fold(event: Recorded<DirectoryEvent>): Undo {
    const createdAt = iso(event.at);
    switch (event.type) {
      case 'ProjectCreated':
        return put(this.projects, event.data.prefix, { prefix: event.data.prefix, createdAt });
      case 'MemberAdded':
      case 'MemberRoleChanged': {
        const { name, role } = event.data;
        const member = { name, role, createdAt: this.member(name)?.createdAt ?? createdAt };
        return together([this.putMember(name, member), put(this.invitations, name.toLowerCase(), undefined)]);
      }
      case 'MemberRemoved':
        return this.putMember(event.data.name, undefined);
      case 'MemberInvited':
        return put(this.invitations, event.data.name.toLowerCase(), { ...event.data, invitedBy: event.actor.member });
      case 'InvitationRevoked':
        return put(this.invitations, event.data.name.toLowerCase(), undefined);
      case 'LoginRequested': {
        const expired = [...this.logins.values()].filter(({ expiresAt }) => Date.parse(expiresAt) <= event.at);
        const forgotten = expired.map(({ keyHash }) => put(this.logins, keyHash, undefined));
        return together([...forgotten, put(this.logins, event.data.keyHash, event.data)]);
      }
      case 'LoginDenied':
        return put(this.logins, event.data.keyHash, { ...this.logins.get(event.data.keyHash)!, denied: true });
      case 'KeyCreated': {
        const { keyHash, ...key } = event.data;
        return together([
          put(this.keys, key.id, { ...key, createdAt, revokedAt: null }),
          put(this.keyIdsByHash, keyHash, key.id),
          put(this.logins, keyHash, undefined),
        ]);
      }
      case 'KeyRevoked':
        return put(this.keys, event.data.id, { ...this.keys.get(event.data.id)!, revokedAt: iso(event.at) });
      case 'DashLinkCreated':
        return this.addPass('link', event);
      case 'DashSignedIn':
        return together([put(this.dashPasses, event.data.linkHash, undefined), this.addPass('session', event)]);
      case 'DashSignedOut':
        return put(this.dashPasses, event.data.secretHash, undefined);
    }
  }

  private putMember(name: string, member: MemberInfo | undefined): Undo {
    const before = this.members.get(name.toLowerCase());
    put(this.members, name.toLowerCase(), member);
    this.knownWorkers = undefined;
    return () => this.putMember(name, before);
  }

  /** Each new pass clears away the oldest ones that have expired. */
  private addPass(
    kind: DashPass['kind'],
    { at, actor, data }: Recorded<{ type: string; data: { secretHash: string; expiresAt: string } }>,
  ): Undo {
    const steps: Undo[] = [];
    for (const [secretHash, { expiresAt }] of this.dashPasses) {
      if (expiresAt > at) break;
      steps.push(put(this.dashPasses, secretHash, undefined));
    }
    const pass = { kind, keyId: actor.keyId!, expiresAt: Date.parse(data.expiresAt) };
    return together([...steps, put(this.dashPasses, data.secretHash, pass)]);
  }
}

function together(steps: Undo[]): Undo {
  return () => steps.toReversed().forEach((undo) => undo());
}
