import { expect, test } from '@jest/globals';
import { limits } from '#contract/limits';
import { TestQueue } from '../testing/test-queue.js';

const cancel = { status: 'canceled', note: 'Plans changed' };

function withEpic() {
  const queue = new TestQueue();
  const epic = queue.file();
  const under = (parent, fields) => queue.file({ parent, ...fields });
  return { queue, epic, under, statuses: (...identifiers) => identifiers.map((one) => queue.issue(one).status) };
}

test('canceling a parent leaves what is open under it, and warns of that', () => {
  const { queue, epic, under, statuses } = withEpic();
  const [open, done] = [under(epic), under(epic, { status: 'done' })];
  const below = under(done);
  expect(queue.person.save(epic, cancel).warnings).toEqual([expect.stringMatching(`${open}, ${below}.*cascade`)]);
  expect(statuses(epic, open, below)).toEqual(['canceled', 'todo', 'todo']);
  expect(queue.person.save(open, cancel).warnings).toBeUndefined();

  const again = queue.agent('a').save(epic, { status: 'canceled', cascade: true });
  expect([again.canceled, again.warnings]).toEqual([[below], undefined]);
  expect(statuses(done, below)).toEqual(['done', 'canceled']);
});

test('a cascade spares and names work that is claimed or awaits landing, even with force', () => {
  const { queue, epic, under, statuses } = withEpic();
  const [claimed, landing, lapsed] = [under(epic), under(epic), under(epic)];
  const parked = under(epic, { status: 'blocked', note: 'Later' });
  const sibling = under(parked, { blockedBy: [lapsed] });
  const outsider = queue.file({ blockedBy: [sibling] });

  const runner = queue.caller('owner', 'runner', 'run');
  const job = { identifier: landing, claimToken: runner.claim(landing) };
  runner.call('start_job', { ...job, worker: 'script' });
  runner.call('park_job', { ...job, reason: 'awaiting-landing', note: 'Passed', commit: 'abc1234' });
  queue.agent('gone').claim(lapsed);
  queue.project.advanceTo(queue.project.now + 1801_000);
  queue.agent('busy').claim(claimed);

  expect(queue.person.save(epic, { ...cancel, cascade: true, force: true })).toMatchObject({
    canceled: [lapsed, parked, sibling],
    kept: [claimed, landing],
    unblocked: [outsider],
    warnings: [expect.stringMatching(`claimed: ${claimed}`), expect.stringMatching(`landing: ${landing}`)],
  });
  expect(statuses(claimed, landing, lapsed, sibling)).toEqual(['doing', 'blocked', 'canceled', 'canceled']);
  expect(queue.log.at(-1).data.note).toBe(`Canceled with ${epic}: "Plans changed"`);
});

test('one call cancels 1,000 issues, and says how to go on', () => {
  const { queue, epic, under } = withEpic();
  for (let count = 0; count < 1002; count++) under(epic);
  const { canceled, warnings } = queue.person.save(epic, { ...cancel, cascade: true });
  expect([canceled.length, warnings]).toEqual([1000, [expect.stringContaining('the other 2,')]]);
  expect(queue.person.save(epic, { ...cancel, cascade: true }).canceled).toHaveLength(2);
});

test('cascade with another status is refused', () => {
  const { queue, epic } = withEpic();
  expect(queue.person.refusal('save_issue', { identifier: epic, status: 'done', cascade: true }).code).toBe('INVALID');
});

test('a cascade ends the wait for an answer, and a late answer revives nothing', () => {
  const { queue, epic, under } = withEpic();
  const identifier = under(epic);
  const asker = queue.agent('asker');
  asker.call('ask_person', { identifier, claimToken: asker.claim(identifier), question: 'Which currency?' });
  expect(queue.agent('a').save(epic, { ...cancel, cascade: true }).canceled).toEqual([identifier]);
  expect(queue.person.refusal('answer_question', { identifier, answer: 'Euros' })).toBeDefined();
  expect(queue.issue(identifier)).toMatchObject({ status: 'canceled', waitingFor: null });
});

test('a cascade reaches the deepest level, and a warning names only the first of many', () => {
  const { queue, epic, under } = withEpic();
  let deepest = epic;
  for (let level = 0; level < limits.parentLevels; level++) deepest = under(deepest);
  expect(queue.person.save(epic, cancel).warnings).toEqual([expect.stringContaining('ACME-21 and 44 more.')]);
  expect(queue.person.save(epic, { ...cancel, cascade: true }).canceled.at(-1)).toBe(deepest);
});
