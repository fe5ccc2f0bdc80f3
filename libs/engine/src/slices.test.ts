import { afterEach, expect, jest, test } from '@jest/globals';
import { Refusal } from '#contract/refusal';
import { WaitGraph } from '#domain/indexes/wait-graph';
import { systemActor } from '#domain/model/log-state';
import { Engine } from './engine.js';
import { Site } from './testing/site.js';

afterEach(() => void jest.restoreAllMocks());

/** Each call of the result takes 10 ms, and notes which turn of the event loop it is in. */
function slowWork(turns: number[]) {
  let elapsedMs = 0;
  let turn = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => elapsedMs);
  return () => {
    elapsedMs += 10;
    turns.push(turn);
    setImmediate(() => turn++);
  };
}

test('others have a turn between slow calls of one batch', async () => {
  const { loop } = await new Site().gateway();
  const turns = [];
  const decide = slowWork(turns);
  await Promise.all([1, 2, 3].map(() => loop.submit({ decide })));
  expect(turns).toEqual([0, 1, 2]);
});

test('a decision in steps lets others have a turn, and is still all or nothing', async () => {
  const one = await new Site().gateway();
  const turns = [];
  const work = slowWork(turns);
  function* decide() {
    for (const identifier of ['ACME-1', 'ACME-2', 'ACME-3']) {
      one.loop.state.recordOn(
        identifier,
        { type: 'IssueCreated', data: { title: 'Gone', status: 'todo' } },
        systemActor,
      );
      yield work();
    }
    throw new Refusal('INVALID', 'No.');
  }
  const [refused, filed] = await Promise.allSettled([one.loop.submit({ decide }), one.file()]);
  expect([turns, refused.status, filed.value]).toEqual([[0, 1, 2], 'rejected', 'ACME-1']);
});

test('the archive takes nothing from under a decision that has recorded no event yet', async () => {
  const { engine, loop, file, call } = await new Site().gateway();
  await call('save_issue', { identifier: await file(), status: 'canceled', note: 'Not needed' });
  const work = slowWork([]);
  let archived;
  function* decide() {
    const node = loop.state.node('ACME-1');
    archived = engine.snapshots.archive(loop);
    yield work();
    return loop.state.node('ACME-1') === node;
  }
  expect(await loop.submit({ decide })).toBe(true);
  await archived;
  expect(loop.state.nodes.size).toBe(0);
});

test('a batch takes no further call once it holds a megabyte', async () => {
  const site = new Site({ maxAppendBytes: 32 << 20 });
  const one = await site.gateway();
  const append = jest.spyOn(site.store, 'append');
  await Promise.all(Array.from({ length: 6 }, () => one.file({ body: 'a'.repeat(256 * 1024) })));
  expect(append.mock.calls.map(([, events]) => events.length)).toEqual([4, 2]);
});

test('others have turns while a project is restored, and while its indexes are made', async () => {
  const site = new Site();
  const one = await site.gateway();
  await Promise.all(Array.from({ length: 1200 }, () => one.file()));
  await one.engine.snapshots.save(one.loop);
  const turns = [];
  const work = slowWork(turns);
  const { markStale, settle } = WaitGraph.prototype;
  const sliceSizes = [];
  jest.spyOn(WaitGraph.prototype, 'markStale').mockImplementation(function (node) {
    work();
    markStale.call(this, node);
  });
  jest.spyOn(WaitGraph.prototype, 'settle').mockImplementation(function (...args) {
    const settled = settle.apply(this, args);
    sliceSizes.push(settled.size);
    return settled;
  });
  const { loop } = await new Engine(site.store, () => site.now, site.snapshots).queue('ACME');
  expect([new Set(turns).size, Math.max(...sliceSizes), loop.state.indexes.counts.ready]).toEqual([1200, 500, 1200]);
});
