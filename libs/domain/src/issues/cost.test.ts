import { expect, jest, test } from '@jest/globals';
import { serialize } from 'node:v8';
import { jsonBytes } from '#contract/bytes';
import { limits } from '#contract/limits';
import { seededRandom } from '../../../../test/support/seeded-random.js';
import { deadLanes } from '../claims/leases.js';
import { whyOf } from '../dispatch/why.js';
import { rankOf } from '../indexes/rank.js';
import { itemsOf, piled, sizeOf } from '../model/pile.js';
import { iso } from '../model/time.js';
import { TestQueue } from '../testing/test-queue.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
const id = (number) => `ACME-${number}`;
const job = { importId: 'one', format: 'test' };
const row = (key, fields) => ({
  key: `${key}`,
  id: `${key}`,
  title: 'Work',
  status: 'todo',
  priority: 'low',
  work: true,
  ...fields,
});

/** How often the action reads that field of any issue's node. */
function readsOf({ project }, field, action): number {
  let reads = 0;
  project.settle();
  for (const node of project.nodes.values()) {
    let value = node[field];
    Object.defineProperty(node, field, { get: () => (reads++, value), set: (next) => (value = next) });
  }
  action();
  return reads;
}

/** Each issue waits on the one before it, but for the first of each half. */
function twoChains(length) {
  const queue = new TestQueue();
  times(2 * length, (n) => queue.file(n % length === 1 ? {} : { blockedBy: [id(n - 1)] }));
  return queue;
}

test('a pile gives its items, or the latest, and its earlier versions stay as they were', () => {
  const versions = [[]];
  times(40, (n) => versions.push(piled(versions.at(-1), n)));
  for (const [size, pile] of versions.entries()) {
    const all = times(size, (n) => n);
    expect([sizeOf(pile), itemsOf(pile), itemsOf(pile, 12)]).toEqual([size, all, all.slice(-12)]);
  }
});

test('all versions of an issue with ten times the comments take at most 15 times the memory', () => {
  const bytesOf = (count) => {
    const queue = new TestQueue();
    const node = queue.project.node(queue.file());
    const versions = times(count, () => {
      queue.person.call('save_comment', { identifier: id(1), body: 'More' });
      return [node.issue.comments, node.issue.feedback];
    });
    return serialize(versions).length;
  };
  expect(bytesOf(1000) / bytesOf(100)).toBeLessThan(15);
});

test('one search for a cycle serves all the blockers of a call', () => {
  const queue = twoChains(100);
  const reads = readsOf(queue, 'dependents', () => queue.person.save(id(101), { blockedBy: times(100, id) }));
  expect(reads).toBeLessThan(1000);
  const refusal = queue.person.refusal('save_issue', { identifier: id(199), blockedBy: [id(1), id(200), id(2)] });
  expect(refusal).toMatchObject({ code: 'CYCLE', path: [id(199), id(200), id(199)] });
});

test('a plan between two chains searches them once', () => {
  const queue = twoChains(200);
  const issues = times(20, (n) => ({ ref: `r${n}`, title: 'New', parent: id(200 + n), blockedBy: [id(200)] }));
  expect(readsOf(queue, 'children', () => queue.person.call('save_plan', { issues }))).toBeLessThan(5000);
});

test('a plan is refused for a cycle exactly if its links are, one by one', () => {
  const random = seededRandom(7);
  const outcomes = times(80, () => {
    const link = (count) => (random() < 0.6 ? id(1 + Math.floor(random() * count)) : undefined);
    const linksAmong = (count) => ({ parent: link(count), blockedBy: [link(count)].filter(Boolean) });
    const older = times(9, (n) => linksAmong(n));
    const planned = times(3, () => linksAmong(13));
    const [whole, single] = times(2, () => {
      const queue = new TestQueue();
      times(10, () => queue.file());
      older.forEach((links, index) => queue.person.refusal('save_issue', { identifier: id(index + 2), ...links }));
      return queue;
    });
    const refOf = (name) => name?.replace(/ACME-(1[1-3])/, 'r$1');
    const issues = planned.map(({ parent, blockedBy }, index) => ({
      ref: `r${index + 11}`,
      title: 'New',
      parent: refOf(parent),
      blockedBy: blockedBy.map(refOf),
    }));
    times(3, () => single.file());
    const [code] = planned.flatMap(
      (links, index) => single.person.refusal('save_issue', { identifier: id(index + 11), ...links })?.code ?? [],
    );
    expect(whole.person.refusal('save_plan', { issues })?.code).toBe(code);
    return code;
  });
  expect(new Set(outcomes)).toEqual(new Set(['CYCLE', undefined]));
});

