import { expect, test } from '@jest/globals';
import { chained, chainHash } from '../audit/testing/logs.js';
import { Verifier } from '../audit/verifier.js';
import { Waiters } from '../dispatch/waiters.js';
import { pathSearches } from '../indexes/effort.js';
import { systemActor } from '../model/log-state.js';
import { atOnce } from '../model/steps.js';
import { nextAndApart } from '../overview/queue.js';
import { serialize } from '../project/envelope.js';
import { TestQueue } from '../testing/test-queue.js';
import { sharingWarning } from '../overlap/sharing-warning.js';

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

function backlog(issues, settings = {}) {
  const queue = new TestQueue({ schedule: 'throughput', sessionClaimCap: 100, ...settings });
  const { project } = queue;
  queue.commit(() => {
    for (const { blockedBy = [], ...fields } of issues) {
      const identifier = project.nextIdentifier;
      const record = (type, data) => project.recordOn(identifier, { type, data }, systemActor);
      record('IssueCreated', { title: 'Work', status: 'todo', ...fields });
      for (const target of blockedBy) record('LinkAdded', { type: 'blocked_by', target });
    }
  });
  return { queue, agent: queue.agent('a') };
}

const hot = { touches: ['hot.ts'] };

test('among equals what holds up the most goes first, and `oldest` brings the released order back', () => {
  const { queue, agent } = backlog([
    {},
    hot,
    hot,
    {},
    { blockedBy: ['ACME-4'] },
    { blockedBy: ['ACME-5'] },
    { priority: 'high' },
  ]);
  expect(agent.offers()).toEqual(['ACME-7', 'ACME-4', 'ACME-2', 'ACME-3', 'ACME-1']);
  expect(agent.why('ACME-4').rank).toContain('It holds up 2 issues waiting on it');
  expect(agent.why('ACME-2').rank).toContain('1 issue also touching "hot.ts"');
  queue.person.call('change_settings', { schedule: 'oldest' });
  expect(agent.offers()).toEqual(['ACME-7', 'ACME-1', 'ACME-2', 'ACME-3', 'ACME-4']);
  expect(queue.project.indexes.throughput).toBeUndefined();
});

test('a review goes before fresh work of its priority, whatever that holds up', () => {
  const { queue, agent } = backlog([{ priority: 'high' }, { blockedBy: ['ACME-1'] }, {}]);
  const author = queue.agent('author');
  author.save('ACME-3', { claimToken: author.claim('ACME-3'), status: 'review', handoff: 'Look' });
  expect(agent.offers()).toEqual(['ACME-3', 'ACME-1']);
});

test('a file is shared once nothing else is left, both holders are told, and the log verifies', () => {
  const { queue, agent } = backlog([hot, hot, {}, {}]);
  expect(agent.pull()).toBe('ACME-1');
  expect(agent.why('ACME-2')).toMatchObject({
    standing: 'overlapping',
    keptBack: [expect.stringContaining('only if')],
  });
  expect(agent.refusal('claim_issue', { identifier: 'ACME-2' }).code).toBe('OVERLAP');
  expect([agent.pull(), agent.pull()]).toEqual(['ACME-3', 'ACME-4']);

  expect(agent.counts()).toMatchObject({ ready: 1, overlapping: 0 });
  expect(agent.why('ACME-2')).toMatchObject({ standing: 'ready', rank: expect.stringContaining('idle now') });
  queue.agent('b').claim('ACME-2');
  const told = queue.log.filter(({ type }) => type === 'MessageSent').map(({ data }) => data.to);
  expect(told.sort()).toEqual(['ACME-1', 'ACME-2']);

  const verifier = new Verifier(chainHash, []);
  verifier.startLog('project-ACME');
  for (const link of chained(queue.log)) verifier.add(link);
  expect(verifier.finish().problems).toEqual([]);
});

test('a file of half the backlog gets half of the agents, as the plan and the Dash foretell', () => {
  const { queue, agent } = backlog(times(40, (n) => (n < 20 ? {} : hot)));
  const plan = agent.call('plan', { agents: 8 });
  const { next } = atOnce(nextAndApart(agent.context, { limit: 8 }));
  const pulled = times(8, (n) => queue.agent(`agent-${n}`).pull());
  const holders = pulled.filter((identifier) => queue.issue(identifier).touches.length > 0);
  expect(holders).toHaveLength(4);
  expect(plan.waves[0].issues.map(({ identifier }) => identifier)).toEqual(pulled);
  expect(plan.sharing.identifiers.slice(0, 3)).toEqual(holders.slice(1));
  expect(next.issues.map(({ identifier }) => identifier)).toEqual(pulled);
  expect(next.issues[pulled.indexOf(holders[1])].why.rank).toContain('at the end of the backlog');
});

test('an idle agent gets the highest priority, and of that what overlaps least', () => {
  const flying = { touches: ['a.ts', 'b.ts', 'c.ts'] };
  const { agent } = backlog([
    flying,
    { touches: ['a.ts'], priority: 'low' },
    flying,
    { touches: ['b.ts', 'c.ts'] },
    ...times(20, () => ({ blockedBy: ['ACME-1'] })),
  ]);
  expect(times(4, () => agent.pull())).toEqual(['ACME-1', 'ACME-4', 'ACME-3', 'ACME-2']);
});

