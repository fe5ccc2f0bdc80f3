import { beforeAll, expect, test } from '@jest/globals';
import { fill } from '../../bench/backlog.js';
import { newMachine } from '../../support/end-to-end.js';
import { eventually } from './eventually.js';

let server;
beforeAll(async () => void (server = await newMachine().serve()));

const scrape = (key?) => fetch(`${server.url}/metrics`, { headers: key && { authorization: `Bearer ${key}` } });

test('without a person key, one learns only that the gateway is ready', async () => {
  const { key, prefix } = await server.project();
  expect(await (await fetch(`${server.url}/readyz`)).json()).toEqual({ status: 'ready' });
  const answers = await Promise.all([scrape(), scrape('dibs_unknown'), scrape(key)]);
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 403]);
  for (const answer of answers) expect(await answer.text()).not.toContain(prefix);
});

test("an auditor's key reads depth, lapses, commit latency and view lag", async () => {
  const { agent, file, owner, prefix } = await server.project({ leaseSeconds: 1 });
  await owner.call('add_member', { name: 'prometheus', role: 'auditor' });
  const { key } = await owner.call('create_key', { member: 'prometheus', kind: 'person' });
  await file({ blockedBy: [await file()] });
  await agent('stalls').call('next_issue');

  await eventually(async () =>
    (await (await scrape(key)).text()).includes(`dibs_lapses_total{project="${prefix}"} 1\n`),
  );
  await owner.call('list_issues', { query: 'work' });
  const answer = await scrape(key);
  expect(answer.headers.get('content-type')).toMatch(/^text\/plain; version=0.0.4/);
  expect((await answer.text()).split('\n')).toEqual(
    expect.arrayContaining([
      `dibs_open_issues{project="${prefix}",standing="ready"} 1`,
      `dibs_open_issues{project="${prefix}",standing="blocked"} 1`,
      `dibs_view_lag_events{project="${prefix}"} 0`,
      expect.stringMatching(/^dibs_commit_duration_seconds_count [1-9]/),
      expect.stringMatching(/^process_resident_memory_bytes \d/),
    ]),
  );
});

test('a scrape during a plan shows nothing that the plan only supposes', async () => {
  const project = await server.project();
  await fill(project, 500, () => ({ touches: ['hot.ts'] }));
  const series = `dibs_open_issues{project="${project.prefix}",standing="ready"}`;
  const seen = new Set([await server.metric(series)]);
  let isPlanned = false;
  const planned = project.owner.call('plan').finally(() => (isPlanned = true));
  while (!isPlanned) seen.add(await server.metric(series));
  expect([(await planned).waveCount, [...seen]]).toEqual([500, [500]]);
});
