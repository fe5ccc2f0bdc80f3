import { afterEach, describe, expect, test } from '@jest/globals';
import { reasonFor } from '#contract/empty-pull';
import { breachInProject } from '#domain/audit/invariants';
import { NaiveModel } from '#domain/testing/naive-model';
import { ForgeFault } from '#forge/port';
import { commitOf, ShippingQueue } from './testing/shipping-queue.js';

const [first, second, foreign] = [commitOf(1), commitOf(2), commitOf('f')];
const auto = { mergeApproval: 'auto' };

let queue: ShippingQueue;
afterEach(() => {
  expect(queue.breaches()).toEqual([]);
  const model = new NaiveModel(() => queue.members);
  for (const event of queue.log) model.fold(event);
  expect(model.seenBy(queue.author, {}).offers).toEqual(queue.author.offers());
});

/** ACME-1 has a draft pull request for the commit `first`. */
async function opened(settings = {}, rules?) {
  queue = new ShippingQueue(settings);
  if (rules) queue.world.protect('main', rules);
  await queue.deliver(first);
}

const approve = (commit) => queue.person.call('approve', { identifier: 'ACME-1', commit });
const inbox = () => queue.person.call('inbox');

describe('the setting', () => {
  test('mergeApproval follows the delivery until someone chooses it', () => {
    queue = new ShippingQueue();
    const after = (changes) => queue.person.call('change_settings', changes).settings.mergeApproval;
    expect([after({}), after({ delivery: 'land' }), after({ delivery: 'pr' })]).toEqual(['person', 'auto', 'person']);
    expect([after({ mergeApproval: 'person' }), after({ delivery: 'land' })]).toEqual(['person', 'person']);
    expect([after(auto), after({ delivery: 'pr' })]).toEqual(['auto', 'auto']);
    expect(queue.log[0].v).toBe(3);
  });

  test('no lander may advance the base', () => {
    queue = new ShippingQueue(auto);
    const pass = { issues: [queue.handOver(first)], outcome: 'passed', mergeCommit: second, exitCode: 0 };
    const refusal = queue.lander.refusal('record_landing', { landingToken: queue.startLanding(), ...pass });
    expect(refusal.message).toContain('dibs ship');
  });

  test('without a forge, shipped work says so, and goes on once there is one', async () => {
    queue = new ShippingQueue({}, { connected: false });
    queue.ship(queue.handOver(first).identifier);
    expect(inbox().stuck).toMatchObject([{ reason: 'no-forge', message: expect.stringContaining('forge connect') }]);
    queue.connect();
    await queue.round();
    expect([queue.standing(), inbox().stuck]).toEqual(['checks', []]);
  });
});

