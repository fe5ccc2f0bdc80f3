// Runs the built product as a user would. Plain JavaScript, so that the benchmarks can use it without a compiler.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const dibsMain = fileURLToPath(new URL('../../dist/apps/cli/src/main.js', import.meta.url));

/** A machine with an empty HOME and DIBS_HOME, and everything that was started on it. */
export class Machine {
  folder = realpathSync(mkdtempSync(join(tmpdir(), 'dibs-machine-')));
  home = join(this.folder, 'dibs');
  env = { PATH: process.env.PATH, HOME: this.folder, DIBS_HOME: this.home };
  children = new Set();
  /** The build that it runs. */
  main = dibsMain;

  /** `wrapper` is a command that runs its arguments, such as a shell that sets a limit first. */
  spawn(args, { env, cwd = this.folder, wrapper = [], nodeArgs = [] } = {}) {
    const [command, ...rest] = [...wrapper, process.execPath, ...nodeArgs, this.main, ...args];
    const child = spawn(command, rest, { cwd, env: { ...this.env, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const exited = once(child, 'close').then(([code, signal]) => {
      this.children.delete(started);
      return { code, signal, ...output };
    });
    const started = { child, output, exited };
    this.children.add(started);
    return started;
  }

  /** Resolves to `{ code, stdout, stderr }`. */
  run(args, { input, ...options } = {}) {
    const { child, exited } = this.spawn(args, options);
    child.stdin.on('error', () => {}).end(input);
    return exited;
  }

  /** Runs a command with --json, and rejects unless it succeeds. */
  async json(args, options) {
    const { code, stdout, stderr } = await this.run([...args, '--json'], options);
    if (code !== 0) throw new Error(`dibs ${args.join(' ')} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Starts a gateway on a free port, or on the one that `args` name. */
  async serve(args = [], options) {
    const started = this.spawn(['serve', '--port', '0', '--rate-limit', '0', ...args], options);
    const url = await new Promise((resolve, reject) => {
      started.child.stdout.on('data', () => {
        const found = /listening on (\S+)\n/.exec(started.output.stdout);
        if (found) resolve(found[1]);
      });
      void started.exited.then(({ code, stderr }) => reject(new Error(`dibs serve exited with ${code}: ${stderr}`)));
    });
    return new Server(this, started, url);
  }

  async remove() {
    const running = [...this.children];
    for (const { child } of running) child.kill('SIGKILL');
    await Promise.all(running.map(({ exited }) => exited));
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

let projectCount = 0;

export class Server {
  constructor(machine, started, url) {
    Object.assign(this, { machine, url, port: new URL(url).port }, started);
  }

  get ownerKey() {
    return JSON.parse(readFileSync(join(this.machine.home, 'keystore.json'), 'utf8')).localOwnerKey;
  }

  /** A new project, with its owner in person and a way to start agent sessions on one agent key. */
  async project(settings, prefix = `P${++projectCount}`) {
    await new Api(this.url, this.ownerKey).call('create_project', { prefix });
    const owner = new Api(this.url, this.ownerKey, { 'dibs-project': prefix });
    if (settings) await owner.call('change_settings', settings);
    const { key } = await owner.call('create_key', { project: prefix });
    return {
      prefix,
      owner,
      key,
      agent: (session) => new Api(this.url, key, { 'dibs-session': session }),
      /** Resolves to the new issue's identifier. */
      file: async (fields) => (await owner.call('save_issue', { title: 'Some work', ...fields })).issue.identifier,
    };
  }

  /** The first value of that name in /metrics. */
  async metric(name) {
    const response = await fetch(`${this.url}/metrics`, { headers: { authorization: `Bearer ${this.ownerKey}` } });
    return Number(new RegExp(`^${name}\\S* (.*)`, 'm').exec(await response.text())[1]);
  }

  /** Resolves when the server next logs something that matches. Call it before whatever causes that. */
  logs(pattern) {
    const start = this.output.stderr.length;
    return new Promise((resolve) => {
      const look = () =>
        pattern.test(this.output.stderr.slice(start)) && resolve(void this.child.stderr.off('data', look));
      this.child.stderr.on('data', look);
    });
  }

  stop(signal = 'SIGTERM') {
    this.child.kill(signal);
    return this.exited;
  }
}

/** The HTTP API, with nothing of the product's own client in between. */
export class Api {
  constructor(url, key, headers = {}) {
    Object.assign(this, { url, key, headers });
  }

  with(headers) {
    return new Api(this.url, this.key, { ...this.headers, ...headers });
  }

  at(server) {
    return new Api(server.url, this.key, this.headers);
  }

  /** Resolves to `{ status, body, bytes }`. */
  async send(operation, args = {}, signal) {
    const response = await fetch(`${this.url}/api/v1/${operation}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${this.key}`, 'content-type': 'application/json', ...this.headers },
      body: JSON.stringify(args),
      signal,
    });
    const text = await response.text();
    return { status: response.status, body: JSON.parse(text), bytes: Buffer.byteLength(text) };
  }

  /** Resolves to the result, and rejects with an error that carries the refusal's fields. */
  async call(operation, args, signal) {
    const { body } = await this.send(operation, args, signal);
    if (body.error)
      throw Object.assign(new Error(`${operation}: ${body.error.code}: ${body.error.message}`), body.error);
    return body;
  }

  /** Resolves to the refusal, and rejects if there is none. */
  async refusal(operation, args) {
    const { status, body } = await this.send(operation, args);
    if (!body.error) throw new Error(`${operation} was not refused`);
    return { status, ...body.error };
  }
}
