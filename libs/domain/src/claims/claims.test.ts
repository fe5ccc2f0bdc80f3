import { expect, test } from '@jest/globals';
import { TestQueue, tokenOf } from '../testing/test-queue.js';
import { forgiveOutage } from './leases.js';

function claimed(settings = {}) {
  const queue = new TestQueue({ leaseSeconds: 60, ...settings }, ['owner', 'second']);
  const [identifier, first, second] = [queue.file(), queue.agent('first'), queue.agent('second')];
  return { queue, identifier, first, second, token: first.claim(identifier) };
}

test('a lapsed issue returns with its checkpoint, one reclaim later', () => {
  const { queue, identifier, first, second } = claimed();
  first.call('checkpoint', { identifier, note: 'half done' });
  queue.pass(59);
  expect(second.pull()).toBeUndefined();
  queue.pass(1);
  const { grant } = second.call('next_issue');
  expect([grant.reclaimCount, queue.dataAt(grant.checkpointIn).note]).toEqual([1, 'half done']);
});

test.each([
  ['checkpoint', { note: 'late' }],
  ['heartbeat', {}],
  ['release_issue', {}],
  ['claim_issue', {}],
  ['save_issue', { status: 'done' }],
  ['save_issue', { status: 'canceled', note: 'late' }],
  ['save_issue', { title: 'Renamed' }],
])('a lapsed holder cannot %s %j, even before the lapse is recorded', (operation, args) => {
  const { queue, identifier, first, second, token } = claimed();
  const expectLost = () => {
    const before = queue.log.length;
    expect(first.refusal(operation, { identifier, claimToken: token, ...args }).code).toBe('CLAIM_LOST');
    expect(queue.log).toHaveLength(before);
  };
  queue.project.advanceTo(queue.project.now + 60_000);
  expectLost();
  second.claim(identifier);
  expectLost();
});

test('a session that lost its claim is told so without a token, and a stranger is told to claim', () => {
  const { queue, identifier, first, second } = claimed();
  expect(second.refusal('checkpoint', { identifier, note: 'x' }).code).toBe('CLAIM_REQUIRED');
  queue.pass(60);
  expect(first.refusal('save_issue', { identifier, status: 'done' }).code).toBe('CLAIM_LOST');
  expect(second.refusal('save_issue', { identifier, status: 'done' }).code).toBe('CLAIM_REQUIRED');
});

test('a heartbeat renews the named claim or all of the session, and check_claim renews nothing', () => {
  const { queue, identifier, first } = claimed();
  const other = queue.file();
  first.claim(other);
  queue.pass(50);
  expect(first.call('heartbeat').claims.map((claim) => claim.claimExpiresAt)).toEqual([
    queue.timeIn(60),
    queue.timeIn(60),
  ]);
  queue.pass(50);
  first.call('heartbeat', { identifier });
  expect(first.call('check_claim', { identifier: other })).toMatchObject({ state: 'held', youHold: true });
  queue.pass(10);
  expect([queue.issue(identifier).status, queue.issue(other).status]).toEqual(['doing', 'todo']);
});

test('the token is needed where the session proves nothing: in a wave, or with only a key', () => {
  const queue = new TestQueue();
  const [keyOnly, orchestrator] = [queue.agent(undefined), queue.agent('parent')];
  const [a, b] = [queue.file(), queue.file()];
  const tokens = [keyOnly.claim(a), tokenOf(orchestrator.call('next_batch', { claim: true }).grants[0])];
  for (const [agent, identifier, claimToken] of [
    [keyOnly, a, tokens[0]],
    [orchestrator, b, tokens[1]],
  ]) {
    expect(agent.refusal('checkpoint', { identifier, note: 'x' }).code).toBe('CLAIM_REQUIRED');
    expect(agent.refusal('checkpoint', { identifier, note: 'x', claimToken })).toBeUndefined();
  }
});

test('rebinding moves the lease to another session of the member, and the old token dies', () => {
  const { queue, identifier, first, second, token } = claimed();
  first.call('checkpoint', { identifier, note: 'so far' });
  expect(queue.agent('thief', 'second').refusal('claim_issue', { identifier, claimToken: token }).code).toBe(
    'CLAIM_LOST',
  );
  const { grant, rebound } = second.call('claim_issue', { identifier, claimToken: token });
  expect([rebound, grant.issue.summary.status, queue.dataAt(grant.checkpointIn).note, grant.reclaimCount]).toEqual([
    true,
    'doing',
    'so far',
    0,
  ]);
  expect(first.refusal('heartbeat', { identifier, claimToken: token }).code).toBe('CLAIM_LOST');
  expect(first.refusal('heartbeat', { identifier }).code).toBe('CLAIM_LOST');
  expect(second.refusal('heartbeat', { identifier, claimToken: tokenOf(grant) })).toBeUndefined();
});

test('no edit takes a claim away, and only a person can force its end', () => {
  const { queue, identifier, first, second, token } = claimed();
  queue.person.save(identifier, { assignee: 'second', work: false, blockedBy: [queue.file()] });
  for (const status of ['todo', 'blocked', 'canceled', 'done']) {
    expect(queue.person.refusal('save_issue', { identifier, status, note: 'x' }).code).toBe('ALREADY_CLAIMED');
  }
  expect(second.refusal('release_issue', { identifier, force: true }).code).toBe('FORBIDDEN');
  expect(first.refusal('heartbeat', { identifier })).toBeUndefined();
  queue.person.call('release_issue', { identifier, force: true });
  expect(first.refusal('heartbeat', { identifier, claimToken: token }).code).toBe('CLAIM_LOST');
});