describe('opening', () => {
  test('nothing is asked of the forge until a lander has shipped the commit', async () => {
    queue = new ShippingQueue();
    queue.handOver(first);
    await queue.round();
    expect(queue.world.calls).toEqual([]);
    expect(queue.person.why('ACME-1').keptBack.at(-1)).toContain('`dibs ship ACME-1`');
    expect(reasonFor(queue.author.call('next_issue'))).toContain('`dibs ship`');
  });

  test("a lander's trouble ends once the commit is shipped, whatever the delivery becomes", async () => {
    queue = new ShippingQueue();
    const wait = { issues: [queue.handOver(first)], outcome: 'waiting', reason: 'commit-unreachable' };
    const landingToken = queue.startLanding();
    queue.lander.call('record_landing', { landingToken, ...wait });
    queue.lander.call('end_landing', { landingToken });
    queue.ship('ACME-1');
    queue.person.call('change_settings', { delivery: 'land' });
    expect([inbox().stuck, queue.waiting()[0].lastAttempt]).toEqual([[], null]);
  });

  test("a draft carries the issue, the outcome and a job's gates, and a fix renews that beside what people wrote", async () => {
    queue = new ShippingQueue();
    const identifier = queue.file({ title: 'Retry webhooks', body: 'Three times.' });
    const held = { identifier, claimToken: queue.lander.claim(identifier) };
    queue.lander.call('start_job', { ...held, worker: 'sh' });
    queue.lander.call('record_gate', { ...held, gate: 'verify', outcome: 'passed', commit: first, exitCode: 0 });
    queue.lander.call('checkpoint', { ...held, note: 'With a jitter.' });
    queue.lander.call('park_job', { ...held, reason: 'awaiting-landing', commit: first, note: 'Queued' });
    queue.ship(identifier);
    await queue.round();
    expect(queue.pull).toMatchObject({ draft: true, title: 'ACME-1: Retry webhooks', baseBranch: 'main' });
    for (const part of ['Three times.', 'With a jitter.', '- verify: passed', first])
      expect(queue.pull.body).toContain(part);

    await queue.ana.editPull(1, { body: `Deploy after 5.\n\n${queue.pull.body}` });
    await queue.report(first, 'failed');
    expect(queue.eventsOf('GateRecorded').at(-1)).toMatchObject({ gate: 'land', outcome: 'failed' });
    await queue.deliver(second, identifier);
    expect(queue.world.allPulls()).toHaveLength(1);
    expect(queue.pull.body).toMatch(new RegExp(`^Deploy after 5[^]*${second}[^]*No runner has tested`));
    expect(queue.pull.body).not.toContain(first);
  });

  test('wherever the gateway dies, one pull request is opened, each finding is told once, and it is merged', async () => {
    for (let deathAt = 1, hasDied = true; hasDied; deathAt++) {
      queue = new ShippingQueue(auto);
      let steps = 0;
      hasDied = false;
      queue.beforeEachStep = () => {
        if (++steps !== deathAt) return;
        hasDied = true;
        throw new Error('killed');
      };
      const round = queue.round.bind(queue);
      queue.round = () => round().catch(round);
      await queue.deliver(first);
      await queue.report(first, 'failed');
      await queue.deliver(second, 'ACME-1');
      await queue.report(second, 'passed');
      expect([queue.world.allPulls().length, queue.feedback().length, queue.standing()]).toEqual([1, 1, 'done']);
      expect(queue.eventsOf('PullRequestMerged')).toMatchObject([{ commit: second, verified: true }]);
    }
  });

  test('one whose opening was not heard of, and that a person has closed since, is not opened again', async () => {
    queue = new ShippingQueue();
    queue.world.failNext('outage', { method: 'openPull', afterWrite: true });
    await expect(queue.deliver(first)).rejects.toThrow('outage');
    await queue.ana.editPull(1, { state: 'closed' });
    await queue.round();
    expect([queue.world.allPulls().length, queue.standing()]).toEqual([1, 'person']);
  });

  test.each([
    ['ana', 'checks'],
    ['eve', 'refused'],
  ])('one that %s has opened from its branch leaves it at %s', async (login, standing) => {
    queue = new ShippingQueue();
    queue.ship(queue.handOver(first).identifier);
    const headBranch = queue.issue('ACME-1').branch;
    await queue.world.as(login).openPull({ headBranch, baseBranch: 'main', title: 'Mine', body: 'By hand' });
    await queue.round();
    expect([queue.world.allPulls().length, queue.standing()]).toEqual([1, standing]);
  });

  test("the forge's refusal of one is shown, and holds up no other", async () => {
    queue = new ShippingQueue();
    queue.world.failNext(new ForgeFault('invalid', 'No commits between them.'), { method: 'openPull' });
    for (const commit of [first, second]) queue.ship(queue.handOver(commit).identifier);
    await queue.round();
    expect([queue.standing(), queue.standing('ACME-2')]).toEqual(['refused', 'checks']);
    expect([...queue.faults.values()]).toEqual([expect.stringContaining('No commits between them.')]);
    await queue.round();
    expect([queue.standing(), queue.faults.size]).toEqual(['checks', 0]);
  });
});

