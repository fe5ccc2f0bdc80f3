// Plain JavaScript, because Jest loads its global setup without the module mapping of the suites.
import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, copyFileSync, linkSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { freePort, unprivilegedAccount } from '../../support/postgres-cluster.js';

const settings = (folder, port) => `
RUN_MODE = prod
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
LFS_START_SERVER = false
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$2$32
[oauth2]
ENABLED = false
[repository]
DEFAULT_BRANCH = main
[repository.signing]
SIGNING_KEY = none
[repository.pull-request]
DELAY_CHECK_FOR_INACTIVE_DAYS = -1
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
; Not the quicker channel: a race in it can leave a pull request unchecked for good, which looks like a conflict.
TYPE = level
[picture]
DISABLE_GRAVATAR = true
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[migrations]
ALLOWED_DOMAINS = none.invalid
[packages]
ENABLED = false
[i18n]
LANGS = en-US
NAMES = English
[git.config]
core.fsync = none
core.hooksPath = ${folder}/hooks
[log]
MODE = console
LEVEL = Warn
logger.router.MODE =
`;

/**
 * Gitea's own hooks start its program three times for each push, and each start is slow. These skip the
 * starts that do nothing here: those for its internal pushes, and `update`, which only guards refs/pull.
 */
function writeHooks(folder, program, config) {
  mkdirSync(join(folder, 'hooks'));
  for (const name of ['pre-receive', 'post-receive']) {
    const script = `[ "$GITEA_INTERNAL_PUSH" = true ] || exec '${program}' hook --config='${config}' ${name}`;
    writeFileSync(join(folder, 'hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
}

/** Starts a throwaway Gitea on a free loopback port, with an administrator. */
export async function startGitea(installed) {
  const folder = mkdtempSync(join(tmpdir(), 'dibs-gitea-'));
  const account = unprivilegedAccount();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(folder, 'app.ini');
  writeFileSync(config, settings(folder, port));
  if (account) for (const path of [folder, config]) chownSync(path, account.uid, account.gid);

  // Root's cache folder is closed to the account that runs Gitea.
  const program = join(folder, 'gitea');
  try {
    linkSync(installed, program);
  } catch {
    copyFileSync(installed, program);
  }

  writeHooks(folder, program, config);

  const env = { PATH: process.env.PATH, HOME: folder, GITEA_WORK_DIR: folder, GOGC: '400' };
  const options = { ...account, cwd: folder, env };
  const server = spawn(program, ['web', '--config', config], { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [server.stdout, server.stderr])
    stream.on('data', (text) => (output = (output + text).slice(-4000)));
  const exited = once(server, 'exit');
  const kill = () => server.kill('SIGKILL');
  process.on('exit', kill);
  const stop = async () => {
    kill();
    await exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };

  try {
    const deadline = Date.now() + 120_000;
    while (!(await fetch(`${url}/api/v1/version`).catch(() => null))?.ok) {
      if (server.exitCode !== null || Date.now() > deadline) throw new Error(`Gitea did not start:\n${output}`);
      await sleep(50);
    }
    const password = randomBytes(12).toString('hex');
    const user = ['--username', 'keeper', '--password', password, '--email', 'keeper@example.com', '--admin'];
    const create = ['admin', 'user', 'create', '--config', config, ...user, '--must-change-password=false'];
    await promisify(execFile)(program, create, options);
    return { url, admin: `keeper:${password}`, database: join(folder, 'gitea.db'), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
