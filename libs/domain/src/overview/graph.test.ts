import { expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';
import { graphOf } from './graph.js';
import { OverviewIndex } from './overview-index.js';

function graph({ project }, around?: string, steps?: number) {
  const overview = new OverviewIndex(project);
  overview.recount();
  return graphOf(project, overview, around && project.node(around), steps);
}
const identifiersOf = ({ issues }) => issues.map(({ identifier }) => identifier);

test("around an issue are its chains and its epic's blockers, but not what else waits on them", () => {
  const queue = new TestQueue();
  const root = queue.file();
  const blocker = queue.file({ blockedBy: [root] });
  queue.file({ blockedBy: [blocker] });
  const gate = queue.file();
  const epic = queue.file({ blockedBy: [gate] });
  queue.file({ parent: epic });
  const centre = queue.file({ blockedBy: [blocker], parent: epic });
  const next = queue.file({ blockedBy: [centre] });
  const last = queue.file({ blockedBy: [next] });
  expect(identifiersOf(graph(queue, centre, 1))).toEqual([blocker, gate, epic, centre, next]);
  expect(identifiersOf(graph(queue, centre))).toEqual([root, blocker, gate, epic, centre, next, last]);
});

test('issues that wait overlap too, at their paths, unless those are ignored or in other repositories', () => {
  const queue = new TestQueue();
  const blocker = queue.file({ touches: ['yarn.lock'] });
  const waiting = queue.file({ blockedBy: [blocker], touches: ['api/', 'yarn.lock'], repository: 'shop' });
  const rival = queue.file({ touches: ['api/pay.ts'], repository: 'shop' });
  queue.file({ touches: ['api/pay.ts'], repository: 'blog' });
  const overlap = { from: waiting, to: rival, type: 'overlap', paths: [['api/', 'api/pay.ts']] };
  expect(graph(queue).edges).toEqual([{ from: blocker, to: waiting, type: 'blocks' }, overlap]);
  expect(graph(queue, rival, 1).edges).toEqual([overlap]);
});
