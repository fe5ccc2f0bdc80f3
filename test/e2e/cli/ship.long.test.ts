import { existsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Developer } from './testing/developer.js';

const developer = new Developer();

test('while no forge is connected, dibs ship says so, and still finds a merge by hand', async () => {
  const shop = await developer.bound({ remote: true, settings: { delivery: 'pr' } });
  const identifier = await shop.file({});
  const { path } = await shop.json(['claim', identifier]);
  const commit = developer.commit(path, { 'prices.txt': 'Ours\n' });
  expect((await shop.json(['done', identifier])).warnings.join()).toContain(`\`dibs ship ${identifier}\``);
  expect((await shop.run(['land'])).stderr).toContain('Run `dibs ship`');
  expect(await shop.run(['ship', '--all'])).toMatchObject({ code: 1, stdout: expect.stringContaining('No forge') });

  developer.git(`${shop.root}.git`, 'update-ref', 'refs/heads/trunk', commit);
  expect(await shop.run(['ship'])).toMatchObject({ code: 0, stdout: expect.stringContaining('landed') });
  expect([(await shop.issue(identifier)).issue.status, existsSync(path)]).toEqual(['done', false]);

  const bound = await shop.run(['bind', '--yes', '--client', 'none', '--deliver', 'pr', '--verify', 'npm test']);
  expect(bound.stdout).toContain('Only `dibs run` runs `npm test`');
  expect(await shop.run(['doctor'])).toMatchObject({ code: 1, stdout: expect.stringContaining('dibs forge connect') });
}, 120_000);
