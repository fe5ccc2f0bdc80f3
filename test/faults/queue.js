import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../support/seeded-random.js';
import { faults } from './faults.js';
import { prefix } from './fleet.js';
import { Base, Lander } from './lander.js';
import { LapseWatch } from './lapse-watch.js';
import { Person } from './person.js';
import { post } from './post.js';
import { channels, startWebhook } from './webhook.js';
import { Worker } from './worker.js';

export const leaseMs = 3000;
const patienceMs = 4000;
/** For what takes a few seconds unless it is broken. */
const longPatienceMs = 120_000;

/** One run: callers at work on a fleet, and the faults that strike it. All that is seen goes into `evidence`. */
export class QueueRun {
  leaseMs = leaseMs;
  isOver = false;
  isAborted = false;
  lapses = new LapseWatch();
  /** By each caller's number. */
  callers = [];

  constructor(fleet, plan, evidence, seed) {
    Object.assign(this, { fleet, plan, evidence, seed, history: evidence.history, base: new Base(evidence.pushes) });
  }

  async prepare() {
    await this.fleet.start();
    this.webhook = await startWebhook(this, this.evidence.deliveries, seededRandom(this.seed));
    const limits = { leaseSeconds: leaseMs / 1000, maxReclaims: 1000, sessionClaimCap: 1000 };
    const settings = { ...limits, duplicateCheck: false, delivery: 'land' };
    const { key, owner, file } = await this.fleet.gateways[0].server.project(settings, prefix);
    for (const [name, kinds] of Object.entries(channels))
      await owner.call('add_channel', { url: `${this.webhook.url}/${name}`, kinds });
    this.ownerKey = owner.key;
    this.fillerIssue = await file({ title: 'Takes comments' });
    await owner.call('save_issue', { identifier: this.fillerIssue, status: 'canceled', note: 'Nobody works on it' });
    const runner = await owner.call('create_key', { project: prefix, kind: 'runner' });

    this.workers = this.hire(this.plan.workers, Worker, key);
    [this.filler] = this.hire(1, Worker, key);
    this.landers = this.hire(3, Lander, runner.key);
    this.people = this.hire(2, Person, owner.key);
  }

  hire(count, Kind, key) {
    return Array.from({ length: count }, () => {
      const number = this.callers.length;
      const caller = new Kind(this, number, seededRandom(this.seed * 1000 + number));
      this.callers.push({ caller, authorization: `Bearer ${key}` });
      return caller;
    });
  }

  async play() {
    const working = [...this.workers, ...this.landers, ...this.people].map((caller) => caller.work());
    await Promise.all([this.strike(), ...working]);
    await this.finishWork();
    // Only what is durable counts, and every gateway must recover by itself.
    await this.fleet.database?.cluster.restart();
    const totals = await this.inspect();
    let filed = 0;
    for await (const page of this.fleet.finalLog()) {
      for (const row of page) this.evidence.log.push(row);
      filed += page.filter(({ json }) => json.includes('"type":"IssueCreated"')).length;
    }
    for (const total of totals)
      if (total !== filed) this.find(`disagreement: a gateway lists ${total} issues of the log's ${filed}`);
    for (const crash of this.fleet.crashes) this.find(crash);
  }

  async send({ agent, mark, operation, args, failures }, at) {
    const { caller, authorization } = this.callers[agent];
    const { gateways } = this.fleet;
    if (caller !== this.filler) await this.hold?.promise;
    const { server } = gateways[caller === this.filler && failures < 5 ? this.fillingAt : at % gateways.length];
    if (!server) return undefined;
    const headers = {
      authorization,
      'dibs-project': prefix,
      'dibs-session': caller instanceof Lander ? mark : `agent-${agent}`,
      'idempotency-key': mark,
      // A claim has no text of its own, but it records the resume id.
      'dibs-resume-id': mark,
    };
    // Patience grows, so that a slow machine is not buried under repeats.
    return post(server, operation, headers, args, patienceMs + 500 * Math.min(failures, 60));
  }

  /** One try as the owner, outside the history. */
  async ask({ server }, operation, args, waitMs) {
    const headers = { authorization: `Bearer ${this.ownerKey}`, 'dibs-project': prefix };
    return server && post(server, operation, headers, args, waitMs);
  }

