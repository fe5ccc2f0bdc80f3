import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, jest, test } from '@jest/globals';
import { scratchFolder } from '../../../../test/support/scratch.js';
import { routesOf } from './routes.js';

afterEach(() => void jest.restoreAllMocks());

test.each([
  ['sslmode=&sslrootcert=', 'absent', ['disable', 'require']],
  ['', 'system', ['disable', 'require']],
  ['sslmode=disable', 'absent', ['disable']],
  ['sslmode=require', 'absent', ['require']],
  ['sslmode=require', 'system', ['verify-full']],
  ['sslmode=require', 'present', ['require with a root', 'verify-full']],
  ['sslmode=required', 'absent', ['verify-full']],
  ['sslmode=verify-full', 'absent', ['verify-full']],
  ['sslmode=verify-full', 'present', ['verify-full with a root', 'verify-full']],
  ['sslmode=require&sslrootcert=own.crt', 'present', ['require with a root']],
])('the options "%s", where PGSSLROOTCERT is %s, are tried as %j', (options, root, attempts) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'present'), '');
  jest.replaceProperty(process, 'env', { PGSSLROOTCERT: root === 'system' ? root : join(folder, root) });
  const tried = routesOf(`postgres://db.test/dibs?${options}`)[0].urls.map((url) => new URL(url).searchParams);
  expect(tried.map((one) => one.get('sslmode') + (one.has('sslrootcert') ? ' with a root' : ''))).toEqual(attempts);
});