test('an idle agent gets the highest priority, although a lesser issue has room', () => {
  const { queue, agent } = backlog([{ touches: ['a.ts'] }, ...times(20, () => hot)]);
  for (const identifier of ['ACME-1', 'ACME-2']) agent.claim(identifier);
  const urgent = queue.file({ touches: ['a.ts'], priority: 'urgent' });
  expect(agent.pull()).toBe(urgent);
});

test.each(['high', 'urgent'])(
  'lesser issues do not keep a folder in flight while a %s one waits for it',
  (priority) => {
    const { queue, agent } = backlog(times(100, (n) => (n < 50 ? { touches: ['src/'] } : {})));
    const claimed = times(8, () => agent.pull());
    const waiting = queue.file({ touches: ['src/login.ts'], priority });
    const next = claimed.map((identifier) => (agent.save(identifier, { status: 'done' }), agent.pull()));
    expect(next).toContain(waiting);
  },
);

test('lesser issues do not take turns at two files while a higher one waits for both', () => {
  const { queue, agent } = backlog(
    times(300, (n) => ({ touches: [['a.ts'], ['b.ts'], ['a.ts'], ['b.ts'], []][n % 5] })),
  );
  const claimed = times(8, () => agent.pull());
  const waiting = queue.file({ touches: ['a.ts', 'b.ts'], priority: 'high' });
  const next = claimed.map((identifier) => (agent.save(identifier, { status: 'done' }), agent.pull()));
  expect(next).toContain(waiting);
});

test('of two issues with the same busiest file, the one whose other files are wanted goes first', () => {
  const { agent } = backlog([hot, { touches: ['hot.ts', 'b.ts'] }, hot, { touches: ['b.ts'] }]);
  expect(agent.offers()).toEqual(['ACME-2', 'ACME-1', 'ACME-3', 'ACME-4']);
});

test('the Dash does not call an overlapping issue not offered, if a later pull would get it', () => {
  const { agent } = backlog(times(6, () => hot));
  const { next, apart } = atOnce(nextAndApart(agent.context, { limit: 2 }));
  expect([next.total, apart]).toEqual([6, { issues: [], total: 0 }]);
  expect(times(6, () => agent.pull())).not.toContain(undefined);
});

test('a wave gets one short warning of shared files, and the schedule `oldest` adds none', () => {
  const { queue, agent } = backlog(times(9, () => hot));
  const { grants } = agent.call('next_batch', { n: 8, claim: true });
  const granted = grants.map(({ issue, sharesWith }) => ({ ...issue.summary, sharesWith }));
  expect(sharingWarning(granted)).toMatch(/^ACME-1 shares files with ACME-2, .* ACME-5 shares [^.]*\. 3 more share/);
  queue.person.call('change_settings', { schedule: 'oldest' });
  expect(agent.call('claim_issue', { identifier: 'ACME-9', allowOverlap: true }).grant.sharesWith).toEqual([]);
});

test('the review limit pauses sharing too', () => {
  const { agent } = backlog([hot, hot], { reviewLimit: 1 });
  agent.save('ACME-1', { claimToken: agent.claim('ACME-1'), status: 'review', handoff: 'Look' });
  expect([agent.pull(), agent.counts().ready]).toEqual([undefined, 0]);
});

test('a waiting pull wakes when the schedule changes, and for a new issue that overlaps', () => {
  const { queue, agent } = backlog([hot, hot], { schedule: 'oldest' });
  const waiters = new Waiters(queue.project, () => agent.context.roster);
  const waiter = { context: agent.context, filter: { kind: 'any', allLanes: false } };
  for (const change of [
    () => queue.person.call('change_settings', { schedule: 'throughput' }),
    () => queue.file(hot),
  ]) {
    expect(agent.pull()).toBeDefined();
    expect([waiters.add(waiter), waiters.takeDue()]).toEqual([true, []]);
    change();
    expect(waiters.takeDue()).toEqual([waiter]);
  }
});

test('only the choice of `throughput` stops an older gateway', () => {
  const versionOf = (schedule) => JSON.parse(serialize(new TestQueue({ schedule }).log[0], { commandId: 'one' })).v;
  expect(['oldest', 'throughput'].map(versionOf)).toEqual([1, 4]);
});

test.each([
  ['one file', () => hot],
  ['one file in half', (n) => ({ touches: [n % 2 ? 'hot.ts' : `own/${n}.ts`] })],
  ['two files', (n) => ({ touches: [['a.ts'], ['b.ts'], ['a.ts', 'b.ts']][n % 3] })],
  ['a long chain', (n) => ({ ...hot, blockedBy: n < 8 ? [] : [`ACME-${n}`] })],
  ['one epic', (n) => (n === 0 ? {} : { ...hot, parent: 'ACME-1' })],
])('pulls and closings take no more steps in a backlog five times as large: %s', (_, fieldsOf) => {
  // Even the smaller backlog has more issues of each kind than a pull compares.
  const [few, many] = [240, 1200].map((count) => {
    const { queue, agent } = backlog(times(count, fieldsOf));
    const { indexes } = queue.project;
    let reads = 0;
    for (const node of queue.project.nodes.values()) {
      let { issue } = node;
      Object.defineProperty(node, 'issue', { get: () => (reads++, issue), set: (next) => (issue = next) });
    }
    const before = indexes.steps + indexes.overlap.steps + pathSearches.steps;
    for (const identifier of times(8, () => agent.pull())) agent.save(identifier, { status: 'done' });
    return reads + indexes.steps + indexes.overlap.steps + pathSearches.steps - before;
  });
  expect(many).toBeLessThan(1.2 * few);
});
