import { setImmediate as nextTurn } from 'node:timers/promises';
import type { LogHead, Progress, Verification } from '#contract/operations/audit';
import { prefixOfLog, Verifier } from '#domain/audit/verifier';
import type { Recorded } from '#domain/model/log-state';
import { chainHash } from '#engine/hashing';
import { countToFill, type EventStore, type StoredEvent, StoreUnavailable } from '#store/port';
import type { SqlViews } from '#views/sql-views';
import { ViewCheck } from '#views/view-check';

/** A few milliseconds of work, after which the queue has its turn. */
const eventsPerPage = 100;
const charactersPerSlice = 50_000;

export interface VerifyRequest {
  heads: LogHead[];
  /** Heads noted earlier. */
  expect: readonly string[];
  views?: SqlViews;
  /** It may throw to end the run. */
  onProgress?: (progress: Progress) => void;
}

/** Replays each log up to its head, beside whatever goes on writing to it. */
export async function verifyStore(store: EventStore, request: VerifyRequest): Promise<Verification> {
  const { heads, views } = request;
  const verifier = new Verifier(chainHash, request.expect);
  const progress = { done: 0, total: heads.reduce((sum, { position }) => sum + position, 0) };

  for (const { log, position: head } of heads) {
    const project = prefixOfLog(log) ?? log;
    let check = views && new ViewCheck(views.database.db, project);
    let unfollowed: Error | undefined;
    verifier.startLog(log);
    let position = 0;
    for await (const slice of slicesOf(store, log, head)) {
      const events = slice.map((stored) => verifier.add(stored));
      verifier.settle();
      const reached = slice.at(-1)!.position;
      progress.done += reached - position;
      position = reached;
      request.onProgress?.(progress);

      // Views cannot be held against a log that is unsound.
      if (events.includes(undefined)) check = undefined;
      if (check) unfollowed ??= await failureOf(views!.reach(project, position));
      if (!unfollowed) await check?.add(events as Recorded[]);
    }
    // A follower reads ahead, so it may have failed on damage that has been reported by now.
    if (check && unfollowed) throw unfollowed;
    const difference = await check?.finish();
    if (difference) {
      const message = `The views of ${log} differ from it in ${difference.subject}. Run \`dibs rebuild\`.`;
      verifier.report({ check: 'views', log, position: difference.position, message });
    }
  }
  return verifier.finish();
}

/** Long texts cost more than short ones, so a slice is bounded by its length too. */
async function* slicesOf(store: EventStore, log: string, head: number): AsyncGenerator<StoredEvent[]> {
  for (let position = 0; position < head;) {
    const page = await store.read(log, position, Math.min(eventsPerPage, head - position));
    if (page.length === 0) throw new StoreUnavailable(`${log} lost events while it was being verified`);
    position = page.at(-1)!.position;
    for (; page.length > 0; await nextTurn()) yield page.splice(0, countToFill(page, charactersPerSlice));
  }
}

function failureOf(work: Promise<void>): Promise<Error | undefined> {
  return work.then(
    () => undefined,
    (error: Error) => error,
  );
}