test('the issues of one list walk the chain that gives them their rank only once', () => {
  const queue = twoChains(100);
  queue.person.save(id(100), { priority: 'urgent' });
  const listing = { origins: new Map() };
  const originOf = (n) => whyOf(queue.person.context, queue.project.node(id(n)), true, listing).rankFrom;
  expect(readsOf(queue, 'dependents', () => times(100, originOf))).toBeLessThan(200);
  expect([1, 50, 100, 101].map(originOf)).toEqual([100, 100, 100, 101].map(id));
});

test('a title of many rare words is scored against a bounded number of others, the likest among them', () => {
  const queue = new TestQueue();
  const titleOf = (n) => times(80, (k) => `w${k.toString(36)}x${(n + k * Math.floor(n / 10)) % 10}`).join(' ');
  queue.person.call('import_issues', { ...job, issues: times(500, (n) => row(n, { title: titleOf(n) })) });
  const alike = queue.project.indexes.titles.alike(titleOf(499));
  expect(alike.length).toBe(250);
  expect(alike.filter(({ score }) => score > 0.999).map(({ node }) => node.issue.number)).toContain(499);
});

test.each([
  ['plan', {}, 100],
  ['save_plan', { issues: times(20, (n) => ({ ref: `r${n}`, title: 'New' })) }, 20],
  ['finish_batch', { issues: times(20, (n) => ({ identifier: id(n), claimToken: 'none' })) }, 20],
  ['report_worktrees', { worktrees: times(20, (n) => ({ identifier: id(n), dirty: false })) }, 20],
  ['import_issues', { ...job, issues: times(20, (n) => row(n, {})) }, 20],
  ['import_issues', { ...job, issues: [row(1, { comments: times(20, () => ({ body: 'a' })) })] }, 20],
  ['save_issue', { title: 'New', blockedBy: times(20, id) }, 20],
  ['save_issue', { title: 'New', touches: times(20, String) }, 20],
])('%s lets others run after each item', (operation, args, issues) => {
  const queue = twoChains(50);
  expect([...queue.person.steps(operation, args)].length).toBeGreaterThanOrEqual(issues);
});

test('a heartbeat for very many claims renews each in a step, and lists more than fit in a result', () => {
  const queue = new TestQueue({ sessionClaimCap: 250 });
  const agent = queue.agent('a');
  times(250, () => agent.claim(queue.file()));
  const { claims } = agent.call('heartbeat');
  expect([claims.length, jsonBytes(claims) > limits.resultBytes]).toEqual([200, true]);
  expect([[...agent.steps('heartbeat')].length, queue.project.uncommitted.length]).toEqual([250, 250]);
});

test('issues that all fall due at once are each looked at once, however many slices that takes', () => {
  const queue = new TestQueue();
  const { project } = queue;
  const dueAt = project.now + 1000;
  for (const part of [0, 1000, 2000]) {
    const issues = times(1000, (n) => row(part + n, { dueAt: iso(dueAt) }));
    queue.person.call('import_issues', { ...job, issues });
  }
  const markStale = jest.spyOn(project.indexes.graph, 'markStale');
  project.advanceTo(dueAt + 1);
  while (!project.settleSome());
  expect(markStale).toHaveBeenCalledTimes(3000);
  expect(new Set([...project.nodes.values()].map(({ demand }) => demand))).toEqual(new Set([rankOf.overdue]));
});

test('a heartbeat with only a token looks at no other claim', () => {
  const queue = new TestQueue();
  const [claimToken] = times(100, (n) => queue.agent(`session-${n}`).claim(queue.file()));
  expect(readsOf(queue, 'issue', () => queue.agent('other').call('heartbeat', { claimToken }))).toBeLessThan(50);
});

test('the lanes of a member who left are found in one walk, in parts of 200', () => {
  const queue = new TestQueue({}, ['owner', 'ada']);
  queue.person.call('import_issues', {
    ...job,
    issues: times(451, (n) => row(n, { assignee: n > 1 ? 'ada' : 'owner' })),
  });
  queue.members.pop();
  expect(deadLanes(queue.project, queue.person.context.roster).map((part) => part.length)).toEqual([200, 200, 50]);
});
