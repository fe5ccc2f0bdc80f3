import { expect, test } from '@jest/globals';
import { jsonBytes } from '#contract/bytes';
import { limits } from '#contract/limits';
import { LandingQueue } from '../testing/landing-queue.js';

const [commit, other] = ['aaaaaaa', 'bbbbbbb'];

function working(settings = {}, fields = {}) {
  const queue = new LandingQueue(settings);
  const identifier = queue.file(fields);
  const held = { identifier, claimToken: queue.author.claim(identifier) };
  const refusal = (args) => queue.author.refusal('save_issue', { ...held, ...args })?.code;
  return { queue, identifier, held, refusal };
}

test('finished work awaits landing, and keeps its dependents and its files until it is in the base', () => {
  const queue = new LandingQueue();
  const work = queue.handOver(commit, { touches: ['a.ts'] });
  const [dependent, sharer] = [queue.file({ blockedBy: [work.identifier] }), queue.file({ touches: ['a.ts'] })];
  expect(queue.issue(work.identifier)).toMatchObject({ status: 'blocked', waitingFor: 'landing' });
  expect(queue.author.call('next_issue').reason).toMatch(/land/);
  expect(queue.author.why(work.identifier).keptBack.join(' ')).toMatch(/No lander is at work/);

  queue.lander.call('confirm_landing', { issues: [work] });
  expect(queue.issue(work.identifier)).toMatchObject({ status: 'done', waitingFor: null });
  expect(queue.author.offers()).toEqual([dependent, sharer]);
});

test.each(['done', 'review'])("%s without a commit's hash is refused, and the claim is kept", (status) => {
  const { refusal } = working();
  expect([refusal({ status }), refusal({ status, commit: 'main' })]).toEqual(['COMMIT_REQUIRED', 'COMMIT_REQUIRED']);
  expect(refusal({ status, commit })).toBeUndefined();
});

test('with manual delivery, done is done', () => {
  const { queue, identifier, refusal } = working({ delivery: 'manual' });
  expect(refusal({ status: 'done' })).toBeUndefined();
  expect([queue.issue(identifier).status, queue.waiting()]).toEqual(['done', []]);
});

test('noChange skips the landing, unless the branch is known to have changes', () => {
  const { queue, identifier, refusal } = working();
  const report = (changedFiles) =>
    queue.author.call('report_worktrees', { worktrees: [{ identifier, dirty: false, changedFiles }] });
  report(['a.ts']);
  expect(refusal({ status: 'done', noChange: true })).toBe('COMMIT_REQUIRED');
  report([]);
  expect(refusal({ status: 'done', noChange: true })).toBeUndefined();
  expect(queue.log.at(-1)).toMatchObject({ type: 'IssueClosed', data: { status: 'done', skipped: 'no-change' } });
});

test('neither noChange nor force skips a review', () => {
  const { queue, identifier, refusal } = working({ requireReview: true });
  expect(refusal({ status: 'done', noChange: true })).toBe('REVIEW_REQUIRED');
  expect(queue.person.refusal('save_issue', { identifier, status: 'done', force: true }).code).toBe('REVIEW_REQUIRED');
});

test("a person closes a person's work as it is, and an agent's only by force, as unmerged", () => {
  const queue = new LandingQueue();
  const [persons, agents] = [queue.file({ work: false }), queue.file()];
  expect(queue.person.save(persons, { status: 'done' }).issue.summary.status).toBe('done');
  expect(queue.person.refusal('save_issue', { identifier: agents, status: 'done' }).code).toBe('COMMIT_REQUIRED');
  queue.person.save(agents, { status: 'done', force: true });
  expect(queue.log.at(-1).data).toMatchObject({ status: 'done', skipped: 'forced' });
});

test("an accepted review lands the author's commit, whatever the reviewer names", () => {
  const queue = new LandingQueue({ requireReview: true, requireVerify: true });
  const { identifier } = queue.finish(queue.file(), commit, 'review');
  const reviewer = queue.agent('reviewer');
  reviewer.save(identifier, { claimToken: reviewer.claim(identifier), status: 'done', commit: other });
  expect(queue.waiting()).toMatchObject([{ identifier, commit, authors: ['owner'] }]);
});

test('an agent cannot end the wait for a landing, or call it landed', () => {
  const queue = new LandingQueue();
  const work = queue.handOver(commit);
  const refusal = (args) => queue.author.refusal('save_issue', { identifier: work.identifier, ...args });
  expect([refusal({ status: 'todo' }), refusal({ status: 'done', commit })]).not.toContain(undefined);
  expect(queue.author.refusal('confirm_landing', { issues: [work] }).code).toBe('FORBIDDEN');
  refusal({ status: 'blocked', note: 'Parked' });
  expect(queue.waiting()).toMatchObject([work]);
});

test('work that awaits landing is not closed unmerged by a runner, or by the word that another commit has landed', () => {
  const queue = new LandingQueue();
  const done = { identifier: queue.handOver(commit).identifier, status: 'done' };
  expect(queue.lander.refusal('save_issue', done)?.code).toBe('NOT_ELIGIBLE');
  for (const caller of [queue.lander, queue.person])
    expect(caller.refusal('save_issue', { ...done, commit: other })?.code).toBe('NOT_ELIGIBLE');
  queue.lander.call('save_issue', { ...done, commit });
  expect(queue.log.at(-1)).toMatchObject({ type: 'IssueLanded', data: { commit } });
});

test('a whole batch of long refusals fits in a result', () => {
  const queue = new LandingQueue({ sessionClaimCap: 25 });
  const issues = Array.from({ length: 25 }, () => {
    const identifier = queue.file();
    const claimToken = queue.author.claim(identifier);
    const changedFiles = [1, 2, 3, 4, 5].map((file) => `${identifier}/${'語'.repeat(80)}${file}.ts`);
    queue.author.call('report_worktrees', { worktrees: [{ identifier, dirty: false, changedFiles }] });
    return { identifier, claimToken, noChange: true };
  });
  const result = queue.author.call('finish_batch', { issues });
  expect(jsonBytes(result)).toBeLessThan(limits.resultBytes);
  expect(result.issues[24].error.message).toMatch(/^The branch of ACME-25 changes .*call again without noChange/);
});

test('one refusal in a batch does not stop the others', () => {
  const queue = new LandingQueue();
  const held = [1, 2, 3].map(() => queue.file()).map((id) => ({ identifier: id, claimToken: queue.author.claim(id) }));
  const issues = [{ ...held[0], commit }, held[1], { ...held[2], noChange: true }];
  expect(queue.author.call('finish_batch', { issues }).issues).toMatchObject([
    { status: 'blocked', waitingFor: 'landing' },
    { identifier: 'ACME-2', error: { code: 'COMMIT_REQUIRED' } },
    { status: 'done' },
  ]);
  expect(queue.issue('ACME-2').status).toBe('doing');
});
