import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Machine } from '../support/dibs.js';
import { body, fill } from './backlog.js';
import { atLeast, figure, median, millisecondsOf, spread } from './measure.js';
import { peersFolder } from './peer-packages.js';
import { stdioAgent } from './stdio-agent.js';

export const title = 'Pick and take the next of 1,000 tasks, over stdio MCP in a git repository';

const [taskCount, rounds, takesPerRound, settleMs] = [1000, 6, 10, 1000];

function repository(machine, name) {
  const cwd = join(machine.folder, name);
  mkdirSync(cwd);
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', ...args], {
      cwd,
      env: machine.env,
    });
  git('init', '-q', '-b', 'main');
  git('commit', '-q', '--allow-empty', '-m', 'Start');
  return cwd;
}

/** An agent on that MCP server. Of its loop, only the taking is timed. */
async function agentOn(server, { take, finish }) {
  const { call, close } = await stdioAgent(server);
  const [times, taken] = [[], new Set()];
  const workOnOne = async () => {
    let id;
    times.push(await millisecondsOf(async () => (id = await take(call))));
    if (taken.add(id).size !== times.length) throw new Error(`${id} was taken twice.`);
    await finish(call, id);
  };
  return { close, times, workOnOne };
}

async function dibsAgent(machine) {
  const project = await (await machine.serve()).project();
  await fill(project, taskCount, () => ({ body }));
  const cwd = repository(machine, 'with-dibs');
  await machine.json(['bind', '--yes', '--project', project.prefix], { cwd });
  return agentOn(
    { command: process.execPath, args: [machine.main, 'mcp'], cwd, env: machine.env },
    {
      take: async (call) => JSON.parse(await call('next_issue', {})).issue.identifier,
      finish: (call, identifier) => call('save_issue', { identifier, status: 'done' }),
    },
  );
}

async function backlogMdAgent(machine) {
  const [cwd, command] = [
    repository(machine, 'with-backlog-md'),
    join(peersFolder(), 'node_modules', '.bin', 'backlog'),
  ];
  execFileSync(command, ['init', 'bench', '--defaults', '--integration-mode', 'none'], {
    cwd,
    env: machine.env,
    stdio: 'ignore',
  });
  for (let n = 1; n <= taskCount; n++) {
    const front = `id: TASK-${n}\ntitle: Change part ${n}\nstatus: To Do\nassignee: []\ncreated_date: '2026-01-01 10:00'\nlabels: []\ndependencies: []`;
    writeFileSync(
      join(cwd, 'backlog', 'tasks', `task-${n} - Change-part-${n}.md`),
      `---\n${front}\n---\n\n## Description\n\n${body}\n`,
    );
  }
  const take = async (call) => {
    const [id] = /TASK-\d+/i.exec(await call('task_list', { status: 'To Do', ready: true, limit: 1 }));
    await call('task_edit', { id, status: 'In Progress' });
    return id;
  };
  const finish = (call, id) => call('task_edit', { id, status: 'Done' });
  return agentOn({ command, args: ['mcp', 'start'], cwd, env: machine.env }, { take, finish });
}

export async function run(report) {
  const [machine, agents] = [new Machine(), []];
  if (process.env.BENCH_BUILD) machine.main = join(process.env.BENCH_BUILD, 'dist/apps/cli/src/main.js');
  try {
    for (const start of [dibsAgent, backlogMdAgent]) agents.push(await start(machine));
    for (let round = 0; round < rounds; round++) {
      for (const { workOnOne } of agents) {
        // Each side goes on working for a moment after its last answer.
        await pause(settleMs);
        for (let count = 0; count < takesPerRound; count++) await workOnOne();
      }
    }
  } finally {
    await Promise.all(agents.map(({ close }) => close()));
    await machine.remove();
  }
  // The first round warms up.
  const [ours, theirs] = agents.map(({ times }) => times.slice(takesPerRound));
  report('Dibs: `next_issue`', spread(ours, 'ms'));
  report('Backlog.md 1.52: `task_list` with `ready`, then `task_edit`', spread(theirs, 'ms'));
  const ratio = median(theirs) / median(ours);
  report('Times faster', figure(ratio), atLeast(ratio, 75));
}
