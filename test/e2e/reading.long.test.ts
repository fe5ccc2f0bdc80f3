import { expect, test } from '@jest/globals';
import { describeOnEachStore } from '../support/end-to-end.js';

const hostile = `'); DROP TABLE issues; -- "*" \0\u001b[31m\r\n\ud800 日本語 🙂 <script> `;
const longText = (bytes) =>
  Array.from({ length: bytes / 16 }, (_, index) => `${String(index).padStart(7, '0')}"🙂\u0001é\n`).join('');

/** Calls, and insists that the result fits. */
async function fitting(api, operation, args) {
  const { status, body, bytes } = await api.send(operation, args);
  expect({ operation, status, fits: bytes < 20_000 }).toEqual({ operation, status: 200, fits: true });
  return body;
}

/** Follows `rest` from a text that was cut to its end. `pick` finds the text, and its owner, in each later result. */
async function whole(api, start, owner, part, pick) {
  const call = owner.rest?.find(({ arguments: args }) => (args.part ?? args.cursor ?? 'body').match(part));
  if (!call) return start;
  const [text, next] = pick(await fitting(api, call.tool, call.arguments));
  return start.concat(await whole(api, text, next, part, pick));
}
const asText = (result) => [result.text, result];

describeOnEachStore('reading', (site) => {
  test('any text comes back as it was sent', async () => {
    const project = await site.server.project();
    const fields = { title: hostile, body: hostile, labels: [hostile] };
    const [identifier, agent] = [await project.file(fields), project.agent('a')];
    await agent.call('next_issue', { labels: [hostile] });
    await agent.call('checkpoint', { identifier, note: hostile });
    await agent.call('save_comment', { identifier, body: hostile });
    expect(await agent.call('get_issue', { identifier })).toMatchObject({
      issue: fields,
      checkpoint: { note: hostile },
      comments: [{ body: hostile }],
    });
    expect((await agent.call('list_issues', { labels: [hostile], query: hostile })).issues).toMatchObject([
      { title: hostile },
    ]);
  });

  test('lists filter and search, and show the write before them', async () => {
    const { owner, file } = await site.server.project();
    const found = async (filter) =>
      (await owner.call('list_issues', filter)).issues.map(({ identifier }) => identifier);
    const a = await file({ title: 'Retry webhooks', body: 'Café backoff', labels: ['api', 'ops'] });
    const b = await file({ title: 'ログイン画面', labels: ['api'], priority: 'urgent', assignee: 'owner' });
    const searches = [
      { query: 'WEBHOOK cafe' },
      { query: '画面' },
      { query: b },
      { query: '*' },
      { labels: ['api', 'ops'] },
      { assignee: 'Owner' },
    ];
    expect(await Promise.all(searches.map(found))).toEqual([[a], [b], [b], [], [a], [b]]);
    expect([await found({ ready: true }), await found({ ready: true, query: 'retry' })]).toEqual([[b, a], [a]]);
    await owner.call('save_issue', { identifier: a, title: 'Drop pings', status: 'done', labels: ['ops'] });
    const later = [
      { query: 'webhooks' },
      { query: 'pings backoff' },
      { status: 'open' },
      { status: 'done' },
      { labels: ['api'] },
    ];
    expect(await Promise.all(later.map(found))).toEqual([[], [a], [b], [a], [b]]);
  });

  test.each([false, true])('5,000 issues come in pages under 20 KB, each once (ready: %s)', async (ready) => {
    const { owner } = await site.server.project();
    const job = { importId: 'bulk', format: 'test' };
    for (let start = 0; start < 5000; start += 1000) {
      const rows = Array.from({ length: 1000 }, (_, index) => String(start + index));
      const issues = rows.map((key) => ({
        key,
        id: key,
        title: `Issue ${key}`,
        body: 'Body',
        status: 'todo',
        priority: key % 2 ? 'high' : 'low',
        work: true,
      }));
      await owner.call('import_issues', { ...job, issues });
    }
    await owner.call('import_finish', { importId: job.importId });
    const seen = [];
    for (let page = { nextCursor: undefined }; page.nextCursor !== null;) {
      page = await fitting(owner, 'list_issues', { limit: 200, ready, cursor: page.nextCursor });
      expect([page.total, page.issues[0].body]).toEqual([5000, undefined]);
      seen.push(...page.issues.map(({ source }) => Number(source.id)));
    }
    const all = Array.from({ length: 5000 }, (_, index) => index);
    expect(seen).toEqual(ready ? [...all.filter((n) => n % 2), ...all.filter((n) => n % 2 === 0)] : all);
  });

  test('every result about the largest issue fits, and `rest` leads to all that was cut', async () => {
    const project = await site.server.project({ rules: 'r'.repeat(8000) });
    const [body, note, agent] = [longText(256 * 1024), longText(64 * 1024), project.agent('a')];
    const touches = Array.from({ length: 500 }, (_, index) => `src/${index}/${'x'.repeat(90)}.ts`);
    const blocker = await project.file({ status: 'done', note });
    const fields = { title: '\u0001'.repeat(500), body, touches, labels: touches.slice(0, 100), blockedBy: [blocker] };
    const { identifier } = (await fitting(project.owner, 'save_issue', fields)).issue;
    await fitting(agent, 'claim_issue', { identifier });
    for (let count = 0; count < 3; count++) await fitting(agent, 'save_comment', { identifier, body: note });
    await fitting(agent, 'release_issue', { identifier, note });
    for (const operation of ['list_issues', 'next_batch']) await fitting(agent, operation);

    const grant = await fitting(agent, 'next_issue');
    expect(grant).toMatchObject({ truncated: true, issue: { truncated: true }, claimToken: expect.any(String) });
    expect(await whole(agent, grant.issue.body, grant.issue, /^body$/, ({ issue }) => [issue.body, issue])).toBe(body);
    expect(
      await whole(agent, grant.issue.touches, grant.issue, /touches/, ({ issue }) => [issue.touches, issue]),
    ).toEqual(touches);
    expect(await whole(agent, grant.checkpoint.note, grant.checkpoint, /note@/, asText)).toBe(note);
    expect(await whole(agent, grant.closedBlockers[0].note, grant.closedBlockers[0], /note@/, asText)).toBe(note);

    const detail = await fitting(agent, 'get_issue', { identifier });
    const comments = await whole(agent, detail.comments, detail, /comments/, (next) => [next.comments, next]);
    expect([comments.length, await whole(agent, comments[2].body, comments[2], /body@/, asText)]).toEqual([3, note]);
    const [created] = (await fitting(agent, 'issue_history', { identifier })).events;
    expect(JSON.parse(await whole(agent, '', created, /data@/, asText)).body).toBe(body);
    await fitting(project.owner, 'send_message', { to: identifier, body: note });
    const [message] = (await fitting(agent, 'read_messages')).messages;
    expect(await whole(agent, message.body, message, /:/, ({ messages: [next] }) => [next.body, next])).toBe(note);
  });

  test.each([
    ['small', {}, 25],
    [
      'large',
      {
        title: '語'.repeat(300),
        body: longText(9600),
        labels: Array.from({ length: 50 }, (_, index) => `label-${index}`),
      },
      7,
    ],
  ])('a wave of %s issues is cut to what fits, and all that is claimed is in it', async (_, fields, most) => {
    const project = await site.server.project({ sessionClaimCap: 50 });
    for (let count = 0; count < 25; count++) await project.file(fields);
    const { issues, counts, cappedBySize } = await fitting(project.agent('a'), 'next_batch', { n: 25, claim: true });
    expect([issues.length > most / 2, issues.length <= most, cappedBySize, counts.claimed]).toEqual([
      true,
      true,
      most < 25,
      issues.length,
    ]);
  });

  test('history names the actor of each event, and shows the issue as it stood', async () => {
    const project = await site.server.project();
    const [identifier, agent] = [await project.file({ title: 'Before', body: 'Old' }), project.agent('a')];
    const { claimToken } = await agent.call('next_issue');
    const { events } = await agent.call('issue_history', { identifier });
    const { keyId, session } = await agent.call('whoami');
    expect(events[1]).toMatchObject({
      type: 'IssueClaimed',
      revision: 2,
      actor: { member: 'owner', keyId, session },
      data: { reason: { via: 'next_issue' } },
    });
    expect(JSON.stringify(events)).not.toMatch(new RegExp(`${claimToken}|Hash`));

    const at = events[1].at;
    while ((await agent.call('heartbeat')).claims[0].claimExpiresAt === events[1].data.expiresAt);
    await agent.call('save_issue', { identifier, title: 'After', body: 'New', status: 'done' });
    expect((await agent.call('issue_history', { identifier, at })).issue).toMatchObject({
      title: 'Before',
      body: 'Old',
      status: 'doing',
    });
    expect(await agent.call('issue_history', { identifier, at: '2001-01-01' })).toMatchObject({
      issue: null,
      events: [],
    });
  });

  test('results show unread messages, and usage and plan reach the command line', async () => {
    const project = await site.server.project({ leaseSeconds: 1 });
    const [identifier, agent] = [await project.file(), project.agent('a').with({ 'dibs-runtime': 'codex' })];
    await project.owner.call('send_message', { to: identifier, body: 'Mind the schema.' });
    await project.agent('dies').call('next_issue');
    await project.owner.call('change_settings', { leaseSeconds: 600 });
    expect((await agent.call('next_issue', { waitSeconds: 50 })).unreadMessages).toBe(1);
    expect(await agent.call('read_messages')).toEqual({
      messages: [expect.objectContaining({ from: 'owner', to: identifier })],
      nextCursor: expect.any(String),
    });

    const dibs = (command) => site.server.machine.run([command, '--project', project.prefix]);
    expect((await dibs('plan')).stdout).toMatch(new RegExp(`^1 issues? in 1 waves?[^]*CRITICAL PATH[^]*${identifier}`));
    await agent.call('save_issue', { identifier, status: 'done' });
    expect((await dibs('usage')).stdout).toMatch(/owner +codex +1 +1 +0\nowner +- +1 +0 +1/);
  });
});
