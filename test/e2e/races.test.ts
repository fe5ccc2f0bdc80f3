import { expect, test } from '@jest/globals';
import { describeOnEachStore } from '../support/end-to-end.js';

const times = (count, start) => Promise.all(Array.from({ length: count }, (_, index) => start(index)));

describeOnEachStore('calls at the same instant', (site) => {
  test('of eight claims on one issue, one is granted', async () => {
    const project = await site.server.project();
    const identifier = await project.file();
    const answers = await times(8, (index) => project.agent(`agent-${index}`).send('claim_issue', { identifier }));
    expect(answers.map(({ body }) => body.error?.code ?? 'granted').sort()).toEqual([
      ...Array(7).fill('ALREADY_CLAIMED'),
      'granted',
    ]);
  });

  test('two writers of different fields both keep their change', async () => {
    const { owner, file } = await site.server.project();
    const identifier = await file();
    await Promise.all(
      [{ title: 'Renamed' }, { priority: 'high' }].map((change) => owner.call('save_issue', { identifier, ...change })),
    );
    expect((await owner.call('get_issue', { identifier })).issue).toMatchObject({ title: 'Renamed', priority: 'high' });
  });

  test('writers of labels all keep their change', async () => {
    const { owner, file } = await site.server.project();
    const identifier = await file({ labels: ['old'] });
    await times(3, (index) => owner.call('save_issue', { identifier, addLabels: [`${index}`], removeLabels: ['old'] }));
    expect((await owner.call('get_issue', { identifier })).issue.labels.sort()).toEqual(['0', '1', '2']);
  });

  test('of two links that form a cycle together, one is refused', async () => {
    const { owner, file } = await site.server.project();
    const ends = await times(2, () => file());
    const answers = await times(2, (index) =>
      owner.send('add_relation', { sourceId: ends[index], targetId: ends[1 - index], type: 'blocks' }),
    );
    expect(answers.map(({ body }) => body.error?.code ?? 'linked').sort()).toEqual(['CYCLE', 'linked']);
  });

  test('new issues get distinct identifiers, and parallel waves stay within the claim cap', async () => {
    const project = await site.server.project();
    expect(new Set(await times(20, () => project.file())).size).toBe(20);
    const waves = await times(4, () => project.agent('parent').call('next_batch', { n: '3', claim: 'true' }));
    expect(waves.map(({ issues }) => issues.length).sort()).toEqual([0, 1, 3, 3]);
  });

  test('a repeated write is applied once and gets the same answer, token included', async () => {
    const project = await site.server.project();
    const [first, second, third] = [
      await project.file({ body: 'As it was.' }),
      await project.file(),
      await project.file(),
    ];
    const repeating = (session) => project.agent(session).with({ 'idempotency-key': 'once' });
    const [grant, ...repeats] = await times(3, () => repeating('a').call('next_issue'));
    await project.owner.call('save_issue', { identifier: first, body: 'Changed since.' });
    expect([...repeats, await repeating('a').call('next_issue')]).toEqual([grant, grant, grant]);
    await project.agent('elsewhere').call('heartbeat', { identifier: first, claimToken: grant.claimToken });

    expect((await repeating('b').call('next_issue')).issue.identifier).toBe(second);
    expect((await repeating('a').call('next_issue', { kind: 'work' })).issue.identifier).toBe(third);
  });

  test('the largest plan, repeated, is filed once and answered within 20 KB, and so is its cancellation', async () => {
    const project = await site.server.project();
    const repeating = project.agent('planner').with({ 'idempotency-key': 'once' });
    const refOf = (index) => `${index}`.padEnd(100, '.');
    const issues = Array.from({ length: 100 }, (_, index) => ({
      ref: refOf(index),
      title: 'Port one module',
      body: 'é'.repeat(index === 0 ? 30_000 : 1),
      parent: index === 0 ? undefined : refOf(0),
    }));
    const repeated = async (name, args) => {
      const [answer, ...repeats] = await times(2, () => repeating.call(name, args));
      expect([...repeats, await repeating.call(name, args)]).toEqual([answer, answer]);
      expect(Buffer.byteLength(JSON.stringify(answer))).toBeLessThan(20_000);
      return answer;
    };
    const [epic, ...children] = (await repeated('save_plan', { issues, noDependency: 'New' })).issues;
    const cancel = { identifier: epic.identifier, status: 'canceled', note: 'No', cascade: true };
    expect((await repeated('save_issue', cancel)).canceled).toEqual(children.map(({ identifier }) => identifier));
    expect((await project.owner.call('list_issues')).total).toBe(100);
  });

  test('a pull whose connection is gone claims nothing', async () => {
    const project = await site.server.project();
    const [hangUp, waiting] = [new AbortController(), site.server.logs(/pull waiting/)];
    const pull = project
      .agent('gone')
      .call('next_issue', { waitSeconds: 50 }, hangUp.signal)
      .catch(() => 'gone');
    await waiting;
    const dropped = site.server.logs(/"next_issue".*call refused/);
    hangUp.abort();
    await Promise.all([pull, dropped]);
    expect(await project.owner.call('check_claim', { identifier: await project.file() })).toMatchObject({
      state: 'unclaimed',
    });
  });

  test('a waiting pull with a revoked key claims nothing', async () => {
    const project = await site.server.project();
    const { keyId } = await project.agent('a').call('whoami');
    const waiting = site.server.logs(/pull waiting/);
    const pull = project.agent('a').refusal('next_issue', { waitSeconds: 50 });
    await waiting;
    await project.owner.call('revoke_key', { id: keyId });
    await project.file();
    expect((await pull).code).toBe('UNAUTHORIZED');
  });
});
