import { expect, test } from '@jest/globals';
import type { Backlog } from '../backlog.js';
import { sourceKey } from '../rows/source-key.js';
import { each, linksOf, offeredOf, read, refusal } from '../testing/scratch.js';

test('nesting gives parents, with spaces or tabs, and a tick is done', async () => {
  const backlog = await read('TODO.md', '- [ ] A\n  * [X] B\n\t1. [x] C\n  -  [] D\n - [ ] E\n');
  expect(linksOf(backlog)).toEqual(['B parent A', 'C parent B', 'D parent A']);
  expect(each(backlog, 'status')).toEqual(['todo', 'done', 'done', 'todo', 'todo']);
});

test('a list need not be CommonMark', async () => {
  const backlog = await read('TODO.md', '<details>\n1. [ ] A\n  • [ ] B\n</details>\n');
  expect(linksOf(backlog)).toEqual(['B parent A']);
});

test('indented text and the heading go into the body', async () => {
  const backlog = await read('TODO.md', '## Soon\n- [ ] A\n  Why\n  - a detail\n\nOther text\n');
  expect(each(backlog, 'body')).toEqual(['Why\n- a detail\n\nListed under: Soon']);
});

test('links, plain bullets and examples are no items, and are reported', async () => {
  const backlog = await read('TODO.md', '- [x](https://example.com)\n- plain\n```\n- [ ] example\n```\n- [ ] Real\n');
  expect(each(backlog, 'title')).toEqual(['Real']);
  expect(backlog.skipped.map((line) => line.split(':')[1])).toEqual(['1', '2', '4']);
});

test('a mark that people use in different ways is parked until it is mapped', async () => {
  expect(each(await read('TODO.md', '- [-] A'), 'status')).toEqual(['blocked']);
  expect(each(await read('TODO.md', '- [-] A', { map: ['status:[-]=canceled'] }), 'status')).toEqual(['canceled']);
});

test('an item keeps its key when it is ticked and moved, and its namesake under another parent has its own', async () => {
  const map = ['source=plan'];
  const before = await read('TODO.md', '- [ ] A\n  - [ ] Test\n- [ ] B\n  - [ ] Test\n', { map });
  const after = await read('TODO.md', '# Done\n- [x] B\n  - [x] Test\n', { map });
  expect(each(after, 'key')).toEqual(each(before, 'key').slice(2));
});

const checklist = (...lines: string[]) => read('tasks.md', lines.join('\n'));
/** By the numbers that the titles start with. */
const orderOf = (backlog: Backlog) =>
  linksOf({ ...backlog, issues: backlog.issues.map((issue) => ({ ...issue, id: issue.title.split(/\.? /)[0]! })) });
const threeTasks = ['- [ ] T001 One', '- [ ] T002 Two', '- [ ] T003 Three'];

test.each([
  ['[P] Read the table (depends on T001)', 'T001'],
  ['Read (Depends on: T001, T003)', 'T001 T003'],
  ['Read (after T001-T003)', 'T001 T002 T003'],
  ['Read, blocked by `T1` (the schema) and T002', 'T001 T002'],
  ['Read\n  - **Dependencies**: T001–002', 'T001 T002'],
  ['Retry after 3 failures; requires ES2022; depends on 2 services; does not depend on T001', ''],
])('the item %j waits for %j', async (text, expected) => {
  const backlog = await checklist(...threeTasks, `- [ ] T004 ${text}`);
  expect(orderOf(backlog).join(' ').replaceAll('T004 blocked_by ', '')).toBe(expected);
  expect(backlog.warnings).toEqual([]);
});

test.each([
  ['- T001 blocks T002, T003', ['T002 blocked_by T001', 'T003 blocked_by T001']],
  ['- Tests (T001-T002) before the rest (T003)', ['T003 blocked_by T001', 'T003 blocked_by T002']],
  ['T001 → T002 → T003', ['T002 blocked_by T001', 'T003 blocked_by T002']],
  ['- T002 depends on T001, T003 depends on T002', ['T002 blocked_by T001', 'T003 blocked_by T002']],
  ['T002 does not depend on T001', []],
])('the note %j below the list gives its links', async (note, expected) => {
  const backlog = await checklist(...threeTasks, '## Dependencies', note);
  expect([orderOf(backlog), backlog.skipped]).toEqual([expected, []]);
});

test("Kiro's optional tasks, numbers and waves are understood, and requirements are no blockers", async () => {
  const backlog = await checklist(
    '- [ ] 1. Tables',
    '  - [ ]* 1.1 Test the table',
    '    - _Requirements: 1.2_',
    '- [ ]\\* 1.2 Test it again',
    '- [ ] 2. **Charts**',
    '  - _Depends: 1.1_',
    '```json\n{"waves": [{"id": 0, "tasks": ["1.1"]},\n{"id": 1, "tasks": ["1.2"]}]}\n```',
  );
  expect(backlog.issues.map(({ title, labels }) => [title, ...labels])).toEqual([
    ['1. Tables'],
    ['1.1 Test the table', 'optional'],
    ['1.2 Test it again', 'optional'],
    ['2. **Charts**'],
  ]);
  expect(orderOf(backlog)).toEqual(['1.1 parent 1', '1.2 parent 1', '1.2 blocked_by 1.1', '2 blocked_by 1.1']);
});

test('an optional task is known by its text with the star, so earlier imports recognise it', async () => {
  const backlog = await read('tasks.md', '- [ ]* 1.1 Test', { map: ['source=plan'] });
  expect(each(backlog, 'key')).toEqual([sourceKey('plan', '* 1.1 Test')]);
});

test('an item that is set aside in words, or waits for what the file lacks, is parked', async () => {
  const backlog = await checklist(
    '## Blocking prerequisites',
    '- [ ] Add the states (draft, published)',
    '- [ ] ~~Old idea~~',
    '- [ ] Sync (DEFERRED - no API yet)',
    '- [ ] On hold: billing',
    '- [ ] Pay (blocked by legal)',
    '- [ ] Ship, depends on #12',
    '- [ ] T007 Chart (depends on T099)',
    '## 🧊 Icebox',
    '### Mobile',
    '- [ ] An app',
    '## Done',
    '- [ ] Moved here unticked',
    '## Next',
    '- [ ] A waiting room',
  );
  expect(offeredOf(backlog)).toEqual(['Add the states (draft, published)', 'A waiting room']);
});

test('phases give a warning, since they do not become links', async () => {
  const { warnings } = await checklist('## Phase 1: Setup', '- [ ] T001 A', '## Phase 2: Core', '- [ ] T002 B');
  expect(warnings).toEqual([expect.stringContaining('phases do not wait')]);
});

test('ranges that name every pair of a long list are refused', async () => {
  const items = Array.from({ length: 600 }, (_, at) => `- [ ] T${at + 100} Work`);
  await expect(checklist(...items, 'T100-T399 before T400-T699')).rejects.toMatchObject(refusal('TOO_LARGE', /ranges/));
});

test("spec-kit's note on [P] is no task, and finished phases give no warning", async () => {
  const text = '## Phase 1\n- [x] T001 Set up\n## Phase 2\n- [ ] T002 Build\n## Notes\n- [P] tasks = separate files';
  const { issues, warnings } = await read('tasks.md', text);
  expect([issues.length, warnings]).toEqual([2, []]);
});
