import { type EventStore, StoreRefused } from './port.js';
import { requireWholeStore } from './restore-marks.js';

export interface StoreOptions {
  /** The PostgreSQL database of the views. An EventStoreDB store needs it for its time; the others ignore it. */
  readStoreUrl?: string;
  /** Opens a store that a restore has left unfinished, which is otherwise refused. */
  toRestore?: boolean;
}

const postgresScheme = /^postgres(ql)?:/;

/** Opens the event store at a URL, and loads only that store's driver. Rejects with StoreRefused. */
export async function openStore(url: string, options: StoreOptions = {}): Promise<EventStore> {
  const store = await connect(url, options);
  try {
    if (!options.toRestore) await requireWholeStore(store);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function connect(url: string, options: StoreOptions): Promise<EventStore> {
  if (url.startsWith('sqlite:')) {
    const file = url.replace(/^sqlite:(\/\/)?/, '');
    // SQLite takes both for a database that vanishes on exit.
    if (file === '' || file === ':memory:') throw new StoreRefused('A sqlite: URL needs a file, as in sqlite:dibs.db.');
    const { SqliteStore } = await import('./sqlite/sqlite-store.js');
    return new SqliteStore(file);
  }
  if (postgresScheme.test(url)) {
    const { PostgresStore } = await import('./postgres/postgres-store.js');
    return PostgresStore.open(url);
  }
  if (/^(esdb|kurrent|kurrentdb)(\+discover)?:/.test(url)) {
    if (!options.readStoreUrl || !postgresScheme.test(options.readStoreUrl)) {
      throw new StoreRefused(
        'An EventStoreDB store keeps its views and its time in PostgreSQL. Add --read-store postgres://HOST/DATABASE.',
      );
    }
    const { EventStoreDbStore } = await import('./eventstoredb/eventstoredb-store.js');
    return EventStoreDbStore.open(url, options.readStoreUrl);
  }
  throw new StoreRefused(
    'The store URL is of no known kind. Use sqlite:PATH, postgres://HOST/DATABASE or esdb://HOST:PORT.',
  );
}