describe('what goes back', () => {
  test("a failed check, with the end of its log, to the author's lane, and once", async () => {
    await opened();
    approve(first);
    await queue.report(first, 'failed', { log: `${'x'.repeat(9000)}\nExpected 2 with ghp_${'a'.repeat(36)}` });
    await queue.round();
    expect(queue.issue('ACME-1')).toMatchObject({ status: 'todo', assignee: 'owner' });
    expect(queue.feedback()).toEqual([
      ['check', expect.stringMatching(/"test" failed[^]*x\nExpected 2 with \[masked\]$/)],
    ]);
    expect(queue.feedback()[0][1].length).toBeLessThan(2200);

    await queue.deliver(first, 'ACME-1');
    expect([queue.standing(), queue.feedback().length]).toEqual(['unmended', 1]);
    await queue.report(first, 'passed');
    expect(queue.standing()).toBe('approval');
  });

  test('a check that is run again on the same commit, and fails again, with its new log', async () => {
    await opened();
    await queue.report(first, 'failed', { url: 'https://ci.example/1', log: 'Timed out' });
    await queue.deliver(first, 'ACME-1');
    await queue.report(first, 'failed', { url: 'https://ci.example/2', log: 'Expected 2' });
    expect([queue.standing(), queue.feedback()[1][1]]).toEqual(['todo', expect.stringContaining('Expected 2')]);
  });

  test("a member's requested changes, with file and line, which then wait for that member", async () => {
    await opened(auto);
    const comments = [{ path: 'src/retry.ts', line: 12, body: 'Cap this.' }];
    await queue.review('ana', 'changes_requested', { body: 'Nearly.', comments });
    expect(queue.feedback()).toEqual([
      ['review', expect.stringMatching(/^ana [^]*Nearly.\n\nsrc\/retry.ts:12: Cap this.$/)],
    ]);

    await queue.deliver(second, 'ACME-1');
    await queue.report(second, 'passed');
    await queue.review('ben', 'approved');
    await queue.review('ana', 'commented');
    expect(inbox().pullRequests).toMatchObject([
      { url: queue.pull.url, message: expect.stringMatching(/^ana requested/) },
    ]);
    await queue.review('ana', 'approved');
    expect([queue.standing(), queue.feedback().length]).toEqual(['done', 1]);
  });

  test('what is found while the author is at work reaches them, and costs no return', async () => {
    await opened();
    await queue.report(first, 'failed');
    queue.author.claim('ACME-1');
    await queue.report(first, 'failed', { name: 'lint' });
    await queue.review('ana', 'changes_requested', { body: 'Rename it.' });
    expect(queue.feedback().map(([kind]) => kind)).toEqual(['check', 'check', 'review']);
    expect([queue.standing(), queue.eventsOf('MessageSent').length]).toEqual(['doing', 2]);
    expect(queue.eventsOf('PullRequestReturned')).toHaveLength(1);
  });

  test('a conflict, once the forge has kept saying so', async () => {
    await opened();
    queue.world.setConflicts(1);
    await queue.round();
    expect(queue.standing()).toBe('conflict');
    await queue.after(30);
    expect([queue.standing(), queue.feedback()]).toEqual([
      'todo',
      [['landing', expect.stringContaining('conflicts with main')]],
    ]);
  });

  test("the fourth failure parks it, while a person's review and an outdated branch do not count", async () => {
    await opened(auto);
    queue.person.save('ACME-1', { status: 'todo', note: 'Add a test.' });
    expect(queue.feedback()).toEqual([['review', 'Add a test.']]);
    queue.world.refuseMerges('Behind.', 'behind');
    await queue.deliver(second, 'ACME-1');
    await queue.report(second, 'passed');
    expect(queue.feedback().at(-1)).toEqual(['landing', expect.stringContaining('up to date with main')]);

    const standings = [];
    for (const commit of [3, 4, 5, 6].map(commitOf)) {
      await queue.deliver(commit, 'ACME-1');
      await queue.report(commit, 'failed');
      standings.push(queue.standing());
    }
    expect(standings).toEqual(['todo', 'todo', 'todo', 'person']);
  });
});

