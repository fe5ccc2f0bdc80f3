import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { afterAll, afterEach } from '@jest/globals';
import { Api, Machine } from '../../../support/dibs.js';

const developers: Developer[] = [];
afterAll(async () => {
  for (const developer of developers) await developer.leave();
});

/** The waits that are under way, each as an error that shows where it began. */
const waits = new Set<Error>();
afterEach(() => {
  const [unfinished] = waits;
  waits.clear();
  if (unfinished) throw unfinished;
});

/**
 * Resolves to the first truthy answer. The test's own time limit ends a wait that never would, and this names it.
 * `look` gets a function with which to note what it saw, for that message.
 */
export async function eventually(look) {
  const wait = new Error('The test ended while it waited here.');
  waits.add(wait);
  try {
    while (waits.has(wait)) {
      const answer = await look((seen) => (wait.cause = new Error(`It last saw ${JSON.stringify(seen)}`)));
      if (answer) return answer;
      await pause(100);
    }
    throw wait;
  } finally {
    waits.delete(wait);
  }
}

/** Waits until a claim has been renewed under a lease that no load on this machine could let lapse. */
export async function lengthenLeases(shop, identifier) {
  await shop.owner('change_settings', { leaseSeconds: 600 });
  await eventually(async () => Date.parse((await shop.issue(identifier)).holder?.claimExpiresAt) > Date.now() + 60_000);
}

let projectCount = 0;

/** A person on a machine with an empty HOME, who may start a server in the background. */
export class Developer extends Machine {
  /** Run before the machine is cleared away. */
  farewells = [];

  constructor() {
    super();
    const identity = { NAME: 'Test', EMAIL: 'test@example.invalid' };
    for (const [name, value] of Object.entries(identity))
      Object.assign(this.env, { [`GIT_AUTHOR_${name}`]: value, [`GIT_COMMITTER_${name}`]: value });
    Object.assign(this.env, { DIBS_SERVER_PORT: '0', GIT_CONFIG_NOSYSTEM: '1', SHELL: '/bin/sh' });
    developers.push(this);
  }

  git(cwd, ...args) {
    return execFileSync('git', args, { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  shell(command) {
    return execFileSync('sh', ['-c', command], {
      cwd: this.folder,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  }

  write(folder, files) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
  }

  commit(folder, files) {
    this.write(folder, files);
    this.git(folder, 'add', '--all');
    this.git(folder, 'commit', '-m', `Change ${Object.keys(files)}`);
    return this.git(folder, 'rev-parse', 'HEAD');
  }

  repository(name, { files = { 'README.md': 'Hello\n' }, remote = false } = {}) {
    const root = join(this.folder, name);
    this.git(this.folder, 'init', '--initial-branch=trunk', root);
    if (files) this.commit(root, files);
    if (remote) {
      this.git(this.folder, 'init', '--bare', '--initial-branch=trunk', `${root}.git`);
      this.git(root, 'remote', 'add', 'origin', `${root}.git`);
      this.git(root, 'push', '-u', 'origin', 'trunk');
    }
    return root;
  }

  /** A new repository, with a space in its path, bound to a new project. */
  async bound({ settings, args = ['--client', 'none'], ...options } = {}) {
    const prefix = `T${++projectCount}`;
    const root = this.repository(`my shop ${prefix}`, options);
    await this.json(['bind', '--yes', '--project', prefix, ...args], { cwd: root });
    const owner = (operation, input) => this.owner(prefix).call(operation, input);
    if (settings) await owner('change_settings', settings);
    return {
      root,
      prefix,
      owner,
      file: async (fields) => (await owner('save_issue', { title: 'Some work', ...fields })).issue.identifier,
      issue: (identifier) => owner('get_issue', { identifier }),
      eventsOf: async (identifier, type) =>
        (await owner('issue_history', { identifier })).events.filter((event) => event.type === type),
      run: (args, cwd = root, more = {}) => this.run(args, { cwd, ...more }),
      json: (args, cwd = root, more = {}) => this.json(args, { cwd, ...more }),
    };
  }

  read(name) {
    return JSON.parse(readFileSync(join(this.home, name), 'utf8'));
  }

  owner(project) {
    return new Api(
      this.read('server.json').url,
      this.read('keystore.json').localOwnerKey,
      project && { 'dibs-project': project },
    );
  }

  async leave() {
    for (const farewell of this.farewells) await farewell();
    if (existsSync(join(this.home, 'server.json'))) await this.run(['stop']);
    await this.remove();
  }
}
