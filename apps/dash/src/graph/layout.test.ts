import { expect, test } from '@jest/globals';
import Elk from 'elkjs';
import fc from 'fast-check';
import { layOut } from './layout.js';
import { sketchOf } from './sketch.js';

const graphOf = (ids, edges) => ({
  issues: ids.map((identifier) => ({ identifier, status: 'todo' })),
  edges: edges.map(([from, type, to, paths]) => ({ from, type, to, paths })),
  criticalPath: [],
});
const linesOf = (sketch) => sketch.lines.map(({ from, to }) => `${from} ${to}`);

test("a blocker that a longer way or the epic's blocker implies has no line, and a folded epic takes its children's", () => {
  const graph = graphOf(
    ['a', 'b', 'epic', 'child', 'last'],
    [
      ['child', 'child', 'epic'],
      ['a', 'blocks', 'b'],
      ['a', 'blocks', 'epic'],
      ['b', 'blocks', 'epic'],
      ['b', 'blocks', 'child'],
      ['child', 'blocks', 'last'],
    ],
  );
  expect(linesOf(sketchOf(graph, () => false))).toEqual(['a b', 'b epic', 'child last']);
  expect(linesOf(sketchOf(graph, () => true))).toEqual(['a b', 'b epic', 'epic last']);
});

test('lines that cross the frames of nested epics are all routed, and none runs behind a card', async () => {
  const elk = new Elk();
  const ids = [...'abcdefgh'];
  const id = fc.constantFrom(...ids);
  const graphs = fc.record({
    parents: fc.array(id, { minLength: 8, maxLength: 8 }),
    links: fc.array(fc.tuple(id, fc.constantFrom('blocks', 'blocks', 'overlap'), id), { minLength: 10 }),
    folded: fc.subarray(ids, { maxLength: 2 }),
  });
  const property = fc.asyncProperty(graphs, async ({ parents, links, folded }) => {
    const edges = [
      ...parents.map((parent, index) => [ids[index], 'child', parent]),
      ...links.map(([from, type, to]) => [from, type, to, type === 'overlap' ? [['src/', 'src/a.ts']] : undefined]),
    ].filter(([from, , to]) => from < to);
    const { cards, files, lines } = await layOut(
      elk,
      sketchOf(graphOf(ids, edges), (epic) => folded.includes(epic)),
    );
    for (const { route } of lines) {
      expect(route.length).toBeGreaterThan(1);
      for (const [index, end] of route.slice(1).entries()) {
        const spans = (axis, start, size) =>
          Math.max(route[index][axis], end[axis]) > start + 1 &&
          Math.min(route[index][axis], end[axis]) < start + size - 1;
        const crossed = [...cards, ...files].filter(
          ({ box }) => spans('x', box.x, box.width) && spans('y', box.y, box.height),
        );
        expect(crossed).toEqual([]);
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 6 });
});
