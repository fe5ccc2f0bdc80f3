import { uptime } from 'node:os';

const minStepMs = 1000;

/**
 * Milliseconds that have really passed, however the clock was set. On Linux `performance.now` stands still while the
 * machine sleeps, and its uptime does not. That is slow to read, so it is asked only when the clock has leapt.
 */
export function steadyClock(uptimeMs = (): number => uptime() * 1000): () => number {
  let sleptMs = 0;
  let clockLeadMs = Date.now() - performance.now();
  let uptimeLeadMs = uptimeMs() - performance.now();
  return () => {
    const runMs = performance.now();
    if (Math.abs(Date.now() - runMs - clockLeadMs) > minStepMs) {
      const missedMs = uptimeMs() - runMs - uptimeLeadMs;
      if (missedMs > minStepMs) sleptMs += missedMs;
      uptimeLeadMs += missedMs;
      clockLeadMs = Date.now() - runMs;
    }
    return runMs + sleptMs;
  };
}
