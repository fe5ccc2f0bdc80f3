import { hash } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { check, checkRun } from './checker.js';
import { eventOf } from './checks/log.js';
import { LapseWatch } from './lapse-watch.js';

const leaseMs = 3000;
const month = 30 * 86_400_000;
const iso = (ms) => new Date(ms).toISOString();
const identifier = 'F-1';
const commit = 'c0ffee';

/**
 * The first holder renews until 4 s and lapses. The second takes over at 5 s and asks a question, and the third hands
 * over. One lander lapses, and another lands the work.
 */
class SoundRun {
  calls = {};
  log = [];
  losses = [];
  pushes = [{ passedIn: 'pass', commits: [commit] }];
  deliveries;

  constructor() {
    const issue = { identifier };
    const as = (claimToken, more = {}) => ({ identifier, claimToken, ...more });
    this.call('filing', 'save_issue', 0, { title: 'filing' }, { issue });
    this.store('IssueCreated', { title: 'filing' });
    Object.assign(this.call('reading', 'get_issue', 20, issue, { issue }), { mustSee: identifier, filedBy: 'filing' });
    this.grant('first', 100);
    this.call('renewal', 'checkpoint', 1000, as('first'), { claimExpiresAt: iso(4000) });
    this.store('CheckpointRecorded', { note: 'renewal' });
    this.grant('second', 5000);
    this.call('late', 'checkpoint', 6000, as('first'), undefined).refusal = 'CLAIM_LOST';

    this.call('question', 'ask_person', 6100, as('second'), { issue });
    const questionId = this.store('QuestionAsked', { question: 'question' });
    this.call('answer', 'answer_question', 6200, { identifier, questionId }, { issue });
    this.store('QuestionAnswered', { answer: 'answer' });
    this.call('rival', 'answer_question', 6210, { identifier, questionId }, undefined).refusal = 'NOT_ELIGIBLE';
    this.grant('third', 6300).result.answers = ['answer'];
    this.call('handover', 'save_issue', 6400, as('third', { status: 'done' }), { issue });
    this.store('LandingRequested', { note: 'handover', commit });

    this.lease('stalled', 7000);
    this.lease('lander', 10_500);
    this.call('fenced', 'renew_landing', 11_000, { landingToken: 'stalled' }, undefined).refusal = 'CLAIM_LOST';
    this.call('pass', 'record_landing', 11_100, { landingToken: 'lander' }, { movedOn: [] });
    this.storeOfLander('LanderRenewed', 'pass');
    this.store('LandingTried', { commit });
    const landedAt = this.store('IssueLanded', { commit, status: 'done' });
    this.deliveries = [
      { channel: 'all', from: questionId, to: questionId, counts: { question: 1 }, identifier },
      { channel: 'all', from: landedAt, to: landedAt, counts: { done: 1 }, identifier },
    ];
  }

  call(mark, operation, sentAt, args, result) {
    return (this.calls[mark] = { mark, operation, args, sentAt, answeredAt: sentAt + 10, failures: 0, result });
  }

  grant(mark, at) {
    const issue = { identifier, revision: this.store('IssueClaimed', { agent: { resumeId: mark } }) };
    return this.call(mark, 'next_issue', at, {}, { issue, claimToken: mark, claimExpiresAt: iso(at + leaseMs) });
  }

  lease(mark, at) {
    this.storeOfLander('LanderStarted', mark);
    this.call(mark, 'start_landing', at, {}, { landingToken: mark, expiresAt: iso(at + leaseMs) });
  }

  /** Returns the position. */
  store(type, data) {
    return this.log.push({ type, data, stream: `issue-${identifier}` });
  }

  storeOfLander(type, mark) {
    this.log.push({ type, data: {}, stream: 'landing-F', actor: { session: `key:${mark}` } });
  }

  /** Puts an event of no meaning in the place of the last of that type, and returns the row that was there. */
  blank(type) {
    const index = this.log.findLastIndex((event) => event.type === type);
    const row = this.rows()[index];
    this.log[index] = { type: 'Other', data: {}, stream: 'other' };
    return row;
  }

  accept(mark) {
    Object.assign(this.calls[mark], { result: {}, refusal: undefined });
  }

  rows() {
    let previous = '';
    return this.log.map((event, index) => {
      const json = JSON.stringify(event);
      return { position: index + 1, json, hash: (previous = hash('sha256', previous + json)) };
    });
  }

