import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { NaiveModel } from '#domain/testing/naive-model';
import { drainWithKills, eventsOf } from '../support/drain.js';
import { describeOnEachStore } from '../support/end-to-end.js';
import { connectMcp, eras } from '../support/mcp-clients.js';

const row = (id, priority, day, dependencies = {}, more = {}) => ({
  id,
  title: `Work on ${id}`,
  priority,
  status: 'open',
  created_at: `2026-01-${String(day).padStart(2, '0')}T10:00:00.123456789+02:00`,
  dependencies: Object.entries(dependencies).map(([target, type]) => ({ depends_on_id: target, type })),
  ...more,
});

async function imported(server, rows, settings) {
  const project = await server.project(settings);
  const file = join(server.machine.folder, `${project.prefix}.jsonl`);
  writeFileSync(file, rows.map((one) => JSON.stringify(one)).join('\n'));
  const run = () => server.machine.json(['import', file, '--project', project.prefix]);
  return { ...project, run, result: await run() };
}

describeOnEachStore('an imported backlog', (site) => {
  test('is dispatched in the right order, and what cannot be kept is reported', async () => {
    const { key, result, run, owner } = await imported(site.server, [
      row('launch', 0, 1, { api: 'blocks', 'far-later': 'blocks', missing: 'related' }),
      row('typo', 3, 2),
      row('api', 2, 3, { child: 'blocks', schema: 'blocks' }),
      row('child', 4, 4, { api: 'parent-child' }),
      row('bug', 1, 5),
      row('odd', 0, 6, {}, { status: 'verify' }),
      row('epic', 0, 7, {}, { issue_type: 'epic' }),
      row('gone', 0, 8, {}, { status: 'tombstone' }),
      row('schema', 4, 10),
      row('far-later', 4, 9),
    ]);
    expect(result).toMatchObject({ created: 9, existing: 0, skipped: 1 });
    expect(result.warnings).toEqual(
      expect.arrayContaining([/missing/, /verify/, /cycle.*related/].map((text) => expect.stringMatching(text))),
    );
    expect(await run()).toMatchObject({ created: 0, existing: 9 });

    const { call, client } = await connectMcp(eras[0], site.server.url, key);
    const order = [];
    for (let pull = await call('next_issue'); pull.issue; pull = await call('next_issue')) {
      order.push(pull.issue.source.id);
      await call('save_issue', { identifier: pull.issue.identifier, status: 'done' });
    }
    await client.close();
    expect(order).toEqual(['far-later', 'schema', 'child', 'api', 'launch', 'bug', 'typo']);
    expect((await owner.call('queue_status')).counts).toMatchObject({ parked: 1, needsPerson: 1, ready: 0 });
  });

  test('is drained once and in order by eight agents, three of them killed as they hold work', async () => {
    const blockersOf = (n) =>
      Object.fromEntries(
        [n - 7, n - 11].filter((other) => other >= 0 && other % 3 > 0).map((other) => [`n${other}`, 'blocks']),
      );
    const rows = Array.from({ length: 28 }, (_, n) => row(`n${n}`, (n * 7) % 5, n + 1, blockersOf(n)));
    const { key, owner, prefix } = await imported(site.server, rows, { leaseSeconds: 3, maxReclaims: 100 });
    const reports = await drainWithKills(site.server.url, key, { workers: 5, victims: 3 });

    const events = await eventsOf(
      owner,
      rows.map((_, index) => `${prefix}-${index + 1}`),
    );
    // The model throws on a second holder, and on any claim of an issue that was not first in line.
    const model = new NaiveModel(() => ['owner']);
    for (const event of events) model.fold({ ...event, data: { ...event.data, importId: null } });
    expect(events.filter(({ type }) => type === 'IssueClosed')).toHaveLength(rows.length);

    const deaths = reports.filter(({ stalled }) => stalled);
    expect(deaths).toHaveLength(3);
    for (const { stalled, note } of deaths) expect(reports).toContainEqual({ took: stalled, checkpoint: note });
  });
});
