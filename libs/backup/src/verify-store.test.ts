import { expect, jest, test } from '@jest/globals';
import { Project } from '#domain/project/project';
import { log, Site } from '../../engine/src/testing/site.js';
import { headsOf } from './stored-logs.js';
import { verifyStore } from './verify-store.js';

test('a verification leaves no work to pile up, and gives way after each long text', async () => {
  const site = new Site();
  const { file } = await site.gateway();
  for (let count = 0; count < 10; count++) await file({ body: 'word '.repeat(12_000) });
  const settle = jest.spyOn(Project.prototype, 'settle');
  let turns = 0;
  const seen = new Set();
  const onProgress = () => {
    seen.add(turns);
    setImmediate(() => turns++);
  };
  const { ok } = await verifyStore(site.store, { heads: await headsOf(site.store, [log]), expect: [], onProgress });
  expect([ok, seen.size, settle.mock.calls.length]).toEqual([true, 10, 10]);
});
