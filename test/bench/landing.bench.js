import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Machine } from '../support/dibs.js';
import { atMost, figure, millisecondsOf } from './measure.js';

/** The tests and the setup only sleep, so the figures show how often they run, and what Dibs adds. */
const testSeconds = Number(process.env.BENCH_TEST_SECONDS ?? 5);
const setupSeconds = testSeconds / 2;

export const title = `Landing: real git and a remote, with tests of ${testSeconds} s and a setup of ${setupSeconds} s`;

/** The second place is among those in which a bad branch costs most. */
const cases = [
  { name: '32 good branches', count: 32, maxRuns: 5 },
  { name: '16 branches, the second bad', count: 16, bad: 1, maxRuns: 10 },
];

/** A repository whose branches have all been handed over. */
async function waitingBranches(machine, { count, bad }) {
  for (const role of ['AUTHOR', 'COMMITTER'])
    Object.assign(machine.env, { [`GIT_${role}_NAME`]: 'bench', [`GIT_${role}_EMAIL`]: 'bench@example.com' });
  const root = join(machine.folder, 'repository');
  const run = (cwd, ...args) => execFileSync('git', args, { cwd, env: machine.env, stdio: 'pipe' });
  const git = (...args) => String(run(root, ...args)).trim();
  run(machine.folder, 'init', '--bare', '-b', 'main', 'remote.git');
  run(machine.folder, 'init', '-b', 'main', root);
  git('remote', 'add', 'origin', join(machine.folder, 'remote.git'));
  git('commit', '--allow-empty', '-m', 'Start');
  git('push', '-u', 'origin', 'main');

  const project = await (await machine.serve()).project({ delivery: 'land' });
  const agent = project.agent('author');
  const identifiers = [];
  for (let index = 0; index < count; index++) {
    const { identifier, branch } = (await agent.call('claim_issue', { identifier: await project.file() })).issue;
    git('switch', '-c', branch, 'main');
    writeFileSync(join(root, index === bad ? 'broken' : `file-${index}`), identifier);
    git('add', '.');
    git('commit', '-m', identifier);
    await agent.call('save_issue', { identifier, status: 'done', commit: git('rev-parse', 'HEAD') });
    identifiers.push(identifier);
  }
  git('switch', 'main');
  return { root, project, identifiers };
}

async function measure(shape, isBatched) {
  const machine = new Machine();
  try {
    const { root, project, identifiers } = await waitingBranches(machine, shape);
    const commands = [
      ['--setup', `echo setup >> "$HOME/runs"; sleep ${setupSeconds}`],
      ['--verify', `echo tests >> "$HOME/runs"; sleep ${testSeconds}; test ! -e broken`],
    ].flat();
    const land = (...named) => machine.run(['land', ...named, '--project', project.prefix, ...commands], { cwd: root });
    const ms = await millisecondsOf(async () => {
      if (isBatched) await land();
      else for (const identifier of identifiers) await land(identifier);
    });

    const landed = (await project.owner.call('list_issues', { status: 'done' })).total;
    const good = shape.count - (shape.bad === undefined ? 0 : 1);
    if (landed !== good) throw new Error(`${landed} of ${good} good branches landed.`);
    const runs = readFileSync(join(machine.folder, 'runs'), 'utf8').split('\n');
    const countOf = (kind) => runs.filter((line) => line === kind).length;
    return { perHour: (landed * 3_600_000) / ms, tests: countOf('tests'), setups: countOf('setup') };
  } finally {
    await machine.remove();
  }
}

export async function run(report) {
  const inWords = ({ perHour, tests, setups }) =>
    `${figure(perHour)} landings an hour; runs of the tests: ${tests}, of the setup: ${setups}`;
  for (const shape of cases) {
    const batched = await measure(shape, true);
    report(`${shape.name}: \`dibs land\``, inWords(batched), atMost(batched.tests, shape.maxRuns, 'runs of the tests'));
    const single = await measure(shape, false);
    report(`${shape.name}: \`dibs land ID\`, one at a time`, inWords(single));
    report(`${shape.name}: the merge queue beside that`, `${figure(batched.perHour / single.perHour)} times as fast`);
  }
}
