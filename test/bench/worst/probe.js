// Loaded into a gateway. On SIGUSR2 it logs its processor time so far, and its longest stall since the last signal.
import { isMainThread } from 'node:worker_threads';

function clocks() {
  const { user, system } = process.cpuUsage();
  return { wallMs: performance.now(), processorMs: (user + system) / 1000 };
}

let last = clocks();
let longestMs = 0;

/** The lesser of the two clocks leaves out both a busy machine and the work of other threads. */
function tick() {
  const now = clocks();
  longestMs = Math.max(longestMs, Math.min(now.wallMs - last.wallMs, now.processorMs - last.processorMs));
  last = now;
}

if (isMainThread) {
  setInterval(tick, 2).unref();
  process.on('SIGUSR2', () => {
    tick();
    process.stderr.write(`probe ${last.processorMs} ${longestMs}\n`);
    longestMs = 0;
  });
}
