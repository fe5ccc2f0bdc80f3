import type { DibsClient } from '#contract/client';
import type { EventStore } from '#store/port';
import type { SqlViews } from '#views/sql-views';
import { type OutputOptions, printResult } from '../terminal/output.js';
import { progressReporter } from '../terminal/progress.js';
import { serverUnlessStore, type StoreOptions, withStore, withViews } from './stores.js';

export async function runRebuild(options: OutputOptions & StoreOptions): Promise<void> {
  const client = serverUnlessStore(options);
  const events = await (client
    ? rebuildOnServer(client)
    : withStore(options, (store) => withViews(options, store, (views) => rebuildDirectly(store, views))));
  printResult(options, { events }, () => `Made the views again from ${events} events.`);
}

/** Resolves to the number of events. */
export async function rebuildDirectly(store: EventStore, views: SqlViews): Promise<number> {
  const { emptyViews, fillViews } = await import('#backup/rebuild');
  await emptyViews(views);
  for (const report = progressReporter(); ;) {
    const reportAt = performance.now() + 2000;
    const { done, total } = await fillViews(store, views, () => performance.now() > reportAt);
    if (done === total) return total;
    report('views', done, total);
  }
}

async function rebuildOnServer(client: DibsClient): Promise<number> {
  const report = progressReporter();
  for (let resume = false; ; resume = true) {
    const { finished, progress } = await client.call('rebuild_views', { resume, waitSeconds: 2 });
    if (finished) return progress.total;
    report('views', progress.done, progress.total);
  }
}
