// What scripts get from the command line: it runs each command with --json, and notes the exit code and the JSON's shape.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Api, Machine, Server } from '../support/dibs.js';
import { Receiver } from '../support/receiver.js';
import { SmallGitea } from '../support/small-gitea.js';
import { git, newRepository } from './installation.js';
import { logIn } from './recorded-work.js';

function* shapeOf(path, value) {
  yield `${path} as ${value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value}`;
  if (Array.isArray(value)) for (const item of value) yield* shapeOf(`${path}[]`, item);
  else if (typeof value === 'object' && value !== null)
    for (const [field, inner] of Object.entries(value)) yield* shapeOf(`${path}.${field}`, inner);
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A user in a repository, whose every command leaves facts under the name of its case. */
class Tour {
  facts = [];

  constructor(machine) {
    this.machine = machine;
    this.repository = newRepository(machine);
  }

  /** Resolves to what the command printed. */
  async run(name, args, options) {
    return this.note(name, await this.machine.run([...args, '--json'], { cwd: this.repository, ...options }));
  }

  note(name, { code, stdout, stderr }) {
    const result = parsed(stdout);
    const refusal = parsed(stderr.trim().split('\n').at(-1));
    const facts = [`exits with ${code}`];
    if (result !== undefined) facts.push(...shapeOf('prints $', result));
    else facts.push(stdout === '' ? 'prints nothing' : 'prints text');
    if (refusal?.error) facts.push(`is refused with ${refusal.error.code}`, ...shapeOf('reports $', refusal));
    this.facts.push(...facts.map((fact) => `output dibs ${name}: ${fact}`));
    return result;
  }

  commit(worktree, file) {
    writeFileSync(join(worktree, file), 'Done\n');
    git(this.machine, worktree, 'add', file);
    git(this.machine, worktree, 'commit', '--message', `Add ${file}`);
  }
}

async function settingUp(tour) {
  await tour.run('status, with no server', ['status']);
  await tour.run('doctor, with no server', ['doctor']);
  await tour.run('add, with no title', ['add']);
  const { url } = await tour.run('start', ['start']);
  await tour.run('bind', ['bind', '--yes', '--project', 'ACME', '--client', 'claude']);
  await tour.run('doctor', ['doctor']);
  await tour.run('project set', ['project', 'set', 'ACME', 'reviewBy=session', 'duplicateCheck=false']);
  await tour.run('project create', ['project', 'create', 'OTHER']);
  await tour.run('project list', ['project', 'list']);
  await tour.run('dash', ['dash', '--no-open']);
  return new Api(url, new Server(tour.machine, {}, url).ownerKey, { 'dibs-project': 'ACME' });
}

async function filing(tour) {
  await tour.run('next, with nothing ready', ['next']);
  await tour.run('add', ['add', 'Add a cart', '--body', 'With a total.', '--label', 'web', '--touches', 'cart.txt']);
  writeFileSync(join(tour.machine.folder, 'backlog.csv'), 'id,title\na,Pay for the cart\nb,Print a receipt\n');
  await tour.run('import --dry-run', ['import', '../backlog.csv', '--dry-run']);
  await tour.run('import', ['import', '../backlog.csv']);
  await tour.run('edit', ['edit', 'ACME-1', '--priority', 'high', '--due', '2020-01-01']);
  await tour.run('edit, of several', ['edit', 'ACME-2', 'ACME-99', '--add-label', 'web']);
  await tour.run('link', ['link', 'ACME-2', 'blocked_by', 'ACME-1']);
  await tour.run('comment', ['comment', 'ACME-1', 'Mind the tax.']);
  await tour.run('list', ['list']);
  await tour.run('plan', ['plan']);
  await tour.run('show, of an unknown issue', ['show', 'ACME-99']);
  await tour.run('claim, of a blocked issue', ['claim', 'ACME-2']);
}

async function working(tour) {
  const { path } = await tour.run('next', ['next']);
  tour.commit(path, 'cart.txt');
  await tour.run('checkpoint', ['checkpoint', 'Half way'], { cwd: path });
  await tour.run('whoami', ['whoami'], { cwd: path });
  await tour.run('status', ['status']);
  await tour.run('show', ['show', 'ACME-1']);
  await tour.run('worktree', ['worktree', 'ACME-1']);
  const hookInput = (fields) => ({ input: JSON.stringify({ cwd: tour.repository, ...fields }) });
  await tour.run('hook session-start', ['hook', 'session-start'], hookInput({}));
  await tour.run('hook, objecting', ['hook', 'task-created'], hookInput({ task_subject: 'ACME-3' }));
  await tour.run('release', ['release', 'ACME-1', '--note', 'Out of time']);
  await tour.run('claim', ['claim', 'ACME-1']);
  git(tour.machine, tour.repository, 'merge', 'acme-1/add-a-cart');
  await tour.run('done', ['done', 'ACME-1', '--note', 'Merged']);
}

async function reviewing(tour, owner) {
  const { identifier } = (await owner.call('save_issue', { title: 'Add a search' })).issue;
  const { path } = await tour.run('claim, of new work', ['claim', identifier]);
  tour.commit(path, 'search.txt');
  await tour.run('review', ['review', identifier, '--handoff', 'See the branch']);
  await tour.run('review --send-back', ['review', identifier, '--send-back', 'Add a test']);
  await tour.run('tidy', ['tidy']);
  await owner.call('save_issue', { identifier, status: 'canceled', note: 'Not needed' });
}

async function asking(tour, owner) {
  const { identifier } = (await owner.call('save_issue', { title: 'Round the total' })).issue;
  const { memory } = await tour.run('memory add', ['memory', 'add', 'Money is integer cents', '--path', 'cart.txt']);
  await tour.run('memory list', ['memory', 'list']);
  await tour.run('memory remove', ['memory', 'remove', memory.id]);
  const { claimToken } = await owner.call('claim_issue', { identifier });
  await owner.call('ask_person', { identifier, claimToken, question: 'Which way?', options: ['Up', 'Down'] });
  await tour.run('inbox', ['inbox']);
  await tour.run('answer', ['answer', identifier, 'Up']);
  await owner.call('save_issue', { identifier, status: 'canceled', note: 'Not needed' });
}

async function runningUnattended(tour) {
  const run = (worker, ...args) => ['run', '--min-free-memory', '0', '--verify', 'true', '--worker', worker, ...args];
  await tour.run('land, with nothing to land', ['land', '--verify', 'true']);
  await tour.run('run', run('touch pay.txt', '--issue', 'ACME-2'));
  await tour.run('land', ['land']);
  await tour.run('land --background', ['land', '--background']);
  await tour.run('run, whose issue is held', run('exit 1', '--issue', 'ACME-3'));
  await tour.run('run, with nothing ready', run('true', '--until-empty'));
  await tour.run('run, with a budget that it cannot keep', run('true', '--max-cost', '1'));
  const { id } = await tour.run('run --background', run('true', '--background', '--label', 'none'));
  await tour.run('runs list', ['runs', 'list']);
  await tour.run('runs stop', ['runs', 'stop', id]);
  await tour.run('runs logs', ['runs', 'logs', id]);
  await tour.run('runs steer', ['runs', 'steer', 'ACME-3', 'Try the other table']);
}

async function previewing(tour) {
  const start = `node -e "require('net').createServer().listen(process.env.PORT, process.env.HOST)"`;
  await tour.run('preview config', ['preview', 'config', '--start', start]);
  await tour.run('preview start', ['preview', 'ACME-3', '--commit', 'HEAD']);
  await tour.run('preview list', ['preview', 'list']);
  await tour.run('preview stop', ['preview', 'stop', 'ACME-3']);
}

async function approving(tour, owner) {
  await owner.call('change_settings', { delivery: 'land', mergeApproval: 'person' });
  const { identifier } = (await owner.call('save_issue', { title: 'Add a wish list' })).issue;
  const { path } = await tour.run('claim, of work to land', ['claim', identifier]);
  tour.commit(path, 'wishes.txt');
  await tour.run('done, of work to land', ['done', identifier]);
  await tour.run('approve', ['approve', identifier]);
  await owner.call('change_settings', { delivery: 'pr' });
  await tour.run('ship, with no remote', ['ship']);
  await owner.call('save_issue', { identifier, status: 'canceled', note: 'Not needed' });
  await tour.run('ship, with nothing to ship', ['ship']);
  await owner.call('change_settings', { delivery: 'manual', mergeApproval: 'auto' });
}

async function administering(tour, owner) {
  await tour.run('member add', ['member', 'add', 'ada']);
  await tour.run('member role', ['member', 'role', 'ada', 'auditor']);
  await tour.run('member invite', ['member', 'invite', 'bob']);
  await tour.run('member list', ['member', 'list']);
  await tour.run('member invite --revoke', ['member', 'invite', 'bob', '--revoke']);
  await tour.run('member remove', ['member', 'remove', 'ada']);
  const { id } = await tour.run('key create', ['key', 'create', '--project', 'ACME']);
  await tour.run('key revoke', ['key', 'revoke', id]);
  tour.note('login', await logIn(tour.machine, owner));
}

async function notifying(tour) {
  const receiver = await Receiver.start();
  const { channel } = await tour.run('notify add', ['notify', 'add', `${receiver.url}/hook`]);
  await tour.run('notify test', ['notify', 'test']);
  await tour.run('notify list', ['notify', 'list']);
  await tour.run('notify remove', ['notify', 'remove', channel.id]);
  receiver.close();
}

async function organising(tour) {
  await tour.run('org add', ['org', 'add', 'backend', '--path', 'api', '--worker', 'coder']);
  await tour.run('org edit', ['org', 'edit', 'backend', '--label', 'api', '--instructions', 'Keep the API stable']);
  await tour.run('org show', ['org', 'show']);
  await tour.run('org remove', ['org', 'remove', 'backend']);
}

async function connecting(tour, owner) {
  const gitea = await SmallGitea.start();
  gitea.save(1, 'From outside', 'Please');
  await tour.run('forge connect', ['forge', 'connect', 'gitea', gitea.slug, '--url', gitea.url], { input: 'token' });
  // What a round did is part of the shape, so the first one must be over.
  await owner.call('sync_forge');
  await tour.run('sync', ['sync']);
  await tour.run('forge status', ['forge', 'status']);
  const [{ identifier }] = (await owner.call('inbox')).texts;
  await tour.run('approve --show', ['approve', identifier, '--show']);
  await tour.run('approve --text', ['approve', identifier, '--text']);
  await tour.run('forge disconnect', ['forge', 'disconnect']);
  gitea.close();
}

async function auditing(tour) {
  await tour.run('usage', ['usage']);
  await tour.run('history', ['history', 'ACME-1']);
  await tour.run('audit log', ['audit', 'log', '--issue', 'ACME-1', '--type', 'IssueClosed']);
  await tour.run('audit verify', ['audit', 'verify']);
  await tour.run('audit verify, with a wrong head', ['audit', 'verify', '--expect', `directory:1:${'0'.repeat(64)}`]);
  await tour.run('rebuild', ['rebuild']);
  await tour.run('export', ['export', '../export.jsonl']);
  await tour.run('restore', ['restore', '../export.jsonl', '--store', 'sqlite:../restored.db']);
}

async function leaving(tour) {
  await tour.run('key list', ['key', 'list']);
  await tour.run('gate install', ['gate', 'install']);
  await tour.run('unbind', ['unbind']);
  await tour.run('stop', ['stop']);
  const { child, exited } = tour.machine.spawn(['serve', '--port', '0', '--json']);
  await Promise.race([once(child.stdout, 'data'), exited]);
  child.kill('SIGTERM');
  tour.note('serve', await exited);
}

export async function outputFacts(checkout) {
  const machine = new Machine();
  machine.main = join(checkout, 'dist/apps/cli/src/main.js');
  Object.assign(machine.env, { DIBS_SERVER_PORT: '0', GIT_CONFIG_NOSYSTEM: '1' });
  try {
    const tour = new Tour(machine);
    const owner = await settingUp(tour);
    // These two touch nothing of each other's, and a login mostly waits.
    await Promise.all([filing(tour), administering(tour, owner)]);
    for (const part of [
      working,
      reviewing,
      asking,
      runningUnattended,
      previewing,
      approving,
      notifying,
      connecting,
      organising,
      auditing,
      leaving,
    ])
      await part(tour, owner);
    return tour.facts;
  } finally {
    await machine.run(['stop']);
    await machine.remove();
  }
}
