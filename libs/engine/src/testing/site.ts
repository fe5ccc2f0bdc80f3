import { parseArguments } from '#contract/arguments';
import { checkClaim, claimIssue, releaseIssue } from '#domain/claims/claims';
import { heartbeat, meetDeadlines, recordCheckpoint } from '#domain/claims/leases';
import { nextBatch, nextIssue } from '#domain/dispatch/pull';
import { deserialize } from '#domain/project/envelope';
import { addRelation, removeRelation } from '#domain/issues/links';
import { saveIssue } from '#domain/issues/save-issue';
import { systemActor } from '#domain/model/log-state';
import { readMessages, sendMessage } from '#domain/messages/messages';
import { reportWorktrees } from '#domain/overlap/worktrees';
import { changeSettings } from '#domain/settings/settings';
import { Engine } from '../engine.js';
import { CallSecrets } from '../hashing.js';
import { MemorySnapshots, MemoryStore } from './memory-store.js';

export const log = 'project-ACME';

export const decisions = {
  save_issue: saveIssue,
  next_issue: nextIssue,
  next_batch: nextBatch,
  claim_issue: claimIssue,
  release_issue: releaseIssue,
  heartbeat,
  checkpoint: recordCheckpoint,
  check_claim: (context, { identifier }) => checkClaim(context, identifier),
  add_relation: addRelation,
  remove_relation: removeRelation,
  send_message: sendMessage,
  read_messages: (context) => readMessages(context, undefined),
  report_worktrees: reportWorktrees,
  change_settings: changeSettings,
};

/** An installation with the project ACME, whose time moves only when a test moves it. No timer runs by itself. */
export class Site {
  now = Date.parse('2030-01-01T00:00:00Z');
  private jumpedMs = 0;
  readonly store = new MemoryStore(() => this.now);
  readonly snapshots = new MemorySnapshots();

  constructor(storeTraits: Partial<MemoryStore> = {}) {
    Object.assign(this.store, storeTraits);
  }

  /** The time without its jumps. */
  get steadyNow() {
    return this.now - this.jumpedMs;
  }

  async gateway({ skewMs = 0, ownClock = () => this.now + skewMs, snapshots = this.snapshots } = {}) {
    const troubles = [];
    const engine = new Engine(this.store, ownClock, snapshots, () => this.steadyNow);
    await engine.on('trouble', (error) => troubles.push(error)).load();
    const directory = engine.directory.state;
    await engine.directory.submit({
      decide: () => {
        if (directory.projects.size > 0) return;
        directory.record('members', { type: 'MemberAdded', data: { name: 'owner', role: 'owner' } }, systemActor);
        directory.record('projects', { type: 'ProjectCreated', data: { prefix: 'ACME' } }, systemActor);
      },
    });
    const { loop } = await engine.queue('ACME');

    const call = (operation, args = {}, { session = 'one', ...work } = {}) => {
      const caller = {
        member: 'owner',
        role: 'owner',
        keyId: 'key',
        kind: 'person',
        session: `key:${session}`,
        agent: {},
      };
      const context = () => ({
        project: loop.state,
        caller,
        roster: engine.directory.state,
        tokens: new CallSecrets('secret', session),
      });
      const parsed = parseArguments(operation, args);
      return loop.submit({ decide: () => decisions[operation](context(), parsed), ...work });
    };
    return {
      engine,
      loop,
      troubles,
      call,
      file: async (fields = {}, work?) =>
        (await call('save_issue', { title: 'Work', ...fields }, work)).issue.summary.identifier,
      meetDeadlines: () => loop.submit({ decide: () => meetDeadlines(loop.state) }),
    };
  }

  /** Time passes while some gateway can commit. */
  pass(ms: number) {
    this.now += ms;
    this.store.lastPulse = { ...this.store.lastPulse, now: this.now };
  }

  /** Time passes while none can. */
  outage(ms: number) {
    this.now += ms;
  }

  /** Every clock is set, and no time passes. */
  jump(ms: number) {
    this.now += ms;
    this.jumpedMs += ms;
  }

  events(type?: string) {
    const all = (this.store.events.get(log) ?? []).map(({ json }) => deserialize(json));
    return all.filter((event) => type === undefined || event.type === type);
  }
}

/** A promise with its resolver, by which a test holds up a call to the store. */
export function gate() {
  let open;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}
