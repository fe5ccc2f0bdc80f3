import { operations } from '#contract/operations';
import { atMost, figure, quantile } from './measure.js';
import { adminScenes } from './worst/admin.js';
import { claimScenes } from './worst/claims.js';
import { deliveryScenes } from './worst/delivery.js';
import { linkScenes } from './worst/links.js';
import { pathScenes } from './worst/paths.js';
import { pullScenes } from './worst/pulls.js';
import { play } from './worst/scene.js';
import { textScenes } from './worst/texts.js';

export const title = 'The costliest calls, at the usual size and at ten times that';

const scenes = [linkScenes, textScenes, claimScenes, deliveryScenes, pullScenes, pathScenes, adminScenes].flat();
/** Below this, processor time is mostly noise. */
const leastCostMs = 5;

/** `filter` is a regular expression for the names of cases. */
export async function run(report, filter = '') {
  const called = new Set(scenes.flatMap(({ cases }) => cases.map(({ operation }) => operation)));
  const left = Object.keys(operations).filter((name) => !called.has(name));
  report('Operations without a case', left.join(', ') || 'None', { text: 'none', met: left.length === 0 });

  const delays = [];
  for (const scene of scenes) {
    const nameOf = ({ operation, what }) => `${scene.name}: \`${operation}\`${what && ` ${what}`}`;
    const chosen = scene.cases.filter((one) => new RegExp(filter).test(nameOf(one).replaceAll('`', '')));
    if (chosen.length === 0) continue;
    try {
      const { aloneMs, usual, large } = await play(scene, chosen);
      for (const one of chosen) {
        const error = usual.get(one).error ?? large.get(one).error;
        report(nameOf(one), ...(error ? failure(error) : verdictOn(usual.get(one), large.get(one), aloneMs)));
        for (const ms of large.get(one).waitsMs ?? []) delays.push(ms / aloneMs);
      }
    } catch (error) {
      report(scene.name, ...failure(error));
    }
  }
  if (delays.length === 0) return report(`Cases that match "${filter}"`, 'None ran', { text: 'some', met: false });
  const p99 = quantile(delays, 0.99);
  report("The other project's p99 during all large cases, over its median", `${figure(p99)} times`, atMost(p99, 50));
}

const failure = (error) => [error.message.split('\n')[0], { text: 'runs to its end', met: false }];

function verdictOn(usual, large, aloneMs) {
  const growth = large.costMs / Math.max(usual.costMs, leastCostMs);
  const delay = Math.max(quantile(usual.waitsMs, 0.99), quantile(large.waitsMs, 0.99)) / aloneMs;
  return [
    `${figure(usual.costMs)} to ${figure(large.costMs)} ms, growth ${figure(growth)}; ` +
      `stall ${figure(large.stallMs)} ms, other's p99 ${figure(delay)} times`,
    { text: 'at most 12 and 50 times', met: growth <= 12 && delay <= 50 },
  ];
}
