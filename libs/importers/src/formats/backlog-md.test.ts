import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readBacklog } from '../read-backlog.js';
import { each, folderWith, linksOf, offeredOf } from '../testing/scratch.js';

const task = (fields: string, body = '') => `---\n${fields}\n---\n${body}`;
const backlogOf = (files: Record<string, string>, config = 'project_name: Shop\ntask_prefix: "back"') =>
  readBacklog(
    folderWith(
      Object.fromEntries(
        Object.entries({ 'config.yml': config, ...files }).map(([name, text]) => [`backlog/${name}`, text]),
      ),
    ),
  );

test('tasks come from tasks/ at any depth and from completed/, and not from drafts or the archive', async () => {
  const folders = ['tasks', 'tasks/deep/er', 'completed', 'drafts', 'archive/tasks'];
  const files = Object.fromEntries(
    folders.map((folder, at) => [`${folder}/back-${at}.md`, task(`id: BACK-${at}\ntitle: T`)]),
  );
  const backlog = await backlogOf({ ...files, 'tasks/notes.md': '# Task: one with no front matter' });
  expect(each(backlog, 'id')).toEqual(['BACK-0', 'BACK-1', 'BACK-2']);
  expect(backlog.skipped).toEqual(['tasks/notes.md:1: it has no front matter.']);
});

test('links find a task under its old prefix or with other zeros, but a draft is another thing', async () => {
  const backlog = await backlogOf({
    'tasks/a.md': task('id: BACK-7.1\ntitle: A'),
    'tasks/b.md': task('id: BACK-7.10\ntitle: B'),
    'tasks/c.md': task('id: BACK-8\ntitle: C\nparent_task_id: task-007.01\ndependencies: [7.10, draft-7.1]'),
  });
  expect(linksOf(backlog)).toEqual(['BACK-8 parent BACK-7.1', 'BACK-8 blocked_by BACK-7.10']);
  expect(backlog.warnings).toEqual([expect.stringMatching(/"draft-7.1".*missing/)]);
});

test('a field that is not valid YAML is read as text and spoils no other', async () => {
  const { issues } = await backlogOf({
    'tasks/a.md': task(
      "id: back-1\ntitle: >-\n  Folded\n  title\nassignee: [@one, @two]\nmodified_files:\n  - src/a.ts\ncreated_date: '2026-01-02 03:04'",
    ),
    'tasks/b.md': task(
      'id: back-2\ntitle: CLI: fix #12 again\nassignee:\n  - @one\nstatus: Done # at last',
      '<!-- AC:BEGIN -->\n- [x] Works\n<!-- AC:END -->',
    ),
  });
  expect(issues).toMatchObject([
    {
      title: 'Folded title',
      body: 'Formerly assigned to @one, @two.',
      touches: ['src/a.ts'],
      createdAt: '2026-01-02T03:04:00.000Z',
    },
    { title: 'CLI: fix #12 again', body: '- [x] Works\n\nFormerly assigned to @one.', status: 'done' },
  ]);
});

test('the items of a list that is indented unevenly stay apart', async () => {
  const backlog = await backlogOf({ 'tasks/a.md': task('id: back-1\ntitle: A\nlabels:\n  - one\n   - two') });
  expect(each(backlog, 'labels')).toEqual([['one', 'two']]);
});

test('statuses are read in any spelling, and from the ends of the configured board', async () => {
  const statuses = ['To do', 'In-Progress', 'Completed', "Won't Do", 'Wontfix', 'Inbox', 'Legal', 'Live'];
  const files = Object.fromEntries(
    statuses.map((status, at) => [`tasks/${at}.md`, task(`id: task-${at}\ntitle: T\nstatus: ${status}`)]),
  );
  const backlog = await backlogOf(files, 'statuses: [Inbox, Legal, Live]');
  expect(each(backlog, 'status')).toEqual(['todo', 'todo', 'done', 'canceled', 'canceled', 'todo', 'blocked', 'done']);
});

test('tasks that share an id are both created, and keep their keys when one is completed', async () => {
  const [a, b] = [task('id: back-5\ntitle: A'), task('id: back-5\ntitle: B')];
  const before = await backlogOf({ 'tasks/back-5 - a.md': a, 'tasks/back-5 - b.md': b });
  const after = await backlogOf({ 'tasks/back-5 - a.md': a, 'completed/back-5 - b.md': b });
  expect(new Set(each(before, 'key')).size).toBe(2);
  expect(before.warnings).toEqual([expect.stringContaining('Both are created')]);
  expect(each(after, 'key')).toEqual(each(before, 'key'));
  expect(each(after, 'title')).toEqual(each(before, 'title'));
});

