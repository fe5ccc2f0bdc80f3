import { expect, test } from '@jest/globals';
import { describeOnEachStore, newMachine } from '../../support/end-to-end.js';

describeOnEachStore('a restart from a snapshot', (site) => {
  test('keeps closed issues, claims and receipts, and so does a crash after it', async () => {
    const [machine, store] = [newMachine(), await site.newStore()];
    const serve = () => machine.serve(store, { env: { DIBS_LOG_LEVEL: 'debug' } });
    let server = await serve();
    const { agent, file, owner, prefix } = await server.project();
    const row = (_, key) => ({
      key: `${key}`,
      id: `${key}`,
      title: `Old ${key}`,
      status: 'done',
      priority: 'low',
      work: true,
    });
    const origin = { importId: 'old', format: 'beads' };
    await owner.call('import_issues', { ...origin, issues: Array.from({ length: 600 }, row) });
    await owner.call('import_finish', { importId: 'old' });
    await file({ blockedBy: [`${prefix}-1`] });
    const holder = agent('holder').with({ 'idempotency-key': 'pull' });
    const grant = await holder.call('next_issue');

    for (const [round, signal] of ['SIGTERM', 'SIGKILL'].entries()) {
      await server.stop(signal);
      server = await serve();
      const person = owner.at(server);
      expect(await holder.at(server).call('next_issue')).toEqual(grant);
      expect((await person.call('list_issues', { status: 'done', limit: 3 })).issues[1].title).toBe('Old 1');
      expect(await person.call('import_issues', { ...origin, issues: [row(0, 300)] })).toMatchObject({ existing: 1 });
      await person.call('save_issue', { identifier: `${prefix}-${500 + round}`, status: 'todo' });
      expect((await person.call('queue_status')).counts).toMatchObject({ claimed: 1, ready: round + 1 });
      expect(server.output.stderr).toMatch(/"snapshotAt":1\d\d\d,.*project loaded/);
    }
    await server.stop();
  });
});
