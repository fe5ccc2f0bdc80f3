import { Machine } from '../support/dibs.js';
import { atMost, figure, median, millisecondsOf, spread } from './measure.js';

const [rounds, pullsPerRound] = [11, 50];

/** Times pulls on a backlog of 1,000 and a larger one, each on its own server, by turns. The first round warms up. */
export async function comparePulls(report, name, size, limit, prepare, counted = 'open issues') {
  const sites = [1000, size].map((count) => ({ count, machine: new Machine(), medians: [] }));
  try {
    for (const site of sites) {
      const project = await (await site.machine.serve()).project({ sessionClaimCap: pullsPerRound });
      await prepare(project, site.count);
      site.agent = project.agent('measured');
    }
    for (let round = 0; round < rounds; round++) {
      for (const { agent, medians } of sites) {
        const [times, held] = [[], []];
        while (times.length < pullsPerRound)
          times.push(await millisecondsOf(async () => held.push((await agent.call('next_issue')).issue.identifier)));
        for (const identifier of held) await agent.call('release_issue', { identifier });
        if (round > 0) medians.push(median(times));
      }
    }
  } finally {
    await Promise.all(sites.map(({ machine }) => machine.remove()));
  }
  for (const { count, medians } of sites)
    report(`${name}: ${count.toLocaleString('en-US')} ${counted}`, spread(medians, 'ms'));
  const ratio = median(sites[1].medians) / median(sites[0].medians);
  report(`${name}: ratio`, figure(ratio), atMost(ratio, limit));
}
