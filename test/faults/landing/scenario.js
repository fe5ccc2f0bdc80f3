import { appendFileSync, existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { awaitProcesses, removeLocks } from './aftermath.js';
import { check } from './checker.js';
import { runCommand } from './command.js';
import { build, maxIssues } from './layouts.js';
import { filesOf, observeBase, observeLeaks, observeOtherBranches, observeSurvivors, observeUser } from './observe.js';
import { planKill, planRemote, planWork } from './plan.js';
import { Teammate } from './teammate.js';
import { script } from './world.js';

/** A planned moment may never come, as when nothing gets as far as a push. */
const maxCommandsPerKill = 6;
const maxCalmRuns = 4;
/** Fewer than the fix rounds, so that no issue is rightly held for its conflicts. */
const maxConflictsPerIssue = 2;
const isOpen = ({ state }) => state !== 'done' && state !== 'held';

/** One repository and one project: commands under faults, then commands in peace, and then the checker. */
export class Scenario {
  issues = [];
  /** Where each kill fell, as `{ where, isGroup }`. */
  kills = [];
  locksRemoved = 0;
  commands = 0;
  /** Violations that show while it runs. */
  mishaps = [];

  constructor({ machine, project, world, layout, dice, takesBase }) {
    Object.assign(this, { machine, project, world, layout, dice });
    this.work = layout.work ?? { folder: 'work', extension: 'txt' };
    this.teammate = new Teammate(world, layout, this.work);
    this.base = layout.base && takesBase ? ['--base', layout.base] : [];
  }

  /** Resolves to the violations. */
  async play(kills) {
    const { world, layout } = this;
    build(world, layout);
    const start = {
      files: filesOf(world, world.teammate),
      tips: world.git(world.remote, 'rev-list', 'HEAD').split('\n'),
      otherBranches: observeOtherBranches(world),
    };
    const user = { before: observeUser(world), baseBranch: world.branch };
    const options = ['--project', world.prefix, '--client', 'none', '--setup', script('setup'), '--no-import', '--yes'];
    const bound = await this.dibs(['bind', ...options, ...this.base]);
    if (bound.code !== 0) return [`refused: dibs bind said ${bound.stderr.trim()}`];

    await this.suffer(Math.ceil(kills / 2));
    layout.midway?.(world);
    await this.suffer(kills);
    await this.recover();
    return [...this.mishaps, ...check(this.facts(start, { ...user, after: observeUser(world) }))];
  }

  async suffer(kills) {
    const { dice, layout } = this;
    while (this.kills.length < kills && this.commands < kills * maxCommandsPerKill) {
      await this.refresh();
      while (this.issues.filter(isOpen).length < 2 && this.issues.length < maxIssues - 1) await this.file();
      if (dice.chance(0.25)) this.pushAsTeammate();
      const command = dice.pick(this.usefulCommands());
      const faults = {
        kill: planKill(dice, command, layout),
        remote: planRemote(dice),
        teammate: { at: dice.pick(['work', 'work', 'land', 'never']), push: () => this.pushAsTeammate() },
      };
      if (command === 'claim') await this.workByHand(faults);
      else await this.dibs(this.argumentsOf(command, dice.chance(0.25) ? 2 : 1), faults);
    }
  }

  usefulCommands() {
    const has = (wanted) => this.issues.some(({ state }) => state === wanted);
    const hasLeftovers = this.issues.some((issue) => issue.state === 'done' && this.foldersOf(issue).length > 0);
    return [
      ...Array(6).fill('run --land'),
      ...(has('queued') ? ['run', 'claim'] : []),
      ...(has('awaiting-landing') ? Array(6).fill('land') : []),
      ...(hasLeftovers ? ['tidy', 'tidy'] : []),
    ];
  }

  argumentsOf(command, jobs = 1) {
    if (command === 'tidy') return ['tidy', '--prune'];
    const verify = ['--verify', script('verify')];
    if (command === 'land') return ['land', ...verify];
    const options = ['--until-empty', '--jobs', String(jobs), '--worker', script('worker')];
    // The budget is shared with the other layouts that run meanwhile.
    const budget = ['--machine-jobs', '100', '--min-free-memory', '0'];
    return [...command.split(' '), ...options, ...budget, ...verify, ...this.base];
  }

  /** With no more faults and no help from a person, all that can land must land, and a new issue too. */
  async recover() {
    await this.clearUp(false);
    await this.file({ deletes: `old/${maxIssues}.txt` });
    for (let run = 0; run < maxCalmRuns && this.issues.some(isOpen); run++) {
      await this.dibs(this.argumentsOf('run --land'));
      await this.refresh();
    }
    await this.dibs(this.argumentsOf('tidy'));
    await this.refresh();
  }

  /** A person claims an issue, works in the worktree that they are given, and leaves the rest to a runner. */
  async workByHand(faults) {
    const { world, project } = this;
    const { identifier } = this.issues.find(({ state }) => state === 'queued');
    const claim = ['claim', identifier, '--print-path'];
    let claimed = await this.dibs(claim, faults);
    if (claimed.struck && this.dice.chance(0.6)) claimed = await this.dibs(claim);
    // After a warning about the setup, a person would not start.
    if (claimed.code === 0 && !/setup command failed/i.test(claimed.stderr)) {
      const path = claimed.stdout.trim();
      const branch = world.attempt(path, ['git', 'branch', '--show-current']).stdout.trim();
      const env = { DIBS_ISSUE: identifier, DIBS_WORKTREE: path, DIBS_BRANCH: branch };
      const worked = world.attempt(path, ['sh', '-c', script('worker')], env);
      if (!worked.ok) this.mishaps.push(`half-made worktree: nobody can work in ${path}: ${worked.stderr.trim()}`);
    }
    const { issue } = await project.owner.call('get_issue', { identifier });
    if (issue.status === 'doing') await project.owner.call('release_issue', { identifier, force: true });
  }

  async dibs(args, faults = {}) {
    const { machine, world, layout, dice } = this;
    const { kill, remote } = faults;
    const notes = world.path(`commands/${++this.commands}`);
    const cwd = join(world.checkout, layout.subfolder ?? '');
    this.log(`\n#${this.commands} dibs ${args.join(' ')}\n${kill ? JSON.stringify({ ...kill, remote }) : 'No faults'}`);
    const result = await runCommand(machine, world, { args, cwd, notes, ...faults });
    const { stdout, stderr, code, struck, hung } = result;
    this.log(`${stderr}${stdout}${struck ? `Killed ${struck}` : `Exited with ${code}`}`);
    if (hung) this.mishaps.push(`hang: command ${this.commands}, dibs ${args[0]}, did not end`);
    if (struck) this.kills.push({ where: struck, isGroup: kill.isGroup });
    if (struck && !kill.lingers) await this.clearUp(dice.chance(0.5));
    return result;
  }

  async clearUp(inWorktreesToo) {
    for (const command of await awaitProcesses(this.world)) this.mishaps.push(`stray process: ${command}`);
    const locks = removeLocks(this.world, inWorktreesToo);
    this.locksRemoved += locks.length;
    if (locks.length > 0) this.log(`The user removes ${locks.join(', ')}`);
  }

  async file(given) {
    const { world, layout, dice, issues } = this;
    const mayAppend = !issues.some((issue) => issue.plan.appends && isOpen(issue));
    const plan = given ?? planWork(dice, { number: issues.length + 1, layout, mayAppend });
    const { issue } = await this.project.owner.call('save_issue', { title: `Task ${issues.length + 1}` });
    const variables = Object.entries({ ...this.work, ...plan }).map(([name, value]) => `${name}=${value || ''}\n`);
    world.write(world.path('plans'), { [issue.identifier]: variables.join('') });
    issues.push({ identifier: issue.identifier, branch: issue.branch, state: 'queued', plan, conflicts: 0 });
    this.log(`Filed ${issue.identifier}: ${JSON.stringify(plan)}`);
  }

  pushAsTeammate() {
    const rival = this.issues.find((issue) => issue.plan.appends && isOpen(issue));
    const conflicts = rival !== undefined && rival.conflicts < maxConflictsPerIssue;
    if (conflicts) rival.conflicts++;
    this.teammate.push({ conflicts, upgrades: this.dice.chance(0.7) });
    this.log(`A teammate pushes ${JSON.stringify(this.teammate.pushes.at(-1))}`);
  }

  async refresh() {
    const { owner } = this.project;
    for (const known of this.issues) {
      const { identifier } = known;
      const { issue, comments } = await owner.call('get_issue', { identifier });
      const { job } = await owner.call('get_job', { identifier });
      known.state = { todo: 'queued', doing: 'claimed', blocked: job?.state }[issue.status] ?? issue.status;
      known.note = comments.at(-1)?.body ?? '';
    }
  }

  placesOf({ identifier }) {
    return this.world.journal().filter(({ act, issue }) => act === 'place' && issue === identifier);
  }

  foldersOf(issue) {
    const paths = new Set(this.placesOf(issue).map(({ path }) => path));
    // A folder may have been given a suffix on its way out.
    return [...paths].flatMap((path) => {
      const siblings = existsSync(dirname(path)) ? readdirSync(dirname(path)) : [];
      return siblings.map((name) => join(dirname(path), name)).filter((other) => `${other}.`.startsWith(`${path}.`));
    });
  }

  facts(start, user) {
    const { world, layout, machine } = this;
    const journal = world.journal();
    const issues = this.issues.map((issue) => {
      const branches = new Set([issue.branch, ...this.placesOf(issue).map(({ text }) => text)]);
      return {
        ...issue,
        mustHoldFor: issue.plan.nests ?? issue.plan.submodule,
        mayHoldFor: layout.obstacle?.(issue.identifier),
        leftovers: [...this.foldersOf(issue), ...[...branches].filter((name) => name in user.after.branches)],
      };
    });
    const texts = journal.filter(({ act }) => ['write', 'nest', 'ignored'].includes(act)).map(({ text }) => text);
    return {
      start,
      user,
      issues,
      journal,
      pushes: this.teammate.pushes,
      judgesPushes: layout.judgesPushes,
      base: observeBase(world, layout, this.work),
      otherBranches: observeOtherBranches(world),
      leaks: observeLeaks(world),
      survivors: observeSurvivors(world, [world.path('desk'), machine.home], texts),
    };
  }

  log(text) {
    appendFileSync(this.world.path('log'), `${text}\n`);
  }
}
