import { systemActor } from '#domain/model/log-state';
import { MemorySnapshots, MemoryStore } from '#engine/testing/memory-store';
import { Agent, sleep } from '../faults/agent.js';
import { seededRandom } from '../support/seeded-random.js';
import { Gateway } from './gateway.js';
import { SimulatedLander } from './lander.js';

export const log = 'project-ACME';
export const leaseMs = 3000;
export const members = ['owner', 'second'];
const [agentCount, stormMs, patienceMs] = [6, 30_000, 2500];

/** The numbers after the agents' are landers. */
export function callerOf(agent: number) {
  const member = members[Number(agent % agentCount >= 4)];
  const kind = agent < agentCount ? 'agent' : 'runner';
  return { member, role: 'member', keyId: member, kind, session: `${member}:${agent}` };
}

/** It also links issues, names files, waits for work and asks for reviews, so that the order of work is not plain. */
class SimulatedAgent extends Agent {
  async work() {
    const { run, random } = this;
    const pick = (...choices) => choices[Math.floor(random() * choices.length)];
    while (!run.isOver) {
      await sleep(random() * 300);
      if (random() < 0.35) {
        const fields = {
          priority: pick('urgent', 'medium', 'low'),
          touches: pick([], [], ['src/a.ts'], ['src']),
          blockedBy: random() < 0.4 ? run.filed.slice(-1) : [],
        };
        const { result } = await this.call('save_issue', (title) => ({ title, noDependency: 'none', ...fields }));
        if (result) run.filed.push(result.issue.identifier);
      }
      const { result: grant } = await this.call('next_issue', () => ({ allLanes: true, waitSeconds: pick(0, 0, 1) }));
      if (!grant?.issue) continue;

      const held = { identifier: grant.issue.identifier, claimToken: grant.claimToken };
      // Now and then it stalls until about the end of its lease, or well past it.
      for (let more = true; more; more = random() < 0.4) {
        await sleep(random() < 0.15 ? leaseMs * (0.9 + random() * 0.4) : random() * 300);
        await this.call('checkpoint', (note) => ({ ...held, note }));
      }
      const finish = grant.needsReview ? 'review' : 'done';
      const ending = pick(finish, finish, 'release', grant.issue.status === 'review' ? 'done' : 'review');
      if (ending === 'release') await this.call('release_issue', (note) => ({ ...held, note }));
      else
        await this.call('save_issue', (mark) => ({
          ...held,
          status: ending,
          commit: `c0de${this.number}00${this.calls}`,
          [ending === 'done' ? 'note' : 'handoff']: mark,
        }));
    }
  }
}

/**
 * Three gateways and six agents on one store: half a minute of trouble, then calm. With an even seed the project lands
 * its work, and has two landers. Run it on fake timers.
 */
export class World {
  readonly store = new MemoryStore(() => Date.now());
  readonly snapshots = new MemorySnapshots();
  readonly gateways: Gateway[] = [];
  readonly history = [];
  readonly filed = [];
  readonly surprises = [];
  readonly outages = [];
  /** The true time at which each event of the project was committed. */
  readonly committedAt = [];
  readonly seen = { conflicts: 0, lostAnswers: 0, duplicates: 0, crashes: 0, snapshots: 0, drops: 0, deadLanders: 0 };
  readonly base = [];
  readonly random;
  downUntil = 0;
  /** Where the log stood before the project was loaded everywhere for the verdict. */
  headAtRest = Infinity;
  isCalm = true;
  isOver = false;

  constructor(private readonly seed: number) {
    this.random = seededRandom(seed);
  }

  get delivery() {
    return this.seed % 2 === 0 ? 'land' : 'manual';
  }

