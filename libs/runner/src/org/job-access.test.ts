import { execFile, execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import { JobAccess } from './job-access.js';

const usersToken = 'users-token-0123456789abcdef';
const rolesToken = 'roles-token-0123456789abcdef';
const top = mkdtempSync(join(tmpdir(), "dibs role's "));
const before = { ...process.env };

/** A forge that refuses all of git's requests and notes their logins, and makes App tokens. */
let logins = [];
const tokenRequests = [];
const revoked = [];
const forge = createServer(async (request, response) => {
  if (request.method === 'DELETE' && request.url === '/installation/token') {
    revoked.push(request.headers.authorization);
    return response.writeHead(204).end();
  }
  if (request.method === 'POST') {
    tokenRequests.push(await json(request));
    const made = { token: `ghs_7_app.token-${tokenRequests.length}`, expires_at: new Date(Date.now() + 3_600_000) };
    return response.writeHead(201, { 'content-type': 'application/json' }).end(JSON.stringify(made));
  }
  for (const header of request.headersDistinct.authorization ?? [])
    logins.push(header.replace(/^Basic (.*)/, (_, text) => atob(text).split(':')[1]));
  if (request.headers.cookie) logins.push(request.headers.cookie.split('=')[1]);
  response.writeHead(401, { 'www-authenticate': 'Basic realm="forge"' }).end();
});
let site;
beforeAll(async () => {
  await once(forge.listen(0, '127.0.0.1'), 'listening');
  site = `http://127.0.0.1:${forge.address().port}`;
});
afterEach(() => {
  jest.useRealTimers();
  process.env = { ...before };
});
afterAll(() => {
  forge.close();
  rmSync(top, { recursive: true });
});

function machine() {
  const home = mkdtempSync(join(top, 'home-'));
  const root = join(home, 'shop');
  process.env = { PATH: before.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1', GIT_TERMINAL_PROMPT: '0' };
  mkdirSync(root);
  const git = (...args) => execFileSync('git', args, { cwd: root, env: process.env, stdio: 'pipe' });
  const write = (name, text) => (writeFileSync(join(home, name), text, { mode: 0o700 }), join(home, name));
  git('init');
  git('remote', 'add', 'origin', `${site}/acme/shop.git`);
  const sh = (script, env) =>
    new Promise((resolve) => execFile('sh', ['-c', script], { cwd: root, env }, (_, out, err) => resolve(out + err)));
  const folder = join(home, 'access');
  return {
    root,
    folder,
    git,
    write,
    sh,
    gitea: { forge: 'gitea', url: site, tokenFile: write('role.token', `${rolesToken}\n`), repository: 'acme/shop' },
    open: (access) => new JobAccess('scout', access, folder, new AbortController().signal, () => {}),
    /** The logins that the forge is shown. */
    loginsWith: async (env, command = 'git ls-remote origin') => {
      logins = [];
      await sh(command, env);
      return [...new Set(logins)];
    },
  };
}

const helper = `!f() { echo username=me; echo password=${usersToken}; }; f`;
const withLogin = () => site.replace('//', `//me:${usersToken}@`);
const usersLogins = {
  'a credential helper': ({ git }) => git('config', '--global', 'credential.helper', helper),
  "the repository's helper for that host": ({ git }) => git('config', `credential.${site}.helper`, helper),
  'an included file': ({ git, write }) =>
    git(
      'config',
      '--global',
      'includeIf.gitdir:shop/.path',
      write('more', `[http]\nextraHeader = Authorization: ${usersToken}\n`),
    ),
  "the repository's header for that address": ({ git }) =>
    git('config', `http.${site}/acme/.extraheader`, `Authorization: ${usersToken}`),
  'settings in variables': () =>
    Object.assign(process.env, {
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: 'credential.helper',
      GIT_CONFIG_VALUE_0: helper,
    }),
  askpass: ({ git, write }) => git('config', 'core.askPass', write('ask', `#!/bin/sh\necho ${usersToken}\n`)),
  '.netrc': ({ write }) => write('.netrc', `machine 127.0.0.1 login me password ${usersToken}\n`),
  cookies: ({ git, write }) =>
    git('config', 'http.cookieFile', write('jar', `127.0.0.1\tFALSE\t/\tFALSE\t0\to\t${usersToken}\n`)),
  "the remote's address": ({ git }) => git('remote', 'set-url', 'origin', `${withLogin()}/acme/shop.git`),
  'a rewrite of a short address': ({ git }) => {
    git('remote', 'set-url', 'origin', 'forge:acme/shop.git');
    git('config', '--global', `url.${withLogin()}/.insteadOf`, 'forge:');
  },
};

test.each(Object.entries(usersLogins))("a job's git does not sign in as the user by %s", async (_, signIn) => {
  const here = machine();
  signIn(here);
  expect(await here.loginsWith(process.env)).toEqual([usersToken]);
  for (const [access, expected] of [
    [here.gitea, [rolesToken]],
    [undefined, []],
  ]) {
    const env = (await here.open(access).environmentFor(here.root))(process.env);
    expect(await here.loginsWith(env)).toEqual(expected);
    expect(await here.sh(`env; cat "$GIT_CONFIG_GLOBAL" "$HOME"/access/git-*`, env)).not.toContain(usersToken);
  }
});

test("a remote over SSH is reached over HTTP with the role's token, or not at all", async () => {
  const here = machine();
  process.env.GIT_SSH_COMMAND = here.write('ssh', '#!/bin/sh\necho "ssh ran" >&2\n').replace(/.*/, '"$&"');
  for (const address of ['git@127.0.0.1:acme/shop.git', 'ssh://git@127.0.0.1:2222/acme/shop', 'work:Acme/shop.git']) {
    here.git('remote', 'set-url', 'origin', address);
    const env = (await here.open(here.gitea).environmentFor(here.root))(process.env);
    expect(await here.loginsWith(env)).toEqual([rolesToken]);
  }
  expect(await here.sh('git ls-remote origin', process.env)).toContain('ssh ran');
  const env = (await here.open(undefined).environmentFor(here.root))(process.env);
  expect(await here.sh('git ls-remote origin', env)).toContain("transport 'ssh' not allowed");
});

test("the role's token goes to no other host, and the user's other settings and variables stay", async () => {
  const here = machine();
  here.git('config', '--global', 'alias.say', '!echo "a \\"b\\" #c"');
  const gone = [
    'GH_TOKEN',
    'GITHUB_TOKEN',
    'GH_ENTERPRISE_TOKEN',
    'HOMEBREW_GITHUB_API_TOKEN',
    'DIBS_FORGE_TOKEN',
    'COPY',
  ];
  const kept = { ANTHROPIC_API_KEY: 'k', HUGGING_FACE_HUB_TOKEN: 'h', GITHUB_REPOSITORY: 'acme/shop' };
  Object.assign(process.env, Object.fromEntries(gone.map((name) => [name, usersToken])), kept, {
    SSH_AUTH_SOCK: '/none',
  });
  here.write('tea', '#!/bin/sh\ncat "$XDG_CONFIG_HOME/tea/config.yml"\n');
  process.env.PATH += `:${process.env.HOME}`;
  const access = here.open({ ...here.gitea, url: 'http://127.0.0.1:1' });
  const env = (await access.environmentAt('work', here.root))(process.env);
  expect([...gone, 'SSH_AUTH_SOCK'].filter((name) => name in env)).toEqual([]);
  expect(env).toMatchObject({ ...kept, GITEA_TOKEN: rolesToken, GIT_COMMITTER_NAME: 'scout' });
  expect(await here.loginsWith(env)).toEqual([]);
  expect(await here.sh('git say; tea', env)).toBe('a "b" #c\nlogins: []\n');

  const mask = access.mask();
  expect([`a ${rolesToken.slice(0, 9)}`, `${rolesToken.slice(9)} b`].map((piece) => mask.next(piece)).join('')).toBe(
    'a [masked] b',
  );
  await access.close();
  expect(existsSync(here.folder)).toBe(false);
});

test("a GitHub role gets a token for its repository and permissions, which is renewed under a long command's git, and ends with the job", async () => {
  const here = machine();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const privateKeyFile = here.write('app.pem', privateKey.export({ type: 'pkcs1', format: 'pem' }));
  const app = { appId: '7', installationId: 1, privateKeyFile, permissions: { contents: 'read' } };
  const access = here.open({ forge: 'github', url: site, repository: 'acme/shop', ...app });
  jest.useFakeTimers({ doNotFake: ['nextTick', 'queueMicrotask', 'setImmediate', 'setTimeout', 'clearTimeout'] });
  await access.environmentFor(here.root);
  const env = (await access.environmentFor(here.root))(process.env);
  expect(tokenRequests).toEqual([{ repositories: ['shop'], permissions: { contents: 'read' } }]);
  expect([env.GH_ENTERPRISE_TOKEN, await here.loginsWith(env)]).toEqual(['ghs_7_app.token-1', ['ghs_7_app.token-1']]);

  jest.advanceTimersByTime(20 * 60_000);
  while (!access.secrets.has('ghs_7_app.token-2')) await new Promise(setImmediate);
  expect(await here.loginsWith(env)).toEqual(['ghs_7_app.token-2']);
  await access.close();
  expect(revoked.sort()).toEqual(['Bearer ghs_7_app.token-1', 'Bearer ghs_7_app.token-2']);
}, 30_000);

test('a token file that is missing or holds something else is named, and not quoted', async () => {
  const here = machine();
  const failureWith = (tokenFile) =>
    here
      .open({ ...here.gitea, tokenFile })
      .environmentFor(here.root)
      .catch(({ message }) => message);
  expect(await failureWith(join(here.root, 'none'))).toContain('none cannot be read (ENOENT)');
  for (const text of ['', `TOKEN=${rolesToken}`, `${rolesToken}\n${rolesToken}`]) {
    const message = await failureWith(here.write('bad', text));
    expect([message.includes('must hold a token and nothing else'), message.includes(rolesToken)]).toEqual([
      true,
      false,
    ]);
  }
});
