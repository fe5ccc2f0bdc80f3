// `proxy:calls` and `proxy:idle` run one half, the second on Linux only.
// BENCH_FILES sets the size of the repository, and BENCH_BUILD names another built checkout to measure.
import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Machine } from '../support/dibs.js';
import { body, fill } from './backlog.js';
import { atMost, figure, median, millisecondsOf, spread } from './measure.js';
import { stdioAgent } from './stdio-agent.js';

export const title = '`dibs mcp` beside 20 other worktrees, in a repository with a remote';

const fileCount = Number(process.env.BENCH_FILES ?? 20_000);
const otherCount = 20;
const filesPerFolder = 20;
const rounds = 6;
const callsPerRound = 4;
const settleMs = 35_000;
/** The longest time between two looks at the worktrees, so that it holds one. */
const idleMs = 62_000;

const fileName = (n) => `src/module-${Math.floor(n / filesPerFolder)}/part-${n}.js`;

function git(machine, cwd, args, input) {
  const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com'];
  execFileSync('git', [...identity, ...args], { cwd, env: machine.env, input });
}

function makeRemote(machine) {
  const remote = join(machine.folder, 'remote.git');
  git(machine, machine.folder, ['init', '-q', '--bare', '-b', 'main', remote]);
  const commit = 'commit refs/heads/main\ncommitter bench <bench@example.com> 1700000000 +0000\ndata 5\nStart\n';
  const file = (_, n) => `M 644 inline ${fileName(n)}\ndata <<END\nexport const part = ${n};\nEND\n`;
  git(machine, remote, ['fast-import', '--quiet'], commit + Array.from({ length: fileCount }, file).join(''));
  return remote;
}

/** A clone that is bound to a project of its own. */
class Site {
  agents = [];
  /** The grants of the other worktrees. */
  others = [];

  static async make(server, remote, name) {
    const { machine } = server;
    const site = Object.assign(new Site(), { machine, cwd: join(machine.folder, name) });
    site.project = await server.project();
    await fill(site.project, 200, () => ({ body }));
    git(machine, machine.folder, ['clone', '-q', remote, site.cwd]);
    await machine.json(['bind', '--yes', '--project', site.project.prefix], { cwd: site.cwd });
    const { bindings } = JSON.parse(readFileSync(join(machine.home, 'keystore.json'), 'utf8'));
    site.api = Object.assign(site.project.agent('setup'), { key: bindings[join(site.cwd, '.git')].key });
    return site;
  }

  async startAgent(flags = []) {
    const { cwd, machine } = this;
    const args = [machine.main, 'mcp', ...flags];
    const agent = await stdioAgent({ command: process.execPath, args, cwd, env: machine.env });
    this.agents.push(agent);
    return agent;
  }

  /** Makes the worktree as the grant tells an agent to. */
  addWorktree({ issue, branch }) {
    const path = `${this.cwd}-${issue.identifier.toLowerCase()}`;
    git(this.machine, this.cwd, ['worktree', 'add', '-q', '--no-track', '-b', branch, path, 'origin/main']);
    return path;
  }

  /** Leaves one more commit, and an uncommitted change. */
  work(path, n) {
    appendFileSync(join(path, fileName(2 * n)), '// Committed\n');
    git(this.machine, path, ['commit', '-q', '-m', 'Work', '--', fileName(2 * n)]);
    appendFileSync(join(path, fileName(2 * n + 1)), '// Not yet committed\n');
  }

  async addOthers() {
    const paths = [];
    for (let n = 0; n < otherCount; n++) {
      this.others.push(await this.api.with({ 'dibs-session': `other-${n}` }).call('next_issue'));
      paths.push(this.addWorktree(this.others[n]));
    }
    for (const [n, path] of paths.entries()) this.work(path, n);
  }

  async stopAgents() {
    await Promise.all(this.agents.splice(0).map(({ close }) => close()));
  }
}

