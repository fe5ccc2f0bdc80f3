import { expect, test } from '@jest/globals';
import { startAgent } from './testing/agent.js';
import { Developer } from './testing/developer.js';

const developer = new Developer();
const secret = `ghp_${'aB3'.repeat(12)}`;

test("an agent's plan is listed by parent, edited in bulk, and canceled around the work in hand", async () => {
  const shop = await developer.bound();
  const agent = await startAgent(developer, shop.root);
  const issues = [
    { ref: 'cart', title: 'Add a cart', parent: 'epic', labels: ['old', 'web'] },
    { ref: 'pay', title: 'Take payments', parent: 'epic', blockedBy: ['cart'] },
    { ref: 'epic', title: 'Checkout' },
    { ref: 'other', title: 'Take a backup', priority: 'low' },
  ];
  const filed = await agent.call('save_plan', { issues, noDependency: 'A new feature' });
  const [cart, pay, epic] = filed.issues.map(({ identifier }) => identifier);

  const missing = `${shop.prefix}-99`;
  const edited = await shop.run(['edit', cart, missing, pay, '--add-label', 'v2', '--remove-label', 'old']);
  expect(edited).toMatchObject({
    code: 1,
    stdout: `Saved ${cart} (todo): Add a cart\nSaved ${pay} (todo): Take payments\n`,
    stderr: expect.stringMatching(`^dibs: ${missing}: .*NOT_FOUND`),
  });
  expect((await shop.run(['edit', cart, '--title', 'No', 'quotes'])).stderr).toContain('nothing was changed');
  expect((await shop.run(['list', '--parent', ''])).stderr).toContain('--parent is empty');
  expect((await shop.json(['list', '--parent', epic])).issues).toMatchObject([
    { title: 'Add a cart', labels: ['web', 'v2'] },
    { title: 'Take payments', labels: ['v2'] },
  ]);

  const children = async (filter) =>
    (await agent.call('list_issues', { parent: epic, ...filter })).issues.map(({ identifier }) => identifier);
  const { nextCursor: cursor, total } = await agent.call('list_issues', { parent: epic, limit: 1 });
  const filters = [{ cursor }, { query: 'take' }, { ready: true }, { labels: ['web'] }, { status: 'done' }];
  expect([total, ...(await Promise.all(filters.map(children)))]).toEqual([2, [pay], [pay], [cart], [cart], []]);

  await agent.call('claim_issue', { identifier: cart });
  expect(await shop.run(['edit', epic, '--status', 'canceled', '--note', 'Not now', '--cascade'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`Canceled with it: ${pay}\n`),
    stderr: `warning: Not canceled, because claimed: ${cart}.\n`,
  });
  expect(await children({ status: 'open' })).toEqual([cart]);
});

test("a pasted secret is saved, and the warning reaches the terminal, and the agent beside the proxy's own", async () => {
  const shop = await developer.bound();
  const identifier = `${shop.prefix}-1`;
  const { code, stderr } = await shop.run(['add', 'Deploy', '--body', `${secret} ${'é'.repeat(30_000)}`]);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/^warning: .*secret is in the body.*rotate it.*\n$/)]);
  expect(stderr).not.toContain(secret);
  expect((await shop.issue(identifier)).issue.body).toContain(secret);

  const noted = await shop.run(['edit', identifier, '--status', 'todo', '--note', secret]);
  expect(noted.stderr).toContain('secret is in the note');

  const agent = await startAgent(developer, shop.root, { flags: ['--worktrees'] });
  const { worktree } = await agent.call('next_issue');
  developer.write(worktree, { 'unsaved.txt': 'Work\n' });
  expect((await agent.call('checkpoint', { identifier, note: secret })).warnings).toEqual([
    expect.stringContaining('rotate it'),
    expect.stringMatching(/uncommitted/i),
  ]);
  const { content, structuredContent } = await agent.send('save_issue', { identifier, note: secret });
  expect(structuredContent).toMatchObject({ truncated: true, warnings: [expect.stringContaining('rotate it')] });
  expect(Buffer.byteLength(content[0].text)).toBeLessThan(20_000);
  expect((await agent.call('release_issue', { identifier, note: secret })).warnings).toContainEqual(
    expect.stringContaining('rotate it'),
  );

  await shop.run(['claim', identifier, '--no-worktree']);
  for (const command of [
    ['checkpoint', secret],
    ['release', '--note', secret],
  ])
    expect((await shop.json(command)).warnings).toContainEqual(expect.stringContaining('rotate it'));
});

test('with the schedule `throughput`, a grant names the work with which it shares files', async () => {
  const shop = await developer.bound();
  const [first, second, third] = [1, 2, 3].map((number) => `${shop.prefix}-${number}`);
  await shop.run(['project', 'set', shop.prefix, 'schedule=throughput']);
  for (const title of ['Add a cart', 'Take payments', 'Send receipts'])
    await shop.run(['add', title, '--touches', 'shop.js']);

  const agent = await startAgent(developer, shop.root, { flags: ['--worktrees'] });
  expect(JSON.stringify(await agent.call('next_issue', {}))).not.toContain('shares files');
  expect((await agent.call('next_issue', {})).warnings).toContainEqual(
    expect.stringContaining(`${second} shares files with ${first}.`),
  );
  expect((await shop.run(['next'])).stderr).toContain(`warning: ${third} shares files with ${first}, ${second}.`);
});
