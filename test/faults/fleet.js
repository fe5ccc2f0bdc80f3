import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { Machine } from '../support/dibs.js';
import { startTcpRelay } from '../support/tcp-relay.js';
import { Database } from './database.js';

export const prefix = 'FAULTS';
const log = `project-${prefix}`;
const rowsPerPage = 20_000;

/** Options for `Machine.serve` that put the gateway's clock out by so much. */
export function withClockSkew(skewMs) {
  return { nodeArgs: ['--import', new URL('skewed-clock.js', import.meta.url).href], env: { CLOCK_SKEW_MS: skewMs } };
}

class Fleet {
  machine = new Machine();
  /** What gateways said when they exited without being told to. */
  crashes = [];

  /** The gateways' own logs go into `folder`. */
  constructor(folder, skewsMs) {
    this.gateways = skewsMs.map((skewMs, at) => ({ at, skewMs, logFile: join(folder, `gateway-${at}.log`) }));
  }

  async serve(gateway) {
    const { nodeArgs, env } = withClockSkew(gateway.skewMs);
    const server = await this.machine.serve([], { nodeArgs, env: { ...env, DIBS_STORE: this.storeUrlOf(gateway) } });
    gateway.server = server;
    server.child.stdin.on('error', () => {});
    server.child.stderr.on('data', (text) => appendFileSync(gateway.logFile, text));
    void server.exited.then(({ code, signal, stderr }) => {
      if (gateway.server !== server) return;
      gateway.server = undefined;
      this.crashes.push(`crash: a gateway exited by itself with ${code ?? signal}: ${stderr.slice(-1000)}`);
      // As a supervisor would. If it cannot start, the run ends.
      return this.serve(gateway);
    });
  }

  /** Forgets its address first, because the port may soon be someone else's. */
  async stop(gateway, signal = 'SIGKILL') {
    const { server } = gateway;
    gateway.server = undefined;
    await server?.stop(signal);
  }

  async restart(gateway, signal) {
    await this.stop(gateway, signal);
    await this.serve(gateway);
  }

  moveClock(gateway, byMs) {
    gateway.skewMs += byMs;
    gateway.server?.child.stdin.write(`${gateway.skewMs}\n`);
  }

  /** Kills the gateways, and yields pages of the project's log as the store then holds it. */
  async *finalLog() {
    await Promise.all(this.gateways.map((gateway) => this.stop(gateway)));
    for (let after = 0, page; (page = await this.rowsAfter(after)).length > 0; after = page.at(-1).position) yield page;
  }

  async remove() {
    for (const gateway of this.gateways) gateway.server = undefined;
    await this.machine.remove();
  }
}

/** A throwaway PostgreSQL and up to three gateways with clocks a minute apart, each behind a relay of its own. */
export class PostgresFleet extends Fleet {
  database = new Database(log);

  constructor(folder, count) {
    super(folder, [-60_000, 60_000, 0].slice(0, count));
  }

  async start() {
    await this.database.start();
    for (const gateway of this.gateways) gateway.relay = await startTcpRelay(this.database.url);
    await Promise.all(this.gateways.map((gateway) => this.serve(gateway)));
    await this.database.prepareToForget();
  }

  storeUrlOf({ relay }) {
    return relay.url;
  }

  rowsAfter(position) {
    return this.database.rowsAfter(position, rowsPerPage);
  }

  async remove() {
    await super.remove();
    for (const { relay } of this.gateways) await relay?.close();
    await this.database.cluster?.remove();
  }
}

/** One gateway on the embedded store. */
export class EmbeddedFleet extends Fleet {
  file = join(this.machine.folder, 'events.db');

  constructor(folder) {
    super(folder, [0]);
  }

  async start() {
    await this.serve(this.gateways[0]);
  }

  storeUrlOf() {
    return `sqlite:${this.file}`;
  }

  async rowsAfter(position) {
    const { DatabaseSync } = await import('@photostructure/sqlite');
    const store = new DatabaseSync(this.file);
    const sql = 'SELECT position, hash, json FROM events WHERE log = ? AND position > ? ORDER BY 1 LIMIT ?';
    const rows = store.prepare(sql).all(log, position, rowsPerPage);
    store.close();
    return rows;
  }
}