  violations(rows = this.rows()) {
    const events = rows.map((row, index) => eventOf(row, rows[index - 1]?.hash ?? ''));
    const { losses, pushes, deliveries } = this;
    const evidence = { history: Object.values(this.calls), events, losses, pushes, deliveries };
    return checkRun(evidence, { leaseMs, channels: { all: ['question', 'done'] } });
  }
}

const kindsOf = (violations) => [...new Set(violations.map((line) => line.split(':')[0]))];
const moveTo = (call, sentAt) => Object.assign(call, { sentAt, answeredAt: sentAt + 10 });

test('a sound run passes', () => {
  expect(new SoundRun().violations()).toEqual([]);
});

test.each([
  [
    'double hold',
    'a grant within a renewed lease',
    ({ calls }) => (moveTo(calls.second, 3500).result.claimExpiresAt = iso(3500 + leaseMs)),
  ],
  [
    'double hold',
    'a lease that a jump of the clock ended',
    ({ calls }) => (moveTo(calls.second, 1200).result.claimExpiresAt = iso(month)),
  ],
  [
    'double hold',
    'a stale token accepted after the next grant was told',
    (run) => {
      run.accept('late');
      run.log[run.blank('CheckpointRecorded').position - 1] = {
        ...run.log[0],
        type: 'CheckpointRecorded',
        data: { note: 'late' },
      };
      delete run.calls.renewal;
    },
  ],
  [
    'double hold',
    'a stale token that only the order of the log shows',
    (run) => {
      run.accept('late');
      moveTo(run.calls.late, 1500);
      run.store('CheckpointRecorded', { note: 'late' });
    },
  ],
  [
    'two landers',
    'a lease taken while it lasts',
    ({ calls }) => (moveTo(calls.lander, 9000).result.expiresAt = iso(9000 + leaseMs)),
  ],
  [
    'two landers',
    'a landing lease that a jump of the clock ended',
    ({ calls }) => (moveTo(calls.lander, 7100).result.expiresAt = iso(month)),
  ],
  [
    'two landers',
    'a write past the fence',
    (run) => {
      run.accept('fenced');
      moveTo(run.calls.fenced, 7100);
      run.storeOfLander('LanderRenewed', 'fenced');
    },
  ],
  ['lost write', 'a checkpoint missing', (run) => run.blank('CheckpointRecorded')],
  ['lost write', "a lander's write missing", (run) => run.blank('LanderRenewed')],
  ['lost write', 'a push whose pass is missing', (run) => run.blank('LandingTried')],
  ['lost write', 'a claim missing', (run) => (run.grant('fourth', 20_000), run.log.pop())],
  ['lost write', 'an identifier given to another issue', (run) => (run.log[0].stream = 'issue-F-2')],
  ['applied twice', 'a filing repeated', (run) => run.store('IssueCreated', { title: 'filing' })],
  ['applied twice', 'a pass repeated', (run) => run.storeOfLander('LanderRenewed', 'pass')],
  [
    'two answers',
    'a repeat with another token',
    ({ calls }) => (calls.first.twinResult = { ...calls.first.result, claimToken: 'other' }),
  ],
  [
    'phantom write',
    'a refused write stored',
    ({ calls }) => Object.assign(calls.renewal, { result: undefined, refusal: 'CLAIM_LOST' }),
  ],
  [
    'stale read',
    'an issue not found by its filer',
    ({ calls }) => Object.assign(calls.reading, { result: undefined, refusal: 'NOT_FOUND' }),
  ],
  ['strange refusal', 'a key not known', ({ calls }) => (calls.late.refusal = 'UNAUTHORIZED')],
  ['strange refusal', 'an issue that has vanished', ({ calls }) => (calls.late.refusal = 'NOT_FOUND')],
  ['wrong landing', 'done with no push', (run) => run.pushes.pop()],
  ['wrong landing', 'a push that never lands', (run) => (run.blank('IssueLanded'), run.deliveries.pop())],
  ['wrong landing', 'both landed and returned', (run) => run.store('LandingReturned', { commit })],
  ['wrong landing', 'a handover that is forgotten', (run) => run.store('LandingRequested', { commit: 'other' })],
  ['wrong answer', 'an answer to another question', ({ calls }) => calls.answer.args.questionId++],
  ['wrong answer', 'two answers', (run) => (run.accept('rival'), run.store('QuestionAnswered', { answer: 'rival' }))],
  ['untold answer', 'a grant without it', ({ calls }) => delete calls.third.result.answers],
  ['unanswered question', 'one left open', (run) => (run.blank('QuestionAnswered'), delete run.calls.answer)],
  ['lost notification', 'one never taken', (run) => run.deliveries.shift()],
  ['late notification', 'two in the wrong order', (run) => run.deliveries.reverse()],
  ['false notification', 'one of no event', (run) => run.deliveries.push({ ...run.deliveries[0], from: 1, to: 1 })],
  [
    'false notification',
    'one of another issue',
    (run) => run.deliveries.push({ ...run.deliveries[0], identifier: 'F-2' }),
  ],
])('it reports "%s" for %s', (kind, _how, spoil) => {
  const run = new SoundRun();
  spoil(run);
  expect(kindsOf(run.violations())).toEqual([kind]);
});

