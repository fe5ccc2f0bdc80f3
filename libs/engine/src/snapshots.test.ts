import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { Refusal } from '#contract/refusal';
import { systemActor } from '#domain/model/log-state';
import { Project } from '#domain/project/project';
import { scratchFolder } from '../../../test/support/scratch.js';
import { fingerprintOf } from './snapshot-format.js';
import { log, Site } from './testing/site.js';
import { dumpOf } from './testing/state-dump.js';

function replayOf(site, now) {
  const project = new Project('ACME');
  for (const event of site.events()) project.replay(event);
  project.advanceTo(now);
  return project;
}

async function withClosedIssues(count, site = new Site()) {
  const one = await site.gateway();
  await Promise.all(Array.from({ length: count }, () => one.file({ status: 'done' })));
  return { site, one };
}

const identifier = fc.integer({ min: 1, max: 8 }).map((number) => `ACME-${number}`);
const some = fc.constantFrom;
const call = (operation, args, requiredKeys?) =>
  fc.tuple(fc.constant(operation), fc.record(args, { requiredKeys }), some('one', 'two'));
const relation = { sourceId: identifier, targetId: identifier, type: some('blocks', 'blocks', 'related', 'duplicate') };
const fields = {
  body: some('text', '\ud800\u0000'),
  priority: some('urgent', 'low'),
  labels: some(['a'], ['a', 'b']),
  touches: some(['src'], ['src/a.ts']),
  dueAt: some('2030-01-01T00:05:00Z'),
  parent: identifier,
};
const closing = call('save_issue', {
  identifier,
  status: some('done', 'canceled'),
  note: some('why'),
  force: some(true),
});
const step = fc.oneof(
  { arbitrary: closing, weight: 4 },
  call('save_issue', { identifier, ...fields }, ['identifier']),
  call('save_issue', { identifier, status: some('todo', 'blocked'), note: some('why') }),
  call('save_issue', { identifier, status: some('review'), handoff: some('branch') }),
  call('save_issue', { title: some('Another'), ...fields }, ['title']),
  call('add_relation', relation),
  call('remove_relation', relation),
  call('next_batch', { claim: fc.boolean() }),
  call('claim_issue', { identifier }),
  call('checkpoint', { identifier, note: some('so far') }),
  call('send_message', { to: fc.oneof(identifier, some('all')), body: some('hello') }),
  call('read_messages', {}),
  call('report_worktrees', {
    worktrees: fc.tuple(
      fc.record({ identifier, dirty: fc.boolean(), merged: fc.boolean(), changedFiles: some(['src/a.ts']) }),
    ),
  }),
  call('change_settings', { waitForMerge: fc.boolean(), leaseSeconds: some(30, 600) }),
  { arbitrary: some(['pass'], ['import'], ['archive'], ['archive'], ['save'], ['restart']), weight: 6 },
);

test('a project that is archived, saved and restored at any moments equals a replay of its log', async () => {
  const seen = { archivedLinks: 0, restores: 0 };
  const property = fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 80 }), async (steps) => {
    const site = new Site({ exclusive: true });
    let gateway = await site.gateway();
    await Promise.all(Array.from({ length: 6 }, () => gateway.file()));
    for (const [index, [kind, args, session]] of [...steps, ['archive'], ['save'], ['restart']].entries()) {
      const { engine, loop } = gateway;
      if (kind === 'pass') await (site.pass(40_000), gateway.meetDeadlines());
      else if (kind === 'import') await loop.submit({ decide: () => importOne(loop.state, index) });
      else if (kind === 'save') await engine.snapshots.save(loop);
      else if (kind === 'archive') {
        const linked = [...loop.state.nodes.values()].filter((node) => node.blockers?.size || node.parent);
        await engine.snapshots.archive(loop);
        seen.archivedLinks += linked.filter(({ issue }) => !loop.state.nodes.has(issue.identifier)).length;
      } else if (kind === 'restart') {
        expect(dumpOf(loop.state)).toEqual(dumpOf(replayOf(site, loop.state.now)));
        const read = jest.spyOn(site.store, 'read');
        gateway = await site.gateway();
        if (read.mock.calls.find(([name]) => name === log)[1] > 0) seen.restores++;
        read.mockRestore();
        expect(gateway.troubles).toEqual([]);
        expect(gateway.loop.receipts.all()).toEqual(loop.receipts.all());
      } else {
        await gateway.call(kind, args, { session, receiptKey: `${index}` }).catch((error) => {
          if (!(error instanceof Refusal)) throw error;
        });
      }
    }
    expect(dumpOf(gateway.loop.state)).toEqual(dumpOf(replayOf(site, 0)));
  });
  await fc.assert(property, { seed: 5, numRuns: 60 });
  expect(seen.restores).toBeGreaterThanOrEqual(60);
  expect(seen.archivedLinks).toBeGreaterThan(10);
});

