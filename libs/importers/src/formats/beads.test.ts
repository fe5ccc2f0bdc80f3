import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readBacklog } from '../read-backlog.js';
import { each, folderWith, jsonLines, linksOf, offeredOf, read, refusal } from '../testing/scratch.js';

const beads = (...rows: object[]) =>
  read('issues.jsonl', jsonLines(...rows.map((row, at) => ({ id: `bd-${at + 1}`, title: 'Work', ...row }))));

test('a bead keeps its texts, its time, its comments and its former assignee', async () => {
  const { issues } = await beads({
    description: 'What',
    design: 'How',
    acceptance_criteria: 'Proof',
    notes: 'More',
    assignee: 'worker-1',
    status: 'closed',
    close_reason: 'Shipped',
    labels: ['cli'],
    created_at: '2026-02-09T18:11:23.662975100-08:00',
    comments: [{ author: 'worker-2', text: 'Seen', created_at: '2026-02-11T00:00:00Z' }],
  });
  expect(issues).toEqual([
    {
      key: expect.any(String),
      id: 'bd-1',
      title: 'Work',
      status: 'done',
      note: 'Shipped',
      priority: 'medium',
      work: true,
      body: 'What\n\n## Design\n\nHow\n\n## Acceptance criteria\n\nProof\n\n## Notes\n\nMore\n\nFormerly assigned to worker-1.',
      labels: ['cli'],
      touches: [],
      createdAt: '2026-02-10T02:11:23.662Z',
      comments: [{ author: 'worker-2', body: 'Seen', at: '2026-02-11T00:00:00.000Z' }],
    },
  ]);
});

test('priorities run from 0, which is urgent, to 4', async () => {
  const backlog = await beads(...[0, 1, 2, 3, '4', undefined].map((priority) => ({ priority })));
  expect(each(backlog, 'priority')).toEqual(['urgent', 'high', 'medium', 'low', 'none', 'medium']);
});

test('work in progress is todo, an unknown status is parked, and epics and pins are for people', async () => {
  const statuses = ['in_progress', 'hooked', 'pinned', 'deferred', 'verify'].map((status) => ({ status }));
  const backlog = await beads(...statuses, { issue_type: 'epic' });
  expect(each(backlog, 'status')).toEqual(['todo', 'todo', 'todo', 'blocked', 'blocked', 'todo']);
  expect(each(backlog, 'work')).toEqual([true, true, false, true, true, false]);
  expect(backlog.warnings).toEqual([expect.stringMatching(/^issues.jsonl:5: .*"verify".*--map/)]);
});

test('what is not an issue is skipped, and each link to it or to nothing is reported', async () => {
  const dependencies = ['bd-2', 'bd-99'].map((id) => ({ depends_on_id: id, type: 'blocks' }));
  const others = [
    { status: 'tombstone' },
    { ephemeral: true },
    { wisp: true },
    { is_template: true },
    { _type: 'memory' },
    { issue_type: 'agent' },
  ];
  const backlog = await beads({ dependencies, ephemeral: false }, ...others);
  expect(each(backlog, 'id')).toEqual(['bd-1']);
  expect(backlog.skipped).toHaveLength(6);
  expect(backlog.warnings).toEqual([
    expect.stringMatching(/"bd-2".*skipped/),
    expect.stringMatching(/"bd-99".*missing/),
  ]);
});

test('links keep their kind, and may point further down the file', async () => {
  const types = ['blocks', 'parent-child', 'waits-for', 'discovered-from'];
  const backlog = await beads(
    { dependencies: types.map((type, at) => ({ depends_on_id: `bd-${at + 2}`, type })) },
    {},
    {},
    {},
    {},
  );
  expect(linksOf(backlog)).toEqual([
    'bd-1 blocked_by bd-2',
    'bd-1 parent bd-3',
    'bd-1 blocked_by bd-4',
    'bd-1 related bd-5',
  ]);
  expect(backlog.warnings).toEqual([expect.stringContaining('waits-for')]);
});

test('an unfinished merge loses no good row, and both sides are created', async () => {
  const row = jsonLines({ id: 'bd-1', title: 'Work' });
  const backlog = await read('issues.jsonl', `<<<<<<< ours\n${row}=======\n${row}{"id":"bd-2","tit`);
  expect(new Set(each(backlog, 'key')).size).toBe(2);
  expect(backlog.skipped.map((line) => line.split(':')[1])).toEqual(['1', '3', '5']);
  expect(backlog.warnings).toEqual([expect.stringContaining('also at issues.jsonl:2')]);
});

