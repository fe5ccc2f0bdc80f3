import { describe, expect, test } from '@jest/globals';
import { breachInProject } from '../audit/invariants.js';
import { waitsFor } from '../dispatch/offers.js';
import { readyPage } from '../dispatch/ready-list.js';
import { listJobs } from '../jobs/describe.js';
import { LandingQueue } from '../testing/landing-queue.js';
import { NaiveModel } from '../testing/naive-model.js';
import { TestQueue, tokenOf } from '../testing/test-queue.js';
import { knownRepositories } from './filing.js';

const [commit, merge] = ['aaaaaaa', 'bbbbbbb'];
const roots = { api: 'a'.repeat(12), web: 'b'.repeat(12) };
const newIssue = { title: 'Some work', noDependency: 'none' };

function twoRepositories(queue = new TestQueue({ duplicateCheck: false })) {
  const within = (repository, kind = 'agent', name = '') =>
    queue.caller('owner', kind, repository + name, { repository, rootCommit: roots[repository] });
  return { queue, within, api: within('api'), web: within('web'), anywhere: queue.agent('anywhere') };
}

const fileAs = (caller, fields) => caller.call('save_issue', { ...newIssue, ...fields }).issue.summary;

describe('filing', () => {
  test("an issue gets its filer's repository, unless it is given another or none", () => {
    const { api, anywhere } = twoRepositories();
    const filed = [
      fileAs(api),
      fileAs(api, { repository: ' web ' }),
      fileAs(api, { clear: ['repository'] }),
      fileAs(anywhere),
    ];
    expect(filed.map(({ repository }) => repository)).toEqual(['api', 'web', null, null]);
  });

  test('so do those of a plan and of an import', () => {
    const { queue, api, within } = twoRepositories();
    const planned = [
      { ref: 'a', title: 'Route' },
      { ref: 'b', title: 'Page', repository: 'web', blockedBy: ['a'] },
    ];
    api.call('save_plan', { issues: planned, noDependency: 'none' });
    const row = { title: 'Old', status: 'todo', priority: 'low', work: true };
    const issues = [
      { ...row, key: '1', id: '1' },
      { ...row, key: '2', id: '2', repository: 'api' },
    ];
    within('web', 'person').call('import_issues', { importId: 'one', format: 'csv', issues });
    expect([1, 2, 3, 4].map((number) => queue.issue(`ACME-${number}`).repository)).toEqual([
      'api',
      'web',
      'web',
      'api',
    ]);
    expect(knownRepositories(queue.project)).toEqual(
      expect.arrayContaining([
        { name: 'api', rootCommit: roots.api, openIssues: 1 },
        { name: 'api', rootCommit: null, openIssues: 1 },
      ]),
    );
  });

  test.each(['my api', '--force', '/etc', 'a\nb', 'é', ' ', 'x'.repeat(65)])('%j is no name', (repository) => {
    const refusal = twoRepositories().api.refusal('save_issue', { ...newIssue, repository });
    expect(refusal).toMatchObject({ code: 'INVALID', argument: 'repository' });
  });

  test('only the events that state a repository stop a gateway of release 0.1.0', () => {
    const { queue, api, anywhere } = twoRepositories();
    const unnamed = queue.caller('owner', 'agent', 'unnamed', { rootCommit: roots.api });
    fileAs(unnamed);
    fileAs(anywhere);
    fileAs(api);
    unnamed.claim('ACME-1');
    api.claim('ACME-2');
    queue.person.save('ACME-3', { title: 'Other work' });
    queue.person.save('ACME-3', { clear: ['repository'] });
    expect(queue.log.slice(-7).map(({ v }) => v)).toEqual([1, 1, 2, 1, 2, 1, 2]);
  });

  test('only its holder moves a claimed issue, and cannot finish it where it was', () => {
    const { queue, api, web } = twoRepositories();
    const { identifier } = fileAs(api);
    const claimToken = api.claim(identifier);
    expect(queue.person.refusal('save_issue', { identifier, repository: 'web' }).code).toBe('ALREADY_CLAIMED');
    api.save(identifier, { claimToken, repository: 'web' });
    expect(api.refusal('save_issue', { identifier, claimToken, status: 'done' }).code).toBe('NOT_ELIGIBLE');
    api.call('release_issue', { identifier, claimToken });
    expect([api.offers(), web.offers()]).toEqual([[], [identifier]]);
  });
});