test('repeated lapses park an issue, and a new checkpoint starts the count again', () => {
  const { queue, identifier, first } = claimed({ maxReclaims: 2 });
  queue.pass(60);
  first.claim(identifier);
  first.call('checkpoint', { identifier, note: 'progress' });
  queue.pass(60);
  expect(first.pull()).toBe(identifier);
  queue.pass(60);
  expect(queue.issue(identifier).status).toBe('blocked');
  expect(first.why(identifier).keptBack[0]).toMatch(/lapsed 2 times in a row/);
  queue.person.save(identifier, { status: 'todo' });
  expect(first.call('next_issue').grant.reclaimCount).toBe(3);
});

test('a wave is cut to the slots left, and a peek shows the same wave without claiming it', () => {
  const { queue, first } = claimed({ sessionClaimCap: 3 });
  const waiting = [queue.file(), queue.file(), queue.file()];
  const peek = first.call('next_batch', { n: 5 });
  expect([peek.claimed, first.counts().claimed]).toEqual([false, 1]);
  const wave = first.call('next_batch', { n: 5, claim: true });
  expect(wave).toMatchObject({ claimed: true, cappedBySession: true, sessionClaimCap: 3 });
  expect(wave.grants.map(({ issue }) => issue.summary.identifier)).toEqual(waiting.slice(0, 2));
  expect(peek.peeked.map(({ summary }) => summary.identifier)).toEqual(waiting.slice(0, 2));
  expect(first.refusal('next_issue').code).toBe('CLAIM_CAP');
  expect(first.refusal('claim_issue', { identifier: waiting[2] }).code).toBe('CLAIM_CAP');
});

test('after an outage a holder has a third of a lease, once', () => {
  const { queue, identifier } = claimed();
  const resumedAt = queue.project.now + 600_000;
  queue.project.advanceTo(resumedAt);
  queue.commit(() => forgiveOutage(queue.project, resumedAt));
  queue.pass(19);
  queue.commit(() => forgiveOutage(queue.project, resumedAt));
  expect(queue.issue(identifier).status).toBe('doing');
  queue.pass(1);
  expect(queue.issue(identifier).status).toBe('todo');
});

test('a claim borrows the lane: a release gives it back, and a lapse keeps it for laneSeconds', () => {
  const { queue, identifier, first } = claimed({ laneSeconds: 100 });
  const outsider = queue.agent('outsider', 'second');
  expect(first.call('release_issue', { identifier }).issue.assignee).toBeNull();
  first.claim(identifier);
  queue.pass(60);
  queue.pass(99);
  expect([outsider.offers(), outsider.counts().otherLanes, outsider.offers({ allLanes: true })]).toEqual([
    [],
    1,
    [identifier],
  ]);
  queue.pass(1);
  expect([outsider.offers(), queue.issue(identifier).assignee]).toEqual([[identifier], null]);
});

test('a lane that someone chose outlives releases and lapses', () => {
  const { queue, identifier, first } = claimed({ laneSeconds: 1 });
  queue.person.save(identifier, { assignee: 'owner' });
  first.call('release_issue', { identifier });
  first.claim(identifier);
  queue.pass(60);
  queue.pass(60);
  expect(queue.issue(identifier).assignee).toBe('owner');
});

test('a named claim says why it cannot be had', () => {
  const { queue, identifier, second } = claimed();
  const codeFor = (other) => second.refusal('claim_issue', { identifier: other }).code;
  expect(codeFor(identifier)).toBe('ALREADY_CLAIMED');
  expect(codeFor(queue.file({ blockedBy: [identifier] }))).toBe('BLOCKED');
  expect(codeFor(queue.file({ work: false }))).toBe('NOT_ELIGIBLE');
  expect(codeFor(queue.file({ status: 'blocked', note: 'later' }))).toBe('NOT_ELIGIBLE');
  expect(codeFor(queue.file({ status: 'done' }))).toBe('NOT_ELIGIBLE');
  expect([codeFor('ACME-99'), codeFor('OTHER-1'), codeFor('27')]).toEqual(['NOT_FOUND', 'NOT_FOUND', 'INVALID']);
});

test("a grant carries its closed blockers' last words, and whether their work is merged", () => {
  const { queue, identifier, first, second } = claimed();
  const dependent = queue.file({ blockedBy: [identifier] });
  first.call('checkpoint', { identifier, note: 'chose gRPC' });
  first.call('report_worktrees', { worktrees: [{ identifier, dirty: false, merged: false }] });
  expect(first.save(identifier, { status: 'done', note: 'shipped', handoff: 'PR 7' }).unblocked).toEqual([dependent]);
  const [blocker] = second.call('next_issue').grant.closedBlockers;
  expect(blocker).toMatchObject({ identifier, outcome: 'done', unmerged: true });
  expect([
    queue.dataAt(blocker.noteIn).note,
    queue.dataAt(blocker.checkpointIn).note,
    queue.dataAt(blocker.handoffIn).handoff,
  ]).toEqual(['shipped', 'chose gRPC', 'PR 7']);
});

test("a wave's claim still needs its token after a subagent has claimed it again", () => {
  const queue = new TestQueue();
  const [identifier, shared] = [queue.file(), queue.agent('parent')];
  shared.claim(identifier, { claimToken: tokenOf(shared.call('next_batch', { claim: true }).grants[0]) });
  expect(shared.refusal('save_issue', { identifier, status: 'done' }).code).toBe('CLAIM_REQUIRED');
});

test('a closing that forgot its identifier creates nothing', () => {
  const { first, token } = claimed();
  expect(
    first.refusal('save_issue', { title: 'Mine', noDependency: 'none', status: 'done', claimToken: token }).code,
  ).toBe('INVALID');
});