const blockedBy = (id: string, type = 'blocks') => ({ dependencies: [{ depends_on_id: id, type }] });

test('what bd ready leaves out is not ready', async () => {
  const backlog = await beads(
    { defer_until: '2999-01-01T00:00:00Z' },
    { defer_until: 'after the launch' },
    { pinned: true },
    ...['gate', 'molecule', 'merge-request'].map((type) => ({ issue_type: type })),
    { issue_type: 'epic', labels: ['template'] },
    { defer_until: '2020-01-01T00:00:00Z', pinned: false },
    { defer_until: '2999-01-01T00:00:00Z', status: 'closed' },
  );
  expect(offeredOf(backlog)).toEqual(['bd-8']);
  expect(each(backlog, 'status').slice(6)).toEqual(['blocked', 'todo', 'done']);
  expect(backlog.issues[0]?.note).toContain('deferred until 2999-01-01');
});

test('a bead is parked for a blocker that is not imported, unless that is closed or its own running wisp', async () => {
  const backlog = await beads(
    { ephemeral: true },
    { ephemeral: true, status: 'closed' },
    { is_template: true },
    blockedBy('bd-1'),
    blockedBy('external:billing:invoices'),
    blockedBy('bd-3', 'parent-child'),
    blockedBy('bd-2'),
    { ...blockedBy('bd-1'), status: 'hooked' },
    blockedBy('bd-99', 'related'),
    { parent: 'bd-99' },
  );
  expect(offeredOf(backlog)).toEqual(['bd-7', 'bd-8', 'bd-9', 'bd-10']);
  expect(backlog.warnings).toHaveLength(7);
});

test('a bead that waits for the children of a closed bead is parked while one is open', async () => {
  const backlog = await beads(blockedBy('bd-2', 'waits-for'), { status: 'closed' }, { parent: 'bd-2' });
  expect(offeredOf(backlog)).toEqual(['bd-3']);
});

test('fields with data that have no place are named', async () => {
  const backlog = await beads({ external_ref: 'gh-9', estimated_minutes: 0, spec_id: '', metadata: {}, notes: 'N' });
  expect(backlog.leftOut).toEqual(['external_ref']);
});

test.each(['.', '.beads', '.beads/issues.jsonl'])('%s with no export points to bd export', async (path) => {
  const folder = folderWith({ '.beads/config.yaml': '' });
  await expect(readBacklog(join(folder, path))).rejects.toMatchObject(refusal('NOT_FOUND', /bd export/));
});

test('a checklist beside beads with no export does not hide it', async () => {
  const { warnings } = await readBacklog(folderWith({ '.beads/config.yaml': '', 'TODO.md': '- [ ] A' }));
  expect(warnings).toEqual([expect.stringContaining('bd export')]);
});

test('an export that is older than the database, or that nothing keeps up, points to bd export', async () => {
  const exported = { '.beads/issues.jsonl': jsonLines({ id: 'bd-1', title: 'Work' }) };
  const warningsOf = async (folder: string) => (await readBacklog(folder)).warnings;
  const local = folderWith({ ...exported, '.beads/embeddeddolt/shop/.dolt/noms/manifest': '' });
  expect(await warningsOf(local)).toEqual([]);
  utimesSync(join(local, '.beads/issues.jsonl'), new Date('2026-01-01'), new Date('2026-01-01'));
  expect(await warningsOf(local)).toEqual([expect.stringMatching(/older than the database.*bd export/)]);

  const clone = folderWith({ ...exported, '.beads/metadata.json': '{"backend": "dolt"}' });
  expect(await warningsOf(clone)).toEqual([expect.stringMatching(/may be out of date.*bd export/)]);
  expect(await warningsOf(folderWith({ '.beads/config.yaml': 'export:\n  auto: true' }, clone))).toEqual([]);
});

test('a bead that is deferred until a date is parked in a way that a later import ends', async () => {
  const row = { id: 'a', title: 'A', status: 'deferred', defer_until: '2020-01-01T00:00:00Z' };
  const [issue] = (await read('issues.jsonl', jsonLines(row))).issues;
  expect(issue).toMatchObject({ status: 'blocked', note: expect.stringMatching(/^Parked on import, because/) });
});
