import { mkdirSync } from 'node:fs';
import { afterEach, expect, jest, test } from '@jest/globals';
import { scratchFolder } from '../../../../test/support/scratch.js';
import { folderOf } from './records.js';
import { obeyStopRequest, signalRun } from './stop-requests.js';

const { platform, env } = process;
afterEach(() => {
  Object.defineProperties(process, { platform: { value: platform }, env: { value: env } });
  jest.restoreAllMocks();
});

test('without start times, a run is asked to stop, and a pid that does not answer gets no signal', async () => {
  const home = { ...env, DIBS_HOME: scratchFolder() };
  Object.defineProperties(process, { platform: { value: 'win32' }, env: { value: home } });
  mkdirSync(folderOf('1'), { recursive: true });
  const kill = jest.spyOn(process, 'kill').mockReturnValue(true);
  const emit = jest.spyOn(process, 'emit').mockReturnValue(true);
  const run = { id: '1', process: { pid: process.pid + 1, started: 'unknown' } };

  const asked = signalRun(run, 'SIGTERM');
  obeyStopRequest('1');
  await asked;
  expect(emit).toHaveBeenCalledWith('SIGTERM');

  const unanswered = signalRun(run, 'SIGKILL');
  jest.spyOn(performance, 'now').mockReturnValue(Infinity);
  await expect(unanswered).rejects.toThrow('may be another program');
  expect(kill.mock.calls.filter(([, signal]) => signal !== 0)).toEqual([]);
});