describe('dispatch', () => {
  test('a pull is offered the issues of its repository and of none, and the first claim fixes which', () => {
    const { queue, api, web, anywhere } = twoRepositories();
    const [free, ofApi, ofWeb] = [queue.file(), fileAs(api).identifier, fileAs(web).identifier];
    expect([api.offers(), web.offers(), anywhere.offers()]).toEqual([
      [free, ofApi],
      [free, ofWeb],
      [free, ofApi, ofWeb],
    ]);
    expect(web.call('next_batch', { n: 1 }).peeked[0].summary.identifier).toBe(free);
    expect(queue.issue(free).repository).toBe(null);
    const { grant } = web.call('next_issue');
    expect(grant.issue.summary).toMatchObject({ identifier: free, repository: 'web' });
    web.call('release_issue', { identifier: free, claimToken: tokenOf(grant) });
    expect(api.offers()).toEqual([ofApi]);
    const ready = readyPage(queue.project, { seenFrom: 'web' }, undefined, 1);
    expect([ready.nodes[0].issue.identifier, ready.total]).toEqual([free, 2]);
  });

  test("a reviewer's claim fixes nothing", () => {
    const { queue, web, anywhere } = twoRepositories();
    const identifier = queue.file();
    anywhere.save(identifier, { claimToken: anywhere.claim(identifier), status: 'review', handoff: 'branch' });
    expect([web.pull(), queue.issue(identifier).repository]).toEqual([identifier, null]);
  });

  test("another repository's issue cannot be claimed, by name or by its token, and every answer says why", () => {
    const { api, web, anywhere } = twoRepositories();
    const { identifier } = fileAs(api);
    const cause = 'ACME-1 belongs to the repository api, and this is web.';
    expect(web.refusal('claim_issue', { identifier })).toMatchObject({ code: 'NOT_ELIGIBLE', cause });
    expect(web.why(identifier)).toMatchObject({ standing: 'otherRepositories', keptBack: [cause] });
    const claimToken = api.claim(identifier);
    expect(web.refusal('claim_issue', { identifier, claimToken }).code).toBe('NOT_ELIGIBLE');
    const { counts, reason } = web.call('next_issue');
    expect(counts).toMatchObject({ claimed: 0, otherRepositories: 1 });
    expect(reason).toMatch(/^Nothing is ready for you \(1 in other repositories\), so stop/);
    expect(anywhere.counts()).not.toHaveProperty('otherRepositories');
  });

  test('paths overlap only within a repository, and those of an issue with none overlap all', () => {
    const { queue, api, web, anywhere } = twoRepositories();
    const touches = ['src/index.ts'];
    const [first, second, ofWeb] = [api, api, web].map((caller) => fileAs(caller, { touches }).identifier);
    const free = queue.file({ touches: ['src'] });
    const claimToken = api.claim(first);
    expect(anywhere.offers()).toEqual([ofWeb]);
    queue.person.save(second, { repository: 'docs' });
    expect(anywhere.offers()).toEqual([second, ofWeb]);
    api.save(first, { claimToken, status: 'done' });
    anywhere.claim(free);
    expect(anywhere.offers()).toEqual([]);
  });

  test('reviews that wait in one repository pause no work in another', () => {
    const { api, web } = twoRepositories(new TestQueue({ reviewLimit: 1, duplicateCheck: false }));
    const [first, , ofWeb] = [api, api, web].map((caller) => fileAs(caller).identifier);
    api.save(first, { claimToken: api.claim(first), status: 'review', handoff: 'branch' });
    expect([api.counts().paused, web.offers()]).toEqual([1, [ofWeb]]);
  });

  test("blockers cross, and a grant asks for no code of another repository's", () => {
    const { api, web } = twoRepositories();
    const blocker = fileAs(api).identifier;
    fileAs(web, { blockedBy: [blocker] });
    fileAs(api, { blockedBy: [blocker] });
    expect(web.call('next_issue').reason).toMatch(/call again with waitSeconds/);
    const claimToken = api.claim(blocker);
    api.call('report_worktrees', { worktrees: [{ identifier: blocker, dirty: false, merged: false }] });
    api.save(blocker, { claimToken, status: 'done', commit, note: 'GET /users' });
    // A branch of that name in another repository says nothing.
    web.call('report_worktrees', { worktrees: [{ identifier: blocker, dirty: false, merged: true }] });
    const [[inWeb], [inApi]] = [web, api].map((caller) => caller.call('next_issue').grant.closedBlockers);
    expect([inWeb.unmerged, inWeb.commit, inWeb.repository]).toEqual([false, undefined, 'api']);
    expect([inApi.unmerged, inApi.commit, inApi.repository]).toEqual([true, commit, undefined]);
  });

  test("a plan holds the caller's issues, in the waves that their blockers elsewhere allow", () => {
    const { api, web, anywhere } = twoRepositories();
    const touches = ['src'];
    const blocker = fileAs(api, { touches }).identifier;
    const middle = fileAs(api, { blockedBy: [blocker] }).identifier;
    fileAs(web, { touches });
    fileAs(web, { blockedBy: [middle] });
    const wavesOf = (caller) => caller.call('plan').waves.map(({ issues }) => issues.map((one) => one.identifier));
    expect(wavesOf(anywhere)).toEqual([['ACME-1', 'ACME-3'], ['ACME-2'], ['ACME-4']]);
    expect(wavesOf(web)).toEqual([['ACME-3'], [], ['ACME-4']]);
    expect(wavesOf(api)).toEqual([['ACME-1'], ['ACME-2']]);
    expect(api.call('plan')).toMatchObject({ planned: 2, unplanned: 0, complete: true, criticalPathLength: 2 });
  });
});

