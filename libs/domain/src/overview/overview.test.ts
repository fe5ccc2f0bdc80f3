import { expect, test } from '@jest/globals';
import { Refusal } from '#contract/refusal';
import { atOnce } from '../model/steps.js';
import { TestQueue } from '../testing/test-queue.js';
import { fleetOf } from './fleet.js';
import { graphOf } from './graph.js';
import { OverviewIndex } from './overview-index.js';
import { reopenCommand } from './reopen.js';
import fc from 'fast-check';

function counted({ project }) {
  const overview = new OverviewIndex(project);
  overview.recount();
  return overview;
}

const groups = ['todo', 'doing', 'review', 'blocked', 'waiting', 'needsPerson', 'lapsing', 'linked'];
const listsOf = (overview) => groups.map((group) => overview.first(group, 99).map(({ issue }) => issue.identifier));

const issue = fc.integer({ min: 1, max: 8 }).map((number) => `ACME-${number}`);
const change = fc.oneof(
  fc.record({ identifier: issue, blockedBy: fc.tuple(issue) }),
  fc.record({ identifier: issue, parent: issue }),
  fc.record({ identifier: issue, clear: fc.subarray(['parent', 'blockedBy']) }),
  fc.record({ identifier: issue, work: fc.boolean(), priority: fc.constantFrom('low', 'high') }),
  fc.record({ identifier: issue, status: fc.constantFrom('todo', 'blocked', 'done'), note: fc.constant('Why') }),
  fc.record({ title: fc.constant('New'), parent: issue }),
);
const steps = fc.array(fc.record({ change, isUndone: fc.boolean(), looks: fc.boolean() }), { minLength: 60 });

test('a overview that follows the log equals one counted anew, although it saw events that were taken back', () => {
  const follows = (history) => {
    const queue = new TestQueue();
    for (let count = 0; count < 8; count++) queue.file();
    const overview = new OverviewIndex(queue.project);
    for (const { change, isUndone, looks } of history) {
      try {
        if (isUndone) queue.project.dryRun(() => [queue.person.decide('save_issue', change), overview.update()]);
        else queue.person.call('save_issue', change);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
      if (!looks) continue;
      overview.update();
      expect(listsOf(overview)).toEqual(listsOf(counted(queue)));
    }
  };
  fc.assert(fc.property(steps, follows), { seed: 7, numRuns: 40 });
});

test('each kind of trouble is put before a person', () => {
  const queue = new TestQueue({ leaseSeconds: 10, reviewDueSeconds: 5 });
  const [agent, lapsing, review] = [queue.agent('one'), queue.file(), queue.file()];
  agent.save(review, { claimToken: agent.claim(review), status: 'review', handoff: 'pull/1' });
  for (let lapses = 0; lapses < 2; lapses++) {
    agent.claim(lapsing);
    queue.pass(11);
  }
  const rivals = [queue.file({ touches: ['api/'] }), queue.file({ touches: ['api/pay.ts'] })];
  for (const identifier of rivals) agent.claim(identifier, { allowOverlap: true });
  const [parked, manual] = [queue.file({ status: 'blocked', note: 'Ask' }), queue.file({ work: false })];
  queue.file({ work: false, blockedBy: [manual] });

  const { concerns } = atOnce(fleetOf(queue.person.context, counted(queue)));
  expect(concerns.map(({ kind, issue }) => [kind, issue.identifier])).toEqual([
    ...rivals.map((identifier) => ['collision', identifier]),
    ['overdueReview', review],
    ['lapses', lapsing],
    ['parked', parked],
    ['needsPerson', manual],
  ]);
});

test('a collision counts its rivals, unless they are a crowd', () => {
  const queue = new TestQueue();
  const detailAfter = (claims) => {
    for (let n = 0; n < claims; n++)
      queue.agent(`s${queue.project.issueCount}`).claim(queue.file({ touches: ['a.ts'] }), { allowOverlap: true });
    return atOnce(fleetOf(queue.person.context, counted(queue))).concerns[0].detail;
  };
  const start = 'Changes a.ts, like ACME-2, ACME-3, ACME-4, ACME-5, ACME-6 and';
  expect([detailAfter(21), detailAfter(1)]).toEqual([`${start} 15 more.`, `${start} many more.`]);
});

test('the graph of a large backlog is bounded, and says that its path is only of the part shown', () => {
  const queue = new TestQueue();
  for (let [count, last] = [0, queue.file()]; count < 2100; count++) last = queue.file({ blockedBy: [last] });
  const graph = graphOf(queue.project, counted(queue), queue.project.node('ACME-1000'));
  expect(graph).toMatchObject({ partial: true, criticalPathOf: 'shown' });
  expect([graph.issues.length, graph.edges.length]).toEqual([120, 119]);
  expect(graph.criticalPath).toEqual(graph.issues.map(({ identifier }) => identifier));
  expect(graph.criticalPath).toContain('ACME-1000');
});

test.each([
  ['claude-code', 'a1-b2', 'claude --resume a1-b2'],
  ['Codex', '01', 'codex resume 01'],
  ['gemini-cli-mcp-client', 'x', 'gemini --resume x'],
  ['cursor', 'x', 'agent --resume=x'],
  ['pinecone', 'x', null],
  ['constructor', 'x', null],
  ['claude', undefined, null],
  ['claude', '--print', null],
  ['claude', 'a; ls', null],
  ['claude', 'a\n', null],
])('%s with the id %j is reopened by %j', (runtime, resumeId, command) => {
  expect(reopenCommand({ runtime, resumeId })).toBe(command);
});
