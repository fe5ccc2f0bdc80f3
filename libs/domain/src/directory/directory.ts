import type { KeyInfo, MemberInfo, ProjectInfo } from '#contract/results';
import type { Roster } from '../model/caller.js';
import { type ClockCorrected, type Correction, movedDate, sizeOf } from '../model/clock.js';
import { LogState, put, type Recorded, together, type Undo } from '../model/log-state.js';
import { type Instant, iso } from '../model/time.js';
import type { DirectoryEvent, Invitation, Login, Made } from './events.js';

export const directoryLog = 'directory';

/** A one-time link to the Dash, or a browser's session. It stands for the key that made it. */
export interface DashPass extends Made {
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
  readonly logins = new Map<string, Login & Made>();
  /** By the hash of the secret. */
  readonly dashPasses = new Map<string, DashPass>();
  protected readonly clockStream = 'clock';
  private readonly keyIdsByHash = new Map<string, string>();
  private knownWorkers: string[] | undefined;
  /** When a project, member or key was created, before a jump back pulled that in. */
  private readonly datesBefore = new WeakMap<object, Instant | undefined>();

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

  protected fold(event: Recorded<Exclude<DirectoryEvent, ClockCorrected>>): Undo {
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
        return put(this.invitations, event.data.name.toLowerCase(), {
          ...event.data,
          invitedBy: event.actor.member,
          madeAt: event.at,
        });
      case 'InvitationRevoked':
        return put(this.invitations, event.data.name.toLowerCase(), undefined);
      case 'LoginRequested': {
        const expired = [...this.logins.values()].filter(({ expiresAt }) => Date.parse(expiresAt) <= event.at);
        const forgotten = expired.map(({ keyHash }) => put(this.logins, keyHash, undefined));
        return together([...forgotten, put(this.logins, event.data.keyHash, { ...event.data, madeAt: event.at })]);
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

  protected retime(correction: Correction): Undo {
    const redated = <Entry extends { createdAt: string }>(entry: Entry): Entry => {
      const { at, before } = movedDate(
        { at: Date.parse(entry.createdAt), before: this.datesBefore.get(entry) },
        correction,
      );
      const moved = { ...entry, createdAt: iso(at) };
      this.datesBefore.set(moved, before);
      return moved;
    };
    const renewed = <Entry extends Made & { expiresAt: string }>(entry: Entry): Entry => {
      const { madeAt, expiresAt } = movedTerm({ ...entry, expiresAt: Date.parse(entry.expiresAt) }, correction);
      return { ...entry, madeAt, expiresAt: iso(expiresAt) };
    };
    return together([
      changeAll(this.projects, redated),
      changeAll(this.members, redated),
      changeAll(this.keys, redated),
      changeAll(this.invitations, renewed),
      changeAll(this.logins, renewed),
      changeAll(this.dashPasses, (pass) => movedTerm(pass, correction)),
    ]);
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
    const pass = { kind, keyId: actor.keyId!, madeAt: at, expiresAt: Date.parse(data.expiresAt) };
    return together([...steps, put(this.dashPasses, data.secretHash, pass)]);
  }
}

/**
 * What lets someone in keeps the time that it has left, unless the clock has gone ahead: that may be time that really
 * passed, so it ends on its date.
 */
function movedTerm<Term extends Made & { expiresAt: Instant }>(term: Term, correction: Correction): Term {
  const { to, undoes } = correction;
  const isMoved = sizeOf(correction) < 0 ? term.madeAt > to : term.madeAt >= (undoes?.to ?? Infinity);
  return isMoved ? { ...term, madeAt: to, expiresAt: term.expiresAt + sizeOf(correction) } : term;
}

function changeAll<Entry>(entries: Map<string, Entry>, changed: (entry: Entry) => Entry): Undo {
  return together([...entries].map(([key, entry]) => put(entries, key, changed(entry))));
}
