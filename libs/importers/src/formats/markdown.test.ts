import { expect, test } from '@jest/globals';
import { each, linksOf, read } from '../testing/scratch.js';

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
