import type { PreviewRecord } from '#agent/previews/records';

/**
 * The previews that must stop: all but the newest of each issue, and then the least recently used beyond `max`.
 * Every host that starts works this out alike, so they need no lock.
 */
export function previewsToStop(
  records: PreviewRecord[],
  max: number,
): { replaced: PreviewRecord[]; surplus: PreviewRecord[] } {
  const issueOf = ({ order }: PreviewRecord): string => `${order.repository.commonDir} ${order.identifier}`;
  const newest = new Set(new Map(records.map((record) => [issueOf(record), record])).values());
  const wanted = [...newest].filter((record) => record.isWanted).map((record) => ({ record, atMs: usedAtMs(record) }));
  const byUse = wanted.sort((a, b) => b.atMs - a.atMs).map(({ record }) => record);
  return { replaced: records.filter((record) => !newest.has(record)), surplus: byUse.slice(max) };
}

function usedAtMs({ status, order }: PreviewRecord): number {
  return status.state === 'running' ? status.usedAtMs : order.orderedAtMs;
}
