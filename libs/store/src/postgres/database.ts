import type { Socket } from 'node:net';
import pg from 'pg';
import { OutcomeUnknown, StoreRefused, StoreUnavailable } from '../port.js';
import { addressOf } from '../store-url.js';
import { adviceFor, lacksTls, mayDependOnTls, NoHostAnswers, reasonOf } from './connect-failures.js';
import { routesOf } from './routes.js';

const connectTimeoutMs = 3000;
/** A server that sends nothing for this long is taken to hang. */
export const defaultPatienceMs = 3000;

// The timeouts end a wait for a lock before our patience does, and free the locks of a gateway that froze.
const sessionSettings = `
  SET default_transaction_isolation = 'read committed';
  SET lock_timeout = '2s';
  SET idle_in_transaction_session_timeout = '5s'`;

const readOnlyCode = '25006';
/** Of several hosts, only the primary is of use. */
const requireWritable = `DO $$ BEGIN
  IF current_setting('transaction_read_only') = 'on' THEN
    RAISE 'it is read-only' USING ERRCODE = '${readOnlyCode}';
  END IF;
END $$`;

/** Positions, counts and times are bigint columns, and all fit in a number. */
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

class Silence extends Error {}

/** A pool of connections to one database, whose calls fail quickly in an outage and work again after it. */
export class PostgresDatabase {
  /** The URL without its secrets. */
  readonly address: string;
  /** For each host, a pool for each of the one or two ways that `sslmode` allows. The last that worked comes first. */
  private readonly hosts: { host: string; pools: pg.Pool[] }[];
  private readonly connectedAt = new WeakMap<pg.ClientBase, number>();
  private lastSilenceAt = 0;

  private constructor(url: string, maxConnections: number) {
    this.address = addressOf(url);
    this.hosts = routesOf(url).map(({ host, urls }) => ({
      host,
      pools: urls.map((one) => this.newPool(one, maxConnections)),
    }));
  }

  /** Connects and runs `prepare`, which is the place for migrations. Rejects with StoreRefused. */
  static async open(
    url: string,
    prepare: (database: PostgresDatabase) => Promise<void>,
    maxConnections = 10,
  ): Promise<PostgresDatabase> {
    const database = new PostgresDatabase(url, maxConnections);
    try {
      const [row] = await database.query<{ server_encoding: string }>('SHOW server_encoding');
      if (row?.server_encoding !== 'UTF8') {
        throw new StoreRefused(
          `${database.address} is encoded as ${row?.server_encoding}. Create the database with ENCODING 'UTF8'.`,
        );
      }
      await prepare(database);
      return database;
    } catch (error) {
      await database.close();
      if (error instanceof StoreRefused) throw error;
      const cause = (error as Error).cause ?? error;
      throw new StoreRefused(`Cannot open ${database.address}: ${reasonOf(cause)}. ${adviceFor(cause)}`);
    }
  }

  /** Runs SQL that is safe to repeat, and returns the rows of its last statement. Rejects with StoreUnavailable. */
  async query<Row>(sql: string, values?: unknown[], patienceMs?: number): Promise<Row[]> {
    return this.run(sql, values, patienceMs, unavailable);
  }

  /**
   * Runs SQL as one transaction, sent in one message. It takes no parameters, because those travel in several
   * messages, and a sender that freezes before the last one keeps its locks.
   * Rejects with StoreUnavailable when nothing was written, and otherwise with OutcomeUnknown.
   */
  async commit<Row>(sql: string, patienceMs?: number): Promise<Row[]> {
    return this.run(sql, undefined, patienceMs, (cause) =>
      rolledBack(cause)
        ? unavailable(cause)
        : new OutcomeUnknown(`PostgreSQL did not confirm a write (${reasonOf(cause)})`, { cause }),
    );
  }

  /** A connection outside the pool. The caller ends it. */
  async connectAlone(): Promise<pg.Client> {
    const client = new pg.Client(this.hosts[0]!.pools[0]!.options);
    await client.connect();
    guard(client);
    return client;
  }

  async close(): Promise<void> {
    const open = this.hosts.flatMap(({ pools }) => pools).filter(({ ending }) => !ending);
    await Promise.all(open.map((pool) => pool.end()));
  }

