import { expect, test } from '@jest/globals';
import { reasonFor } from '#contract/empty-pull';
import { LandingQueue } from '../testing/landing-queue.js';

const [commit, other, mergeCommit] = ['aaaaaaa', 'bbbbbbb', 'ccccccc'];
const pass = { outcome: 'passed', mergeCommit, exitCode: 0 };

test('the queue is in dispatch order, so what an urgent issue waits on comes first', () => {
  const queue = new LandingQueue();
  const [first, second] = [queue.handOver(commit), queue.handOver(other)];
  queue.file({ priority: 'urgent', blockedBy: [second.identifier] });
  expect(queue.waiting()).toMatchObject([second, first]);
});

test('one lander works at a time, and one that was replaced can record nothing', () => {
  const queue = new LandingQueue();
  const issues = [queue.handOver(commit)];
  const [landingToken, next] = [queue.startLanding(), queue.caller('owner', 'runner', 'next')];
  expect(next.call('start_landing')).toMatchObject({ tokenAt: null, lander: { member: 'owner' } });
  expect(queue.author.refusal('start_landing').code).toBe('FORBIDDEN');

  queue.pass(90);
  expect(next.call('start_landing').tokenAt).not.toBeNull();
  expect(queue.lander.refusal('record_landing', { landingToken, issues, ...pass }).code).toBe('CLAIM_LOST');
  expect(queue.lander.refusal('end_landing', { landingToken }).code).toBe('CLAIM_LOST');
});

test("a dead lander's token takes over at once, and shows the merge that it may have pushed", () => {
  const queue = new LandingQueue();
  const issues = [queue.handOver(commit)];
  const landingToken = queue.startLanding();
  queue.lander.call('record_landing', { landingToken, issues, ...pass });
  expect(queue.lander.call('start_landing', { landingToken }).tokenAt).not.toBeNull();
  expect(queue.lander.refusal('renew_landing', { landingToken }).code).toBe('CLAIM_LOST');
  expect(queue.waiting()).toMatchObject([{ passedMerge: mergeCommit }]);
});

test('a landing is verified only at the merge that passed, and closes its issue once', () => {
  const queue = new LandingQueue();
  const issues = [queue.handOver(commit), queue.handOver(other)];
  queue.lander.call('record_landing', { landingToken: queue.startLanding(), issues, ...pass });
  queue.lander.call('confirm_landing', { issues: [issues[0]], mergeCommit });
  queue.person.call('confirm_landing', { issues: [issues[1]] });
  expect(queue.log.slice(-2).map(({ data }) => data.verified)).toEqual([true, false]);
  expect(queue.lander.call('confirm_landing', { issues, mergeCommit }).landed).toEqual([]);
  expect(queue.log.at(-1).type).toBe('IssueLanded');
});

test.each(['canceled', 'todo'])('an issue set to %s under test voids the pass of its whole batch', (status) => {
  const queue = new LandingQueue();
  const issues = [queue.handOver(commit), queue.handOver(other)];
  const landingToken = queue.startLanding();
  queue.person.save('ACME-2', { status, note: 'Not like this' });
  expect(queue.lander.call('record_landing', { landingToken, issues, ...pass }).movedOn).toEqual(['ACME-2']);
  expect(queue.waiting()).toMatchObject([{ identifier: 'ACME-1', passedMerge: null }]);
});

test('an issue canceled as the base advances stays canceled, and says where its commit went', () => {
  const queue = new LandingQueue();
  const issues = [queue.handOver(commit)];
  queue.person.save('ACME-1', { status: 'canceled', note: 'Too late' });
  expect(queue.lander.call('confirm_landing', { issues, mergeCommit })).toEqual({ landed: [], movedOn: ['ACME-1'] });
  expect(queue.issue('ACME-1').status).toBe('canceled');
  expect(queue.log.at(-1).data.body).toContain(mergeCommit);
});

test('with requireVerify nothing passes without tests', () => {
  const queue = new LandingQueue({ requireVerify: true });
  const batch = { issues: [queue.handOver(commit)], landingToken: queue.startLanding() };
  const refusal = (args) => queue.lander.refusal('record_landing', { ...batch, ...pass, ...args })?.code;
  expect([refusal({ exitCode: undefined }), refusal({ exitCode: 1 })]).toEqual(['VERIFY_REQUIRED', 'INVALID']);
  expect(refusal({})).toBeUndefined();
});

