import { ensureHome } from '#agent/home/home';
import { beginRestore, checkExport, copyEvents, finishRestore } from '#backup/restore';
import { Refusal } from '#contract/refusal';
import { AppendConflict, OutcomeUnknown, StoreUnavailable } from '#store/port';
import { eventCount, headLines } from '../audit/heads.js';
import { type OutputOptions, printNotice, printResult } from '../terminal/output.js';
import { progressReporter } from '../terminal/progress.js';
import { rebuildDirectly } from './run-rebuild.js';
import { type StoreOptions, withStore, withViews } from './stores.js';

export async function runRestore(file: string, options: OutputOptions & StoreOptions): Promise<void> {
  const report = progressReporter();
  let read = 0;
  let copied = 0;
  const checked = await checkExport(file, (heads) => report('checked', ++read, eventCount(heads)));
  const { heads } = checked;

  if (options.store === undefined) ensureHome();
  await withStore({ ...options, toRestore: true }, (store) =>
    withViews(options, store, async (views) => {
      await beginRestore(store, checked);
      try {
        await copyEvents(store, checked, () => report('restored', ++copied, read));
        await rebuildDirectly(store, views);
        await finishRestore(store, checked);
      } catch (error) {
        throw interruption(error);
      }
    }),
  );

  printResult(options, { file, events: read, heads }, () => `Restored ${read} events.\n${headLines(heads)}`);
  const sameStore = options.store === undefined ? '' : ' and the same store options';
  printNotice(
    `Every key works as before. To give this machine an owner key, start the server once with \`dibs serve --recover-owner\`${sameStore}.`,
  );
  printNotice('An export holds no notification address. `dibs notify list` shows which to add again.');
}

function interruption(error: unknown): unknown {
  if (![StoreUnavailable, OutcomeUnknown, AppendConflict].some((kind) => error instanceof kind)) return error;
  return new Refusal(
    'UNAVAILABLE',
    `The restore stopped: ${(error as Error).message}. No gateway will start on that store. ` +
      'Run the same command again, and it goes on where it stopped.',
  );
}
