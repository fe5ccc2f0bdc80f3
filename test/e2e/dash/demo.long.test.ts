import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { newMachine } from '../../support/end-to-end.js';

test('`dibs demo` tells its whole story to a viewer who does nothing, and leaves nothing behind', async () => {
  const machine = newMachine();
  const [home, temporary] = ['user', 'temporary'].map((name) => join(machine.folder, name));
  for (const folder of [home, temporary]) mkdirSync(folder);
  // No commit could be made with these.
  writeFileSync(join(home, '.gitconfig'), '[commit]\ngpgSign = true\n[gpg]\nprogram = false\n');
  const env = { HOME: home, DIBS_HOME: join(home, 'dibs'), TMPDIR: temporary, GIT_AUTHOR_DATE: 'no date' };
  const demo = machine.spawn(['demo', '--no-open', '--step-ms', '100'], { env });
  const said = async (pattern) => {
    while (!pattern.test(demo.output.stderr)) {
      await Promise.race([once(demo.child.stderr, 'data'), demo.exited]);
      if (demo.child.exitCode !== null) throw new Error(demo.output.stderr);
    }
    return pattern.exec(demo.output.stderr)[1];
  };
  const shop = await said(/agents work in (.*), through/);
  const { origin, hash } = new URL(demo.output.stdout.trim());
  const body = JSON.stringify({ code: hash.replace('#signin=', '') });
  const response = await fetch(`${origin}/dash/sign-in`, { method: 'POST', body });
  const cookie = response.headers.get('set-cookie').split(';')[0];
  const headers = { cookie, 'dibs-csrf': (await response.json()).token, 'dibs-project': 'DEMO' };
  const call = async (name, input = {}) =>
    (await fetch(`${origin}/dash/api/${name}`, { method: 'POST', headers, body: JSON.stringify(input) })).json();

  const identifier = await said(/(DEMO-\d+) awaits your review/);
  const { files } = (await call('get_diff', { identifier })).diff;
  expect(files).toHaveLength(2);
  expect(JSON.stringify(files)).toContain('export function mergeCarts');

  await said(/The backlog is finished/);
  for (const scene of [
    /a plan of 13/,
    /lapsed. script-\d takes over/,
    /a question for you/,
    /a stand-in chose/,
    /sends DEMO-\d+ back/,
  ])
    expect(demo.output.stderr).toMatch(scene);
  expect((await call('dash_board')).columns.done.total).toBe(13);
  const git = (...words) => execaSync('git', ['-C', shop, ...words]).stdout;
  expect(git('rev-list', '--first-parent', '--merges', '--count', 'main')).toBe('12');
  expect(git('show', 'main:payments/retry.js')).toContain('Math.min');

  demo.child.kill('SIGINT');
  expect((await demo.exited).code).toBe(0);
  expect([...readdirSync(temporary), ...readdirSync(home)]).toEqual(['.gitconfig']);
});
