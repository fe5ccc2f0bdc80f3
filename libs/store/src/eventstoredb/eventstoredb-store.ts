import { type EventStore, type Head, OutcomeUnknown, type Pulse, type RecordStore, type StoredEvent } from '../port.js';
import { StoreRefused, StoreUnavailable } from '../port.js';
import { AppendHints } from '../postgres/append-hints.js';
import { PostgresDatabase } from '../postgres/database.js';
import { migratePulse, notePulse } from '../postgres/pulse.js';
import { concurrently } from './concurrently.js';
import { Connection } from './connection.js';
import { Log } from './log.js';
import { eventOf, fieldsOf, noteOf } from './records.js';
import { StreamRecords } from './stream-records.js';
import { Streams } from './streams.js';

const storeVersion = 1;
const formatStream = 'dibs-format';
const logsStream = 'dibs-logs';
/** Appends that come within this span are relayed together. */
const relayDelayMs = 100;
/** How often to finish the relays of gateways that died. */
const sweepIntervalMs = 30_000;

/** Events in EventStoreDB. Time and hints go through the PostgreSQL database that holds the views. */
export class EventStoreDbStore implements EventStore {
  readonly exclusive = false;
  /** Of the server's 1 MiB, the rest is room for each event's type and metadata. */
  readonly maxAppendBytes = 512 * 1024;
  readonly records: RecordStore;
  private readonly hints: AppendHints;
  private readonly openLogs = new Map<string, Log>();
  private readonly relayTimers = new Map<Log, NodeJS.Timeout>();
  private readonly sweepTimer = setInterval(() => void this.sweep(), sweepIntervalMs).unref();

  private constructor(
    private readonly connection: Connection,
    private readonly streams: Streams,
    private readonly database: PostgresDatabase,
  ) {
    this.hints = new AppendHints(database);
    this.records = new StreamRecords(streams);
    void this.sweep();
  }

  static async open(url: string, readStoreUrl: string): Promise<EventStoreDbStore> {
    const connection = new Connection(url);
    const streams = new Streams(connection);
    try {
      await checkFormat(streams, connection.address);
      return new EventStoreDbStore(connection, streams, await PostgresDatabase.open(readStoreUrl, migratePulse, 3));
    } catch (error) {
      connection.close();
      if (error instanceof StoreRefused) throw error;
      const { message } = ((error as Error).cause ?? error) as Error;
      throw new StoreRefused(
        `Cannot open ${connection.address}: ${message}. ` +
          'Check that the server runs, the user and password, and that the URL has tls=false if the server has no TLS.',
      );
    }
  }

  async append(log: string, events: readonly StoredEvent[], follows: string): Promise<void> {
    if (events.length === 0) return;
    if (events[0]?.position === 1) await this.register(log);
    await this.log(log).append(events, follows);
    this.hints.send(log, events.length);
    this.relaySoon(this.log(log));
  }

  async head(log: string): Promise<number> {
    return this.log(log).head();
  }

  async headWithHash(log: string): Promise<Head> {
    return this.log(log).headWithHash();
  }

  async heads(logs: readonly string[]): Promise<Head[]> {
    return concurrently(logs, (log) => this.headWithHash(log));
  }

  async read(log: string, afterPosition: number, limit: number): Promise<StoredEvent[]> {
    return this.log(log).read(afterPosition, limit);
  }

  async readAt(log: string, positions: readonly number[]): Promise<StoredEvent[]> {
    const possible = positions.filter((position) => position >= 1);
    return (await concurrently(possible, (position) => this.read(log, position - 1, 1))).flat();
  }

  async readStream(log: string, stream: string, afterRevision: number, limit: number): Promise<StoredEvent[]> {
    await this.log(log).relay.catchUp();
    return (await this.streams.read(stream, afterRevision, limit)).map(eventOf);
  }

  async logs(): Promise<string[]> {
    const records = await this.streams.read(logsStream, 0, Number.MAX_SAFE_INTEGER);
    const names = [...new Set(records.map(({ data }) => String(fieldsOf(data).log)))].sort();
    const heads = await concurrently(names, (name) => this.head(name));
    return names.filter((_, index) => heads[index] !== 0);
  }

  watch(listener: (log: string) => void): void {
    this.hints.watch(listener);
  }

  /** A trial append would stay in the server's log for good. A node that cannot write does not stay the leader. */
  async checkWritable(): Promise<void> {
    await this.pulse();
  }

  async pulse(): Promise<Pulse> {
    // A gateway that cannot reach its events cannot commit, however well PostgreSQL is.
    await this.streams.last(formatStream);
    return notePulse(this.database);
  }

  async close(): Promise<void> {
    clearInterval(this.sweepTimer);
    this.relayTimers.forEach((timer) => clearTimeout(timer));
    await Promise.allSettled([...this.relayTimers.keys()].map((log) => log.relay.catchUp()));
    this.connection.close();
    await this.hints.close();
    await this.database.close();
  }

  private log(name: string): Log {
    let log = this.openLogs.get(name);
    if (!log) this.openLogs.set(name, (log = new Log(this.streams, name)));
    return log;
  }

  /** Comes before a log's first append, so that no crash leaves a log that cannot be found. */
  private async register(log: string): Promise<void> {
    await this.streams.append(logsStream, 'any', [noteOf('LogStarted', { log })]).catch((error: unknown) => {
      throw error instanceof OutcomeUnknown ? new StoreUnavailable(error.message, { cause: error }) : error;
    });
  }

  private relaySoon(log: Log): void {
    if (this.relayTimers.has(log)) return;
    const relay = (): void => {
      this.relayTimers.delete(log);
      // The next sweep tries again, and `readStream` reports a failure that lasts.
      log.relay.catchUp().catch(() => {});
    };
    this.relayTimers.set(log, setTimeout(relay, relayDelayMs).unref());
  }

  private async sweep(): Promise<void> {
    for (const name of await this.logs().catch(() => [])) await Promise.allSettled([this.log(name).relay.catchUp()]);
  }
}

async function checkFormat(streams: Streams, address: string): Promise<void> {
  const record = await streams.last(formatStream);
  if (!record && (await streams.append(formatStream, 0, [noteOf('FormatChosen', { version: storeVersion })]))) return;
  const version = Number(fieldsOf((record ?? (await streams.last(formatStream)))?.data).version);
  if (version > storeVersion) {
    throw new StoreRefused(
      `${address} has store format ${version}; this Dibs reads up to ${storeVersion}. Upgrade Dibs.`,
    );
  }
}
