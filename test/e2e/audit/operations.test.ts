import { beforeAll, expect, test } from '@jest/globals';
import { describeOnEachStore } from '../../support/end-to-end.js';
import { awkwardText, busyProject, personWithRole } from './busy-project.js';

describeOnEachStore('audit', (site) => {
  let project;
  const log = async (filter) => (await project.owner.call('audit_log', { order: 'oldest', ...filter })).events;
  const types = async (filter) => (await log(filter)).map(({ type }) => type);
  beforeAll(async () => void (project = await busyProject(site.server)));

  test.each(['oldest', 'newest'])('the log pages %s first, with no gap and no repeat', async (order) => {
    const positions = [];
    for (let cursor; cursor !== null;) {
      const page = await project.owner.call('audit_log', { order, limit: 4, cursor });
      positions.push(...page.events.map(({ position }) => position));
      cursor = page.nextCursor;
    }
    const all = Array.from(await log(), (_, index) => index + 1);
    expect(all.length).toBeGreaterThan(12);
    expect(positions).toEqual(order === 'oldest' ? all : all.reverse());
  });

  test('it filters by type, issue and actor', async () => {
    const claims = await log({ type: 'IssueClaimed' });
    expect(claims.map(({ identifier }) => identifier)).toEqual([project.reviewed, project.reviewed, project.blocker]);
    expect(claims[2].data.reason).toMatchObject({ effectivePriority: 'urgent', inheritedFrom: project.urgent });
    expect(await types({ identifier: ` ${project.blocker.toLowerCase()}` })).toEqual(['IssueCreated', 'IssueClaimed']);
    expect(await log({ identifier: project.blocker, actor: 'owner', type: 'IssueClaimed' })).toEqual([claims[2]]);
    expect(await types({ actor: claims[1].actor.session })).toEqual(['IssueClaimed', 'IssueClosed']);
    expect(await types({ actor: claims[1].actor.keyId, type: 'IssueCreated' })).toEqual([]);
    expect(await log({ actor: 'OWNER', type: 'IssueClaimed' })).toEqual(claims);
    expect(await log({ actor: awkwardText, type: awkwardText })).toEqual([]);
    expect((await log({ identifier: project.awkward }))[0].data.title).toBe(awkwardText);
  });

  test('a range of time includes both of its ends', async () => {
    const all = await log();
    const [since, until] = [all[3].at, all[9].at];
    expect(await log({ since, until })).toEqual(all.filter(({ at }) => at >= since && at <= until));
    expect(await log({ since: '2999-01-01' })).toEqual([]);
    expect(await log({ until: '2001-01-01' })).toEqual([]);
  });

  test('it shows no hash and no receipt', async () => {
    await project.owner.call('invite_member', { name: 'invited' });
    const directory = await log({ log: 'directory' });
    expect(directory.map(({ type }) => type)).toEqual(expect.arrayContaining(['KeyCreated', 'MemberInvited']));
    expect(JSON.stringify([directory, await log()])).not.toMatch(/[0-9a-f]{64}|receipt|Hash/);
  });

  test('the directory and exports are for owners and auditors, and rebuilding is for owners', async () => {
    const [member, auditor] = [
      await personWithRole(site.server, 'member'),
      await personWithRole(site.server, 'auditor'),
    ];
    const calls = { audit_log: { log: 'directory' }, export_heads: {}, export_events: { log: 'directory', after: 0 } };
    for (const [operation, args] of Object.entries(calls)) {
      expect((await auditor.send(operation, args)).status).toBe(200);
      for (const api of [member, project.agent('a')])
        expect((await api.refusal(operation, args)).code).toBe('FORBIDDEN');
    }
    expect((await member.with({ 'dibs-project': project.prefix }).send('audit_log')).status).toBe(200);
    for (const api of [member, auditor]) expect((await api.refusal('rebuild_views')).code).toBe('FORBIDDEN');
  });

  test.each([
    ['audit_log', { identifier: 'nonsense' }, 'INVALID'],
    ['audit_log', { identifier: 'OTHER-1' }, 'NOT_FOUND'],
    ['audit_log', { cursor: 'x' }, 'INVALID'],
    ['audit_verify', { expect: ['abc'] }, 'INVALID'],
    ['activity_stats', { since: '2030-01-02', until: '2030-01-01' }, 'INVALID'],
    ['activity_stats', { starts: ['2030-01-02', '2030-01-01'] }, 'INVALID'],
    ['activity_stats', { starts: ['2030-01-01T00:01:00Z'] }, 'INVALID'],
    ['activity_stats', { starts: ['2001-01-01'] }, 'TOO_LARGE'],
    ['activity_stats', { interval: 'hour', since: '2001-01-01' }, 'TOO_LARGE'],
  ])('%s refuses %j', async (operation, args, code) => {
    expect((await project.owner.refusal(operation, args)).code).toBe(code);
  });

  test('activity counts what happened, in days that start where the caller lives', async () => {
    const { periods, totals } = await project.owner.call('activity_stats', { utcOffsetMinutes: 330 });
    expect(totals).toMatchObject({
      created: 4,
      completed: 1,
      lapses: 0,
      inQueue: { count: 2 },
      inReview: { count: 1 },
    });
    expect(periods).toHaveLength(30);
    expect(periods[0]).toMatchObject({ start: expect.stringMatching(/T18:30:00/), inWork: { meanSeconds: null } });
    expect(periods.at(-1).created + periods.at(-2).created).toBe(4);
  });

  test('a log verifies while agents write to it', async () => {
    const { owner, file, agent } = await site.server.project({ duplicateCheck: false });
    let isVerifying = true;
    const work = async (session) => {
      while (isVerifying) {
        await file({ labels: [session] });
        const { issue } = await agent(session).call('next_issue');
        await agent(session).call('save_issue', { identifier: issue.identifier, status: 'done', title: session });
      }
    };
    const working = Promise.all(['a', 'b', 'c'].map(work));
    try {
      for (let position = 0; position < 250;) {
        const { problems, heads } = await owner.call('audit_verify');
        expect(problems).toEqual([]);
        position = heads[0].position;
      }
    } finally {
      isVerifying = false;
      await working;
    }
  });

  test('a caller that does not wait comes back for the result', async () => {
    let answer = { finished: false, run: undefined };
    while (!answer.finished) answer = await project.owner.call('audit_verify', { waitSeconds: 0, run: answer.run });
    expect(answer).toMatchObject({ ok: true, heads: [{ position: (await log()).length }] });
  });
});
