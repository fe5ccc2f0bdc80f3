import { beforeAll, describe, expect, test } from '@jest/globals';
import { newMachine } from '../../support/end-to-end.js';
import { busyProject } from './busy-project.js';

describe('reading the trail', () => {
  const machine = newMachine();
  let project;
  beforeAll(async () => void (project = await busyProject(await machine.serve())));

  test('history says why a claim was handed out, and folds renewals into one line', async () => {
    for (let beat = 0; beat < 120; beat++) await project.agent('worker').call('heartbeat');
    const { stdout } = await machine.run(['history', project.blocker]);
    expect(stdout).toContain(
      `claimed: next in order for next_issue; priority urgent, inherited from ${project.urgent}`,
    );
    expect(stdout.match(/renewed.*/g)).toEqual([expect.stringContaining('(120 renewals)')]);
  });

  test('history --at shows the issue as it stood', async () => {
    const { events } = await machine.json(['history', project.reviewed]);
    const { at } = events.find(({ type }) => type === 'IssueSubmitted');
    const then = await machine.json(['history', project.reviewed, '--at', at]);
    expect(then.events).toEqual(events.filter((event) => event.at <= at));
    expect(then.issue.status).toBe(then.events.findLast(({ data }) => data.status).data.status);
    expect((await machine.run(['history', project.reviewed, '--at', '2001-01-01'])).stdout).toMatch(/did not exist/);
  });

  test("nobody's text steers the terminal", async () => {
    for (const args of [['history'], ['audit', 'log', '--issue']]) {
      const { stdout } = await machine.run([...args, project.awkward]);
      expect(stdout).toContain('日本語');
      expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
    }
  });

  test('audit log filters, pages and reads the directory', async () => {
    const filter = ['audit', 'log', '--type', 'IssueCreated', '--oldest-first'];
    const first = await machine.json([...filter, '--limit', '3']);
    const rest = await machine.json([...filter, '--cursor', first.nextCursor]);
    expect([first.events.length, rest.events[0].identifier, rest.nextCursor]).toEqual([3, project.awkward, null]);
    expect((await machine.run(['audit', 'log', '--directory'])).stdout).toMatch(/KeyCreated[^]*ProjectCreated/);
  });
});
