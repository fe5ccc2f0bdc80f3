import { hash } from 'node:crypto';
import { Agent, sleep } from './agent.js';

const batchSize = 64;

/** One commit in eight fails its tests, whoever runs them. */
const isBad = ({ commit }) => /^[01]/.test(commit);

/** Stands in for git's base branch. Like a remote, it refuses a push onto a tip that has moved. */
export class Base {
  tip = 0;
  commits = new Set();

  constructor(pushes) {
    this.pushes = pushes;
  }

  push(onto, merge) {
    if (onto !== this.tip) return false;
    this.tip++;
    for (const commit of merge.commits) this.commits.add(commit);
    this.pushes.push(merge);
    return true;
  }
}

/** Keeps to the landing protocol, and now and then stalls past its lease or dies after a push. */
export class Lander extends Agent {
  async work() {
    while (!this.run.isOver) {
      await sleep(this.random() * 600);
      await this.landOnce();
    }
  }

  /** Resolves to the number of handovers that waited, or to undefined if another lander had the lease. */
  async landOnce() {
    const landingToken = (await this.call('start_landing', () => ({}))).result?.landingToken;
    if (!landingToken) return undefined;
    const { base } = this.run;
    const waiting = (await this.call('list_landings', () => ({}))).result?.landings ?? [];
    const tip = base.tip;
    const pushed = waiting.filter(({ commit }) => base.commits.has(commit));
    const fresh = waiting.filter(({ commit }) => !base.commits.has(commit));
    if (pushed.length > 0) await this.call('confirm_landing', () => ({ issues: pushed }));

    const testing = fresh.map(({ identifier }) => identifier);
    await this.call('renew_landing', () => ({ landingToken, testing }));
    if (this.happens(0.05)) await this.stall();
    const failure = { landingToken, reason: 'landing-failed', note: 'It fails' };
    await Promise.all(fresh.filter(isBad).map((one) => this.call('return_landing', () => ({ ...one, ...failure }))));

    const issues = fresh.filter((one) => !isBad(one));
    if (issues.length > 0) {
      const pass = { landingToken, issues, outcome: 'passed', exitCode: 0 };
      const { mark, args, result } = await this.call('record_landing', (mark) => ({
        ...pass,
        mergeCommit: hash('sha1', mark),
      }));
      const commits = issues.map(({ commit }) => commit);
      if (result?.movedOn.length === 0 && base.push(tip, { passedIn: mark, commits })) {
        if (this.happens(0.05)) return waiting.length;
        await this.call('confirm_landing', () => ({ issues, mergeCommit: args.mergeCommit }));
      }
    }
    await this.call('end_landing', () => ({ landingToken }));
    return waiting.length;
  }

  async stall() {
    const until = performance.now() + this.run.leaseMs * 1.5;
    while (!this.run.isOver && performance.now() < until) await sleep(100);
  }

  happens(chance) {
    return !this.run.isOver && this.random() < chance;
  }

  summaryOf({ landingToken, lander, expiresAt, landings, landed, movedOn, outcome }) {
    return {
      landingToken,
      expiresAt: landingToken ? lander.expiresAt : expiresAt,
      landings: landings?.slice(0, batchSize).map(({ identifier, commit }) => ({ identifier, commit })),
      landed,
      movedOn,
      outcome,
    };
  }
}
