import { expect, test } from '@jest/globals';
import { each, linksOf, offeredOf, read, refusal } from '../testing/scratch.js';

const tasksOf = (document: object) => read('tasks.json', JSON.stringify(document, null, 1));
const task = (id: unknown, more: object = {}) => ({ id, title: `Task ${id}`, ...more });

test('in a subtask a plain number is a sibling, a dotted id is absolute, and priority is inherited', async () => {
  const subtasks = [task(1), task('2', { dependencies: [1, '4.1'], priority: 'low' })];
  const backlog = await tasksOf({
    tasks: [task(3, { priority: 'critical', subtasks }), task('4', { dependencies: ['3'], subtasks: [task('4.1')] })],
  });
  expect(linksOf(backlog)).toEqual([
    '3.1 parent 3',
    '3.2 parent 3',
    '3.2 blocked_by 3.1',
    '3.2 blocked_by 4.1',
    '4 blocked_by 3',
    '4.1 parent 4',
  ]);
  expect(each(backlog, 'priority')).toEqual(['urgent', 'urgent', 'low', 'medium', 'medium']);
});

test('a missing sibling is reported, even where a task has that number', async () => {
  const backlog = await tasksOf({ tasks: [task(9), task(2, { subtasks: [task(1, { dependencies: [9] })] })] });
  expect(linksOf(backlog)).toEqual(['2.1 parent 2']);
  expect(backlog.warnings).toEqual([expect.stringMatching(/^tasks.json:11: .*"2.9".*missing/)]);
});

test('ids are per tag', async () => {
  const tasks = [task(1), task(2, { dependencies: [{ id: 1 }] })];
  const backlog = await tasksOf({ master: { tasks, metadata: {} }, next: { tasks } });
  expect(linksOf(backlog)).toEqual(['2 blocked_by 1', 'next/2 blocked_by next/1']);
  expect(backlog.warnings).toEqual([]);
});

test('tasks that share an id each keep their own subtasks', async () => {
  const twin = task(1, { subtasks: [task(1), task(2, { dependencies: [1] })] });
  const { issues, links } = await tasksOf({ tasks: [twin, twin] });
  const at = (key: string) => issues.findIndex((issue) => issue.key === key);
  expect(links.map(({ from, to }) => `${at(from)}>${at(to)}`)).toEqual(['1>0', '2>0', '2>1', '4>3', '5>3', '5>4']);
});

test('the number 1.10 is the tenth subtask, in a file with comments and trailing commas', async () => {
  const first = JSON.stringify(task(1, { subtasks: [task(1), task(10)] }));
  const backlog = await read(
    'tasks.json',
    `// mine\n{"tasks": [${first}, {"id": 2, "title": "B", "dependencies": [1.10],},]}`,
  );
  expect(linksOf(backlog)).toContain('2 blocked_by 1.10');
});

test('a file that is cut short is refused with its line', async () => {
  await expect(read('tasks.json', '{"tasks": [\n{"id": 1, "title": "A"},\n{"id"')).rejects.toMatchObject(
    refusal('INVALID', /^tasks.json:3:/),
  );
});

test('a subtask with no title takes the first line of its description', async () => {
  const { issues } = await tasksOf({ tasks: [task(1, { subtasks: [{ id: 1, description: 'Read it\nWith care' }] })] });
  expect(issues[1]).toMatchObject({ id: '1.1', title: 'Read it', body: 'With care' });
});

test('what Task Master would never offer is parked, and fields with no place are named', async () => {
  const backlog = await tasksOf({
    tasks: [
      task(1, { status: 'cancelled', subtasks: [task(1)] }),
      task(2, { status: 'done', subtasks: [task(1)] }),
      task(3, { dependencies: [1] }),
      task(4, { dependencies: [99] }),
      task(5, { dependencies: [2], complexity: 7 }),
      task(6, { title: '', status: 'deferred', subtasks: [task(1)] }),
    ],
  });
  expect(offeredOf(backlog)).toEqual(['5']);
  expect(backlog.leftOut).toEqual(['complexity']);
});
