import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const scripts = fileURLToPath(new URL('scripts', import.meta.url));
export const script = (name) => `sh "$FAULT_SCRIPTS/${name}.sh"`;

const gitConfig = `[user]
name = Ada
email = ada@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
[core]
attributesFile = ~/attributes
[filter "faults"]
smudge = sh \\"$FAULT_SCRIPTS/smudge.sh\\"
`;

/** The folders of one scenario: a home, remotes, a teammate's clone, and the user's checkout under `desk`. */
export class World {
  /** The base: a branch of the bare repository `remote`. */
  branch = 'main';
  remotes = [];

  constructor(folder, prefix) {
    Object.assign(this, { folder, prefix });
    this.remote = this.path('origin.git');
    this.teammate = this.path('teammate');
    this.checkout = this.path('desk/shop');
    this.env = {
      PATH: process.env.PATH,
      HOME: this.path('home'),
      GIT_CONFIG_NOSYSTEM: '1',
      FAULT_WORLD: folder,
      FAULT_SCRIPTS: scripts,
      FAULT_GIT: execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim(),
    };
    for (const name of ['desk', 'plans']) mkdirSync(this.path(name), { recursive: true });
    this.write(folder, { journal: '', 'home/.gitconfig': gitConfig, 'home/attributes': 'middle.txt filter=faults\n' });
  }

  path(name) {
    return join(this.folder, name);
  }

  write(folder, files) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
  }

  /** Returns `{ ok, stdout, stderr }`. */
  attempt(cwd, [command, ...args], env) {
    const options = { cwd, env: { ...this.env, ...env }, encoding: 'utf8', timeout: 120_000, maxBuffer: 2 ** 26 };
    const { status, stdout, stderr, error } = spawnSync(command, args, options);
    return { ok: status === 0, stdout: stdout ?? '', stderr: error?.message ?? stderr };
  }

  run(cwd, words, env) {
    const { ok, stdout, stderr } = this.attempt(cwd, words, env);
    if (!ok) throw new Error(`${words.join(' ')} failed in ${cwd}: ${stderr}`);
    return stdout.trimEnd();
  }

  git(cwd, ...args) {
    return this.run(cwd, ['git', ...args]);
  }

  /** Writes and commits these files alone. Returns the commit. */
  commit(cwd, files, message) {
    this.write(cwd, files);
    this.git(cwd, 'add', '--', ...Object.keys(files));
    this.git(cwd, 'commit', '--quiet', '--message', message);
    return this.git(cwd, 'rev-parse', 'HEAD');
  }

  makeRemote(path) {
    this.git(this.folder, 'init', '--quiet', '--bare', '--template=', `--initial-branch=${this.branch}`, path);
    appendFileSync(join(path, 'config'), '[uploadpack]\nallowFilter = true\n');
    mkdirSync(join(path, 'hooks'));
    copyFileSync(join(scripts, 'reference-transaction'), join(path, 'hooks/reference-transaction'));
    this.remotes.push(path);
  }

  clone(options = [], { from = this.remote, to = this.checkout } = {}) {
    this.git(this.folder, 'clone', '--quiet', ...options, `file://${from}`, to);
  }

  /** Sends the user's connections to each remote through the script that makes them fail. */
  makeRemotesFlaky() {
    for (const name of this.git(this.checkout, 'remote').split('\n')) {
      this.git(this.checkout, 'config', `remote.${name}.uploadpack`, `${script('remote')} upload-pack`);
      this.git(this.checkout, 'config', `remote.${name}.receivepack`, `${script('remote')} receive-pack`);
    }
  }

  /** What the scripts have done so far. */
  journal() {
    const lines = readFileSync(this.path('journal'), 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => {
      const [act, issue, path, text] = line.split('\t');
      return { act, issue, path, text };
    });
  }
}
