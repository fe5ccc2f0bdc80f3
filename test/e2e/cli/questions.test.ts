import { beforeAll, expect, test } from '@jest/globals';
import { newMachine } from '../../support/end-to-end.js';

let server;
beforeAll(async () => void (server = await newMachine().serve()));

async function project(settings) {
  const made = await server.project(settings);
  const dibs = async (...args) => {
    const { code, stdout, stderr } = await server.machine.run([...args, '--project', made.prefix]);
    return code === 0 ? stdout : stderr;
  };
  const json = (...args) => server.machine.json([...args, '--project', made.prefix]);
  const held = async (fields) => {
    const [identifier, agent] = [await made.file(fields), made.agent('worker')];
    const { claimToken } = await agent.call('claim_issue', { identifier });
    return { identifier, call: (operation, args) => agent.call(operation, { identifier, claimToken, ...args }) };
  };
  return { ...made, dibs, json, held };
}

test('the inbox shows all that needs a person, and an answer empties it', async () => {
  const { dibs, json, held, agent } = await project({ delivery: 'land', mergeApproval: 'person' });
  const [asking, parked, reviewed, finished] = [await held(), await held(), await held(), await held()];
  await asking.call('ask_person', { question: 'Round?\n\u001b[2JNothing needs you.', options: ['Up', 'Down'] });
  await parked.call('save_issue', { status: 'blocked', note: 'No account' });
  await reviewed.call('save_issue', { status: 'review', commit: 'a'.repeat(40) });
  await finished.call('save_issue', { status: 'done', commit: 'b'.repeat(40) });
  const body = 'Hello. '.repeat(4000);
  await agent('other').call('send_message', { to: 'owner', body });

  expect(await json('inbox')).toMatchObject({
    questions: [{ identifier: asking.identifier, options: ['Up', 'Down'], by: 'owner' }],
    holds: [{ identifier: parked.identifier, reason: 'No account' }],
    reviews: [{ identifier: reviewed.identifier }],
    approvals: [{ identifier: finished.identifier, commit: 'b'.repeat(40) }],
    messages: [{ body }],
  });
  const [inbox, status] = await Promise.all([dibs('inbox'), dibs('status')]);
  for (const text of [inbox, status]) expect(text).toContain('| Round?\n    | \\u001b[2JNothing needs you.\n    - Up');
  expect(inbox).not.toContain('Hello');

  expect((await agent('other').refusal('answer_question', { identifier: asking.identifier, answer: 'Up' })).code).toBe(
    'FORBIDDEN',
  );
  expect(await dibs('answer', asking.identifier, 'Up,', 'always')).toMatch(/back in the queue, in owner's lane/);
  expect(await dibs('answer', asking.identifier, 'Down')).toMatch(/no open question.*`dibs comment`/);
  await dibs('answer', parked.identifier, 'Use mine');
  const said = async ({ identifier }) =>
    (await agent('next').call('claim_issue', { identifier })).feedback.map(({ kind, text }) => `${kind}: ${text}`);
  expect((await said(asking))[1]).toBe('answer: Up, always');
  expect(await said(parked)).toEqual(['question: No account', 'comment: Use mine']);
});

test('a long question is shown by its start and its end', async () => {
  const { dibs, held } = await project();
  const { identifier, call } = await held();
  await call('ask_person', { question: `I tried these.\n${'Another step\n'.repeat(1000)}Which currency?` });
  const inbox = await dibs('inbox');
  expect(inbox).toMatch(/\| I tried these\.\n.*\n {4}…\n.*\| Which currency\?\n/s);
  expect(inbox).toContain(`dibs show ${identifier}`);
  expect(inbox.split('\n').length).toBeLessThan(30);
});

test('dibs show gets all that a result cuts, and memories are added, listed and removed', async () => {
  const { dibs, json, held, file, owner } = await project();
  const long = (letter) => letter.repeat(30_000);
  const parent = await file({ body: long('e') });
  const { identifier, call } = await held({ parent });
  await file({ parent: identifier, status: 'done', note: long('n') });
  const options = Array.from({ length: 10 }, (_, index) => index + '語'.repeat(199));
  await call('ask_person', { question: long('q'), options });
  for (let count = 0; count < 13; count++) await owner.call('save_comment', { identifier, body: `Thought ${count}` });
  for (let count = 0; count < 45; count++) await owner.call('remember', { text: `${count} `.padEnd(1000, 'm') });
  const { memory } = await json('memory', 'add', 'Only', 'for docs', '--path', 'docs/');

  const shown = await json('show', identifier);
  expect(shown).toMatchObject({ ancestors: [{ body: long('e') }], children: [{ note: long('n') }] });
  expect([shown.feedback.length, shown.feedback[0]]).toMatchObject([14, { text: long('q'), options }]);
  expect(new Set(shown.memories.map(({ id }) => id)).size).toBe(45);
  expect(JSON.stringify(shown)).not.toContain('truncated');

  expect(await dibs('memory', 'list')).toContain(`${memory.id}, by owner, for docs/\n  | Only for docs`);
  await dibs('memory', 'remove', memory.id);
  expect(await dibs('memory', 'remove', memory.id)).toMatch(/has no memory.*`dibs memory list`/);
});