/** Without `--worktrees` the proxy makes none, so none of this time is a checkout's. */
async function puller(site) {
  const { call } = await site.startAgent();
  return async () => {
    let grant;
    const ms = await millisecondsOf(async () => (grant = JSON.parse(await call('next_issue', {}))));
    await call('save_issue', { identifier: grant.issue.identifier, status: 'canceled', note: 'Only timed' });
    return ms;
  };
}

async function checkpointer(site) {
  const { call } = await site.startAgent();
  const grant = JSON.parse(await call('next_issue', {}));
  const path = site.addWorktree(grant);
  // Git reads the content of each file that is as new as its index.
  await pause(1000);
  return () => {
    site.work(path, otherCount);
    return millisecondsOf(() => call('checkpoint', { identifier: grant.issue.identifier, note: 'One step further' }));
  };
}

/** The times of a call at each site, by turns. */
async function timesOf(start, sites) {
  const callers = [];
  for (const site of sites) callers.push({ once: await start(site), times: [] });
  for (let round = 0; round < rounds; round++)
    for (const { once, times } of callers) for (let n = 0; n < callsPerRound; n++) times.push(await once());
  for (const site of sites) await site.stopAgents();
  return callers.map(({ times }) => times);
}

async function reportCalls(report, sites) {
  for (const [name, start] of Object.entries({ next_issue: puller, checkpoint: checkpointer })) {
    const times = await timesOf(start, sites);
    // The first round warms up.
    const [alone, crowded] = times.map((all) => all.slice(callsPerRound));
    const ratio = median(crowded) / median(alone);
    report(`\`${name}\` with ${figure(fileCount)} files and no other worktree`, spread(alone, 'ms'));
    report(`The same beside ${otherCount}`, spread(crowded, 'ms'));
    report('Ratio', figure(ratio), atMost(ratio, 1.5));
    if (start === puller)
      report('A first pull, which waits for a report of all worktrees', `${figure(times[1][0])} ms`);
  }
}

/** The processor time of these processes, and that of their ended children. Linux counts it in hundredths of a second. */
function processorMs(pids) {
  const used = { own: 0, children: 0 };
  for (const pid of pids) {
    const columns = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    const [user, system, childrenUser, childrenSystem] = columns.slice(11, 15).map(Number);
    used.own += 10 * (user + system);
    used.children += 10 * (childrenUser + childrenSystem);
  }
  return used;
}

/** Each proxy holds the issue of one worktree. With `--worktrees`, as `dibs bind` starts it, the base is watched too. */
async function reportIdle(report, site) {
  const takeOver = async ({ issue, claimToken }) =>
    (await site.startAgent(['--worktrees'])).call('claim_issue', { identifier: issue.identifier, claimToken });
  await Promise.all(site.others.map(takeOver));
  await pause(settleMs);
  const pids = site.agents.map(({ pid }) => pid);
  const before = processorMs(pids);
  const ms = await millisecondsOf(() => pause(idleMs));
  const after = processorMs(pids);
  const percentOf = (part) => (100 * (after[part] - before[part])) / ms;
  const load = percentOf('own') + percentOf('children');
  report(`${otherCount} idle proxies, with their git`, `${figure(load)}% of a core`, atMost(load, 3, 'percent'));
  report('Of that, git', `${figure(percentOf('children'))}% of a core`);
}

export async function run(report, filter) {
  const machine = new Machine();
  if (process.env.BENCH_BUILD) machine.main = join(process.env.BENCH_BUILD, 'dist/apps/cli/src/main.js');
  const sites = [];
  try {
    const server = await machine.serve();
    const remote = makeRemote(machine);
    for (const name of ['alone', 'crowded']) sites.push(await Site.make(server, remote, name));
    await sites[1].addOthers();
    if (filter !== 'idle') await reportCalls(report, sites);
    if (filter !== 'calls') await reportIdle(report, sites[1]);
  } finally {
    for (const site of sites) await site.stopAgents();
    await machine.remove();
  }
}
