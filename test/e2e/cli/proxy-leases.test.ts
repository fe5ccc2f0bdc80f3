import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { startAgent } from './testing/agent.js';
import { Developer, eventually, lengthenLeases } from './testing/developer.js';

const developer = new Developer();

async function holding(settings) {
  const shop = await developer.bound({ settings: { maxReclaims: 1000, ...settings } });
  const identifier = await shop.file();
  const agent = await startAgent(developer, shop.root);
  const { claimToken } = await agent.call('next_issue');
  const lapse = () => eventually(async () => (await shop.issue(identifier)).issue.status === 'todo');
  return { shop, identifier, agent, claimToken, lapse };
}

test('a silent agent keeps its claim past its lease, and a killed one loses it', async () => {
  const { shop, identifier, agent, lapse } = await holding({ leaseSeconds: 2 });
  await agent.call('checkpoint', { identifier, note: 'Building' });
  // The latest claim, since a stalled machine may have let an earlier one lapse.
  await eventually(async () => {
    const { events } = await shop.owner('issue_history', { identifier });
    const since = events.slice(events.findLastIndex(({ type }) => type === 'IssueClaimed'));
    return since.some(({ type, at }) => type === 'LeaseRenewed' && at > since[0].data.expiresAt);
  });
  await agent.kill();
  await lapse();
  expect((await (await startAgent(developer, shop.root)).call('next_issue')).checkpoint.note).toBe('Building');
});

test('a question ends the claim on this machine too', async () => {
  const { shop, identifier, agent } = await holding();
  const isStored = () => readFileSync(join(developer.home, 'keystore.json'), 'utf8').includes(`"${identifier}"`);
  expect(isStored()).toBe(true);
  await agent.call('ask_person', { identifier, question: 'Which way?' });
  await shop.owner('answer_question', { identifier, answer: 'Left' });
  expect([isStored(), (await agent.call('heartbeat')).claims]).toEqual([false, []]);
  expect((await agent.call('next_issue')).feedback.map(({ text }) => text)).toEqual(['Which way?', 'Left']);
});

test('after a sleep it claims a lapsed issue again, and the token that the model knows still works', async () => {
  const { shop, identifier, agent, claimToken, lapse } = await holding({ leaseSeconds: 1 });
  process.kill(agent.pid, 'SIGSTOP');
  await lapse();
  process.kill(agent.pid, 'SIGCONT');
  await lengthenLeases(shop, identifier);
  expect((await agent.call('save_issue', { identifier, claimToken, status: 'done' })).issue.status).toBe('done');
});

test('after a sleep it tells the model when another agent took the issue', async () => {
  const { shop, identifier, agent, claimToken, lapse } = await holding({ leaseSeconds: 1 });
  process.kill(agent.pid, 'SIGSTOP');
  await lapse();
  await shop.owner('change_settings', { leaseSeconds: 600 });
  const other = await startAgent(developer, shop.root);
  await other.call('claim_issue', { identifier });
  await other.call('release_issue', { identifier });
  const again = await other.call('claim_issue', { identifier });
  process.kill(agent.pid, 'SIGCONT');

  const warnings = await eventually(async () => (await agent.call('queue_status')).warnings);
  expect(warnings).toEqual([expect.stringContaining(`CLAIM_LOST: ${identifier} is no longer yours`)]);
  for (const token of [claimToken, undefined])
    expect((await agent.refusal('checkpoint', { identifier, note: 'Mine', claimToken: token })).code).toBe(
      'CLAIM_LOST',
    );
  await other.call('checkpoint', { identifier, note: 'Theirs', claimToken: again.claimToken });
});

test('it gives up on an idle claim, until something changes in its worktree', async () => {
  const { shop, identifier, agent, lapse } = await holding({ leaseSeconds: 1, idleSeconds: 1 });
  const { path } = await shop.json(['worktree', identifier]);
  await eventually(async () => (await agent.call('queue_status')).warnings?.join().includes('stopped renewing'));
  await lapse();
  await shop.owner('change_settings', { idleSeconds: 600 });
  developer.write(path, { 'awake.txt': 'again' });
  await lengthenLeases(shop, identifier);
  expect((await agent.call('check_claim', { identifier })).youHold).toBe(true);
});

test('a canceled pull leaves no claim behind', async () => {
  const shop = await developer.bound({ remote: true });
  const identifier = await shop.file();
  const agent = await startAgent(developer, shop.root);
  // The fetch between the grant and its delivery waits for this test.
  developer.git(
    shop.root,
    'config',
    'remote.origin.uploadpack',
    'until [ -e "$HOME/go" ]; do sleep 0.1; done; git-upload-pack',
  );
  const cancel = new AbortController();
  const pull = agent.client.callTool({ name: 'next_batch', arguments: { claim: true } }, undefined, {
    signal: cancel.signal,
  });
  await eventually(async () => (await shop.eventsOf(identifier, 'IssueClaimed')).length > 0);
  cancel.abort();
  await expect(pull).rejects.toThrow();
  await agent.client.ping();
  developer.write(developer.folder, { go: '' });
  await eventually(async () => (await shop.eventsOf(identifier, 'IssueReleased')).length > 0);
  expect((await agent.call('whoami')).claims).toEqual([]);
});

test('a call rides out a crash of the server, which comes back on another port', async () => {
  const { shop, identifier, agent } = await holding();
  process.kill(developer.read('server.json').pid, 'SIGKILL');
  const saved = agent.call('checkpoint', { identifier, note: 'Across the gap' });
  await eventually(
    async () =>
      (await developer.run(['status'], { cwd: shop.root })).code === 0 || (await developer.json(['start'])).started,
  );
  await saved;
  expect(await shop.eventsOf(identifier, 'CheckpointRecorded')).toHaveLength(1);
});
