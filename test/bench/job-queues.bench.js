import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startPostgres } from '../support/postgres-cluster.js';
import { atLeast, figure, median, spread } from './measure.js';
import { peersFolder } from './peer-packages.js';

export const title = 'Claim and complete 20,000 jobs on one PostgreSQL, with 32 workers';

const names = {
  dibs: 'Dibs, through the CommandBus, one issue a call',
  graphile: 'graphile-worker 0.18, unbatched',
  pgBoss: 'pg-boss 12',
  dibsInWaves: 'Dibs, in waves of 25, with next_batch and finish_batch',
  graphileBatched: 'graphile-worker 0.18, with its local queue and batched completion',
};

/** The figure that is nearest to its target gets the most runs. */
const runs = { dibs: 5, graphile: 5, pgBoss: 1, dibsInWaves: 3, graphileBatched: 3 };

export async function run(report) {
  const node = process.env.BENCH_NODE ?? process.execPath;
  const { stdout: version } = await promisify(execFile)(node, ['--version']);
  if (parseInt(version.slice(1)) < 22)
    return report('Not run', 'The peers need Node 22 or later. Set BENCH_NODE to its path', {
      text: 'runs',
      met: false,
    });

  const [peers, cluster] = [peersFolder(), await startPostgres({ fsync: 'on', synchronous_commit: 'on' })];
  const rates = Object.fromEntries(Object.keys(names).map((queue) => [queue, []]));
  try {
    for (let round = 0; round < runs.dibs; round++) {
      for (const queue of Object.keys(names).filter((one) => round < runs[one])) {
        const args = [join(import.meta.dirname, 'job-queues.js'), queue, await cluster.createDatabase(), peers];
        rates[queue].push(Number((await promisify(execFile)(node, args)).stdout.trim().split('\n').at(-1)));
      }
    }
  } finally {
    await cluster.remove();
  }
  for (const queue in rates) report(names[queue], spread(rates[queue], 'jobs/s'));
  const [single, waves] = [
    median(rates.dibs) / median(rates.graphile),
    median(rates.dibsInWaves) / median(rates.graphileBatched),
  ];
  report(`Dibs over graphile-worker, unbatched (Node ${version.trim()} for all)`, figure(single), atLeast(single, 2));
  report('Dibs over graphile-worker, batched', figure(waves), atLeast(waves, 0.5));
}
