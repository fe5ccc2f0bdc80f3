import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import {
  clonedRepository,
  commit,
  emptyRepository,
  git,
  localRepository,
  open,
  refusal,
  scratchFolder,
  write,
} from '../testing/sandbox.js';
import { fetchRemote, findBase } from './base.js';
import { tryGit } from './git.js';
import { findRepository, isPushed, requireRepository } from './repository.js';

test('every subfolder and worktree leads to one repository', async () => {
  const repository = await localRepository({ 'deep/er/a.txt': '' });
  const { path } = await open(repository, 1);
  expect(repository.commonDir).toBe(join(repository.root, '.git'));
  expect(await findRepository(join(repository.root, 'deep/er'))).toEqual(repository);
  expect(await findRepository(join(path, 'deep'))).toEqual({ ...repository, root: path });
});

test("a submodule's worktree leads to the submodule's checkout", async () => {
  const [outer, inner] = [await localRepository(), await localRepository()];
  git(outer.root, '-c', 'protocol.file.allow=always', 'submodule', 'add', inner.root, 'lib');
  const { path } = await open(await requireRepository(join(outer.root, 'lib')), 1);
  expect((await requireRepository(path)).mainCheckout).toBe(join(outer.root, 'lib'));
});

test('outside a repository there is one clear refusal', async () => {
  expect(await findRepository(scratchFolder())).toBeUndefined();
  expect(await findRepository(join(scratchFolder(), 'gone'))).toBeUndefined();
  await expect(requireRepository(scratchFolder())).rejects.toMatchObject(refusal('INVALID', /git init/));
});

test("a hook's GIT_DIR does not redirect the search", async () => {
  const [one, other] = [await localRepository(), await localRepository()];
  process.env.GIT_DIR = other.commonDir;
  const found = await findRepository(one.root).finally(() => delete process.env.GIT_DIR);
  expect(found).toEqual(one);
});

test('a repository with no commit has no base', async () => {
  const repository = await emptyRepository();
  await expect(findBase(repository)).rejects.toMatchObject(refusal('INVALID', /first commit/));
});

test.each(['main', 'master', 'develop'])(
  "with no remote the base is %s, even from an issue's branch",
  async (branch) => {
    const repository = await localRepository(undefined, branch);
    const first = git(repository.root, 'rev-parse', 'HEAD');
    git(repository.root, 'switch', '-c', 'acme-1/fix');
    commit(repository.root, { 'b.txt': '' });
    expect(await fetchRemote(repository)).toBeUndefined();
    expect(await findBase(repository)).toEqual({ name: branch, branch, commit: first });
  },
);

test("the base is the remote's default branch, which a fetch learns and advances", async () => {
  const { repository, origin } = await clonedRepository();
  git(origin, 'branch', 'main');
  git(repository.root, 'remote', 'set-head', 'origin', '--delete');
  const newer = commit(origin, { 'b.txt': '' });
  expect(await fetchRemote(repository)).toBeUndefined();
  expect(await findBase(repository)).toEqual({
    name: 'origin/develop',
    branch: 'develop',
    remote: 'origin',
    commit: newer,
  });
});

test.each(['--all', '-h', '^main', 'main..main', '', 'a\0b'])('%j is refused as a base', async (ref) => {
  await expect(findBase(await localRepository(), ref)).rejects.toMatchObject(refusal('NOT_FOUND', /names no commit/));
});

async function fetchFrom(listener: RequestListener, timeoutMs: number) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const repository = await localRepository();
  write(repository.commonDir, { ask: '#!/bin/sh\ntouch asked\necho secret\n' }, 0o755);
  git(repository.root, 'config', 'core.askPass', '.git/ask');
  git(repository.root, 'remote', 'add', 'origin', `http://127.0.0.1:${(server.address() as AddressInfo).port}/r.git`);
  git(repository.root, 'config', 'remote.origin.proxy', '');
  const warning = await fetchRemote(repository, { timeoutMs });
  // Closes only once git's children have let go of their connections.
  await once(server.close(), 'close');
  return { warning, asked: existsSync(join(repository.root, 'asked')), base: await findBase(repository) };
}

test('a fetch gives up on a silent remote, and the local base serves', async () => {
  const { warning, base } = await fetchFrom(() => undefined, 300);
  expect(warning).toMatch(/Could not fetch origin.*no answer/);
  expect(base.name).toBe('main');
});

test('a fetch never asks for a password', async () => {
  const result = await fetchFrom(
    (_, response) => response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end(),
    60_000,
  );
  expect(result).toMatchObject({ asked: false, warning: expect.stringMatching(/prompts disabled/) });
});

test('the head says whether a teammate could fetch it', async () => {
  const { repository } = await clonedRepository();
  git(repository.root, 'switch', '-c', 'topic');
  const made = commit(repository.root, { 'b.txt': '' });
  expect(await isPushed(repository.root, made)).toBe(false);
  git(repository.root, 'push', 'origin', 'topic');
  expect(await isPushed(repository.root, made)).toBe(true);
  expect(await isPushed((await localRepository()).root, 'HEAD')).toBe(false);
});

test('a write that outlives its caller has no pipe to die on, and still reports its complaint', async () => {
  const { root } = await localRepository();
  const probe = ['-c', 'alias.probe=!test -f /dev/stderr && echo file >&2; exit 1', 'probe'];
  expect(await tryGit(root, probe, { outlivesCaller: true })).toMatchObject({ ok: false, stderr: 'file' });
});
