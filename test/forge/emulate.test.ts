import { generateKeyPairSync } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { installationToken } from '#forge/github/app-token';
import { openForge } from '#forge/open';
import type { ForgeConnection } from '#forge/port';
import { forgeSuite } from '#forge/testing/forge-suite';
import type { Feature } from '#forge/testing/forge-suite';
import { packagePath } from './github/packages.js';

const newKey = () =>
  generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' }) as string;
const app = { appId: '12', privateKey: newKey() };
const logins = { dibs: 'dibs', member: 'member', outsider: 'outsider' };
let emulator: { url: string; close(): Promise<void> };
let url: string;

beforeAll(async () => {
  const { createEmulator } = await import(packagePath('emulate/dist/api.js'));
  const everybody = ['acme', ...Object.values(logins)];
  const permissions = { contents: 'write', issues: 'write', pull_requests: 'write', metadata: 'read' };
  const installations = [{ installation_id: 7, account: 'acme', repository_selection: 'all' }];
  emulator = await createEmulator({
    service: 'github',
    port: 0,
    seed: {
      tokens: Object.fromEntries(everybody.map((login) => [`token-of-${login}`, { login }])),
      github: {
        users: everybody.map((login) => ({ login })),
        repos: ['shop', 'vault', 'other'].map((name) => ({
          owner: 'acme',
          name,
          auto_init: true,
          private: name !== 'shop',
        })),
        apps: [{ app_id: 12, slug: 'dibs-app', name: 'Dibs', private_key: app.privateKey, permissions, installations }],
      },
    },
  });
  url = emulator.url.replace('localhost', '127.0.0.1');
  for (const login of ['dibs', 'member']) await call('PUT', `/collaborators/${login}`, { permission: 'push' });
});
afterAll(() => emulator.close());

async function call(method: string, path: string, body?: object, login = 'acme') {
  const headers = { authorization: `Bearer token-of-${login}`, 'content-type': 'application/json' };
  const response = await fetch(`${url}/repos/acme/shop${path}`, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw new Error(`emulate answered ${response.status} to ${method} ${path}: ${text}`);
  return text && JSON.parse(text);
}

const open = (credential: ForgeConnection['credential'], repository = 'acme/shop') =>
  openForge({ kind: 'github', url, repository, credential }, { paceWrites: false });
const as = (login: string) => open({ token: `token-of-${login}` });

const conclusions = { pending: undefined, passed: 'success', failed: 'failure', skipped: 'skipped' };
const events = {
  approved: 'APPROVE',
  changes_requested: 'REQUEST_CHANGES',
  commented: 'COMMENT',
  dismissed: 'COMMENT',
};
const branches = new Map<string, number>();

async function push(branch: string): Promise<string> {
  const count = branches.get(branch) ?? 0;
  branches.set(branch, count + 1);
  if (count === 0)
    await call('POST', '/git/refs', {
      ref: `refs/heads/${branch}`,
      sha: (await call('GET', '/branches/main')).commit.sha,
    });
  return (await call('PUT', `/contents/${branch}${count || ''}.txt`, { branch, message: 'Work', content: 'eA==' }))
    .commit.sha;
}

const lacks: Feature[] = [
  'blockers',
  'sub-issues',
  'deleting',
  'transfers',
  'marking ready',
  'following pushes',
  'conflicts',
  'review lines',
  'branch rules',
  'pull comments apart',
];

forgeSuite('emulate', lacks, async () => ({
  fullName: 'acme/shop',
  logins,
  forges: { dibs: await as('dibs'), member: await as('member'), outsider: await as('outsider') },
  push,
  setCheck: (commit, { name, state, summary, log }) =>
    call('POST', '/check-runs', {
      name,
      head_sha: commit,
      status: state === 'pending' ? 'in_progress' : 'completed',
      conclusion: conclusions[state],
      output: { summary, text: log },
    }),
  review: async (number, by, { state, body, comments }) => {
    const review = { event: events[state], body, comments: comments.map((each) => ({ ...each, position: each.line })) };
    return (await call('POST', `/pulls/${number}/reviews`, review, by)).id;
  },
  dismiss: (number, id) => call('PUT', `/pulls/${number}/reviews/${id}/dismissals`, { message: 'Outdated' }),
}));

describe('on emulate', () => {
  test('merges only the expected head', async () => {
    const headCommit = await push('ready');
    const { number } = await call('POST', '/pulls', { head: 'ready', base: 'main', title: 'Ready' });
    const forge = await as('dibs');
    await expect(forge.merge(number, { headCommit: 'a'.repeat(40), method: 'merge' })).rejects.toMatchObject({
      kind: 'head-moved',
    });
    const { mergeCommit } = await forge.merge(number, { headCommit, method: 'squash' });
    expect(await forge.pull(number)).toMatchObject({ state: 'merged', mergeCommit, mergedBy: 'dibs' });
  });

  test('an App writes under its own name', async () => {
    const forge = await open({ app }, 'acme/vault');
    expect(await forge.whoAmI()).toBe('dibs-app[bot]');
    expect((await forge.createIssue({ title: 'From the App', body: '' })).author).toBe('dibs-app[bot]');
  });

  const limited = (permissions: Record<string, string>, privateKey = app.privateKey) =>
    installationToken({ url, repository: 'acme/vault', app: { ...app, privateKey }, permissions });

  test('a limited token reaches one repository, with only its permissions', async () => {
    const { token, expiresAt } = await limited({ issues: 'read' });
    expect(Date.parse(expiresAt)).toBeGreaterThan(Date.now());
    const forge = await open({ token }, 'acme/vault');
    expect((await forge.openIssues(1)).last).toBe(true);
    await expect(forge.createIssue({ title: 'No', body: '' })).rejects.toMatchObject({ kind: 'forbidden' });
    await expect((await open({ token }, 'acme/other')).openIssues(1)).rejects.toMatchObject({ kind: 'forbidden' });
  });

  test('refuses no permissions, more than the App has, and a wrong key', async () => {
    await expect(limited({})).rejects.toMatchObject({ kind: 'invalid' });
    await expect(limited({ administration: 'write' })).rejects.toMatchObject({
      kind: 'forbidden',
      message: expect.stringContaining('not granted'),
    });
    for (const key of [newKey(), app.privateKey.slice(0, 200), ''])
      await expect(limited({ issues: 'read' }, key)).rejects.toMatchObject({ kind: 'bad-credential' });
  });

  test.each([
    ['Windows line ends and a byte order mark', () => `\uFEFF${app.privateKey.replaceAll('\n', '\r\n')}`],
    ['one line', () => app.privateKey.replaceAll('\n', '\\n')],
  ])('takes a key that was saved with %s', async (_, key) => {
    expect((await limited({ issues: 'read' }, key())).token).toMatch(/^ghs_/);
  });
});
