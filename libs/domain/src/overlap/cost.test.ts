import { afterEach, describe, expect, test } from '@jest/globals';
import { countsFor } from '../dispatch/offers.js';
import { pathSearches } from '../indexes/effort.js';
import { PathBudget } from '../indexes/path-budget.js';
import { systemActor } from '../model/log-state.js';
import { TestQueue } from '../testing/test-queue.js';

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const report = (agent, identifiers, changedFiles) =>
  agent.call('report_worktrees', {
    worktrees: identifiers.map((identifier) => ({ identifier, dirty: true, changedFiles })),
  });

function backlog(count, fieldsOf, settings = {}) {
  const queue = new TestQueue({ duplicateCheck: false, sessionClaimCap: 100, ...settings }, ['owner', 'second']);
  const { project } = queue;
  const identifiers = queue.commit(() =>
    times(count, (n) => {
      const identifier = project.nextIdentifier;
      const data = { title: 'Work', status: 'todo', ...fieldsOf(n) };
      project.recordOn(identifier, { type: 'IssueCreated', data }, systemActor);
      return identifier;
    }),
  );
  const stepsSoFar = () => project.indexes.steps + project.indexes.overlap.steps + pathSearches.steps;
  function stepsOf(work) {
    const before = stepsSoFar();
    work();
    return stepsSoFar() - before;
  }
  return { queue, agent: queue.agent('a'), identifiers, stepsOf };
}

describe('a crowd that changes one file', () => {
  const crowd = () => {
    const made = backlog(60, () => ({}));
    for (const identifier of made.identifiers) made.agent.claim(identifier);
    return made;
  };
  const noticesIn = (events) => events.filter(({ type }) => type === 'MessageSent').map(({ data }) => data.to);

  test.each([
    ['in one call', (identifiers) => [identifiers]],
    ['one by one', (identifiers) => identifiers.map((one) => [one])],
  ])('reported %s, writes a few events for each issue, and then none', (_, callsOf) => {
    const { queue, agent, identifiers } = crowd();
    const start = queue.log.length;
    for (const some of callsOf(identifiers)) report(agent, some, ['CHANGELOG.md']);
    const { overlaps } = report(agent, identifiers, ['CHANGELOG.md']);
    expect([queue.log.length - start, overlaps.length]).toEqual([7 * identifiers.length, 500]);
    expect(new Set(noticesIn(queue.log))).toEqual(new Set(identifiers));
  });

  test('still hears of an overlap on another file', () => {
    const { queue, agent, identifiers } = crowd();
    report(agent, identifiers, ['CHANGELOG.md']);
    const start = queue.log.length;
    report(agent, identifiers.slice(-2), ['CHANGELOG.md', 'a.ts']);
    expect(noticesIn(queue.log.slice(start))).toEqual(identifiers.slice(-2));
  });
});

test('an issue that is named over and over in a report writes its files only a few times', () => {
  const { queue, agent } = backlog(1, () => ({}));
  agent.claim('ACME-1');
  const start = queue.log.length;
  const worktrees = times(500, (n) => ({ identifier: 'ACME-1', dirty: true, changedFiles: [`${n}.ts`] }));
  agent.call('report_worktrees', { worktrees });
  expect([queue.log.length - start, queue.project.node('ACME-1').issue.changedFiles]).toEqual([3, ['499.ts']]);
});

test('300 issues with two globs each are not compared with every file of a report, or of its release', () => {
  const { queue, agent, stepsOf } = backlog(300, (n) => ({ touches: [`**/gen${n}/**`, `**/*.k${n}.ts`] }));
  const holder = queue.file();
  const files = [...times(1000, (n) => `src/m${n % 50}/f${n}.ts`), 'lib/gen7/a.ts', 'lib/a.k70.ts'];
  agent.claim(holder);
  expect(stepsOf(() => report(agent, [holder], files))).toBeLessThan(3 * files.length);
  expect(agent.counts().overlapping).toBe(2);

  const fileMore = () => times(40, (n) => queue.file({ touches: [`**/*.k${n}0.ts`] }));
  fileMore();
  expect(stepsOf(() => queue.file({ touches: ['**/a.k70.*'] }))).toBeLessThan(files.length / 5);
  expect(agent.counts().overlapping).toBe(4);
  expect(stepsOf(() => agent.call('release_issue', { identifier: holder }))).toBeLessThan(3 * files.length);
  expect(agent.counts().overlapping).toBe(0);
});

test.each([
  ['one file', () => ['hot.ts']],
  ['one file and their own', (n) => ['hot.ts', `own/${n}.ts`]],
  ['either or both of two files', (n) => [['a.ts'], ['b.ts'], ['a.ts', 'b.ts']][n % 3]],
  ['a glob and their own file in it', (n) => ['src/**', `src/${n}.ts`]],
  ['a folder, or a file in it', (n) => (n % 2 ? ['src/'] : [`src/${n}.ts`])],
  ['a glob of their own', (n) => [`**/*.k${n}.ts`]],
])('a claim, its counts and its closing are flat when all issues touch %s', (_, touchesOf) => {
  const { agent, stepsOf } = backlog(800, (n) => ({
    touches: touchesOf(n),
    priority: ['urgent', 'high', 'medium', 'low', 'none'][n % 5],
    labels: [`label${n % 7}`],
    ...(n % 11 === 0 && { assignee: 'second' }),
    ...(n % 13 < 2 && { repository: `repository${n % 13}` }),
  }));
  const round = () => {
    const identifier = agent.pull();
    countsFor(agent.context, false);
    agent.save(identifier, { status: 'done' });
  };
  const steps = times(11, () => stepsOf(round)).sort((a, b) => a - b);
  expect(steps[5]).toBeLessThan(250);
});

