import type { Refusal } from '#contract/refusal';

/** Longer than one try can take, so a failure after such a gap begins another outage. */
const gapMs = 120_000;

/** For a client's `onRetry`. Says once for each outage why the run stands still. */
export function outageNotices(say: (text: string) => void): (cause: Refusal) => void {
  let failedAt = -Infinity;
  return (cause) => {
    if (cause.code !== 'UNAVAILABLE') return;
    if (performance.now() > failedAt + gapMs) say(`Waiting for the server, while workers go on. ${cause.message}`);
    failedAt = performance.now();
  };
}
