import { describe, expect, test } from '@jest/globals';
import { TestQueue } from '../testing/test-queue.js';

function asked(fields = {}) {
  const queue = new TestQueue({ reviewBy: 'session' }, ['owner', 'bea']);
  const identifier = queue.file({ touches: ['src/money.ts'], ...fields });
  const asker = queue.agent('asker', 'bea');
  const claimToken = asker.claim(identifier);
  const { issue } = asker.call('ask_person', { identifier, claimToken, question: 'Cents?', options: ['Yes', 'No'] });
  const answer = (args = {}) => queue.person.call('answer_question', { identifier, answer: 'Yes', ...args }).issue;
  return { queue, identifier, asker, claimToken, issue, answer };
}

const feedbackOf = (queue, { grant }) =>
  grant.feedback.map(({ kind, position }) => {
    const { question, answer, note, body } = queue.dataAt(position);
    return [kind, question ?? answer ?? note ?? body];
  });

describe('asking', () => {
  test('ends the claim, and takes its files out of flight', () => {
    const { queue, identifier, asker, claimToken, issue } = asked();
    expect(issue).toMatchObject({ status: 'blocked', waitingFor: 'answer' });
    expect(asker.refusal('checkpoint', { identifier, claimToken, note: 'More' }).code).toBe('CLAIM_LOST');
    expect(asker.why(identifier).keptBack).toEqual([`${identifier} waits for an answer to "Cents?".`]);
    const neighbour = queue.file({ touches: ['src/money.ts'] });
    expect(asker.pull()).toBe(neighbour);
  });

  test('is told by an empty pull, until it is answered', () => {
    const { queue, asker, answer } = asked();
    expect(asker.call('next_issue')).toMatchObject({
      openQuestions: 1,
      reason: expect.stringContaining('1 question waits for an answer: tell your user to run `dibs inbox`.'),
    });
    answer();
    expect(JSON.stringify(queue.agent('stranger').call('next_issue'))).not.toMatch(/question/i);
  });

  test('needs the claim', () => {
    const queue = new TestQueue();
    const identifier = queue.file();
    const ask = () => queue.agent('other').refusal('ask_person', { identifier, question: 'May I?' }).code;
    expect(ask()).toBe('CLAIM_REQUIRED');
    queue.agent('holder').claim(identifier);
    expect(ask()).toBe('CLAIM_REQUIRED');
  });
});

describe('an answer', () => {
  test("returns the issue to the asker's lane, however late it comes, and reaches the next grant", () => {
    const { queue, identifier, answer } = asked();
    queue.pass(30 * 24 * 3600);
    expect(answer()).toMatchObject({ status: 'todo', waitingFor: null, assignee: 'bea' });
    expect(queue.agent('stranger').pull()).toBeUndefined();
    const pulled = queue.agent('next', 'bea').call('next_issue');
    expect(pulled.grant.issue.summary.identifier).toBe(identifier);
    expect(feedbackOf(queue, pulled)).toEqual([
      ['question', 'Cents?'],
      ['answer', 'Yes'],
    ]);
  });

  test('keeps a lane that was chosen meanwhile', () => {
    const { queue, identifier, answer } = asked();
    queue.person.save(identifier, { assignee: 'owner' });
    expect(answer().assignee).toBe('owner');
  });

  test("to a reviewer's question resumes the review, and the author still may not give it", () => {
    const queue = new TestQueue();
    const [identifier, author, reviewer] = [queue.file(), queue.agent('author'), queue.agent('reviewer')];
    author.save(identifier, { claimToken: author.claim(identifier), status: 'review', handoff: 'Its branch' });
    reviewer.call('ask_person', { identifier, claimToken: reviewer.claim(identifier), question: 'Is it meant?' });
    expect(queue.person.call('answer_question', { identifier, answer: 'Yes' }).issue.status).toBe('review');
    expect([author.pull(), reviewer.pull()]).toEqual([undefined, identifier]);
  });

  test('that comes after the issue was canceled is told so', () => {
    const { queue, identifier } = asked();
    queue.person.save(identifier, { status: 'canceled', note: 'Not needed' });
    expect(queue.person.refusal('answer_question', { identifier, answer: 'No' }).message).toContain('it is canceled');
  });

  test('is refused where it would answer nothing, or another question', () => {
    const { queue, identifier, asker, answer } = asked();
    const questionId = queue.log.length;
    answer({ questionId });
    expect(queue.person.refusal('answer_question', { identifier, answer: 'No' }).code).toBe('NOT_ELIGIBLE');
    asker.call('ask_person', { identifier, claimToken: asker.claim(identifier), question: 'Drop the table?' });
    expect(queue.person.refusal('answer_question', { identifier, answer: 'Yes', questionId }).code).toBe('CONFLICT');
  });
});

describe('the wait for an answer', () => {
  test.each(['todo', 'review', 'done'])('is not ended by an agent or a runner that sets %s', (status) => {
    const { queue, identifier, asker } = asked();
    for (const caller of [asker, queue.caller('bea', 'runner', 'run')])
      expect(caller.refusal('save_issue', { identifier, status }).code).toBe('NOT_ELIGIBLE');
  });

  test('outlasts a comment, an edit and another parking', () => {
    const { queue, identifier, asker } = asked();
    queue.person.call('save_comment', { identifier, body: 'Let me think' });
    queue.person.save(identifier, { title: 'Money' });
    asker.save(identifier, { status: 'blocked', note: 'Parked' });
    expect(queue.issue(identifier).waitingFor).toBe('answer');
  });

  test("ends by canceling, and by a person's change of status", () => {
    const [first, second] = [asked(), asked()];
    first.asker.save(first.identifier, { status: 'canceled', note: 'Moot' });
    expect(first.queue.project.indexes.waitingFor.answer).toBe(0);
    second.queue.person.save(second.identifier, { status: 'todo', note: 'Use cents' });
    expect(feedbackOf(second.queue, second.asker.call('next_issue'))).toEqual([
      ['question', 'Cents?'],
      ['comment', 'Use cents'],
    ]);
  });
});

test("a note that parks, and a person's comment before todo, both reach the next grant", () => {
  const queue = new TestQueue();
  const [identifier, agent] = [queue.file(), queue.agent('one')];
  agent.save(identifier, { claimToken: agent.claim(identifier), status: 'blocked', note: 'Which currency?' });
  queue.person.call('save_comment', { identifier, body: 'Euros' });
  queue.person.save(identifier, { status: 'todo' });
  expect(feedbackOf(queue, queue.agent('two').call('next_issue'))).toEqual([
    ['question', 'Which currency?'],
    ['comment', 'Euros'],
  ]);
});
