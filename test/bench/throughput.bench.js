import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Machine } from '../support/dibs.js';
import { eras } from '../support/mcp-clients.js';
import { body, fill } from './backlog.js';
import { drive } from './drive.js';
import { atLeast, atMost, figure, median, spread } from './measure.js';

export const title = 'Claims and completions over MCP HTTP: 64 agent sessions, embedded store';

const [sessions, rounds, issuesPerSession] = [64, 10, 50];
const targetShares = { [eras[0]]: 30, [eras[1]]: 15 };

const driveAt = (url, era, key) => drive(Array(sessions).fill({ url, key }), era, issuesPerSession);

/** The processor time is that of all the gateway's threads. A busy machine changes it less than the calls a second. */
async function driveGateway(server, project, era) {
  const startSeconds = await server.metric('process_cpu_seconds_total');
  const result = await driveAt(server.url, era, project.key);
  // Lets the SQL views catch up, so that they do not run beside what is measured next.
  await project.owner.call('list_issues', { limit: 1 });
  const seconds = (await server.metric('process_cpu_seconds_total')) - startSeconds;
  return { ...result, microseconds: (1e6 * seconds) / (2 * sessions * issuesPerSession) };
}

export async function run(report) {
  const [machine, ceiling] = [new Machine(), fork(new URL('empty-route.js', import.meta.url))];
  const runs = { empty: [], [eras[0]]: [], [eras[1]]: [] };
  try {
    const [emptyUrl] = await once(ceiling, 'message');
    const server = await machine.serve();
    const project = await server.project();
    await fill(project, 2 * rounds * sessions * issuesPerSession, () => ({ body }));
    for (let round = 0; round < rounds; round++) {
      for (const era of eras) runs[era].push(await driveGateway(server, project, era));
      runs.empty.push(await driveAt(emptyUrl, eras[0], ''));
    }
  } finally {
    ceiling.kill();
    await machine.remove();
  }
  // The first round warms up.
  const of = (name, field) => runs[name].slice(1).map((one) => one[field]);
  report('An empty Fastify route', spread(of('empty', 'perSecond'), 'calls/s'));
  for (const era of eras) {
    const share = (100 * median(of(era, 'perSecond'))) / median(of('empty', 'perSecond'));
    const tail = median(of(era, 'tail'));
    report(`MCP ${era}`, spread(of(era, 'perSecond'), 'calls/s'));
    report(`MCP ${era}: share of the empty route`, `${figure(share)}%`, atLeast(share, targetShares[era], 'percent'));
    report(`MCP ${era}: p99 over the median`, figure(tail), atMost(tail, 5));
    report(`MCP ${era}: processor time for a call`, spread(of(era, 'microseconds'), 'µs'));
  }
}
