// Real gateways and callers on a throwaway store, all on loopback.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { figure } from '../bench/measure.js';
import { checkRun } from './checker.js';
import { readEvidence, startEvidence } from './evidence.js';
import { EmbeddedFleet, PostgresFleet } from './fleet.js';
import { readOptions } from './options.js';
import { planOf } from './plans.js';
import { leaseMs, QueueRun } from './queue.js';
import { reportOn, violationLines } from './report.js';
import { channels } from './webhook.js';

const options = readOptions();
const plan = planOf(options);
const folder = options.judge ?? options.keep ?? mkdtempSync(join(tmpdir(), 'dibs-faults-'));

async function play() {
  const evidence = startEvidence(folder);
  const fleet = options.store === 'embedded' ? new EmbeddedFleet(folder) : new PostgresFleet(folder, plan.gateways);
  const run = new QueueRun(fleet, plan, evidence, options.seed);
  const abort = async (reason) => {
    console.error(`${reason}\nWhat was seen until then is in ${folder}`);
    run.isOver = run.isAborted = true;
    evidence.flush();
    await fleet.remove();
    process.exit(1);
  };
  process.on('exit', () => fleet.machine.children.forEach(({ child }) => child.kill('SIGKILL')));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void abort(`Stopped by ${signal}.`));

  // A long run may be as slow as it likes, so long as it moves.
  const limitMs = options.short ? 240_000 : 1_800_000;
  let progress = 0;
  const watchdog = setInterval(() => {
    const now = evidence.faults.length + evidence.log.length + (run.isOver ? 0 : evidence.history.length);
    if (options.short || now === progress)
      void abort(`The run did not ${options.short ? 'end' : 'move'} in ${limitMs / 1000} s.`);
    progress = now;
  }, limitMs);

  try {
    await run.prepare();
    await run.play();
  } catch (error) {
    await abort(error.stack);
  }
  clearInterval(watchdog);
  evidence.flush();
  run.webhook.close();
  await fleet.remove();
  const { user, system } = process.cpuUsage();
  console.log(`The ${options.store} store, seed ${options.seed}. The webhook failed ${run.webhook.failures} requests.`);
  console.log(`Callers and relays took ${figure((user + system) / 1e6)} s of processor time.`);
}

if (!options.judge) await play();
const evidence = await readEvidence(folder);
const violations = [...evidence.findings, ...checkRun(evidence, { leaseMs, channels })];
for (const line of [...reportOn(evidence), ...violationLines(violations)]) console.log(line);
if (violations.length > 0) {
  console.log(`What was seen is in ${folder}`);
  process.exitCode = 1;
} else if (!options.judge && !options.keep) rmSync(folder, { recursive: true });
