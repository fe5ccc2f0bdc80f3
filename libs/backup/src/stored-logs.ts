import { prefixOfLog } from '#domain/audit/verifier';
import type { LogHead } from '#contract/operations/audit';
import { directoryLog } from '#domain/directory/directory';
import type { EventStore } from '#store/port';

/**
 * Where each log of an installation ends. The directory comes last, and is read last, so that it holds every member,
 * key and project that the other logs mention.
 */
export async function headsOf(store: EventStore, logs?: string[]): Promise<LogHead[]> {
  const heads: LogHead[] = [];
  for (const log of logs ?? [...(await store.logs()).filter(prefixOfLog), directoryLog]) {
    const position = await store.head(log);
    heads.push({ log, position, hash: (await store.readAt(log, [position]))[0]?.hash ?? '' });
  }
  return heads;
}
