import { expect, test } from '@jest/globals';
import { breachInProject } from '../audit/invariants.js';
import { Project } from '../project/project.js';
import { TestQueue } from '../testing/test-queue.js';

function company(roles) {
  const queue = new TestQueue({ duplicateCheck: false }, ['owner', 'ana', 'bo']);
  const org = (verb, name, fields = {}) => queue.person.call(`${verb}_org_role`, { name, ...fields });
  for (const [name, fields] of Object.entries(roles)) org('add', name, fields);
  return {
    queue,
    org,
    roleOf: (fields) => queue.person.call('get_issue', { identifier: queue.file(fields) }).role?.name ?? null,
    runner: (staffing) => queue.caller('owner', 'runner', 'job', { staffing }),
    inbox: (member, args) => queue.caller(member, 'person', 'terminal').call('inbox', args),
  };
}

test('a label beats a path, a deeper path a shallower one, then the lower role wins, then the older', () => {
  const { roleOf } = company({
    lead: { labels: ['urgent', 'both'], paths: ['src'] },
    api: { labels: ['both', 'peers'], paths: ['src/api/', 'db/*.sql'], reportsTo: 'lead' },
    web: { labels: ['peers'], paths: ['src/{web,app}'], reportsTo: 'lead' },
    writer: { paths: ['**/*.md'] },
  });
  const cases = [
    [{ labels: ['urgent'], touches: ['src/api/a.ts'] }, 'lead'],
    [{ labels: ['both'] }, 'api'],
    [{ labels: ['peers'], touches: ['src/web/a.ts'] }, 'api'],
    [{ touches: ['src/main.ts', 'src/app/**/*.tsx'] }, 'web'],
    [{ touches: ['src/web/a.ts', 'src/api/b.ts'] }, 'api'],
    [{ touches: ['db/001.sql'] }, 'api'],
    [{ touches: ['docs/a.md'] }, 'writer'],
    // A path that only might reach into a role's is not that role's.
    [{ touches: ['src'] }, 'lead'],
    [{ touches: ['src/apiary.ts'] }, 'lead'],
    [{ touches: ['docs', '**'] }, null],
    [{}, null],
  ];
  expect(cases.map(([fields]) => [fields, roleOf(fields)])).toEqual(cases);
});

test("a pull offers a role's work to its staff, unless a lane, all lanes or a name says otherwise", () => {
  const { queue, org } = company({ api: { labels: ['api'], members: ['Ana'], instructions: 'Keep it stable' } });
  const [routed, laned, plain] = [{ labels: ['api'] }, { labels: ['api'], assignee: 'bo' }, {}].map((fields) =>
    queue.file(fields),
  );
  const [ana, bo] = ['ana', 'bo'].map((member) => queue.agent('one', member));
  expect([ana.offers(), bo.offers()]).toEqual([
    [routed, plain],
    [laned, plain],
  ]);
  expect([bo.counts().otherRoles, bo.offers({ allLanes: true })]).toEqual([1, [routed, laned, plain]]);
  expect(bo.why(routed)).toMatchObject({
    standing: 'otherRoles',
    keptBack: ['It is kept for the staff of api: ana.'],
    role: 'It belongs to the role api by the label "api", and its questions and holds go to ana.',
  });
  org('edit', 'api', { members: ['bo'] });
  expect([ana.offers(), bo.offers()]).toEqual([[plain], [routed, laned, plain]]);

  const { grant, rules } = ana.call('claim_issue', { identifier: routed });
  expect(grant.role).toEqual({ name: 'api', instructions: 'Keep it stable', worker: null });
  expect([rules, queue.dataAt(grant.claimIn).reason.role]).toEqual([expect.stringContaining('as that role'), 'api']);
  // A review is for anybody but the author.
  ana.save(routed, { status: 'review', handoff: 'See the branch' });
  expect(queue.agent('two').call('next_issue').grant).toMatchObject({
    issue: { summary: { identifier: routed } },
    role: null,
  });
});

test('a runner gets only what it has a worker for, even by name or in its own lane, and all with no-org', () => {
  const { queue, runner } = company({ api: { labels: ['api'], worker: 'coder' } });
  const [routed, laned, plain] = [{ labels: ['api'] }, { labels: ['api'], assignee: 'owner' }, {}].map((fields) =>
    queue.file(fields),
  );
  const lacking = runner({ workers: ['other'], hasDefault: true });
  expect(lacking.offers({ allLanes: true })).toEqual([plain]);
  expect(runner({ workers: ['coder'], hasDefault: false }).offers()).toEqual([routed, laned]);
  expect(runner('no-org').offers()).toEqual([routed, laned, plain]);
  expect(lacking.refusal('claim_issue', { identifier: routed })).toMatchObject({
    code: 'NOT_ELIGIBLE',
    message: expect.stringContaining('The role api has the worker coder'),
  });
  lacking.pull();
  expect(lacking.call('next_issue').reason).toContain('2 for other staff of the org chart');
});

