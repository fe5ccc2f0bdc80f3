// Runners and landings in real repositories, under kills, a flaky remote and a moving base. Needs Linux.
import { cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Machine } from '../../support/dibs.js';
import { readOptions } from '../options.js';
import { endProcesses } from './aftermath.js';
import { Dice } from './dice.js';
import { layouts, missingProgram } from './layouts.js';
import { report } from './report.js';
import { Scenario } from './scenario.js';
import { World } from './world.js';

const options = readOptions();
const allNames = Object.keys(layouts);
const names = [...new Set(options.layout ?? (options.short ? ['look-alike', 'bare', 'submodules'] : allNames))];
const killsEach = Math.ceil((options.kills ?? (options.short ? 9 : 200)) / names.length);
// By default, an issue whose worktree a person has left dirty is kept from runners for an hour.
const settings = { duplicateCheck: false, maxReclaims: 1000, holdSeconds: 1 };

function refuse(reason) {
  console.error(reason);
  process.exit(2);
}

if (process.platform !== 'linux') refuse('The landing run needs Linux. Leave it out with --only queue.');
for (const name of names) {
  if (!allNames.includes(name)) refuse(`There is no layout ${name}. Choose from ${allNames.join(', ')}.`);
  const program = missingProgram(layouts[name]);
  if (program) refuse(`The layout ${name} needs ${program}. Install it, or choose others with --layout.`);
}

const machine = new Machine();
if (options.main) machine.main = resolve(options.main);
const worlds = [];

async function clearAway() {
  for (const world of worlds) endProcesses(world);
  await machine.remove();
}

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void clearAway().finally(() => process.exit(1)));

async function play(name, server, takesBase) {
  // A layout's dice do not depend on which others run.
  const number = allNames.indexOf(name) + 1;
  const dice = new Dice(options.seed * 100 + number);
  const project = await server.project(settings, `L${number}`);
  const world = new World(join(machine.folder, name), project.prefix);
  worlds.push(world);
  const scenario = new Scenario({ machine, project, world, layout: layouts[name], dice, takesBase });
  // What the product has damaged may stop the teammate or the observer too.
  const violations = await scenario.play(killsEach).catch((error) => [`run broke off: ${error.stack}`]);
  if (scenario.kills.length < killsEach) violations.push(`too few kills: ${scenario.kills.length} of ${killsEach}`);
  endProcesses(world);
  if (options.keep) cpSync(world.folder, join(options.keep, name), { recursive: true, verbatimSymlinks: true });
  console.error(`${name}: ${scenario.kills.length} kills, ${violations.length} violations`);
  return { name, scenario, violations: violations.map((line) => line.replaceAll(`${world.folder}/`, '')) };
}

try {
  const startedAt = performance.now();
  const server = await machine.serve();
  // An older build has no such flag, and is judged on what it does without.
  const takesBase = (await machine.run(['bind', '--help'])).stdout.includes('--base');
  const waiting = [...names];
  const results = [];
  const playInTurn = async () => {
    while (waiting.length > 0) results.push(await play(waiting.shift(), server, takesBase));
  };
  await Promise.all(Array.from({ length: options.jobs || 2 }, playInTurn));
  console.log(report(results, { seed: options.seed, killsEach, seconds: (performance.now() - startedAt) / 1000 }));
  process.exitCode = results.some(({ violations }) => violations.length > 0) ? 1 : 0;
} finally {
  await clearAway();
}