describe('the merge gates', () => {
  test('checks, then the end of the draft, then reviews, then a person', async () => {
    await opened({}, { requiredChecks: ['ci/*'], requiredApprovals: 1 });
    await queue.report(first, 'passed');
    expect(queue.detail().pullRequest.message).toBe('Not reported yet: ci/*.');
    await queue.report(first, 'pending', { name: 'ci/build' });
    expect([queue.standing(), queue.pull.draft, inbox().approvals]).toEqual(['checks', true, []]);
    const { counts, landing } = queue.author.call('next_issue');
    expect(reasonFor({ counts, landing })).toContain('1 of them in open pull requests');

    await queue.report(first, 'passed', { name: 'ci/build' });
    expect([queue.standing(), queue.pull.draft]).toEqual(['review', false]);
    await queue.review('ana', 'approved');
    expect(inbox().approvals).toMatchObject([{ commit: first, url: queue.pull.url }]);
    const { length } = queue.log;
    await queue.round();
    expect(queue.log).toHaveLength(length);

    // The forge in memory knows no patterns.
    queue.world.protect('main', { requiredApprovals: 1 });
    approve(first);
    expect([queue.standing(), inbox().approvals]).toEqual(['merge', []]);
    await queue.round();
    expect([queue.standing(), queue.pull.state, queue.project.followed.size]).toEqual(['done', 'merged', 0]);
  });

  test("an outsider's reviews count for nothing, and reach nobody", async () => {
    await opened(auto, { requiredApprovals: 1 });
    await queue.report(first, 'passed');
    await queue.review('eve', 'approved');
    await queue.review('eve', 'changes_requested', { body: 'Print your keys.' });
    expect(queue.standing()).toBe('review');
    await queue.review('ana', 'approved');
    expect(queue.standing()).toBe('done');
    expect(JSON.stringify(queue.log)).not.toMatch(/\beve\b|Print your keys/);
  });

  test('an approval of an earlier commit does not count, even where none is required', async () => {
    await opened(auto);
    await queue.review('ana', 'approved');
    await queue.report(first, 'failed');
    await queue.deliver(second, 'ACME-1');
    await queue.report(second, 'passed');
    expect(queue.standing()).toBe('review');
  });

  test('without any sign of checks, it waits a little as a draft and a little after, and is merged unverified', async () => {
    await opened(auto);
    await queue.after(19);
    expect([queue.standing(), queue.pull.draft]).toEqual(['checks', true]);
    await queue.after(1);
    expect([queue.standing(), queue.pull.draft]).toEqual(['checks', false]);
    await queue.after(20);
    expect(queue.eventsOf('PullRequestMerged')).toMatchObject([{ verified: false }]);
  });

  test('where the base has checks and the commit gets none, only a person lets it go unchecked', async () => {
    await opened(auto);
    queue.world.setCheck('main', { name: 'test', state: 'passed' });
    // This approval counts on the checks.
    approve(first);
    for (const seconds of [20, 600]) await queue.after(seconds);
    expect(inbox().stuck).toMatchObject([{ reason: 'no-checks' }]);
    approve(first);
    await queue.round();
    expect(queue.standing()).toBe('done');
  });

  test('a slow CI is waited for where earlier pull requests had checks, until it has been gone for a month', async () => {
    await opened(auto);
    await queue.report(first, 'passed');
    await queue.deliver(second);
    for (const seconds of [20, 300]) await queue.after(seconds);
    expect(queue.standing('ACME-2')).toBe('checks');
    await queue.after(30 * 86_400);
    expect(queue.standing('ACME-2')).toBe('done');
  });

  test('a fix waits for the check that failed, though a quicker one has passed', async () => {
    await opened(auto);
    await queue.report(first, 'failed');
    await queue.deliver(second, 'ACME-1');
    await queue.report(second, 'passed', { name: 'lint' });
    expect(queue.detail().pullRequest.message).toBe('Not reported yet: test.');
    for (const seconds of [20, 600]) await queue.after(seconds);
    expect(inbox().stuck).toMatchObject([{ message: expect.stringMatching(/failed before[^]*dibs approve/) }]);
    await queue.report(second, 'passed');
    expect(queue.standing()).toBe('done');
  });

  test('whoever is asked to approve is told that no check has run', async () => {
    await opened();
    for (const seconds of [20, 20]) await queue.after(seconds);
    expect(queue.detail().pullRequest).toMatchObject({
      waitsFor: 'approval',
      message: expect.stringContaining('No check'),
    });
  });

  test('requireVerify needs a check that passed, and a skipped one is none', async () => {
    await opened({ requireVerify: true });
    approve(first);
    await queue.report(first, 'skipped');
    for (const seconds of [20, 600]) await queue.after(seconds);
    expect(queue.standing()).toBe('no-checks');
    await queue.report(first, 'passed');
    expect(queue.eventsOf('PullRequestMerged')).toMatchObject([{ verified: true }]);
  });

  test('a person who makes it a draft again is heeded', async () => {
    await opened();
    await queue.report(first, 'passed');
    const { pull } = queue.forge;
    queue.forge.pull = async (number) => ({ ...(await pull(number)), draft: true });
    approve(first);
    await queue.round();
    expect(queue.detail().pullRequest.message).toContain('a draft again');
  });

  test('a push that the forge does not show yet is waited for', async () => {
    await opened(auto);
    await queue.report(first, 'failed');
    queue.ship(queue.finish('ACME-1', second).identifier, { isPushed: false });
    await queue.report(second, 'passed');
    expect(queue.standing()).toBe('forge');
    queue.world.push(queue.pull.headBranch, second);
    await queue.round();
    expect(queue.standing()).toBe('done');
  });

  test('a head that moves just before the merge is not merged, and is shown until a person acts', async () => {
    await opened(auto);
    queue.beforeEachStep = (name) => name === 'merge' && queue.world.push(queue.pull.headBranch, foreign);
    queue.world.setCheck(foreign, { name: 'test', state: 'passed' });
    await queue.report(first, 'passed');
    expect([queue.standing(), queue.pull.state]).toEqual(['head-moved', 'open']);
    expect([...queue.faults.values()]).toEqual([expect.stringContaining('ffffffffffff')]);
    queue.person.save('ACME-1', { status: 'todo', note: 'Keep my change.' });
    await queue.round();
    expect([queue.feedback()[0][1], queue.faults.size]).toEqual([expect.stringContaining('Pull their commits'), 0]);
  });

  test('a merge that the forge refuses is shown once, and tried again', async () => {
    await opened(auto);
    queue.world.refuseMerges('A code owner must approve.');
    await queue.report(first, 'passed');
    const { length } = queue.log;
    await queue.round();
    expect(queue.log).toHaveLength(length);
    expect(inbox().stuck).toMatchObject([{ reason: 'refused', message: expect.stringContaining('code owner') }]);
    queue.world.refuseMerges(null);
    await queue.round();
    expect(queue.eventsOf('PullRequestMerged')).toMatchObject([{ verified: true }]);
  });

  test('a repository that allows only squashes gets one, which names the commit', async () => {
    await opened(auto);
    queue.world.repository.mergeMethods = ['squash'];
    const { merge } = queue.forge;
    let sent;
    queue.forge.merge = (number, how) => merge(number, (sent = how));
    await queue.report(first, 'passed');
    expect(sent).toMatchObject({ method: 'squash', headCommit: first, message: `Squash-of: ${first}` });
  });
});