test('a wait blames nobody, and is recorded once however long it lasts', () => {
  const queue = new LandingQueue();
  const batch = { issues: [queue.handOver(commit)], landingToken: queue.startLanding() };
  const wait = { ...batch, outcome: 'waiting', reason: 'base-failing', message: 'Mend main.' };
  for (let tries = 0; tries < 5; tries++) queue.lander.call('record_landing', wait);
  expect(queue.log.filter(({ type }) => type === 'LandingTried')).toHaveLength(1);
  expect(queue.waiting()).toMatchObject([{ returns: 0, lastAttempt: { reason: 'base-failing' } }]);
  expect(queue.author.why('ACME-1').keptBack.join(' ')).toContain('Mend main.');
});

test("work goes back to its author's lane with the evidence, and the fourth return parks it", () => {
  const queue = new LandingQueue({}, ['owner', 'second']);
  const [identifier, landingToken] = [queue.file(), queue.startLanding()];
  const outcomes = [1, 2, 3, 4].map((round) => {
    const work = queue.finish(identifier, `${commit}${round}`);
    const evidence = { reason: 'merge-conflict', note: `a.ts, round ${round}` };
    const { outcome } = queue.lander.call('return_landing', { landingToken, ...work, ...evidence });
    expect(queue.agent('other', 'second').offers()).toEqual([]);
    return outcome;
  });
  expect(outcomes).toEqual(['returned', 'returned', 'returned', 'parked']);
  expect(queue.issue(identifier)).toMatchObject({ waitingFor: 'person', assignee: 'owner' });
  const { feedback } = queue.project.node(identifier).issue;
  expect(feedback.flat().map(({ kind, position }) => [kind, queue.dataAt(position).note])).toEqual(
    [1, 2, 3, 4].map((round) => ['landing', `a.ts, round ${round}`]),
  );

  queue.person.save(identifier, { status: 'todo' });
  queue.finish(identifier, other);
  expect(queue.waiting()).toMatchObject([{ returns: 0 }]);
});

test('approval is of one commit, and a return voids it and the acceptance', () => {
  const queue = new LandingQueue({ mergeApproval: 'person' });
  const work = queue.finish(queue.file(), commit, 'review');
  const { identifier } = work;
  const landingToken = queue.startLanding();
  const tryToPass = () => queue.lander.call('record_landing', { landingToken, issues: [work], ...pass }).movedOn;
  queue.person.save(identifier, { status: 'done' });
  expect(tryToPass()).toEqual([identifier]);
  expect(queue.person.refusal('approve', { identifier, commit: other }).code).toBe('CONFLICT');
  queue.person.call('approve', work);
  expect(tryToPass()).toEqual([]);

  queue.lander.call('return_landing', { landingToken, ...work, reason: 'landing-failed', note: '1 test failed' });
  const held = { identifier, claimToken: queue.author.claim(identifier), commit };
  expect(queue.author.refusal('save_issue', { ...held, status: 'done' }).code).toBe('REVIEW_REQUIRED');
  queue.author.call('save_issue', { ...held, status: 'review' });
  queue.person.save(identifier, { status: 'done' });
  expect(queue.waiting()).toMatchObject([{ needsApproval: true, passedMerge: null }]);
});

test('a wait that only a person can end is in the inbox, and so is an outage that goes on', () => {
  const queue = new LandingQueue();
  const [refused, away] = [queue.handOver(commit), queue.handOver(other)];
  const landingToken = queue.startLanding();
  const wait = (work, reason) =>
    queue.lander.call('record_landing', { landingToken, issues: [work], outcome: 'waiting', reason, message: 'Why.' });
  const stuck = () => queue.person.call('inbox', {}).stuck.map(({ identifier, reason }) => `${identifier} ${reason}`);
  const advice = () => reasonFor(queue.author.call('next_issue'), 'person');
  wait(refused, 'base-protected');
  wait(away, 'remote-away');
  queue.lander.call('record_landing', { landingToken, issues: [refused], ...pass });
  expect(stuck()).toEqual(['ACME-1 base-protected']);
  expect(advice()).toMatch(/1 of them stuck.*try again later/);

  queue.pass(600);
  expect(stuck()).toEqual(['ACME-1 base-protected', 'ACME-2 remote-away']);
  expect(advice()).toMatch(/2 of them stuck.*`dibs inbox`/);
  queue.person.save(refused.identifier, { status: 'todo' });
  queue.finish(refused.identifier, commit);
  expect(stuck()).toEqual(['ACME-2 remote-away']);
});

test('work that no lander comes for reaches the inbox after ten minutes', () => {
  const queue = new LandingQueue();
  queue.handOver(commit);
  const stuck = () => queue.person.call('inbox', {}).stuck.map(({ reason }) => reason);
  expect(stuck()).toEqual([]);
  queue.pass(600);
  expect(stuck()).toEqual(['no-lander']);
  queue.startLanding();
  expect(stuck()).toEqual([]);
});