  private newPool(connectionString: string, max: number): pg.Pool {
    const pool = new pg.Pool({
      connectionString,
      connectionTimeoutMillis: connectTimeoutMs,
      fallback_application_name: 'dibs',
      keepAlive: true,
      types,
      max,
      // eslint-disable-next-line @typescript-eslint/no-misused-promises -- The pool awaits it, whatever its types say.
      onConnect: async (client) => {
        this.connectedAt.set(client, performance.now());
        guard(client as pg.Client);
        await answerOf(
          client as pg.Client,
          this.hosts.length > 1 ? `${sessionSettings}; ${requireWritable}` : sessionSettings,
        );
      },
    });
    // The pool has already dropped the idle connection that failed.
    return pool.on('error', () => {});
  }

  private async run<Row>(
    sql: string,
    values: unknown[] | undefined,
    patienceMs: number | undefined,
    failure: (cause: unknown) => Error,
  ): Promise<Row[]> {
    const client = await this.checkOut();
    try {
      const rows = await answerOf<Row>(client, sql, values, patienceMs);
      client.release();
      return rows;
    } catch (error) {
      if (error instanceof Silence) this.lastSilenceAt = performance.now();
      // A new connection may find the server writable again, or find another that is.
      client.release(!rolledBack(error) || (error as pg.DatabaseError).code === readOnlyCode);
      throw failure(error);
    }
  }

  private async checkOut(): Promise<pg.PoolClient> {
    try {
      for (;;) {
        const client = await this.connectToAnyHost();
        if ((this.connectedAt.get(client) ?? 0) > this.lastSilenceAt) return client;
        // What silenced one connection has likely silenced its peers, and each would cost a full wait to find out.
        client.release(true);
      }
    } catch (error) {
      throw unavailable(error);
    }
  }

  private async connectToAnyHost(): Promise<pg.PoolClient> {
    const failures = [];
    for (const entry of [...this.hosts]) {
      try {
        const client = await connectToHost(entry.pools);
        moveToFront(this.hosts, entry);
        return client;
      } catch (error) {
        if (this.hosts.length === 1) throw error;
        failures.push({ host: entry.host, error });
      }
    }
    throw new NoHostAnswers(failures);
  }
}

async function connectToHost(pools: pg.Pool[]): Promise<pg.PoolClient> {
  const [first, second] = pools;
  try {
    return await first!.connect();
  } catch (error) {
    if (!second || !mayDependOnTls(error)) throw error;
    const client = await second.connect().catch((later: unknown) => {
      throw lacksTls(later) ? error : later;
    });
    moveToFront(pools, second);
    return client;
  }
}

function moveToFront<Item>(items: Item[], item: Item): void {
  if (items[0] !== item) items.unshift(...items.splice(items.indexOf(item), 1));
}

/** Runs SQL on one connection, and gives up once the server has been silent for `patienceMs`. */
export async function answerOf<Row>(
  client: pg.Client,
  sql: string,
  values?: unknown[],
  patienceMs = defaultPatienceMs,
): Promise<Row[]> {
  const socket = client.connection.stream as Socket;
  let bytesRead = socket.bytesRead;
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<never>((_, reject) => {
    const check = (): void => {
      if (socket.bytesRead === bytesRead) reject(new Silence(`no answer for ${patienceMs} ms`));
      bytesRead = socket.bytesRead;
    };
    // If it was this process that stood still, the answer is waiting in the socket: let it be read first.
    timer = setInterval(() => setImmediate(check), patienceMs);
  });
  try {
    const results = await Promise.race([client.query(sql, values), silence]);
    const last = Array.isArray(results) ? (results.at(-1) as pg.QueryResult) : results;
    return last.rows as Row[];
  } finally {
    clearInterval(timer);
  }
}

function guard(client: pg.Client): void {
  // A lost connection also fails its query. Without a listener, it would end the process.
  client.on('error', () => {});
  // A server that hangs never returns the goodbye, and the open socket would keep the process alive.
  const socket = client.connection.stream;
  socket.once('finish', () => socket.destroy());
}

/** FATAL and PANIC can follow the commit, and class 08 can come from a proxy that lost the server. */
function rolledBack(error: unknown): boolean {
  return error instanceof pg.DatabaseError && error.severity === 'ERROR' && !error.code?.startsWith('08');
}

function unavailable(cause: unknown): StoreUnavailable {
  return new StoreUnavailable(`PostgreSQL is unavailable (${reasonOf(cause)}). Try again shortly`, { cause });
}
