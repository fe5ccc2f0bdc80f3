import { expect, test } from '@jest/globals';
import { breachInProject } from '../audit/invariants.js';
import { Project } from '../project/project.js';
import { NaiveModel } from '../testing/naive-model.js';
import { TestQueue } from '../testing/test-queue.js';
import { jobSummaryOf } from './describe.js';
import { interruptingNoteOf, jobOf } from './events.js';
import { maskedTail, maskSecrets } from '../model/masking.js';

function running(settings = {}, members = ['owner']) {
  const queue = new TestQueue(settings, members);
  const identifier = queue.file({ touches: ['src/a.ts'] });
  const runner = queue.caller('owner', 'runner', 'job');
  const call = (operation, args) => runner.call(operation, { identifier, ...args });
  const start = () => [runner.claim(identifier), call('start_job', { worker: 'script' })][0];
  const verify = (commit, exitCode = 0) =>
    call('record_gate', { gate: 'verify', outcome: exitCode === 0 ? 'passed' : 'failed', commit, exitCode });
  const deliver = (commit) => call('park_job', { reason: 'awaiting-landing', commit, note: 'Ready' });
  const job = () => jobSummaryOf(queue.project.node(identifier).issue);
  return { queue, identifier, runner, call, start, verify, deliver, job, claimToken: start() };
}

function expectLawful({ log, members }) {
  const [model, project] = [new NaiveModel(() => members), new Project('ACME')];
  for (const event of log) {
    model.fold(event);
    expect(breachInProject(project, event)).toBeUndefined();
    project.replay(event);
  }
}

test('with requireVerify, only the commit that a runner last saw pass is finished', () => {
  const { queue, identifier, runner, verify, claimToken } = running({ requireVerify: true });
  const refusal = (fields) => runner.refusal('save_issue', { identifier, status: 'done', ...fields })?.code;
  expect(refusal({ commit: 'aaa' })).toBe('VERIFY_REQUIRED');
  expect(refusal({ status: 'review', handoff: 'branch', commit: 'aaa' })).toBe('VERIFY_REQUIRED');
  expect(queue.person.refusal('save_issue', { identifier, status: 'done', force: true }).code).toBe('VERIFY_REQUIRED');

  const forged = { identifier, claimToken, gate: 'verify', outcome: 'passed', commit: 'aaa', exitCode: 0 };
  for (const caller of [queue.agent('worker'), queue.person])
    expect(caller.refusal('record_gate', forged).code).toBe('FORBIDDEN');
  expect(queue.caller('owner', 'runner', 'other').refusal('record_gate', { ...forged, claimToken: null }).code).toBe(
    'CLAIM_REQUIRED',
  );

  verify('aaa');
  expect([refusal({}), refusal({ commit: 'bbb' })]).toEqual(['VERIFY_REQUIRED', 'VERIFY_REQUIRED']);
  verify('aaa', 1);
  expect(refusal({ commit: 'aaa' })).toBe('VERIFY_REQUIRED');
  verify('bbb');
  expect(refusal({ commit: 'bbb' })).toBeUndefined();
  expectLawful(queue);
});

test("an agent cannot escape requireVerify by calling its issue a person's, but a person closes such work", () => {
  const queue = new TestQueue({ requireVerify: true });
  const [agent, identifier] = [queue.agent('one'), queue.file()];
  agent.claim(identifier);
  expect(agent.refusal('save_issue', { identifier, work: false, status: 'done' }).code).toBe('VERIFY_REQUIRED');
  expect(queue.person.save(queue.file({ work: false }), { status: 'done' }).issue.summary.status).toBe('done');
});

test('an issue that awaits landing keeps its files and dependents until it is closed', () => {
  const { queue, identifier, runner, deliver } = running();
  const waiting = [queue.file({ touches: ['src'] }), queue.file({ blockedBy: [identifier] })];
  const agent = queue.agent('one');
  expect(deliver('aaa').job).toMatchObject({ state: 'awaiting-landing', commit: 'aaa' });
  expect(agent.counts()).toMatchObject({ parked: 1, overlapping: 1, blocked: 1, ready: 0 });
  expect(agent.refusal('save_issue', { identifier, status: 'done' }).code).toBe('CLAIM_REQUIRED');
  runner.save(identifier, { status: 'done' });
  expect(agent.offers()).toEqual(waiting);
});

test("a landing is ended by a person's change of status, and by no agent's", () => {
  const { queue, identifier, deliver } = running();
  const agent = queue.agent('one');
  const waits = () => [queue.issue(identifier).waitingFor, { ...queue.project.indexes.waitingFor }];
  deliver('aaa');
  queue.file({ status: 'blocked', note: 'Later' });
  for (const caller of [agent, queue.person]) caller.save(identifier, { status: 'blocked', note: 'Still waiting' });
  expect(agent.refusal('save_issue', { identifier, status: 'todo' }).code).toBe('NOT_ELIGIBLE');
  expect(waits()).toEqual(['landing', { landing: 1, answer: 0, approval: 0, person: 1 }]);
  expect(agent.why(identifier).keptBack).toContain(`${identifier} is finished, and waits for its commit to land.`);

  queue.person.save(identifier, { status: 'blocked', note: 'Do not land this', force: true });
  expect(waits()).toMatchObject(['person', { landing: 0, person: 2 }]);
  agent.save(identifier, { status: 'todo' });
  expect(waits()).toMatchObject([null, { landing: 0, person: 1 }]);
  expectLawful(queue);
});

