import { readFileSync, statSync } from 'node:fs';
import { readBacklog } from '#importers/read-backlog';
import { atMost, figure, median, spread } from './measure.js';
import { simulateBacklog, simulateTrace } from './schedule/simulation.js';
import { issueCount, syntheticTrace, traceOfRepository } from './schedule/traces.js';

export const title = 'Schedule: simulated agents and the real dispatcher';

const seeds = [1, 2, 3, 4, 5];
const traceAgents = 8;
/** A history is crowded if one file is in this share of its changes. The synthetic one has about a quarter. */
const crowdedShare = 0.2;

/** `input` is a git repository, a trace in a JSON file, or `backlog=PATH`. Without one, the trace is synthetic. */
export async function run(report, input) {
  if (input?.startsWith('backlog=')) return reportBacklog(report, await readBacklog(input.slice('backlog='.length)));
  if (!input) return reportTraces(report, seeds.map(syntheticTrace));
  const trace = statSync(input).isDirectory() ? traceOfRepository(input) : JSON.parse(readFileSync(input, 'utf8'));
  if (!(trace.length > 0)) throw new Error(`${input} has no changes to make a trace of.`);
  reportTraces(report, Array(seeds.length).fill(trace));
}

function reportTraces(report, traces) {
  const measure = (schedule, declares) => {
    const runs = seeds.map((seed, index) =>
      simulateTrace(traces[index], { seed, agents: traceAgents, schedule, declares }),
    );
    return { times: runs.map(({ overBound }) => overBound), conflicts: runs.map(({ conflicts }) => conflicts) };
  };
  const show = (name, { times, conflicts }, timeLimit, conflictLimit) => {
    report(`${name}: time`, spread(times, 'times the bound'), timeLimit && atMost(median(times), timeLimit));
    const target = timeLimit && atMost(median(conflicts), conflictLimit, 'conflicts');
    report(`${name}: conflicts`, spread(conflicts, 'merges'), target);
  };
  const share = median(traces.map(busiestShare));
  report('The busiest file', `in ${figure(100 * share)}% of ${traces[0].length} changes`);
  const blind = measure('oldest', false);
  show('No `touches`', blind);
  show('`oldest`', measure('oldest', true));
  const limits =
    share < crowdedShare ? [1.05, 2] : [Math.floor(100 * median(blind.times)) / 100, 0.75 * median(blind.conflicts)];
  // The targets are for a full trace. A few changes cannot keep eight agents busy under any schedule.
  show('`throughput`', measure('throughput', true), ...(traces[0].length < issueCount ? [] : limits));
}

function busiestShare(trace) {
  const counts = new Map();
  for (const file of trace.flatMap(({ files }) => files)) counts.set(file, (counts.get(file) ?? 0) + 1);
  return Math.max(...counts.values()) / trace.length;
}

function reportBacklog(report, backlog) {
  for (const agents of [3, 8]) {
    const [oldest, throughput] = ['oldest', 'throughput'].map((schedule) =>
      seeds.map((seed) => simulateBacklog(backlog, { seed, agents, schedule })),
    );
    const hours = (runs, field) => runs.map((one) => one[field] / 60);
    const name = `${oldest[0].issues} issues, ${agents} agents`;
    report(`${name}: critical path`, spread(hours(oldest, 'criticalPath'), 'h'));
    report(`${name}: all work over the agents`, spread(hours(oldest, 'bound'), 'h'));
    report(`${name}: \`oldest\``, spread(hours(oldest, 'minutes'), 'h'));
    const slower = throughput.filter(({ minutes }, index) => minutes > oldest[index].minutes).length;
    const target = { text: 'no slower with any seed', met: slower === 0 };
    report(
      `${name}: \`throughput\``,
      `${spread(hours(throughput, 'minutes'), 'h')}, slower with ${slower} seeds`,
      target,
    );
  }
}
