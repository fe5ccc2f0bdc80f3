import { expect, test } from '@jest/globals';
import { Receiver } from '../../support/receiver.js';
import { workshops } from './testing/workshop.js';

const workshop = workshops();

test("a role's named worker gets its instructions and signs its commits, and its question goes up the chart", async () => {
  const shop = await workshop();
  const { developer, owner, root } = shop;
  const dibs = (...args) => shop.spawn(args).exited;
  const receiver = await Receiver.start();
  developer.farewells.push(() => receiver.close());
  await owner.call('add_channel', { url: `${receiver.url}/hook`, kinds: ['question'] });
  await owner.call('add_member', { name: 'ana' });
  await owner.call('add_org_role', { name: 'lead', members: ['ana'] });
  await owner.call('add_org_role', { name: 'writer', labels: ['docs'], worker: 'elsewhere' });
  const flags = ['--path', 'api', '--reports-to', 'lead', '--worker', 'coder', '--instructions', 'Keep it stable'];
  expect((await dibs('org', 'add', 'backend', ...flags)).stdout).toContain('asks    ana, of lead');
  const coder = `cat > "$NOTES/brief"; touch a; printf 'Which version?\\nSTATUS: question'`;
  developer.write(developer.home, {
    'org.json': JSON.stringify({ version: 1, repositories: { [root]: { workers: { coder } } } }),
  });
  await dibs('org', 'edit', 'writer', '--label', 'docs', '--label', 'help', '--instructions', '');
  expect((await dibs('org', 'show')).stdout).toMatch(
    /^lead\n[^]*\n {4}backend, which reports to lead\n[^]*has its worker; no forge access[^]*\nwriter\n[^]*docs, help[^]*lacks its worker/,
  );
  const routed = await shop.file({ title: 'Orders', touches: ['api/orders.ts'] });
  await shop.file({ title: 'Manual', labels: ['docs'] });
  await shop.file({ title: 'Nobody has this' });

  const ran = await dibs('run', '--until-empty', '--json');
  expect(JSON.parse(ran.stdout).issues).toMatchObject([{ identifier: routed, reason: 'question' }]);
  expect(ran.stderr).toContain('2 for other staff of the org chart');
  expect(shop.read('brief')).toMatch(/## Instructions for the role backend.*\n\nKeep it stable/);
  const { branch } = (await shop.issue(routed)).issue;
  expect(shop.git('log', '-1', '--format=%an <%ae>, %cn', branch)).toBe('backend <backend@dibs.invalid>, Test');

  expect((await dibs('inbox')).stdout).toBe(
    'Nothing needs you.\n\nQuestions and holds for other people: 1. See `dibs inbox --all`.\n',
  );
  expect((await dibs('inbox', '--all')).stdout).toContain('Which version?');

  expect((await receiver.request(1)).json.data.for).toEqual({ role: 'lead', members: ['ana'] });
  await owner.call('remove_member', { name: 'ana' });
  expect((await owner.call('inbox')).questions).toMatchObject([{ identifier: routed }]);
});

test('only an owner in person changes the chart, and the longest instructions reach a full grant', async () => {
  const shop = await workshop({ settings: { rules: 'r'.repeat(8000) } });
  const role = { name: 'backend', labels: ['api'], instructions: 'i'.repeat(4096) };
  const agent = shop.agent('one');
  await expect(agent.call('add_org_role', role)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await shop.owner.call('add_org_role', role);
  await shop.file({ labels: ['api'], body: 'b'.repeat(50_000) });
  const grant = await agent.call('next_issue');
  expect(grant.role).toEqual({ name: 'backend', instructions: role.instructions, worker: null });
  expect(JSON.stringify(grant).length).toBeLessThan(20_000);
});