test('a summary tells of its events only if it counts them all', () => {
  const run = new SoundRun();
  const summary = { channel: 'all', from: run.deliveries[0].from, to: run.deliveries[1].to };
  run.deliveries = [{ ...summary, counts: { question: 1, done: 1 } }];
  expect(run.violations()).toEqual([]);
  run.deliveries = [{ ...summary, counts: { question: 1 } }];
  expect(kindsOf(run.violations())).toEqual(['false notification', 'lost notification']);
});

test('a notification may come twice, and a lease may lapse after the clock has gone back', () => {
  const run = new SoundRun();
  run.deliveries.push(run.deliveries[0]);
  run.calls.second.result.claimExpiresAt = iso(-month);
  expect(run.violations()).toEqual([]);
});

test('it reports a hash that does not follow, and a gap', () => {
  const run = new SoundRun();
  run.store('Other', {});
  const [rows, last] = [run.rows().slice(0, -1), run.rows().at(-1)];
  expect(kindsOf(run.violations([...rows, { ...last, hash: 'other' }]))).toEqual(['broken chain']);
  expect(kindsOf(run.violations([...rows, { ...last, position: last.position + 1 }]))).toEqual(['broken chain']);
});

test("where the clock does not jump, the log's own time decides whether a lease had lapsed", () => {
  const { calls, log } = new SoundRun();
  expect(check(Object.values(calls), log, leaseMs)).toEqual([]);
  calls.second.result.claimExpiresAt = iso(3999 + leaseMs);
  expect(kindsOf(check(Object.values(calls), log, leaseMs))).toEqual(['double hold']);
});

describe('after the database has lost commits', () => {
  test.each([
    ['between its last flush and the crash', { durableUpTo: 2, head: 2 }, []],
    ['that was durable', { durableUpTo: 3, head: 2 }, ['lost write']],
    ['that outlived the crash', { durableUpTo: 2, head: 3 }, ['lost write']],
  ])('a missing write at a position %s gives %j: %j', (_where, loss, kinds) => {
    const run = new SoundRun();
    run.losses.push({ ...loss, rows: [run.blank('CheckpointRecorded')] });
    expect(kindsOf(run.violations())).toEqual(kinds);
  });

  test('no other write is excused', () => {
    const run = new SoundRun();
    run.losses.push({ durableUpTo: 0, head: 0, rows: [run.blank('CheckpointRecorded')] });
    run.blank('LanderRenewed');
    expect(run.violations()).toEqual([expect.stringMatching(/^lost write: record_landing pass/)]);
  });

  test('the token of a lost claim must not work', () => {
    const run = new SoundRun();
    run.losses.push({ durableUpTo: 0, head: 0, rows: [run.blank('IssueClaimed')] });
    expect(run.violations()).toEqual([expect.stringMatching(/^double hold: .* token of third, but second/)]);
  });

  test('a notification of a lost event does not stand for the event that took its position', () => {
    const run = new SoundRun();
    const [{ from }] = run.deliveries;
    run.losses.push({ durableUpTo: 0, head: 0, rows: [{ position: from, json: '{"data":{}}' }] });
    run.deliveries[0].identifier = 'F-2';
    expect(kindsOf(run.violations())).toEqual(['lost notification']);
  });
});

test('only an issue that was left and is granted again shows that leases lapse', () => {
  const watch = new LapseWatch();
  const jumpedAt = performance.now();
  watch.abandoned('F-1');
  watch.granted('F-2');
  expect(watch.latestAt).toBeLessThan(jumpedAt);
  watch.granted('F-1');
  expect(watch.latestAt).toBeGreaterThanOrEqual(jumpedAt);
});