describe('landing', () => {
  function landingInApi() {
    const { queue, within, web } = twoRepositories(new LandingQueue());
    const work = queue.handOver(commit, { repository: 'api' });
    return { queue, work, web, apiLander: within('api', 'runner'), webLander: within('web', 'runner') };
  }

  test('is listed and counted only in its repository', () => {
    const { queue, work, web, apiLander, webLander } = landingInApi();
    const listed = [apiLander, webLander, queue.lander].map((lander) => lander.call('list_landings').waiting);
    expect(listed).toEqual([1, 0, 1]);
    expect([waitsFor(web.context).landing, web.call('next_issue').landing]).toEqual([0, undefined]);
    queue.startLanding(webLander);
    expect(queue.person.why(work.identifier).keptBack.at(-1)).toMatch(/^No lander is at work/);
  });

  test('is passed, returned and confirmed by no lander of another', () => {
    const { queue, work, apiLander, webLander } = landingInApi();
    const [landingToken, own] = [queue.startLanding(webLander), queue.startLanding(apiLander)];
    const pass = { issues: [work], outcome: 'passed', mergeCommit: merge, exitCode: 0 };
    // The lease decides, even where the call itself names no repository.
    for (const lander of [webLander, queue.lander]) {
      expect(lander.call('record_landing', { ...pass, landingToken }).movedOn).toEqual([work.identifier]);
      const returned = lander.call('return_landing', { landingToken, ...work, reason: 'merge-conflict', note: 'No' });
      expect(returned.outcome).toBe('moved-on');
    }
    expect(webLander.call('confirm_landing', { issues: [work] }).landed).toEqual([]);
    expect(webLander.refusal('save_issue', { ...work, status: 'done' }).code).toBe('NOT_ELIGIBLE');
    expect(apiLander.call('record_landing', { ...pass, landingToken: own }).movedOn).toEqual([]);
    expect(apiLander.call('confirm_landing', { issues: [work] }).landed).toEqual([work.identifier]);
  });

  test("a job is no other repository's runner's", () => {
    const { queue, within } = twoRepositories();
    const [identifier, own, other] = [queue.file(), within('api', 'runner'), within('web', 'runner')];
    own.claim(identifier);
    own.call('start_job', { identifier, worker: 'script' });
    own.call('park_job', { identifier, reason: 'awaiting-landing', note: 'Ready', commit });
    expect([own, other].map(({ context }) => listJobs(context, undefined, 0).jobs.length)).toEqual([1, 0]);
    const returned = { identifier, commit, reason: 'merge-conflict', note: 'No' };
    expect(other.refusal('return_job', returned).code).toBe('NOT_ELIGIBLE');
  });

  test.each([
    ['filed in an unrelated repository', { rootCommit: roots.api }, {}, true],
    ['that belongs to a named one', {}, { repository: 'api' }, true],
    ['filed in a clone', { rootCommit: roots.web }, {}, false],
    ['filed in a clone that has a name', { rootCommit: roots.web, repository: 'web' }, {}, false],
    ['filed in no repository', {}, {}, false],
  ])('in a repository without a name, of an issue %s', (_, source, fields, isStray) => {
    const queue = new LandingQueue();
    const { identifier } = fileAs(queue.caller('owner', 'person', 'filer', source), fields);
    const runner = queue.caller('owner', 'runner', 'web', { rootCommit: roots.web });
    const { warnings = [] } = runner.save(identifier, { claimToken: runner.claim(identifier), status: 'done', commit });
    const { warning } = runner.call('list_landings').landings[0];
    runner.call('confirm_landing', { issues: [{ identifier, commit }] });
    const comment = queue.log.find(({ type }) => type === 'CommentAdded')?.data.body;
    const expected = isStray ? expect.stringMatching(/^ACME-1 was filed .* `dibs bind --repository NAME`/) : undefined;
    expect([warnings[0], warning, comment]).toEqual([expected, expected, expected]);
  });

  test('saying where an issue belongs ends the warning', () => {
    const { queue, within } = twoRepositories(new LandingQueue());
    const { identifier } = fileAs(queue.caller('owner', 'person', 'filer', { rootCommit: roots.api }));
    const runner = within('web', 'runner');
    runner.save(identifier, { claimToken: runner.claim(identifier), status: 'done', commit });
    expect(runner.call('list_landings').landings[0].warning).toBeDefined();
    queue.person.save(identifier, { repository: 'web' });
    expect(runner.call('list_landings').landings[0].warning).toBeUndefined();
  });
});