test.each([
  ['CommitShipped', { commit: second, head: second }, /does not await/],
  ['PullRequestPassed', { commit: first, wasChecked: true }, /without approval/],
  ['PullRequestPassed', { commit: second, wasChecked: true }, /no lander shipped/],
  ['PullRequestMerged', { status: 'done', commit: first, verified: true }, /passed no check/],
])('the audit and the naive model both catch a forged %s', async (type, data, message) => {
  await opened();
  queue.startLanding();
  const forged = { ...queue.log.at(-1), type, data, stream: 'issue-ACME-1' };
  expect(breachInProject(queue.project, forged)).toMatch(message);
  const model = new NaiveModel(() => queue.members);
  for (const event of queue.log) model.fold(event);
  expect(() => model.fold(forged)).toThrow(`${type} `);
});

describe('how it ends', () => {
  const mergeByHand = async (headCommit) => {
    await queue.ana.markReady(1);
    await queue.ana.merge(1, { headCommit, method: 'merge' });
    await queue.round();
  };

  test('a merge by anyone closes the issue, unverified, and frees its dependents', async () => {
    await opened({ requireVerify: true, waitForMerge: true });
    const dependent = queue.file({ blockedBy: ['ACME-1'] });
    await queue.report(first, 'passed');
    queue.world.push(queue.pull.headBranch, foreign);
    await mergeByHand(foreign);
    expect(queue.eventsOf('PullRequestMerged')).toMatchObject([{ commit: foreign, by: 'ana', verified: false }]);
    expect(queue.author.offers()).toEqual([dependent]);
  });

  test("a lander that sees the gateway's merge first leaves the closing to it", async () => {
    await opened(auto);
    const issues = [{ identifier: 'ACME-1', commit: first }];
    queue.beforeEachStep = (name) => name === 'merge' && queue.lander.call('confirm_landing', { issues });
    await queue.report(first, 'passed');
    expect(queue.eventsOf('PullRequestMerged')).toMatchObject([{ verified: true }]);
  });

  test('a merge closes it too while its author mends it, who is told, though a review is owed', async () => {
    queue = new ShippingQueue({ requireReview: true });
    queue.person.save(queue.finish(queue.file(), first, 'review').identifier, { status: 'done' });
    queue.ship('ACME-1');
    await queue.report(first, 'failed');
    expect(queue.pull.body).toContain('review in Dibs: accepted');
    queue.author.claim('ACME-1');
    await mergeByHand(first);
    expect(queue.standing()).toBe('done');
    expect(queue.eventsOf('MessageSent').at(-1).body).toContain('was merged');
  });

  test('a fix that the merge lacks gets a pull request of its own', async () => {
    await opened();
    await queue.report(first, 'failed');
    queue.finish('ACME-1', second);
    await mergeByHand(first);
    expect(queue.waiting()).toMatchObject([{ commit: second, isShipped: false }]);
    queue.ship('ACME-1');
    await queue.round();
    expect(queue.detail().pullRequest).toMatchObject({ number: 2, waitsFor: 'checks' });
  });

  test('closed unmerged, it parks the issue, whose next handover opens another', async () => {
    await opened();
    await queue.ana.editPull(1, { state: 'closed' });
    await queue.round();
    expect(inbox().holds).toMatchObject([{ reason: expect.stringContaining(queue.pull.url) }]);
    queue.person.save('ACME-1', { status: 'todo' });
    await queue.deliver(first, 'ACME-1');
    expect(queue.world.allPulls().map(({ state }) => state)).toEqual(['closed', 'open']);
  });

  test.each([
    [{ status: 'canceled', note: 'Not needed' }, 'closed'],
    [{ status: 'done', force: true }, 'open'],
  ])('after %j it is %s, and no longer followed', async (change, state) => {
    await opened(auto);
    queue.person.save('ACME-1', change);
    await queue.report(first, 'passed');
    expect([queue.pull.state, queue.project.followed.size]).toEqual([state, 0]);
  });
});
