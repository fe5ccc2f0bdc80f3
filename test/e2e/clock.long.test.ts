import { expect, test } from '@jest/globals';
import { withClockSkew } from '../faults/fleet.js';
import { newMachine } from '../support/end-to-end.js';

const day = 86_400_000;

test('a log that was written under a clock 30 days ahead recovers, and the jump is reported', async () => {
  const machine = newMachine();
  const wrong = await machine.serve([], withClockSkew(30 * day));
  const { owner, agent, file, prefix } = await wrong.project({ leaseSeconds: 1 });
  const identifier = await file();
  const doctor = async () =>
    JSON.parse((await machine.run(['doctor', '--json'])).stdout).checks.find(({ name }) => name === 'clock');
  expect(await doctor()).toMatchObject({ ok: false, message: expect.stringContaining('30 days ahead of this') });
  await agent('gone').call('claim_issue', { identifier });
  await wrong.stop();

  const server = await machine.serve();
  const { issue } = await agent('next').at(server).call('next_issue', { waitSeconds: 20 });
  expect(issue.identifier).toBe(identifier);
  expect(Date.parse(issue.createdAt)).toBeLessThan(Date.now() + 1000);

  const call = (operation, args) => owner.at(server).call(operation, args);
  const tomorrow = new Date(Date.now() + day).toISOString();
  expect((await call('usage', { since: tomorrow })).usage).toEqual([]);
  expect((await call('audit_log', { type: 'IssueCreated', until: tomorrow })).events).toHaveLength(1);
  expect((await call('activity_stats')).totals).toMatchObject({ created: 1 });
  expect((await call('dash_log', { type: 'ClockCorrected' })).entries).toMatchObject([
    { sentence: expect.stringContaining('jumped back by 30 days') },
  ]);
  expect(await doctor()).toMatchObject({ ok: true, message: expect.stringContaining('jumped back by 30 days') });
  expect(await server.metric('dibs_clock_corrections_total')).toBe(2);
  expect(server.output.stderr).toMatch(new RegExp(`project-${prefix}.*corrected a log for a clock`));
  expect(await machine.json(['audit', 'verify'])).toMatchObject({ ok: true });
}, 120_000);