const claim = (from, repository) => ({
  status: 'doing',
  expiresAt: '2028-01-01T00:00:00Z',
  reason: { via: 'claim_issue', repository: from },
  repository,
});

test.each([
  ['IssueClaimed', 2, claim('web'), /claims ACME-2 of api from web/],
  ['IssueClaimed', 2, claim(undefined, 'web'), /wrong repository/],
  ['IssueClaimed', 3, claim('web'), /wrong repository/],
  ['LandingTried', 1, { commit, outcome: 'failed' }, /lander of another repository/],
  ['IssueLanded', 1, { status: 'done', commit, verified: false, foundIn: 'web' }, /lands ACME-1 of api in web/],
])('a forged %s is found by the audit and by the model (%#)', (type, number, data, message) => {
  const { queue, within } = twoRepositories(new LandingQueue());
  queue.handOver(commit, { repository: 'api' });
  queue.file({ repository: 'api' });
  queue.file();
  queue.startLanding(within('web', 'runner'));
  const { project, log, members } = queue;
  const actor = { member: 'owner', session: 'forger' };
  const forged = { type, data, stream: `issue-ACME-${number}`, position: log.length + 1, actor, at: project.now };
  expect(breachInProject(project, forged)).toMatch(message);

  const model = new NaiveModel(() => members);
  for (const event of log) model.fold(event);
  expect(() => model.fold(forged)).toThrow(/repository|wrong base/);
});
