import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Machine } from '../support/dibs.js';
import { spread } from './measure.js';
import { reworkShare } from './schedule/simulation.js';
import { backlogOf, fileCount, issueCount, pathOf, regionsPerFile } from './schedule/traces.js';

export const title = 'Overlap: 8 simulated agents, 200 issues, real git merges';

const agentCount = 8;
const seeds = [11, 22, 33];

class Repository {
  constructor(machine) {
    this.folder = join(machine.folder, 'repository');
    const identity = {
      GIT_AUTHOR_NAME: 'bench',
      GIT_AUTHOR_EMAIL: 'bench@example.com',
      GIT_COMMITTER_NAME: 'bench',
      GIT_COMMITTER_EMAIL: 'bench@example.com',
    };
    this.options = { cwd: this.folder, env: { ...machine.env, ...identity }, stdio: 'ignore' };
    for (let file = 0; file < fileCount; file++) {
      mkdirSync(dirname(join(this.folder, pathOf(file))), { recursive: true });
      writeFileSync(
        join(this.folder, pathOf(file)),
        Array.from({ length: 10 * regionsPerFile }, (_, line) => `line ${line}\n`).join(''),
      );
    }
    this.git('init', '-b', 'main');
    this.git('add', '.');
    this.git('commit', '-m', 'Start');
  }

  git(...args) {
    execFileSync('git', args, this.options);
  }

  /** Makes the issue's commit on the base as it is now. */
  work({ branch, edits }) {
    this.git('checkout', '-B', branch, 'main');
    for (const { path, line } of edits) {
      const lines = readFileSync(join(this.folder, path), 'utf8').split('\n');
      writeFileSync(join(this.folder, path), lines.with(line, `changed on ${branch}`).join('\n'));
    }
    this.git('commit', '-am', branch);
    this.git('checkout', 'main');
  }

  merge({ branch }) {
    if (spawnSync('git', ['merge', '--no-edit', branch], this.options).status === 0) return true;
    this.git('merge', '--abort');
    return false;
  }
}

/** Time is simulated: the real server decides who works on what, and real git decides what conflicts. */
async function simulate(seed, declares) {
  const machine = new Machine();
  try {
    const [project, repository, work] = [await (await machine.serve()).project(), new Repository(machine), new Map()];
    for (const issue of backlogOf(seed))
      work.set(await project.file({ touches: issue.edits.filter(declares).map(({ path }) => path) }), issue);
    const agents = Array.from({ length: agentCount }, (_, index) => ({ api: project.agent(`agent-${index}`) }));
    let [now, conflicts, merged] = [0, 0, 0];
    while (merged < issueCount) {
      for (const agent of agents.filter(({ job }) => !job)) {
        const { issue } = await agent.api.call('next_issue');
        if (!issue) break;
        agent.job = { ...issue, ...work.get(issue.identifier) };
        agent.doneAt = now + agent.job.minutes;
        repository.work(agent.job);
      }
      const agent = agents.filter(({ job }) => job).reduce((a, b) => (b.doneAt < a.doneAt ? b : a));
      now = agent.doneAt;
      if (repository.merge(agent.job)) {
        await agent.api.call('save_issue', { identifier: agent.job.identifier, status: 'done' });
        [agent.job, merged] = [undefined, merged + 1];
      } else {
        conflicts++;
        agent.doneAt = now + reworkShare * agent.job.minutes;
        repository.work(agent.job);
      }
    }
    return { conflicts, hours: now / 60 };
  } finally {
    await machine.remove();
  }
}

export async function run(report) {
  const cases = {
    'Overlap off (no `touches`)': () => false,
    'Overlap on, accurate `touches`': () => true,
    'Overlap on, a third of the paths undeclared': ({ isUndeclared }) => !isUndeclared,
  };
  for (const [name, declares] of Object.entries(cases)) {
    const runs = [];
    for (const seed of seeds) runs.push(await simulate(seed, declares));
    const conflicts = runs.map((one) => one.conflicts);
    const target = name.includes('accurate') ? { text: 'none', met: Math.max(...conflicts) === 0 } : undefined;
    report(`${name}: conflicts`, spread(conflicts, 'merges'), target);
    report(
      `${name}: simulated time`,
      spread(
        runs.map(({ hours }) => hours),
        'h',
      ),
    );
  }
}
