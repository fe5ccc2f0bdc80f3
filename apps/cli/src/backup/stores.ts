import { existsSync } from 'node:fs';
import { connect } from '#agent/connection';
import { homePath } from '#agent/home/home';
import type { DibsClient } from '#contract/client';
import { Refusal } from '#contract/refusal';
import { openStore } from '#store/open-store';
import type { EventStore } from '#store/port';
import type { SqlViews } from '#views/sql-views';

export interface StoreOptions {
  store?: string;
  readStore?: string;
}

/** The defaults of `dibs serve`. The views that the environment names belong to its store, and to no other. */
export function storeUrls({ store, readStore }: StoreOptions): { storeUrl: string; readStoreUrl: string } {
  const { DIBS_STORE: usualStore, DIBS_READ_STORE: usualReadStore } =
    store === undefined ? process.env : ({} as NodeJS.ProcessEnv);
  const storeUrl = store ?? (usualStore || `sqlite:${homePath('events.db')}`);
  const besideEvents = storeUrl.startsWith('sqlite:') ? `${storeUrl}.views` : storeUrl;
  const readStoreUrl = readStore ?? (usualReadStore || besideEvents);
  if (readStoreUrl !== storeUrl || !storeUrl.startsWith('sqlite:')) return { storeUrl, readStoreUrl };
  throw new Refusal('INVALID', 'SQLite views need a file of their own. Leave out --read-store, or name another file.');
}

/** Undefined where the store is to be opened directly: it was named, or it is this machine's and has no server. */
export function serverUnlessStore(options: StoreOptions): DibsClient | undefined {
  if ((options.store ?? options.readStore) !== undefined) return undefined;
  try {
    return connect();
  } catch (error) {
    const hasStore = Boolean(process.env.DIBS_STORE) || existsSync(homePath('events.db'));
    if (hasStore && error instanceof Refusal && error.code === 'UNAVAILABLE') return undefined;
    throw error;
  }
}

/** Opens the store for the length of `use`. Unless it is to be restored, it must hold an installation. */
export async function withStore<Result>(
  options: StoreOptions & { toRestore?: boolean },
  use: (store: EventStore) => Promise<Result>,
): Promise<Result> {
  const { storeUrl, readStoreUrl } = storeUrls(options);
  const { toRestore } = options;
  const empty = new Refusal('NOT_FOUND', 'That store holds no Dibs installation. Check --store.');
  // Opening a mistyped path would make a file there.
  if (!toRestore && storeUrl.startsWith('sqlite:') && !existsSync(storeUrl.replace(/^sqlite:(\/\/)?/, ''))) throw empty;
  const store = await openStore(storeUrl, { readStoreUrl, toRestore });
  try {
    if (!toRestore && (await store.logs()).length === 0) throw empty;
    return await use(store);
  } finally {
    await store.close();
  }
}

export async function withViews<Result>(
  options: StoreOptions,
  store: EventStore,
  use: (views: SqlViews) => Promise<Result>,
): Promise<Result> {
  const { readStoreUrl } = storeUrls(options);
  const [{ SqlViews }, { openViewDatabase }] = await Promise.all([
    import('#views/sql-views'),
    import('#views/open-views'),
  ]);
  // Nothing is left to follow in the background here, so there is no trouble to report from there.
  const views = new SqlViews(await openViewDatabase(readStoreUrl), store, () => {});
  try {
    return await use(views);
  } finally {
    await views.close();
  }
}
