import { breachInProject } from '#domain/audit/invariants';
import { connectForge } from '#domain/forge/connections';
import { connections } from '#domain/forge/events';
import { forgeCaller } from '#domain/model/forge-actor';
import { textIn } from '#domain/project/catalogue';
import { Project } from '#domain/project/project';
import { LandingQueue } from '#domain/testing/landing-queue';
import { MemoryForge } from '#forge/testing/memory-forge';
import { followPullRequests } from '../step.js';

export const commitOf = (digit: number | string) => String(digit).repeat(40);

/** A project that delivers by pull request, and a forge in memory on which `ana` and `ben` may write. */
export class ShippingQueue extends LandingQueue {
  readonly world: MemoryForge;
  readonly ana;
  readonly forge;
  readonly faults = new Map<string, string>();
  cursor;
  /** Runs before each call of the forge and each decision in a round. */
  beforeEachStep: (name: string) => unknown = () => {};

  /** `forge` is an adapter that leads to `world`. */
  constructor(settings = {}, { connected = true, world = new MemoryForge(), forge = world.as('dibs') } = {}) {
    super({ delivery: 'pr', ...settings });
    this.world = world;
    this.ana = world.as('ana');
    this.forge = forge;
    for (const login of ['ana', 'ben']) this.world.grantWrite(login);
    if (connected) this.connect();
  }

  connect() {
    const { fullName: slug, url: webUrl } = this.world.repository;
    const wanted = { kind: 'gitea', url: webUrl, slug, webUrl, account: 'dibs', repository: null };
    this.commit(() => connectForge(this.person.context, wanted));
  }

  /** Does the lander's part for the commit that awaits landing. */
  ship(identifier, { isPushed = true } = {}) {
    const { commit, branch } = this.waiting().find((work) => work.identifier === identifier);
    const landingToken = this.startLanding();
    if (isPushed) this.world.push(branch, commit);
    this.lander.call('ship_landing', { landingToken, identifier, commit, head: commit, branch, base: 'main' });
    this.lander.call('end_landing', { landingToken });
  }

  /** Hands a commit over, ships it, and runs a round. Without an identifier it files the issue. */
  async deliver(commit, identifier = this.file()) {
    this.finish(identifier, commit);
    this.ship(identifier);
    await this.round();
    return identifier;
  }

  async report(commit, state, check = {}) {
    this.world.setCheck(commit, { name: 'test', state, ...check });
    await this.round();
  }

  async review(login, state, review = {}) {
    this.world.review(this.pull.number, login, { state, ...review });
    await this.round();
  }

  async after(seconds) {
    this.pass(seconds);
    await this.round();
  }

  round() {
    const step =
      (name, act) =>
      async (...args) => {
        this.beforeEachStep(name);
        return act(...args);
      };
    const context = { ...this.person.context, caller: forgeCaller };
    const round = {
      connection: connections.of(this.project)[0],
      forge: new Proxy(this.forge, { get: (forge, name) => step(name, forge[name].bind(forge)) }),
      project: this.project,
      signal: new AbortController().signal,
      decide: step('decide', (decide) => structuredClone(this.commit(() => decide(context)))),
      eventAt: async (position) => this.log[position - 1],
      cursor: () => this.cursor,
      saveCursor: async (cursor) => (this.cursor = cursor),
      fault: (item, problem) => this.faults.set(item, problem),
      clearFault: (item) => this.faults.delete(item),
      did: () => {},
    };
    return followPullRequests(round, 0);
  }

  /** The newest on the forge. */
  get pull() {
    return this.world.allPulls().at(-1);
  }

  detail(identifier = 'ACME-1') {
    return this.person.call('get_issue', { identifier });
  }

  /** What its pull request waits for while the issue awaits landing, and otherwise the issue's own state. */
  standing(identifier = 'ACME-1') {
    const { issue, pullRequest } = this.detail(identifier);
    const { waitingFor, status } = issue.summary;
    return waitingFor === 'landing' ? (pullRequest?.waitsFor ?? 'lander') : (waitingFor ?? status);
  }

  feedback(identifier = 'ACME-1') {
    return this.detail(identifier).feedback.map(({ kind, position }) => [kind, textIn(this.log[position - 1])]);
  }

  eventsOf(type) {
    return this.log.filter((event) => event.type === type).map(({ data }) => data);
  }

  /** The rules that `dibs audit verify` would find broken. */
  breaches() {
    const replayed = new Project('ACME');
    return this.log.flatMap((event) => {
      const breach = breachInProject(replayed, event);
      replayed.replay(event);
      return breach ?? [];
    });
  }
}
