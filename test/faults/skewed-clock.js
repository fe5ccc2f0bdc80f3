// Loaded into a gateway with `--import`, it sets that process's clock wrong by CLOCK_SKEW_MS.
// Each line on standard input is a new skew, so the clock jumps.
import { createInterface } from 'node:readline';
import { isMainThread } from 'node:worker_threads';

const trueNow = Date.now;
let skewMs = Number(process.env.CLOCK_SKEW_MS);
Date.now = () => trueNow() + skewMs;

// A gateway's threads load this file too.
if (isMainThread) {
  createInterface({ input: process.stdin }).on('line', (line) => (skewMs = Number(line)));
  process.stdin.unref();
}