function importOne(project, index) {
  const data = {
    title: 'Imported',
    status: 'todo',
    source: { format: 'beads', id: 'x', key: `${index}` },
    importId: 'i',
  };
  project.recordOn(project.nextIdentifier, { type: 'IssueCreated', data }, systemActor);
  if (index % 2 === 0) project.record('imports-ACME', { type: 'ImportFinished', data: { importId: 'i' } }, systemActor);
}

test('a field that Issue does not have today survives the archive and a snapshot, whatever its type', async () => {
  const { site, one } = await withClosedIssues(1);
  await one.file();
  for (const node of one.loop.state.nodes.values()) node.issue.novel = { until: Infinity, seen: new Set(['a']) };
  const before = dumpOf(one.loop.state);
  await one.engine.snapshots.archive(one.loop);
  await one.engine.snapshots.save(one.loop);
  const { loop } = await site.gateway();
  expect([...loop.state.nodes.keys()]).toEqual(['ACME-2']);
  expect(dumpOf(loop.state)).toEqual(before);
});

test('the format changes with the code', () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'issues'));
  const formats = ['title', 'title, novel', 'title'].map((code) => {
    writeFileSync(join(folder, 'issues', 'issue.js'), code);
    return fingerprintOf([folder]);
  });
  expect(formats[1]).not.toBe(formats[0]);
  expect(formats[2]).toBe(formats[0]);
});

describe('the archive', () => {
  test('leaves what open issues are linked to, and finds the rest however it is spelled', async () => {
    const { one } = await withClosedIssues(3);
    await one.call('add_relation', { sourceId: 'ACME-1', targetId: 'ACME-2', type: 'blocks' });
    await one.file({ blockedBy: ['ACME-2'] });
    await one.engine.snapshots.archive(one.loop);
    expect([...one.loop.state.nodes.keys()]).toEqual(['ACME-1', 'ACME-2', 'ACME-4']);
    expect(await one.file()).toBe('ACME-5');
    expect(one.loop.state.find('OTHER-3')).toBeUndefined();
    expect(one.loop.state.find(' acme-03 ').issue.status).toBe('done');
  });

  test('does not hide a cycle through closed issues', async () => {
    const { one } = await withClosedIssues(2);
    await one.call('add_relation', { sourceId: 'ACME-1', targetId: 'ACME-2', type: 'blocks' });
    await one.engine.snapshots.archive(one.loop);
    expect(one.loop.state.nodes.size).toBe(0);
    const closing = one.call('add_relation', { sourceId: 'ACME-2', targetId: 'ACME-1', type: 'blocks' });
    await expect(closing).rejects.toMatchObject({ code: 'CYCLE' });
  });
});

describe('upkeep', () => {
  test('archives and saves once there is enough to gain, and lets calls through meanwhile', async () => {
    const { site, one } = await withClosedIssues(100);
    const save = jest.spyOn(site.snapshots, 'save');
    const upkeep = () => one.engine.snapshots.upkeep(one.loop, () => false);
    await upkeep();
    expect([one.loop.state.nodes.size, save.mock.calls.length]).toEqual([100, 0]);

    await withClosedIssues(2000, site);
    await one.loop.refresh();
    const running = upkeep();
    await one.call('save_issue', { identifier: 'ACME-1', status: 'todo' });
    expect(one.loop.state.nodes.size).toBeGreaterThan(1000);
    await running;
    await upkeep();
    expect([one.loop.state.nodes.size, save.mock.calls.length]).toEqual([1, 1]);
    expect(dumpOf((await site.gateway()).loop.state)).toEqual(dumpOf(replayOf(site, 0)));
  });

  test('a stop saves a snapshot, and goes on if it cannot', async () => {
    const { site, one } = await withClosedIssues(500);
    jest.spyOn(site.snapshots, 'save').mockRejectedValueOnce(new Error('full'));
    await one.engine.stop();
    expect(one.troubles).toHaveLength(1);
    await (await site.gateway()).engine.stop();
    expect(site.snapshots.byLog.get(log).label.position).toBe(1000);
  });
});

test.each([
  ['of another history', (stored) => (stored.label.hash = '0'.repeat(64)), 1],
  ['ahead of the log', (stored) => stored.label.position++, 1],
  ['with one changed byte', (stored) => (stored.parts[1][40] ^= 1), 1],
  ['of other code', (stored) => Object.assign(stored, { label: { ...stored.label, format: 'other' }, parts: [] }), 0],
])('a snapshot %s is ignored, and the log replayed', async (_name, spoil, troubles) => {
  const { site, one } = await withClosedIssues(3);
  await one.engine.snapshots.save(one.loop);
  spoil(site.snapshots.byLog.get(log));
  const restarted = await site.gateway();
  expect(dumpOf(restarted.loop.state)).toEqual(dumpOf(replayOf(site, 0)));
  expect(restarted.troubles).toHaveLength(troubles);
  expect(site.snapshots.byLog.size).toBe(1 - troubles);
});