test.each(['*a*a*a*a*a*a*a*a*a*a*a*a*b', '+(a|a?)b', '[a]*[a]*[a]*[a]*[a]*[a]*[a]*b', '**/a/**/a/**/a/**/a/**/a/**/b'])(
  'matching %s comes to an end, as an ignored path and as a role',
  (glob) => {
    const paths = [`b/${'a'.repeat(250)}`, `b${'/a'.repeat(60)}`];
    const { queue, agent } = backlog(2, () => ({ touches: paths }), { overlapIgnore: [glob, `*/${glob}`] });
    queue.person.call('add_org_role', { name: 'odd', paths: [glob, `*/${glob}`], members: ['second'] });
    report(agent, [agent.pull()], [`b${'/a'.repeat(2000)}`]);
    expect(agent.counts().overlapping).toBe(1);
  },
);

test.each([
  ['the org chart', 'add_org_role', { name: 'api', paths: ['src'], members: ['second'] }, { otherRoles: 1199 }],
  ['overlapIgnore', 'change_settings', { overlapIgnore: ['src'] }, { ready: 1199 }],
])('a change of %s that concerns every issue is followed in slices', (_, operation, args, counts) => {
  const { queue, agent } = backlog(1200, () => ({ touches: ['src/a.ts'] }));
  agent.pull();
  const { indexes } = queue.project;
  queue.person.call(operation, args);
  const slices = [];
  for (let isSettled = false; !isSettled;) {
    const before = indexes.steps;
    isSettled = queue.project.settleSome();
    slices.push(indexes.steps - before);
  }
  expect(slices.length).toBeGreaterThan(2);
  expect(Math.max(...slices)).toBeLessThan(600);
  expect(agent.counts()).toMatchObject(counts);
});

describe('the files of one issue', () => {
  function held() {
    const made = backlog(41, (n) => ({ touches: [`**/*.k${n}.ts`] }));
    made.agent.claim('ACME-1');
    return made;
  }
  const reportOf = (changedFiles) => ({ worktrees: [{ identifier: 'ACME-1', dirty: true, changedFiles }] });

  test.each([
    ['many', times(4000, (n) => `src/${n}.k${n % 20}.ts`)],
    ['long', times(40, (n) => `${'a/'.repeat(2000)}${n}.k${n % 20}.ts`)],
  ])('are filed in slices if they are %s', (_, files) => {
    const { queue, agent } = held();
    expect([...agent.steps('report_worktrees', reportOf(files))].length).toBeGreaterThan(20);
    expect(countsFor(agent.context, false)).toMatchObject({ overlapping: 19, ready: 21 });
    expect(queue.project.node('ACME-1').footprint.patterns).toHaveLength(files.length + 1);
  });

  test('leave no trace if they are taken back between any two slices', () => {
    const { queue, agent } = held();
    const { project } = queue;
    const start = project.position;
    const files = times(600, (n) => `src/${n}.k${n % 20}.ts`);
    for (let slices = 1, isOver = false; !isOver; slices++) {
      const steps = agent.steps('report_worktrees', reportOf(files));
      times(slices, () => (isOver = steps.next().done));
      project.rollBackTo(start);
      expect(countsFor(agent.context, false)).toMatchObject({ overlapping: 0, ready: 40 });
    }
  });
});

test('a claim that moves a whole backlog takes steps', () => {
  const { agent } = backlog(3000, (n) => ({ touches: [n % 2 ? `src/${n}.ts` : 'src/'] }));
  agent.counts();
  expect([...agent.steps('next_issue', {})].length).toBeGreaterThan(10);
});

describe('once the room for paths is taken', () => {
  const { sharedRoom } = PathBudget;
  afterEach(() => void (PathBudget.sharedRoom = sharedRoom));
  function full() {
    PathBudget.sharedRoom = 120;
    const made = backlog(10, (n) => ({ touches: [`own${n}/${'{a,b}'.repeat(6)}.ts`, 'README.md'] }));
    made.agent.counts();
    return made;
  }
  const keysOf = ({ project }, identifier) => {
    project.settle();
    return project.node(identifier).footprint.patterns.map(({ key }) => key);
  };

  test('an issue with many counts as its folders, and still waits for each of its files', () => {
    const { queue, agent } = full();
    expect(['ACME-1', 'ACME-2'].map((one) => keysOf(queue, one).length)).toEqual([65, 65]);
    expect(keysOf(queue, 'ACME-10')).toEqual(['own9/', 'readme.md']);
    agent.claim(queue.file({ touches: ['own9/ababab.ts', 'own0/other.ts'] }));
    expect(agent.counts().overlapping).toBe(1);
    const [{ paths }] = queue.project.indexes.overlap.collisions(queue.project.node('ACME-10'));
    expect(paths).toEqual(['own9/**', 'own9/ababab.ts']);
  });

  test('work in flight is exact, and gives its room to the next issue', () => {
    const { queue, agent } = full();
    agent.claim('ACME-10');
    expect(keysOf(queue, 'ACME-10')).toHaveLength(65);
    queue.person.save('ACME-1', { status: 'done' });
    expect(keysOf(queue, queue.file({ touches: [`new/${'{a,b}'.repeat(6)}.ts`] }))).toHaveLength(64);
  });
});