test("a member's acceptance leaves it awaiting landing, and does not cover a later fix", () => {
  const { queue, identifier, runner, call, start, verify, job } = running({ requireVerify: true }, ['owner', 'second']);
  const submitAndAccept = (commit) => {
    verify(commit);
    runner.save(identifier, { status: 'review', handoff: 'branch', commit });
    queue.caller('second', 'person', 'terminal').save(identifier, { status: 'done' });
    expect(job()).toMatchObject({ state: 'awaiting-landing', commit });
  };
  submitAndAccept('aaa');
  call('return_job', { commit: 'aaa', reason: 'merge-conflict', note: 'In src/a.ts' });
  start();
  verify('bbb');
  const unreviewed = { identifier, reason: 'awaiting-landing', commit: 'bbb', note: 'Ready' };
  expect(runner.refusal('park_job', unreviewed).code).toBe('REVIEW_REQUIRED');
  submitAndAccept('bbb');
  expect(runner.save(identifier, { status: 'done' }).issue.summary.status).toBe('done');
  expectLawful(queue);
});

test('a landing that fails goes back three times, and is then held', () => {
  const { call, start, deliver, job } = running();
  const states = [1, 2, 3, 4].map((round) => {
    if (round > 1) start();
    deliver(`c${round}`);
    return call('return_job', { commit: `c${round}`, reason: 'landing-failed', note: 'Red' }).job.state;
  });
  expect(states).toEqual(['queued', 'queued', 'queued', 'held']);
  expect(job().holdReason).toBe('landing-failed');
});

test('a stop outlives a lapse and ends with the hold; a note waits until a round has had it', () => {
  const { queue, identifier, call, start, job } = running({ leaseSeconds: 10 });
  queue.person.call('stop_job', { identifier });
  queue.pass(11);
  start();
  expect(job().stopRequested).toBe(true);
  call('park_job', { reason: 'stopped', note: 'By a person' });
  expect(queue.person.refusal('stop_job', { identifier }).code).toBe('NOT_ELIGIBLE');
  queue.person.call('steer_job', { identifier, note: 'Use the cache', resume: true });
  start();
  expect(job()).toMatchObject({ state: 'running', stopRequested: false, holdReason: null });

  const notes = () => jobOf(queue.project.node(identifier).issue).notes;
  const [first] = notes();
  queue.person.call('steer_job', { identifier, note: 'And add a test' });
  call('record_gate', { gate: 'work', outcome: 'passed', notesUpTo: first });
  expect(notes().map((position) => queue.dataAt(position).note)).toEqual(['And add a test']);
});

test('secrets are masked, also where the cut would go through one', () => {
  const key = `dibs_${'k'.repeat(43)}`;
  expect(maskSecrets(`${key} claim_${'t'.repeat(24)} postgres://me:pw@db own-secret claim_issue`, ['own-secret'])).toBe(
    '[masked] [masked] postgres://me:[masked]@db [masked] claim_issue',
  );
  expect(maskedTail(`start ${key} end`, 12)).toBe('[masked] end');
});

test('a job keeps its base until a runner names another', () => {
  const { call, job } = running();
  expect(job().base).toBeNull();
  call('start_job', { worker: 'script', base: 'release' });
  call('start_job', { worker: 'script' });
  expect(job().base).toBe('release');
  call('start_job', { worker: 'script', base: 'main' });
  expect(job().base).toBe('main');
});

test('a note interrupts only where it says so, and only until a round has had it', () => {
  const { queue, identifier, call } = running();
  const interrupting = () => interruptingNoteOf(jobOf(queue.project.node(identifier).issue));
  queue.person.call('steer_job', { identifier, note: 'Later' });
  expect(interrupting()).toBeNull();
  queue.person.call('steer_job', { identifier, note: 'Now', interrupt: true });
  const notesUpTo = queue.log.length;
  expect(interrupting()).toBe(notesUpTo);
  call('record_gate', { gate: 'work', outcome: 'passed', notesUpTo });
  expect(interrupting()).toBeNull();
});

test('only a runner records usage, and it may after its claim has ended', () => {
  const { queue, identifier, call } = running();
  const used = { identifier, step: 'work', round: 1, runtime: 'claude', tokens: 220 };
  for (const caller of [queue.agent('worker'), queue.person])
    expect(caller.refusal('record_usage', used).code).toBe('FORBIDDEN');
  queue.person.save(identifier, { status: 'canceled', note: 'Not needed', force: true });
  call('record_usage', used);
  expect(queue.log.at(-1)).toMatchObject({ v: 2, type: 'UsageRecorded', data: { tokens: 220 } });
  expectLawful(queue);
});