test('a field nested without end is kept as text', async () => {
  const backlog = await backlogOf({ 'tasks/a.md': task(`id: back-1\ntitle: A\nlabels: ${'['.repeat(20_000)}`) });
  expect(each(backlog, 'labels')).toEqual([['['.repeat(200)]]);
});

const plainTasks = {
  'backlog/tasks/task-epic-1.1-Read.md': '# Task 1.1: Read the table\n\n**Status:** ✅ Completed (at last)\n',
  'backlog/tasks/task-epic-1.2-Write.md':
    '# Task: Write it\n\n## Status\n\nNot Started\n\n**Priority**: High\n**Parent:** task-9\n\n## Dependencies\n\n- task-epic-1.1 (needs 2.0)\n',
  'backlog/tasks/task-3-Notes.md': '# Notes on caching\n',
  'backlog/tasks/task-4-More.md': '# More\n- Status: Pending\n- Depends on: 1.2',
  'backlog/tasks/task-9.md': task('id: task-9\ntitle: Tables\ndependencies: [task-epic-1.1]'),
  'backlog/tasks/task-10.md': task('id: task-10\ntitle: Charts\ndependencies: [task-4]'),
};

test('task files with no front matter are reported in one line, and hold up what depends on them', async () => {
  const backlog = await readBacklog(folderWith(plainTasks));
  expect(backlog).toMatchObject({ skippedCount: 4, skipped: [expect.stringMatching(/and 1 more: .*--plain-tasks/)] });
  expect(offeredOf(backlog)).toEqual(['task-9']);
});

test('--plain-tasks reads them with their statuses and links, and parks one that has no status', async () => {
  const backlog = await readBacklog(folderWith(plainTasks), { plainTasks: true });
  expect(backlog.issues.slice(2)).toMatchObject([
    { id: 'task-3', title: 'Notes on caching', status: 'blocked' },
    { id: 'task-4', status: 'todo' },
    { id: 'task-epic-1.1', title: 'Read the table', status: 'done' },
    { id: 'task-epic-1.2', title: 'Write it', status: 'todo', priority: 'high' },
  ]);
  expect(linksOf(backlog).slice(2)).toEqual([
    'task-4 blocked_by task-epic-1.2',
    'task-epic-1.2 parent task-9',
    'task-epic-1.2 blocked_by task-epic-1.1',
  ]);
});

test('what is off the board is not ready, however it is reached, and what is not read is named', async () => {
  const open = (id: string, more = '') => task(`id: ${id}\ntitle: T\nstatus: To Do\n${more}`);
  const folder = folderWith({
    'backlog/tasks/a.md': open('task-1', 'milestone: Spring'),
    'backlog/tasks/archive/b.md': open('task-2'),
    'backlog/completed/c.md': open('task-3'),
    'backlog/tasks/d.md': open('DRAFT-4'),
    'backlog/archive/tasks/task-5.md': open('task-5'),
  });
  const backlog = await readBacklog(folder);
  expect([offeredOf(backlog), backlog.leftOut]).toEqual([['task-1'], ['milestone', 'archive/']]);
  for (const path of ['backlog/archive', 'backlog/archive/tasks/task-5.md']) {
    expect(each(await readBacklog(join(folder, path)), 'status')).toEqual(['blocked']);
  }
});

test('a task without front matter may state its fields in a table', async () => {
  const table = (status) => `| Field | Value |\n|---|---|\n| **Status** | ${status} |\n| **Depends on** | TASK-001 |`;
  const folder = folderWith({
    'backlog/tasks/TASK-001.md': '# Task 001\n\n| Status | Title |\n|---|---|\n\nStatus: Done',
    'backlog/tasks/TASK-002.md': `# Task: Add a cart\n\n${table('To Do')}`,
  });
  const backlog = await readBacklog(folder, { plainTasks: true });
  expect(backlog.issues).toMatchObject([
    { title: 'Task 001', status: 'done' },
    { title: 'Add a cart', status: 'todo' },
  ]);
  expect(linksOf(backlog)).toEqual(['TASK-002 blocked_by TASK-001']);
});
