import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { processesIn } from '#workspace/worktrees/processes';
import { Developer, eventually } from '../cli/testing/developer.js';
import { workshops } from './testing/workshop.js';

const workshop = workshops();

/** Fails outside a sandbox. */
const isInside = 'test ! -e "$DIBS_HOME/keystore.json"';

(process.platform === 'linux' ? describe : describe.skip)('sandboxed work', () => {
  test('stays in a sandbox for a later landing and its pre-push hook, and other work does not', async () => {
    const shop = await workshop({ remote: true, files: { 'check.sh': `${isInside}\n` } });
    const hook = join(shop.root, '.git/hooks/pre-push');
    shop.developer.write(shop.root, {
      '.git/hooks/pre-push': '#!/bin/sh\ntest "$1" = origin && read ref && sh check.sh\n',
    });
    chmodSync(hook, 0o755);
    const first = await shop.file({});
    const commands = ['--setup', isInside, '--reviewer', `${isInside} && echo "VERDICT: approve"`];
    const { stderr } = await shop.drain(['--sandbox', '--worker', 'touch first', ...commands]);
    expect(stderr).toContain(`${first} awaiting landing`);
    expect((await shop.spawn(['land']).exited).stdout).toContain(`${first} landed`);

    const second = await shop.file({ title: 'Other things' });
    const outside = await shop.drain(['--worker', `echo '! ${isInside}' > check.sh`, '--land']);
    expect(outside.stderr).toContain(`${second} landed`);
  });

  test('has time to end at a stop, is committed, and leaves no process', async () => {
    const shop = await workshop();
    const identifier = await shop.file({});
    const worktree = shop.worktree(identifier);
    const worker = `trap 'sleep 0.3; touch farewell; exit' TERM
      setsid sleep 600 & git commit -q --allow-empty -m Halfway; touch started; wait`;
    const started = async () => {
      const runner = shop.start(['--sandbox', '--worker', worker]);
      await eventually(() => existsSync(join(worktree, 'started')));
      return runner;
    };
    const killed = await started();
    killed.child.kill('SIGKILL');
    await eventually(() => processesIn(worktree).length === 0);
    shop.developer.shell(`rm "${worktree}/started"`);

    const stopped = await started();
    stopped.child.kill('SIGTERM');
    expect((await stopped.exited).stderr).toContain(`${identifier} released`);
    expect(shop.developer.git(worktree, 'ls-tree', '--name-only', 'HEAD')).toContain('farewell');
    expect(shop.developer.git(worktree, 'log', '--format=%s')).toContain('Halfway\nHalfway');

    const deaf = ['--worker', `${isInside} && trap '' TERM && sleep 600`, '--timeout', '1'];
    expect((await shop.drain(deaf)).stderr).toContain(`${identifier} held (timed-out)`);
    await eventually(() => processesIn(worktree).length === 0);
  });

  test('runs npm, with local settings and with folders behind links', async () => {
    const developer = new Developer();
    const real = join(developer.folder, 'the real home');
    for (const name of [real, join(developer.folder, 'real data')]) mkdirSync(name);
    symlinkSync('the real home', join(developer.folder, 'home'));
    symlinkSync('../real data', join(real, 'data'));
    developer.home = join(developer.folder, 'home/data/dibs');
    Object.assign(developer.env, { HOME: join(developer.folder, 'home'), DIBS_HOME: developer.home });
    developer.write(real, { 'shared/old': '', 'private/diary': '', '.ssh/known_hosts': 'A host', '.ssh/key': '' });
    const check = `require('fs').writeFileSync(require('os').tmpdir() + '/a', require('sum'))`;
    const shop = await developer.bound({
      files: {
        'package.json': JSON.stringify({ scripts: { test: 'node check.js' }, dependencies: { sum: 'file:sum' } }),
        'check.js': check,
        'sum/package.json': '{"name": "sum", "version": "1.0.0"}',
        'sum/index.js': 'module.exports = "3"',
        '.gitignore': 'node_modules\npackage-lock.json\n',
      },
    });
    const sandbox = { always: true, writable: ['~/shared'], hidden: ['~/private'], readable: ['~/.ssh/known_hosts'] };
    const settings = { version: 1, machine: { freeMemoryMb: 0 }, repositories: { [shop.root]: { sandbox } } };
    developer.write(developer.home, { 'runner.json': JSON.stringify(settings) });
    const worker = `${isInside} && test ! -e ~/private/diary && test ! -e ~/.ssh/key && touch "$DIBS_SCRATCH/note" new &&
      cp ~/.ssh/known_hosts ~/shared/new && dibs-test`;
    const setup = 'npm install --offline --install-links --no-audit --no-update-notifier';
    const { stderr } = await shop.run(['run', 'Add it', '--worker', worker, '--setup', setup, '--verify', 'npm test']);
    expect(stderr).toContain('awaiting landing');
    expect(readFileSync(join(real, 'shared/new'), 'utf8')).toBe('A host');
    expect(existsSync(join(real, '.npm'))).toBe(false);
  });
});
