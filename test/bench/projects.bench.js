// What the projects that nobody uses cost a gateway. The filter names a store: `projects:embedded` or `projects:postgres`.
// BENCH_PROJECTS names another number of projects. The database's own memory and processor time are not counted.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Api, Machine } from '../support/dibs.js';
import { startPostgres } from '../support/postgres-cluster.js';
import { Receiver } from '../support/receiver.js';
import { body, fill } from './backlog.js';
import { atMost, figure, millisecondsOf, spread } from './measure.js';

const served = 10;
const projectCount = Number(process.env.BENCH_PROJECTS ?? 1000);
const issuesPerProject = 50;
/** Longer than a gateway keeps a project that nobody uses. */
const settleMs = 36_000;
/** The longest time between two runs of any background work. */
const watchMs = 30_000;
const nodeArgs = ['--expose-gc', '--import', join(import.meta.dirname, 'heap-probe.js')];

export const title = `A gateway that serves ${served} of ${figure(projectCount)} projects, with ${issuesPerProject} issues each`;

class Installation {
  machine = new Machine();

  constructor(size, storeArgs) {
    Object.assign(this, { size, storeArgs });
  }

  async start() {
    this.server = await this.machine.serve(this.storeArgs, { nodeArgs });
  }

  ownerOf(number) {
    return new Api(this.server.url, this.server.ownerKey, { 'dibs-project': `P${number}` });
  }

  /** Every project has a backlog with links. One in five has a live lease, and one in ten a channel. */
  async furnish(receiver) {
    const admin = new Api(this.server.url, this.server.ownerKey);
    let next = 0;
    const furnishSome = async () => {
      for (let number; (number = next++) < this.size;) {
        await admin.call('create_project', { prefix: `P${number}` });
        const owner = this.ownerOf(number);
        await fill({ owner }, issuesPerProject, (n) => ({ body, blockedBy: n % 5 === 0 ? [n - 1] : [] }));
        if (number % 5 === 0) await owner.call('next_issue');
        if (number % 10 === 0) await owner.call('add_channel', { url: receiver.url });
      }
    };
    await Promise.all(Array.from({ length: 4 }, furnishSome));
  }

  async serveSome() {
    for (let number = 0; number < served; number++) await this.ownerOf(number).call('list_issues', { limit: 20 });
  }

  /** Of all its threads. Asking the gateway itself would cost more than what is measured. */
  processorMs() {
    const tasks = `/proc/${this.server.child.pid}/task`;
    const nanoseconds = (task) => parseInt(readFileSync(join(tasks, task, 'schedstat'), 'utf8'));
    return readdirSync(tasks).reduce((sum, task) => sum + nanoseconds(task) / 1e6, 0);
  }

  async memory() {
    const logged = this.server.logs(/memory \d+ \d+\n/);
    this.server.child.kill('SIGUSR2');
    await logged;
    const [, heap, resident] = [...this.server.output.stderr.matchAll(/memory (\d+) (\d+)\n/g)].at(-1);
    return { heap: heap / 1e6, resident: resident / 1e6 };
  }

  /** An agent waits for work in each project that is served, which keeps that one loaded. */
  waitInSome(signal) {
    const args = { labels: ['none-has-this'], waitSeconds: 50 };
    return Array.from({ length: served }, (_, number) => this.ownerOf(number).call('wait_for_work', args, signal));
  }

  async measure() {
    await this.serveSome();
    const leaving = new AbortController();
    const waits = Promise.allSettled(this.waitInSome(leaving.signal));
    // A full collection now keeps the one for the earlier work out of the idle time.
    await this.memory();
    await sleep(2000);
    const before = this.processorMs();
    const ms = await millisecondsOf(() => sleep(watchMs));
    const idle = (1000 * (this.processorMs() - before)) / ms;
    const memory = await this.memory();
    const loaded = await this.server.metric('dibs_loaded_projects');
    leaving.abort();
    if ((await waits).some(({ reason }) => reason?.name !== 'AbortError'))
      throw new Error('An agent stopped waiting before the end of the measurement');
    return { idle, loaded, ...memory };
  }
}

const measures = [
  ['heap', 'heap and buffers', 'MB'],
  ['resident', 'resident memory', 'MB'],
  ['idle', 'idle processor time', 'ms a second'],
];

export async function run(report, filter) {
  const stores = ['embedded', 'postgres'].filter((store) => !filter || store === filter);
  const receiver = await Receiver.start();
  const cluster = stores.includes('postgres') ? await startPostgres() : undefined;
  const pairs = [];
  const onAll = (step) => Promise.all(pairs.map(({ pair }) => Promise.all(pair.map(step))));
  const compare = async (when) => {
    for (const [index, [few, many]] of (await onAll((one) => one.measure())).entries()) {
      for (const [name, words, unit] of measures) {
        const ratio = many[name] / few[name];
        const result = `${figure(many[name])} against ${figure(few[name])} ${unit}, ${figure(ratio)} times`;
        report(`${pairs[index].store}, ${when}: ${words}`, result, atMost(ratio, 1.5));
      }
      report(`${pairs[index].store}, ${when}: projects in memory`, `${many.loaded} against ${few.loaded}`);
    }
  };
  try {
    for (const store of stores) {
      const argsOf = async () => (store === 'postgres' ? ['--store', await cluster.createDatabase()] : []);
      const pair = [new Installation(served, await argsOf()), new Installation(projectCount, await argsOf())];
      pairs.push({ store, pair });
    }
    await onAll((one) => one.start().then(() => one.furnish(receiver)));
    for (let third = 0; third < 3; third++) await onAll((one) => one.serveSome().then(() => sleep(settleMs / 3)));
    await compare('after all were used');

    for (const { store, pair } of pairs) {
      const times = [];
      for (const one of pair) {
        await one.server.stop('SIGKILL');
        times.push(await millisecondsOf(() => one.start().then(() => one.ownerOf(0).call('next_batch'))));
      }
      report(
        `${store}: from a start after kill -9 to the first answer`,
        `${figure(times[1])} against ${figure(times[0])} ms`,
      );
    }
    await sleep(3000);
    await compare('after that start');

    for (const { store, pair } of pairs) {
      const times = [];
      for (let number = projectCount - 1; number >= Math.max(served, projectCount - 20); number--)
        times.push(await millisecondsOf(() => pair[1].ownerOf(number).call('next_batch')));
      report(`${store}: the first call to a project that is not in memory`, spread(times, 'ms'));
    }
  } finally {
    await onAll((one) => one.machine.remove());
    await cluster?.remove();
    receiver.close();
  }
}
