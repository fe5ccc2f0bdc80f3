import { sleep } from '../faults/agent.js';

/**
 * A lander that keeps to the protocol, and now and then stalls past its lease or dies. In the place of git there is
 * `world.base`, the list of merges that were pushed. Like a remote, it refuses a push onto a tip that has moved.
 */
export class SimulatedLander {
  private calls = 0;

  constructor(
    private readonly world,
    private readonly number: number,
    private readonly random,
  ) {}

  async work(leaseMs: number) {
    while (!this.world.isOver) {
      await sleep(this.random() * 600);
      await this.landOnce(this.random() < 0.2 ? leaseMs * 1.5 : this.random() * 300);
    }
  }

  /** Lands all that is left, once the trouble is over. */
  async drain() {
    while ((await this.call('list_landings', {})).waiting > 0) await this.landOnce(0).then(() => sleep(300));
  }

  private async landOnce(testMs: number) {
    const { landingToken } = await this.call('start_landing', {});
    if (!landingToken) return;
    const { base } = this.world;
    const waiting = (await this.call('list_landings', {})).landings.map(({ identifier, commit }) => ({
      identifier,
      commit,
    }));
    const tip = base.length;
    const landed = waiting.filter(({ commit }) => base.some(({ commits }) => commits.includes(commit)));
    const issues = waiting.filter((one) => !landed.includes(one)).slice(0, 3);
    if (landed.length > 0) await this.call('confirm_landing', { issues: landed });

    await sleep(testMs);
    if (issues.length > 0 && this.happens(0.2)) {
      await this.call('return_landing', { landingToken, ...issues[0], reason: 'landing-failed', note: 'It fails' });
    } else if (issues.length > 0) {
      const mergeCommit = `fee${this.number}000${this.calls}`;
      const pass = { landingToken, issues, mergeCommit, outcome: 'passed', exitCode: 0 };
      const { movedOn } = await this.call('record_landing', pass);
      if (movedOn?.length !== 0 || base.length !== tip) return;
      base.push({ mergeCommit, commits: issues.map(({ commit }) => commit) });
      if (this.happens(0.2)) return void this.world.seen.deadLanders++;
      await this.call('confirm_landing', { issues, mergeCommit });
    }
    await this.call('end_landing', { landingToken });
  }

  private happens(chance: number) {
    return !this.world.isCalm && this.random() < chance;
  }

  private async call(operation, args) {
    const call = { agent: this.number, mark: `l${this.number}n${++this.calls}x`, operation, args, failures: 0 };
    for (; ; await sleep(50)) {
      const body = await this.world.send(call, Math.floor(this.random() * 3));
      const code = body?.error?.code;
      if (!body || code === 'UNAVAILABLE' || code === 'OVERLOADED') continue;
      if (code && code !== 'CLAIM_LOST') this.world.surprises.push(`strange refusal: ${operation} got ${code}`);
      return body;
    }
  }
}
