import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Cohorts } from '../indexes/cohorts.js';
import { weightPerIssue } from '../indexes/throughput-order.js';
import { maxCounted } from '../indexes/waiting-work.js';
import { isOpen } from '../model/issue.js';
import { waitsOn } from '../project/causes.js';
import { Project } from '../project/project.js';
import { Player } from '../testing/player.js';
import { randomHistory } from '../testing/random-history.js';
import { TestQueue } from '../testing/test-queue.js';

Cohorts.minHotSize = 2;
const seed = Number(process.env.SEED ?? 20270101);

const readyOf = (project) =>
  [...project.indexes.ready.inOrder(() => true)].map(({ node, holdsUp }) => [node.issue.identifier, holdsUp]);

function replayOf({ log, project }) {
  const replayed = new Project('ACME');
  for (const event of log) replayed.replay(event);
  replayed.advanceTo(project.now);
  while (!replayed.settleSome());
  return replayed;
}

test('after every step the order is that of a replay, and the counts and `why` agree with what is offered', () => {
  let sharers = 0;
  const holds = (steps) => {
    const player = new Player();
    const { queue, callers } = player;
    queue.person.call('change_settings', { schedule: 'throughput' });
    steps.forEach((step, index) => {
      player.take(step);
      expect(readyOf(queue.project)).toEqual(readyOf(replayOf(queue)));
      const caller = callers[index % callers.length];
      const offered = caller.offers();
      const whys = [...queue.project.nodes.keys()].map((identifier) => ({ identifier, ...caller.why(identifier) }));
      const ready = whys.filter(({ standing }) => standing === 'ready');
      expect(ready.map(({ identifier }) => identifier).sort()).toEqual(offered.toSorted());
      expect(whys.filter(({ keptBack }) => keptBack.length === 0)).toEqual(ready);
      expect(caller.counts().ready).toBe(offered.length);
      sharers += ready.filter(({ rank }) => rank.includes('all the same')).length;
    });
  };
  fc.assert(fc.property(randomHistory, holds), { seed, numRuns: 25 });
  expect(sharers).toBeGreaterThan(0);
});

/** By the rule, with no index. */
function weightsOf(project) {
  const open = [...project.nodes.values()].filter(({ issue }) => isOpen(issue));
  const waiting = new Map(open.map((node) => [node, 0]));
  for (const node of open) {
    const reached = waitsOn(node);
    for (const other of reached) {
      waiting.set(other, waiting.get(other) + 1);
      for (const next of waitsOn(other)) reached.add(next);
    }
  }
  const othersAt = (path) => Math.min(open.filter(({ issue }) => issue.touches.includes(path)).length - 1, maxCounted);
  return (identifier) => {
    const node = project.node(identifier);
    const [atBusiest = 0, atOther = 0] = node.issue.touches.map(othersAt).sort((a, b) => b - a);
    return weightPerIssue * (Math.min(waiting.get(node), maxCounted) + atBusiest) + atOther;
  };
}

test('the weights stay right as counts cross their limit', () => {
  const size = maxCounted + 6;
  const issue = fc.integer({ min: 1, max: size }).map((number) => `ACME-${number}`);
  const edit = fc.oneof(
    fc.record({ status: fc.constantFrom('canceled', 'todo', 'todo') }),
    fc.record({ blockedBy: fc.tuple(issue) }),
    fc.record({ parent: issue }),
    fc.record({ clear: fc.constantFrom(['parent'], ['touches']) }),
    fc.record({ touches: fc.constantFrom(['hot.ts'], ['warm.ts'], ['hot.ts', 'warm.ts']) }),
    fc.constant('unlink'),
  );
  const holds = (reach, edits) => {
    const queue = new TestQueue({ schedule: 'throughput' });
    const { project, person } = queue;
    const expectRight = () => {
      const ready = readyOf(project);
      const weightOf = weightsOf(project);
      expect(ready).toEqual(ready.map(([identifier]) => [identifier, weightOf(identifier)]));
    };
    for (let n = 0; n < size; n++) {
      const touches = n % 10 === 0 ? ['hot.ts', 'warm.ts'] : ['hot.ts'];
      queue.file({ touches, blockedBy: n === 0 ? [] : [`ACME-${Math.ceil(n / reach)}`] });
      if (n >= maxCounted - 1) expectRight();
    }
    for (const [identifier, fields] of edits) {
      const [blocker] = project.node(identifier).blockers ?? [];
      if (fields !== 'unlink') person.refusal('save_issue', { identifier, ...fields });
      else if (blocker)
        person.call('remove_relation', {
          sourceId: identifier,
          type: 'blocked_by',
          targetId: blocker.issue.identifier,
        });
      expectRight();
    }
  };
  const edits = fc.array(fc.tuple(issue, edit), { minLength: 30, maxLength: 30 });
  fc.assert(fc.property(fc.constantFrom(1, 2, 10), edits, holds), { seed, numRuns: 15 });
});
