import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { newMachine } from '../support/end-to-end.js';
import { startTcpRelay } from '../support/tcp-relay.js';
import { fill } from './rig/fill.js';
import { gitea, GiteaRepository, GiteaUser } from './rig/gitea.js';

let machine, server, relay, ana: GiteaUser, bot: GiteaUser;

beforeAll(async () => {
  machine = newMachine();
  [server, relay, ana, bot] = await Promise.all([
    machine.serve(),
    startTcpRelay(gitea.url),
    GiteaUser.create('ana'),
    GiteaUser.create('bot'),
  ]);
});
afterAll(() => relay.close());

function connect(owner, repository: GiteaRepository, options = {}) {
  const connection = { kind: 'gitea', url: relay.url, slug: repository.fullName, credential: bot.token };
  return owner.call('connect_forge', { ...connection, ...options });
}

async function sync(owner) {
  let answer = await owner.call('sync_forge');
  while (!answer.finished) answer = await owner.call('sync_forge', { askedAt: answer.askedAt });
  return answer.connections[0];
}

test('issues go both ways between Dibs and Gitea, around imports and a lost answer', async () => {
  const repository = await GiteaRepository.create(ana, { empty: true, writers: [bot] });
  const there = await repository.as(ana);
  const { owner, agent, prefix, file } = await server.project();
  const [cart, tax, own] = [1, 2, 3].map((number) => `${prefix}-${number}`);
  const get = (identifier) => owner.call('get_issue', { identifier });
  const importAll = async () => {
    const path = join(machine.folder, 'issues.json');
    await writeFile(path, JSON.stringify(await repository.api('GET', '/issues?state=all')));
    return machine.json(['import', path, '--project', prefix]);
  };

  await there.createIssue({ title: 'Add a cart', body: 'With\r\ntax.', labels: ['shop'] });
  expect(await importAll()).toMatchObject({ created: 1 });
  await there.createIssue({ title: 'Know the tax', body: '' });
  await repository.block(1, 2);
  await there.createComment(2, 'It is 20%.');
  await connect(owner, repository, { publish: true });
  await sync(owner);
  expect((await get(cart)).issue).toMatchObject({ blockedBy: [tax], forgeIssue: { number: 1 } });
  expect((await machine.run(['show', tax, '--project', prefix])).stdout).toContain(`${repository.fullName}/issues/2`);

  const isCreation = (bytes) => /^POST \S+\/issues /.test(bytes.toString());
  relay.onRequest = (bytes) => (isCreation(bytes) ? ((relay.onRequest = undefined), 'cut at the answer') : undefined);
  await file({ title: 'Filed in Dibs', labels: ['new'], priority: 'low' });
  await owner.call('save_issue', { identifier: cart, title: 'Add a basket', addLabels: ['ui'] });
  await there.editIssue(1, { body: 'With VAT.' });
  const grant = await agent('a').call('claim_issue', { identifier: tax });
  expect(grant.feedback).toMatchObject([{ kind: 'comment', by: ana.login, text: 'It is 20%.' }]);
  await sync(owner);
  expect(await sync(owner)).toMatchObject({ state: 'ok', faults: [] });
  expect(relay.onRequest).toBeUndefined();
  expect((await get(own)).issue).toMatchObject({ body: '', forgeIssue: { number: 3 } });
  const merged = { title: 'Add a basket', body: 'With VAT.', labels: ['shop', 'ui'] };
  expect([await there.issue(1), (await get(cart)).issue]).toMatchObject([merged, merged]);
  expect(await importAll()).toMatchObject({ created: 0, existing: 3 });

  await agent('a').call('save_issue', { identifier: tax, status: 'done', commit: 'c0ffee1' });
  await agent('b').call('claim_issue', { identifier: cart });
  await sync(owner);
  expect((await there.issue(2)).state).toBe('closed');
  expect(await there.comments(2)).toMatchObject([
    { author: ana.login },
    { author: bot.login, body: expect.stringContaining(`${repository.fullName}/commit/c0ffee1`) },
  ]);

  await there.editIssue(1, { state: 'closed' });
  await repository.api('DELETE', '/issues/3');
  expect((await sync(owner)).faults).toMatchObject([{ item: own, problem: expect.stringContaining('deleted') }]);
  expect((await agent('b').call('read_messages')).messages.at(-1).body).toContain(
    `Closed on the forge by ${ana.login}`,
  );
  expect([(await get(cart)).issue.status, (await get(own)).issue.waitingFor]).toEqual(['done', 'person']);
  expect((await machine.run(['audit', 'verify'])).code).toBe(0);
  await owner.call('disconnect_forge');
});

// `ISSUES=5000` measures the first round of a large repository.
const count = Number(process.env.ISSUES ?? 120);

test(`the queue answers during a first round of ${count} issues, and an idle round is three requests`, async () => {
  const repository = await GiteaRepository.create(ana, { empty: true, writers: [bot] });
  await fill(repository, count);
  const { owner, agent } = await server.project();
  let requests = 0;
  relay.onRequest = (bytes) => void (requests += bytes.toString().match(/^[A-Z]+ \/api\//gm)?.length ?? 0);

  const startedAt = performance.now();
  await connect(owner, repository);
  let first;
  const synced = sync(owner).then(() => (first = { seconds: (performance.now() - startedAt) / 1000, requests }));
  const waitsMs = [];
  while (!first) {
    const askedAt = performance.now();
    await agent('a').call('queue_status');
    waitsMs.push(performance.now() - askedAt);
    await Promise.race([synced, new Promise((resolve) => setTimeout(resolve, 50))]);
  }
  expect((await agent('a').call('queue_status')).counts.ready).toBe(count);

  requests = 0;
  const { state, lastRound } = await sync(owner);
  expect([state, requests, lastRound.did]).toEqual(['ok', 3, {}]);
  waitsMs.sort((a, b) => a - b);
  const [medianMs, longestMs] = [waitsMs[waitsMs.length >> 1], waitsMs.at(-1)];
  if (process.env.ISSUES) console.log({ first, calls: waitsMs.length, medianMs, longestMs, lastRound });
}, 900_000);