  async play() {
    await Promise.all([0, 1, 2].map((at) => this.boot(at)));
    await this.furnish(this.gateways[0].engine);
    this.isCalm = false;
    const agents = Array.from({ length: agentCount }, (_, number) =>
      new SimulatedAgent(this, number, seededRandom(this.seed * 100 + number)).work(),
    );
    const landers = (this.delivery === 'land' ? [agentCount, agentCount + 4] : []).map(
      (number) => new SimulatedLander(this, number, seededRandom(this.seed * 100 + number)),
    );
    const landings = landers.map((lander) => lander.work(leaseMs));
    const troubles = [];
    for (const end = Date.now() + stormMs; Date.now() < end; await sleep(this.random() * 2000))
      troubles.push(this.makeTrouble());
    this.isCalm = this.isOver = true;
    await Promise.all([...agents, ...landings, ...troubles]);
    await landers[0]?.drain();
    // Long enough for every freeze to end, a lost hint to be made up for, and every lease to lapse unprompted.
    await sleep(15_000 + 2 * leaseMs);
    this.headAtRest = this.committedAt.length;
    for (const { engine } of this.gateways) {
      engine.projects.pin('ACME');
      await (await engine.queue('ACME')).loop.refresh();
    }
  }

  async commit(name, events, follows) {
    await this.store.append(name, events, follows);
    if (name === log) this.committedAt.push(...events.map(() => Date.now()));
    for (const watcher of this.store.watchers) watcher(name);
  }

  /** How an agent reaches a gateway. The network may lose the answer, or deliver the request again later. */
  async send(call, at) {
    const { agent, mark, operation, args } = call;
    const caller = { ...callerOf(agent), agent: { resumeId: mark } };
    const context = {
      caller,
      key: caller.keyId,
      project: 'ACME',
      idempotencyKey: mark,
      signal: new AbortController().signal,
    };
    const deliver = (gateway) => (gateway.isServing ? gateway.handle(operation, args, context) : undefined);
    call.headAtStart ??= this.committedAt.length;
    const body = await Promise.race([deliver(this.gateways[at]), sleep(patienceMs)]);
    call.headAtEnd = this.committedAt.length;
    if (this.isCalm) return body;
    if (this.random() < 0.1) {
      this.seen.duplicates++;
      call.failures++;
      setTimeout(() => deliver(this.gateways[(at + 1) % 3]), this.random() * 4000);
    }
    return this.random() < 0.05 ? undefined : body;
  }

  private async makeTrouble() {
    const [at, kind, ms] = [Math.floor(this.random() * 3), this.random(), Math.ceil(this.random() * 4500)];
    const gateway = this.gateways[at];
    if (!gateway.isServing) return;
    if (kind < 0.25) {
      this.seen.crashes++;
      gateway.crash();
      await sleep(ms / 4);
      await this.boot(at);
    } else if (kind < 0.4) gateway.link.frozenUntil = Date.now() + ms;
    else if (kind < 0.5) gateway.link.cutUntil = Date.now() + ms;
    else if (kind < 0.6) gateway.skewMs += ms % 2 === 0 ? 60_000 : -60_000;
    else if (kind < 0.7 && Date.now() > this.downUntil) {
      this.downUntil = Date.now() + ms;
      this.outages.push({ from: Date.now(), to: this.downUntil });
    } else {
      const [{ snapshots }, { loop }] = [gateway.engine, gateway.engine.queues.get('ACME') ?? {}];
      // Not awaited, because a crash may leave it hanging.
      if (loop)
        void snapshots
          .archive(loop)
          .then(() => snapshots.save(loop))
          .then(() => this.seen.snapshots++);
    }
  }

  private async boot(at) {
    do this.gateways[at] = new Gateway(this, (at - 1) * 60_000);
    while (!(await this.gateways[at].start()));
  }

  private async furnish(engine) {
    const record = ({ state }, stream, type, data) => state.record(stream, { type, data }, systemActor);
    await engine.directory.submit({
      decide: () => {
        record(engine.directory, 'projects', 'ProjectCreated', { prefix: 'ACME' });
        for (const member of members) {
          record(engine.directory, 'members', 'MemberAdded', { name: member, role: 'member' });
          record(engine.directory, 'keys', 'KeyCreated', {
            id: member,
            keyHash: member,
            member,
            kind: 'agent',
            project: 'ACME',
          });
        }
      },
    });
    const { loop } = await engine.queue('ACME');
    const settings = {
      leaseSeconds: leaseMs / 1000,
      laneSeconds: 2,
      duplicateCheck: false,
      maxReclaims: 99,
      sessionClaimCap: 99,
      delivery: this.delivery,
    };
    await loop.submit({ decide: () => record(loop, 'settings-ACME', 'SettingsChanged', settings) });
    await sleep(1000);
  }
}
