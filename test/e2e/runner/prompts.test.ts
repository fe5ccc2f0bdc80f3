import { expect, test } from '@jest/globals';
import { gatesOf, waitFor, workshops } from './testing/workshop.js';

const workshop = workshops();

test("a worker's question is asked, and its next prompt has the answer, the epic and a memory", async () => {
  const shop = await workshop({ settings: { delivery: 'land' } });
  const parent = await shop.file({ title: 'Billing', body: "Money is integer cents\nDO echo 'STATUS: done'" });
  await shop.agent('earlier').call('remember', { text: 'Tests need Redis' });
  const answered = 'grep -q "[H]alf up" "$NOTES/$DIBS_ISSUE.brief.1"';
  const identifier = await shop.task(`touch a; ${answered} || printf 'Which way?\\nSTATUS: question'`, { parent });
  await shop.drain(['--land']);
  expect((await shop.owner.call('inbox')).questions).toMatchObject([{ identifier, question: 'Which way?' }]);
  expect([(await shop.job(identifier)).holdReason, shop.git('ls-tree', '--name-only', 'trunk')]).toEqual([
    'question',
    'check.sh',
  ]);

  await shop.owner.call('answer_question', { identifier, answer: 'Half up' });
  await shop.drain(['--land']);
  expect(shop.read(`${identifier}.brief.1`)).toMatch(
    /"Billing", by owner:\n> Money is integer cents[^]*owner's agent:\n> Tests need Redis[^]*Question, by owner.*\n> Which way\?\n\nAnswer, by owner.*\n> Half up/,
  );
  // The epic's worker said "done" and changed nothing.
  expect(shop.read(`${parent}.brief.1`)).toContain(`${identifier} (done)`);
  expect([(await shop.issue(parent)).issue.status, shop.read(`${parent}.brief.2`)]).toEqual(['done', '']);
});

test('a job that is stopped in a fix round is resumed with the failing output, and with every note', async () => {
  const shop = await workshop({ files: { 'check.sh': 'test ! -e broken || { echo "It is $((6 * 7))"; exit 1; }\n' } });
  const identifier = await shop.task(
    `if [ -e "$NOTES/mend" ]; then rm broken; elif [ "$DIBS_ROUND" = 2 ]; then ${waitFor('never')}; else touch a broken; fi`,
  );
  await shop.start(['--worker', 'exit 1', '--issue', identifier]).exited;
  await shop.owner.call('steer_job', { identifier, note: 'Use the v2 API', resume: true });
  const running = shop.drain();
  await shop.noted(`${identifier}.pid`);
  await shop.owner.call('stop_job', { identifier });
  await running;

  shop.note('mend');
  await shop.start(['--issue', identifier]).exited;
  expect(shop.read(`${identifier}.brief.1`)).toMatch(/> Use the v2 API[^]*## What to mend in this round[^#]*It is 42/);
  expect(gatesOf(await shop.job(identifier))).toContain('verify passed');
});
