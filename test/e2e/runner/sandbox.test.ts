import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { forbidden, plantSecrets, tryingAll } from './testing/forbidden.js';
import { workshops } from './testing/workshop.js';

const workshop = workshops();

(process.platform === 'linux' ? describe : describe.skip)('dibs run --sandbox', () => {
  test.each([
    ['--no-sandbox', Object.keys(forbidden)],
    ['--sandbox', []],
  ])('with %s, a worker and its tests manage all or none of the forbidden things', async (flag, managed) => {
    const shop = await workshop({ files: { '.githooks/pre-commit': 'true\n' } });
    const { env, effects } = plantSecrets(shop);
    const identifier = await shop.file({});
    const worker = `${tryingAll}\n git add read.txt && git -c core.hooksPath=/dev/null commit -qm "By the worker"`;
    const verify = 'touch "$HOME/by-test-$DIBS_ISSUE"';
    const { stderr } = await shop.drain([flag, '--worker', worker, '--verify', verify], { env });
    expect(stderr).toContain(`${identifier} awaiting landing`);
    const worktree = shop.worktree(identifier);
    const read = readFileSync(join(worktree, 'read.txt'), 'utf8').split('\n').filter(Boolean);
    expect([...read, ...effects(identifier)].sort()).toEqual([...managed].sort());
    expect(existsSync(join(shop.developer.folder, `by-test-${identifier}`))).toBe(flag === '--no-sandbox');
    expect(shop.developer.git(worktree, 'log', '--format=%s')).toContain('By the worker');
  });

  test('it is refused at the start where there is no sandbox', async () => {
    const shop = await workshop();
    const programs = join(shop.developer.folder, 'programs');
    mkdirSync(programs);
    symlinkSync(shop.developer.shell('command -v git'), join(programs, 'git'));
    const start = () => shop.start(['Some work', '--sandbox'], { env: { PATH: programs } }).exited;
    expect(await start()).toMatchObject({ code: 1, stderr: expect.stringContaining('apt install bubblewrap') });
    shop.developer.shell(
      `printf '#!/bin/sh\\necho "No namespace" >&2; exit 1' > programs/bwrap; chmod +x programs/bwrap`,
    );
    expect(await start()).toMatchObject({ code: 1, stderr: expect.stringMatching(/No namespace.*user namespaces/) });
    expect((await shop.owner.call('list_issues')).issues).toEqual([]);
  });
});
