import { expect, jest, test } from '@jest/globals';
import { sql } from 'kysely';
import { randomQueues } from '../../domain/src/audit/testing/logs.js';
import { startOfTests, TestQueue } from '../../domain/src/testing/test-queue.js';
import { activityIn } from './activity.js';
import { claimsAround } from './claim-entries.js';
import { positionsInLog } from './log-index.js';
import { importedAs, labelsIn } from './lookups.js';
import { openViewDatabase } from './open-views.js';
import { spendingIn } from './spending.js';
import { describeOnEachDatabase, viewsOf } from './testing/views-suite.js';
import { ViewCheck } from './view-check.js';

const hour = 3_600_000;

async function differenceOf(views, events) {
  const check = new ViewCheck(views.database.db, 'ACME');
  await check.add(events);
  return check.finish();
}

describeOnEachDatabase('the views', (newUrl) => {
  const followed = async (queue) => {
    const views = await viewsOf(queue, await newUrl());
    await views.catchUp();
    return views;
  };

  test('two followers agree with the fold on random histories, and replace the views of another log', async () => {
    const url = await newUrl();
    for (const queue of randomQueues(8)) {
      queue.pageSize = 7;
      const [views, rival] = [await viewsOf(queue, url), await viewsOf(queue, url)];
      await Promise.all([views.catchUp(), rival.catchUp()]);
      const issues = [...queue.project.nodes.values()].map(({ issue }) => issue);
      const numbers = (matches) => issues.filter(matches).map(({ number }) => number);
      for (const status of ['todo', 'doing', 'review', 'blocked', 'done', 'canceled'])
        expect(await views.issueNumbers('ACME', { status })).toEqual(numbers((issue) => issue.status === status));
      expect(await views.issueNumbers('ACME', { assignee: 'second' })).toEqual(numbers((i) => i.assignee === 'second'));
      expect(await views.issueNumbers('ACME', { labels: ['ui'] })).toEqual(numbers((i) => i.labels.includes('ui')));
      expect(await views.issueNumbers('ACME', { repository: 'api' })).toEqual(numbers((i) => i.repository === 'api'));
      expect(await differenceOf(views, queue.log)).toBeUndefined();
      await Promise.all([views.close(), rival.close()]);
    }
  });

  test.each([0, 1])('a follower drops what the log has lost, when it is asked for %d events more', async (more) => {
    const [queue, fork] = [new TestQueue(), new TestQueue()];
    queue.file({ title: 'Lost' });
    fork.file({ title: 'Kept' });
    if (more) fork.file({ title: 'Kept too' });
    const views = await followed(queue);
    views.replaceLog(fork.log);
    await views.reach('ACME', fork.log.length);
    expect(await views.issueCount('ACME', { query: 'lost' })).toBe(0);
    expect(await views.issueCount('ACME', { query: 'kept' })).toBe(1 + more);
  });

  test('search takes prefixes in any script, follows edits, and reads no text as syntax', async () => {
    const queue = new TestQueue();
    const label = "a'\\\0\ud800 $$ '); DROP TABLE issues; --";
    queue.file({ title: 'Retry webhooks', body: 'Café 日本語' });
    queue.file({ title: `Old words ${label}`, labels: [label] });
    const views = await followed(queue);
    queue.person.save('ACME-1', { title: 'Retry payments' });
    await views.catchUp();
    const found = (query) => views.issueNumbers('ACME', { query });
    const queries = ['RETR pay', 'cafe', '日本', 'acme-2', label, 'webhooks', 'retry OR old', "' & !x:* \\", '*'];
    expect(await Promise.all(queries.map(found))).toEqual([[1], [1], [1], [2], [2], [], [], [], []]);
    expect(await views.issueNumbers('ACME', { labels: [label] })).toEqual([2]);
    expect(await views.issueCount('ACME', { assignee: label })).toBe(0);
  });

  test('labels in use, imported ids and claims are looked up', async () => {
    const queue = new TestQueue();
    const row = { key: 'a', id: '#Bd-7', title: 'Old', status: 'todo', priority: 'low', work: true };
    queue.person.call('import_issues', { importId: 'old', format: 'beads', issues: [row] });
    queue.file({ labels: ['web', 'api'] });
    queue.agent('one').claim(queue.file({ labels: ['web', "it's"] }));
    const views = await followed(queue);
    const { db } = views.database;
    expect([await labelsIn(db, 'ACME'), await labelsIn(db, 'NONE')]).toEqual([['api', "it's", 'web'], []]);
    expect(await views.issueNumbers('ACME', { anyLabel: ['api', "it's"], numbers: [1, 3] })).toEqual([3]);
    expect([await importedAs(db, 'ACME', ' BD-7'), await importedAs(db, 'ACME', 'bd\0')]).toEqual([[1], []]);
    const claim = { position: queue.log.length, session: queue.agent('one').session, number: 3 };
    expect(await claimsAround(db, 'ACME', queue.log.length, [3])).toContainEqual(claim);
  });

  test.each([
    ['short words', (n) => `w${n.toString(36)} `],
    ['Hangul, which triples when it is decomposed', (n) => String.fromCharCode(0xac01 + ((n * n + (n >> 9)) % 11_000))],
    ['one word', () => 'x'],
  ])('a body of 256 KiB of %s can be searched to its end', async (_, part) => {
    const parts = [];
    for (let bytes = 0; bytes < 256 * 1024 - 20;) bytes += Buffer.byteLength(parts[parts.push(part(parts.length)) - 1]);
    const queue = new TestQueue();
    queue.file({ body: `${parts.join('')} needle` });
    expect(await (await followed(queue)).issueNumbers('ACME', { query: 'needle' })).toEqual([1]);
  });

  test('activity counts a stay in the hour in which it ends, and an import as neither new nor completed', async () => {
    const queue = new TestQueue({ leaseSeconds: 1800 });
    const [author, reviewer, identifier] = [queue.agent('author'), queue.agent('reviewer'), queue.file()];
    const row = { key: 'a', id: 'a', title: 'Old', status: 'done', priority: 'low', work: true };
    queue.person.call('import_issues', { importId: 'i', format: 'csv', issues: [row] });
    queue.pass(600);
    author.claim(identifier);
    queue.pass(1800);
    queue.pass(1400);
    author.claim(identifier);
    queue.pass(200);
    author.save(identifier, { status: 'review', handoff: 'branch' });
    queue.pass(3600);
    reviewer.claim(identifier);
    reviewer.save(identifier, { status: 'done' });
    queue.pageSize = 2;
    const views = await followed(queue);

    const between = (...hours) =>
      activityIn(
        views.database.db,
        'ACME',
        hours.map((count) => startOfTests + count * hour),
        queue.project,
      );
    const { periods, totals } = await between(-1, 0, 1, 2, 3);
    const stay = (meanSeconds) => ({ count: 1, meanSeconds });
    expect(periods).toMatchObject([
      { created: 0, inQueue: { count: 0, meanSeconds: null } },
      { created: 1, imported: 1, completed: 0, lapses: 1, inQueue: stay(600), inWork: stay(1800) },
      { created: 0, completed: 0, inQueue: stay(1400), inWork: stay(200) },
      { completed: 1, inReview: stay(3600) },
    ]);
    expect(totals).toMatchObject({ completed: 1, inQueue: { count: 2, meanSeconds: 1000 } });
    const unequal = await between(-23, 1, 24);
    expect(unequal.periods).toMatchObject([periods[1], { created: 0, completed: 1, inQueue: stay(1400) }]);
    const usage = [{ member: 'owner', runtime: null, claims: 3, completions: 2, lapses: 1 }];
    expect(await views.usage('ACME', 0)).toEqual(usage);
  });

  test.each([1, 1000])('what a wrong clock dated counts when it happened (pages of %d)', async (pageSize) => {
    const queue = new TestQueue({ leaseSeconds: 1800 });
    const [author, identifier] = [queue.agent('author'), queue.file()];
    author.claim(identifier);
    queue.pass(100);
    queue.jump(30 * 86_400);
    queue.file();
    const misdated = queue.log.length;
    queue.pass(100);
    author.save(identifier, { status: 'done' });
    queue.jump(-30 * 86_400);
    queue.pass(3600);
    queue.file();
    queue.pageSize = pageSize;
    const views = await followed(queue);
    const { db } = views.database;

    const { periods } = await activityIn(
      db,
      'ACME',
      [0, 1, 2].map((count) => startOfTests + count * hour),
      queue.project,
    );
    expect(periods).toMatchObject([{ created: 2, completed: 1, inWork: { meanSeconds: 200 } }, { created: 1 }]);
    const { corrections } = queue.project;
    const filter = { type: 'IssueCreated', since: startOfTests + 1, until: startOfTests + hour, corrections };
    const page = { order: 'oldest', limit: 9 };
    expect(await positionsInLog(db, 'ACME', queue.log.length, filter, page)).toEqual([misdated]);
    expect(await differenceOf(views, queue.log)).toBeUndefined();
  });

  test('a job that awaits landing is a completion, and a held one is not', async () => {
    const queue = new TestQueue();
    const runner = queue.caller('owner', 'runner', 'job');
    for (const reason of ['awaiting-landing', 'no-change']) {
      const identifier = queue.file();
      runner.claim(identifier);
      runner.call('start_job', { identifier, worker: 'script' });
      runner.call('park_job', { identifier, reason, commit: 'aaa', note: 'Over' });
    }
    expect(await (await followed(queue)).usage('ACME', 0)).toMatchObject([{ claims: 2, completions: 1 }]);
  });

  test('spending adds up by issue, member and runtime, and what nobody reported stays unknown', async () => {
    const queue = new TestQueue({}, ['owner', 'second']);
    const [first, second] = [queue.file(), queue.file()];
    const record = (member, identifier, step, runtime, used) =>
      queue.caller(member, 'runner', 'job').call('record_usage', { identifier, step, runtime, round: 1, ...used });
    record('owner', first, 'work', 'script');
    record('owner', second, 'work', 'claude', { tokens: 3_000_000_000, costUsd: 0.1 });
    record('second', second, 'work', 'claude', { tokens: 20, costUsd: 0.2 });
    record('second', second, 'review', 'codex', { tokens: 5 });
    const views = await followed(queue);
    const report = (filter) => spendingIn(views.database.db, 'ACME', { fromPosition: 1, ...filter });

    const unknown = { rounds: 1, reviews: 0, tokens: null, costUsd: null, runsWithoutTokens: 1, runsWithoutCost: 1 };
    expect(await report()).toMatchObject({
      total: { rounds: 3, reviews: 1, tokens: 3_000_000_025, costUsd: 0.3, runsWithoutTokens: 1, runsWithoutCost: 2 },
      byMember: [
        { member: 'owner', rounds: 2 },
        { member: 'second', tokens: 25, costUsd: 0.2 },
      ],
      byRuntime: [{ runtime: 'claude', runsWithoutCost: 0 }, { runtime: 'codex', tokens: 5, costUsd: null }, unknown],
      byIssue: [
        { identifier: second, rounds: 2, reviews: 1 },
        { identifier: first, ...unknown },
      ],
      issueCount: 2,
    });
    expect((await report({ number: 1 })).total).toEqual(unknown);
    expect(await report({ fromPosition: queue.log.length + 1 })).toMatchObject({
      total: { rounds: 0, tokens: null },
      byIssue: [],
    });
    expect(await differenceOf(views, queue.log)).toBeUndefined();
  });

  test('the index of the log finds every range of time', async () => {
    const queue = new TestQueue();
    for (const seconds of [0, 0, 0.001, 5, 0, 0, 60, 1]) {
      queue.pass(seconds);
      queue.file();
    }
    const { db } = (await followed(queue)).database;
    const times = [...new Set(queue.log.flatMap(({ at }) => [at, at + 1]))];
    for (const [since, until] of times.map((at, index) => [at, times[index + 2] ?? at])) {
      const page = { order: 'oldest', limit: 1000 };
      expect(await positionsInLog(db, 'ACME', queue.log.length, { since, until }, page)).toEqual(
        queue.log.filter(({ at }) => at >= since && at <= until).map(({ position }) => position),
      );
    }
  });

  test('the check finds a change in each table, and none after a reset or in views that are ahead', async () => {
    const queue = new TestQueue();
    queue.agent('a').claim(queue.file({ labels: ['api'] }));
    const views = await followed(queue);
    for (const [table, statement] of [
      ['issues', "UPDATE issues SET status = 'done'"],
      ['issues', 'UPDATE issues SET position = 999'],
      ['issues', "UPDATE issues SET repository = 'api'"],
      ['issues', "INSERT INTO issues (project, number, status, position) VALUES ('ACME', 2, 'todo', 1)"],
      ['issue_labels', 'DELETE FROM issue_labels'],
      ['issue_texts', "UPDATE issue_texts SET body = 'x'"],
      ['claim_outcomes', "UPDATE claim_outcomes SET member = 'x'"],
      ['log_entries', 'DELETE FROM log_entries WHERE position = 2'],
      ['issue_stays', 'UPDATE issue_stays SET since = 5'],
      ['activity', 'UPDATE activity SET count = 5'],
    ]) {
      await sql.raw(statement).execute(views.database.db);
      expect((await differenceOf(views, queue.log))?.subject).toMatch(table);
      await views.follower('ACME').reset();
      await views.catchUp();
      expect(await differenceOf(views, queue.log)).toBeUndefined();
    }
    const earlier = [...queue.log];
    queue.person.save('ACME-1', { title: 'Later', labels: ['ui'] });
    queue.file();
    await views.catchUp();
    expect(await differenceOf(views, earlier)).toBeUndefined();
  });

  test('views that have lost a row are made again', async () => {
    const queue = new TestQueue();
    queue.file();
    const views = await followed(queue);
    await views.database.db.deleteFrom('issues').execute();
    queue.agent('a').claim('ACME-1');
    await views.catchUp();
    expect(await views.issueNumbers('ACME', { status: 'doing' })).toEqual([1]);
  });

  test('a new projection fills itself, delays no other, and then shares their pages', async () => {
    const [queue, url] = [new TestQueue(), await newUrl()];
    for (let count = 0; count < 5; count++) queue.agent(`a${count}`).claim(queue.file());
    const older = await viewsOf(queue, url);
    await older.catchUp();
    const { db } = older.database;
    await db.deleteFrom('view_positions').where('projection', '=', 'activity').execute();
    await older.database.write([db.deleteFrom('activity'), db.deleteFrom('issue_stays')]);

    const views = await viewsOf(queue, url);
    const advance = jest.spyOn(views.database, 'advance');
    const pages = () => advance.mock.calls.splice(0).map(([{ projections, from }]) => [from.position, ...projections]);
    const before = queue.log.length;
    queue.file();
    await views.reach('ACME', queue.log.length, ['issues']);
    expect(await views.issueCount('ACME', {})).toBe(6);
    expect(pages()).toEqual([[before, 'issues', 'log', 'sources', 'spending', 'usage']]);

    queue.file();
    await views.reach('ACME', queue.log.length, ['activity']);
    expect(pages()).toEqual([
      [0, 'activity'],
      [before + 1, 'activity', 'issues', 'log', 'sources', 'spending', 'usage'],
    ]);
    expect(await differenceOf(views, queue.log)).toBeUndefined();
  });

  test('a newer format is refused', async () => {
    const url = await newUrl();
    const { db, kind, close } = await openViewDatabase(url);
    const raise = kind === 'sqlite' ? sql`PRAGMA user_version = 99` : sql`UPDATE dibs_formats SET version = 99`;
    await raise.execute(db);
    await close();
    await expect(openViewDatabase(url)).rejects.toThrow(/views format 99.*Upgrade Dibs/);
  });
});