test('questions and holds go to the first people up the chart, and on when those leave', () => {
  const { queue, inbox } = company({
    chief: { members: ['bo'] },
    lead: { members: ['ana'], reportsTo: 'chief' },
    api: { labels: ['api'], worker: 'coder', reportsTo: 'lead' },
  });
  const agent = queue.agent('one');
  const [asked, held] = [queue.file({ labels: ['api'] }), queue.file({ labels: ['api'] })];
  agent.call('ask_person', { identifier: asked, claimToken: agent.claim(asked), question: 'Which way?' });
  queue.person.save(held, { status: 'blocked', note: 'No access' });
  const seenBy = (member, args) => {
    const { questions, holds, forOthers } = inbox(member, args);
    return { for: [...questions, ...holds].map((entry) => entry.for?.role), forOthers };
  };
  expect([seenBy('ana'), seenBy('bo')]).toEqual([{ for: ['lead', 'lead'] }, { for: [], forOthers: 2 }]);
  expect([seenBy('bo', { all: true }).for, seenBy('bo', { identifier: held }).for]).toEqual([
    ['lead', 'lead'],
    ['lead'],
  ]);

  queue.members.splice(1, 1);
  expect([seenBy('bo').for, seenBy('owner').for]).toEqual([['chief', 'chief'], []]);
  expect(queue.person.call('get_org').roles[1]).toMatchObject({ formerMembers: ['ana'], asks: { members: ['bo'] } });
  queue.members.pop();
  expect(seenBy('owner')).toEqual({ for: [undefined, undefined] });
});

test('the work of a role whose members have all left is for anybody', () => {
  const { queue } = company({ api: { labels: ['api'], members: ['bo'] } });
  const identifier = queue.file({ labels: ['api'] });
  expect(queue.agent('one').offers()).toEqual([]);
  queue.members.pop();
  expect(queue.agent('one').offers()).toEqual([identifier]);
});

test('the chart has no circles, unknown names or more than 50 roles, and a removal closes its gap', () => {
  const { queue, org } = company({ a: {}, b: { reportsTo: 'a' }, c: { reportsTo: 'B', labels: ['x'] } });
  const refusal = (verb, args) => queue.person.refusal(`${verb}_org_role`, args);
  expect(refusal('edit', { name: 'a', reportsTo: 'c' })).toMatchObject({
    code: 'CYCLE',
    message: expect.stringContaining('a -> c -> b -> a'),
  });
  const bad = [
    ['add', { name: 'd', reportsTo: 'd' }, 'CYCLE'],
    ['add', { name: 'A' }, 'CONFLICT'],
    ['add', { name: 'd', reportsTo: 'nobody' }, 'NOT_FOUND'],
    ['add', { name: 'd', members: ['stranger'] }, 'INVALID'],
    ['add', { name: 'd', worker: 'rm -rf .' }, 'INVALID'],
    ['add', { name: 'd', paths: ['../up'] }, 'INVALID'],
    ['add', { name: 'd', instructions: 'x'.repeat(4097) }, 'TOO_LARGE'],
    ['edit', { name: 'c', labels: ['y'], clear: ['labels'] }, 'INVALID'],
    ['remove', { name: 'd' }, 'NOT_FOUND'],
  ];
  expect(bad.map(([verb, args]) => [verb, args, refusal(verb, args)?.code])).toEqual(bad);
  expect(org('edit', 'a', { labels: ['x'] }).warnings).toEqual([expect.stringContaining('"x" routes to c too')]);
  expect(org('remove', 'b')).toEqual({ name: 'b', reportsTo: 'a', moved: ['c'] });
  expect(org('edit', 'c', { clear: ['labels'] }).role).toMatchObject({ labels: [], reportsTo: 'a' });
  for (let count = 2; count < 50; count++) org('add', `role-${count}`);
  expect(refusal('add', { name: 'more' }).code).toBe('TOO_LARGE');
});

test('without a chart, no result or event tells of roles', () => {
  const { queue, runner } = company({});
  const identifier = queue.file();
  const caller = runner({ workers: ['coder'], hasDefault: true });
  const answers = [caller.call('get_issue', { identifier }), caller.counts(), caller.call('next_issue'), queue.log];
  expect(JSON.stringify(answers)).not.toMatch(/role|staffing/i);
});

test('the audit finds a circle, and a claim as the wrong role or without its worker', () => {
  const { queue, org, runner } = company({ a: {}, b: { reportsTo: 'a', labels: ['x'], worker: 'coder' } });
  org('edit', 'a', { instructions: 'Lead' });
  queue.file({ labels: ['x'] });
  runner({ workers: ['coder'], hasDefault: false }).pull();
  const breachesWith = (type, change) => {
    const project = new Project('ACME');
    return queue.log.flatMap((event) => {
      const breach = breachInProject(project, event.type === type ? { ...event, data: change(event.data) } : event);
      project.replay(event);
      return breach ?? [];
    });
  };
  const claimedWith = (reason) =>
    breachesWith('IssueClaimed', (data) => ({ ...data, reason: { ...data.reason, ...reason } }));
  expect(claimedWith({})).toEqual([]);
  expect(claimedWith({ role: 'a' })).toEqual(['claims ACME-1 as the wrong role']);
  expect(claimedWith({ staffing: { workers: [] } })).toEqual([expect.stringContaining('without the worker coder')]);
  expect(breachesWith('OrgRoleEdited', () => ({ name: 'a', reportsTo: 'b' }))).toEqual(['makes a report to itself']);
});

test('a change of the chart moves only the issues that get another role', () => {
  const { queue, org } = company({ api: { labels: ['api'], members: ['ana'] } });
  const [api, web] = [['api'], ['web'], []].map((labels) => queue.file({ labels }));
  const movedBy = (...change) => {
    const before = queue.project.indexes.steps;
    org(...change);
    return queue.project.indexes.steps - before;
  };
  expect(movedBy('edit', 'api', { members: ['bo'], instructions: 'Be brief' })).toBe(0);
  expect(movedBy('add', 'web', { labels: ['web'], members: ['bo'] })).toBe(1);
  expect(queue.agent('one', 'bo').offers().slice(0, 2)).toEqual([api, web]);
  expect(queue.agent('two', 'ana').offers()).toHaveLength(1);
  expect(movedBy('remove', 'api')).toBe(1);
  expect(queue.agent('two', 'ana').offers()).toHaveLength(2);
});
