import { expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { Receiver } from '../../support/receiver.js';
import { startAgent } from '../cli/testing/agent.js';
import { Developer } from '../cli/testing/developer.js';

const rule = 'Money is integer cents.';
const question = 'Does a refund round up or down?';

test('a question outlives the gateway, and the next holder has it, its answer, the epic and a memory', async () => {
  const [developer, hook] = [new Developer(), await Receiver.start()];
  developer.farewells.push(() => hook.close());
  const server = await developer.serve();
  const shop = await developer.bound();
  const { secret } = await shop.json(['notify', 'add', hook.url]);

  const asker = await startAgent(developer, shop.root, { flags: ['--worktrees'] });
  const children = Array.from({ length: 10 }, (_, index) => ({
    ref: `part${index}`,
    title: `Billing, part ${index}`,
    body: 'Long. '.repeat(5000),
    parent: 'epic',
  }));
  const epic = { ref: 'epic', title: 'Billing', body: `${rule} ${'More. '.repeat(5000)}` };
  const { issues } = await asker.call('save_plan', { issues: [epic, ...children], noDependency: 'The first work' });
  expect(issues).toHaveLength(11);
  await asker.call('remember', { text: 'The tests need TZ=UTC.' });
  const { identifier } = (await asker.call('next_issue')).issue;

  // The first delivery hangs, so the gateway dies before it knows of any.
  hook.answer = (response) => hook.requests.length > 1 && response.end();
  await asker.call('ask_person', { identifier, question, options: ['Up', 'Down'] });
  await hook.request(1);
  await server.stop('SIGKILL');
  await developer.serve(['--port', server.port]);
  const { body, headers } = await hook.request(2);
  expect(headers['webhook-id']).toBe(hook.requests[0].headers['webhook-id']);
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({ type: 'question', data: { identifier } });

  expect((await shop.run(['inbox'])).stdout).toContain(question);
  await shop.json(['answer', identifier, 'Down, in our favour']);

  const next = await startAgent(developer, shop.root, { flags: ['--worktrees'] });
  const { content, structuredContent: grant } = await next.send('next_issue');
  expect(grant).toMatchObject({
    issue: { identifier },
    feedback: [
      { kind: 'question', by: 'owner', text: expect.stringContaining(question) },
      { kind: 'answer', by: 'owner', text: 'Down, in our favour' },
    ],
    ancestors: [{ identifier: issues[0].identifier, title: 'Billing', body: expect.stringContaining(rule) }],
    memories: [{ text: 'The tests need TZ=UTC.', by: 'owner' }],
  });
  expect(Buffer.byteLength(content[0].text)).toBeLessThan(20_000);
});
