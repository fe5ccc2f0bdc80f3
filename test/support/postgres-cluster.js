// Plain JavaScript, so that scripts can import it without a build. Jest suites use ./postgres.ts.
import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, chownSync, existsSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';

const debianRoot = '/usr/lib/postgresql';
const debianFolders = (existsSync(debianRoot) ? readdirSync(debianRoot) : [])
  .sort((a, b) => Number(b) - Number(a))
  .map((version) => join(debianRoot, version, 'bin'));
const programs = [...debianFolders, ...(process.env.PATH ?? '').split(delimiter)].find((folder) =>
  ['initdb', 'pg_ctl', 'postgres'].every((program) => existsSync(join(folder, program))),
);

export const postgresInstalled = programs !== undefined;

/** Starts a throwaway cluster on a free loopback port. `settings` go into its postgresql.conf. */
export async function startPostgres(settings = {}) {
  if (!programs) throw new Error('PostgreSQL is not installed. On Debian or Ubuntu: apt-get install postgresql');
  const folder = mkdtempSync(join(tmpdir(), 'dibs-postgres-'));
  const [data, logFile, passwordFile] = ['data', 'log', 'password'].map((name) => join(folder, name));
  const password = randomUUID();
  const account = unprivilegedAccount();
  writeFileSync(passwordFile, password);
  if (account) for (const path of [folder, passwordFile]) chownSync(path, account.uid, account.gid);

  const options = { ...account, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
  const run = (program, ...args) => promisify(execFile)(join(programs, program), ['-D', data, ...args], options);
  const removeNow = () => {
    spawnSync(join(programs, 'pg_ctl'), ['-D', data, '-m', 'immediate', 'stop'], options);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    process.off('exit', removeNow);
  };
  process.on('exit', removeNow);

  let databases = 0;
  const urlOf = (database) => `postgres://dibs:${password}@127.0.0.1:${cluster.port}/${database}`;
  const cluster = {
    port: 0,
    /** Turns on TLS from the next start, with a self-signed certificate for that name. Resolves to its file. */
    async useTls(name) {
      const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', 'server.key'];
      const certificate = ['-x509', '-days', '1', '-subj', `/CN=${name}`, '-out', 'server.crt'];
      await promisify(execFile)('openssl', ['req', ...key, ...certificate], { ...options, cwd: data });
      appendFileSync(join(data, 'postgresql.conf'), 'ssl = on\n');
      return join(data, 'server.crt');
    },
    /** The URL of a new, empty database. `clauses` follow CREATE DATABASE. */
    async createDatabase(clauses = '') {
      const name = `dibs_${++databases}`;
      await runSql(urlOf('postgres'), `CREATE DATABASE ${name} ${clauses}`);
      return urlOf(name);
    },
    /** Resolves once the server takes connections. */
    async start() {
      await run('pg_ctl', '-l', logFile, '-o', `-p ${cluster.port}`, '-w', 'start').catch((cause) => {
        throw new Error(`PostgreSQL did not start:\n${readFileSync(logFile, 'utf8').slice(-2000)}`, { cause });
      });
    },
    /** Stops as in a crash: no checkpoint, and whatever was not yet written is lost. */
    async stop() {
      await run('pg_ctl', '-m', 'immediate', '-w', 'stop');
    },
    async restart() {
      await cluster.stop();
      await cluster.start();
    },
    /** Stops the server and deletes its files. */
    async remove() {
      removeNow();
    },
  };

  try {
    await run('initdb', '-U', 'dibs', '-A', 'scram-sha-256', '--pwfile', passwordFile, '-E', 'UTF8', '--no-sync');
    const all = { listen_addresses: '127.0.0.1', unix_socket_directories: '', shared_buffers: '32MB', ...settings };
    const lines = Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`);
    appendFileSync(join(data, 'postgresql.conf'), lines.join(''));
    cluster.port = await freePort();
    await cluster.start();
    return cluster;
  } catch (error) {
    removeNow();
    throw error;
  }
}

/** Runs one statement on a connection of its own, and returns the rows. */
export async function runSql(url, sql, values) {
  const client = new pg.Client(url);
  client.on('error', () => {});
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** PostgreSQL and Gitea refuse to run as root. */
export function unprivilegedAccount() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

export async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}