  holdWorkers() {
    this.hold = {};
    this.hold.promise = new Promise((resolve) => (this.hold.release = resolve));
  }

  releaseWorkers() {
    this.hold.release();
    this.hold = undefined;
  }

  /** Adds so many events through that gateway. */
  async fill({ at }, count) {
    this.fillingAt = at;
    await Promise.all(Array.from({ length: count }, () => this.filler.comment(this.fillerIssue)));
  }

  /** Spreads the faults evenly over the operations: each kind in turn, on a gateway chosen by the seed. */
  async strike() {
    const { plan, history, fleet, evidence } = this;
    const random = seededRandom(this.seed);
    const turns = new Map();
    const share = plan.operations / (plan.faults + 1);
    const workDone = () => {
      const goal = Math.max(history.length + share / 4, share * (evidence.faults.length + 1));
      return this.waitUntil(() => history.length >= goal, Infinity);
    };
    while (evidence.faults.length < plan.faults) {
      await workDone();
      const kind = plan.kinds[evidence.faults.length % plan.kinds.length];
      if (faults[kind].movesClock && !plan.isShort) await this.expectLapse();
      // Most are short, and some outlast a lease and every caller's patience.
      const ms = 600 + random() ** 3 * (plan.longestMs - 600);
      const gateway = fleet.gateways[Math.floor(random() * fleet.gateways.length)];
      const turn = turns.get(kind) ?? 0;
      turns.set(kind, turn + 1);
      const from = performance.now();
      const how = await faults[kind](this, { gateway, ms, turn });
      const fault = { kind, how, gateway: gateway.at, from, to: performance.now() };
      if (faults[kind].movesClock) this.lastJump = fault;
      evidence.faults.push(fault);
      this.tell(`fault ${evidence.faults.length}, ${kind}${how ? `: ${how}` : ''}`);
    }
    await workDone();
    await this.expectLapse();
    this.isOver = true;
  }

  /** Before the next jump can hide it: a claim that was left after the last one has lapsed. */
  async expectLapse() {
    if (!this.lastJump) return;
    const { kind, how, to } = this.lastJump;
    if (!(await this.waitUntil(() => this.lapses.latestAt > to, longPatienceMs)))
      this.find(`stopped leases: none lapsed after a ${kind}, ${how}`);
  }

  /** Lands and answers all that is left. One last question tells when each channel has caught up. */
  async finishWork() {
    const [[lander], [person], [worker]] = [this.landers, this.people, this.workers];
    if (!(await this.waitUntil(async () => (await lander.landOnce()) === 0, longPatienceMs)))
      this.find('stopped landings: handovers still wait');
    await worker.askOnce();
    await this.waitUntil(async () => (await person.answerAll()) === 0, longPatienceMs);
    const hasCaughtUp = (name) => this.webhook.toldUpTo[name] >= person.lastQuestionId;
    await this.waitUntil(() => Object.keys(channels).every(hasCaughtUp), longPatienceMs);
  }

  /** Runs `audit verify`, and resolves to the number of issues that each gateway lists. */
  async inspect() {
    const { gateways, machine } = this.fleet;
    const totals = [];
    for (const gateway of gateways) {
      let list;
      const isAnswered = async () => (list = await this.ask(gateway, 'list_issues', { limit: 1 }, 60_000))?.issues;
      await this.waitUntil(isAnswered, longPatienceMs);
      totals.push(list?.total);
    }
    this.tell('audit verify');
    const env = { DIBS_URL: gateways[0].server.url, DIBS_KEY: this.ownerKey };
    const { code, stdout, stderr } = await machine.run(['audit', 'verify'], { env });
    if (code !== 0) this.find(`audit verify: it exited with ${code}: ${`${stdout}${stderr}`.slice(-1000)}`);
    return totals;
  }

  /** Resolves to whether it came true in time. */
  async waitUntil(isDone, waitMs) {
    const giveUpAt = performance.now() + waitMs;
    while (!(await isDone())) {
      if (performance.now() > giveUpAt) return false;
      await sleep(50);
    }
    return true;
  }

  /** A violation that only the live run can see. */
  find(violation) {
    this.evidence.findings.push(violation);
    this.tell(violation);
  }

  tell(news) {
    console.error(`${Math.round(performance.now() / 1000)} s, ${this.history.length} operations: ${news}`);
  }
}
