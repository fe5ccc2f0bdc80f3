import { afterEach, expect, jest, test } from '@jest/globals';
import { processRef } from '#workspace/worktrees/processes';
import { scratchFolder } from '../../../../test/support/scratch.js';
import { readHomeFile, writeHomeFile } from './home.js';
import { announceLocalServer, localServers, withdrawLocalServer } from './local-server.js';

afterEach(() => void jest.restoreAllMocks());

test('a server of release 0.1.0, which would hand its place to nobody, gives way and is still found', () => {
  jest.replaceProperty(process, 'env', { ...process.env, DIBS_HOME: scratchFolder() });
  const instance = '00000000-0000-0000-0000-000000000001';
  writeHomeFile('server.json', { version: 1, url: 'http://released', ...processRef() });
  announceLocalServer('http://new', instance);
  expect(readHomeFile('server.json', 1).url).toBe('http://new');
  expect(localServers().map(({ url }) => url)).toEqual(['http://new', 'http://released']);
  withdrawLocalServer(instance);
  expect(readHomeFile('server.json', 1).url).toBe('http://released');
});
