import { generateKeyPairSync } from 'node:crypto';
import { afterAll, afterEach, describe, expect, test } from '@jest/globals';
import { installationToken } from '#forge/github/app-token';
import { openForge } from '#forge/open';
import { forgeSuite, readAll } from '#forge/testing/forge-suite';
import { memoryStage } from '#forge/testing/memory-stage';
import { commitOf, ShippingQueue } from '#gateway/shipping/testing/shipping-queue';
import { Operation } from './github/description.js';
import { Reply } from './github/routes.js';
import { GitHubStandIn } from './github/stand-in.js';

const standIns: GitHubStandIn[] = [];
afterEach(() => expect(standIns.flatMap(({ violations }) => violations.splice(0))).toEqual([]));
afterAll(() => standIns.forEach((standIn) => standIn.stop()));

async function start() {
  const github = await GitHubStandIn.start();
  standIns.push(github);
  return github;
}

forgeSuite("GitHub's stand-in", [], async () => {
  const github = await start();
  return memoryStage(github.world, (login) => github.as(login));
});

const commit = 'a'.repeat(40);
const repo = '/repos/{owner}/{repo}';

async function withPull() {
  const github = await start();
  const forge = await github.as('dibs');
  github.world.push('work', commit);
  const { number } = await forge.openPull({ headBranch: 'work', baseBranch: 'main', title: 'Work', body: '' });
  await forge.markReady(number);
  return { github, forge, number, merge: () => forge.merge(number, { headCommit: commit, method: 'merge' }) };
}

test("a pull request goes through a failed job's log and requested changes to its merge", async () => {
  const github = await start();
  const queue = new ShippingQueue({ mergeApproval: 'auto' }, { world: github.world, forge: await github.as('dibs') });
  github.world.protect('main', { requiredChecks: ['test'], requiredApprovals: 1 });
  const identifier = await queue.deliver(commitOf(1));
  expect([queue.pull.draft, queue.detail().pullRequest.message]).toEqual([true, 'Not reported yet: test.']);

  await queue.report(commitOf(1), 'failed', { log: 'npm test\r\n\u001b[31mExpected 2\u001b[0m' });
  await queue.deliver(commitOf(2), identifier);
  await queue.report(commitOf(2), 'passed');
  expect([queue.pull.draft, queue.standing()]).toEqual([false, 'review']);
  await queue.review('ana', 'changes_requested', { comments: [{ path: 'retry.js', line: 2, body: 'Cap this.' }] });
  expect(queue.feedback()).toEqual([
    ['check', expect.stringMatching(/The end of its log:\nnpm test\s+Expected 2$/)],
    ['review', expect.stringContaining('retry.js:2: Cap this.')],
  ]);

  await queue.deliver(commitOf(3), identifier);
  await queue.report(commitOf(3), 'passed');
  await queue.review('ana', 'approved');
  expect(github.world.allPulls()).toMatchObject([{ state: 'merged', body: expect.stringContaining(commitOf(3)) }]);
  expect(queue.eventsOf('PullRequestMerged')).toMatchObject([{ commit: commitOf(3), verified: true }]);
});

describe('what is particular to GitHub', () => {
  test('with 5,000 issues an idle round is three requests, and the two for changes use no quota', async () => {
    const github = await start();
    const people = github.world.as('dibs');
    for (let number = 1; number <= 5000; number++) {
      if (number > 250) github.clockAhead++;
      await people.createIssue({ title: `Issue ${number}`, body: '' });
    }
    github.clockAhead += 5;
    // The first 250 share a second or two, and one of those that were read is deleted between their pages.
    github.intercept = () => void (github.requests.length === 3 && github.world.deleteIssue(7));
    const read = await readAll(await github.as('dibs'), null);
    expect(read.issues.size).toBe(5000);

    let { cursor } = read;
    const statuses = [];
    for (let round = 0; round < 3; round++) {
      // The cursor alone carries what is needed, as after a restart.
      const forge = await github.as('dibs');
      github.requests.length = 0;
      await forge.repository();
      const changes = await forge.changes(cursor);
      expect(changes).toMatchObject({ issues: [], comments: [], more: false });
      cursor = changes.cursor;
      statuses.push(github.requests.map(({ status }) => status));
      github.clockAhead += 600;
    }
    expect(statuses.map(({ length }) => length)).toEqual([3, 3, 3]);
    expect(statuses.slice(1)).toEqual([
      [200, 304, 304],
      [200, 304, 304],
    ]);
    await people.editIssue(1, { title: 'Changed' });
    expect((await (await github.as('dibs')).changes(cursor)).issues).toMatchObject([{ number: 1, title: 'Changed' }]);
  });

  test('reads every page of checks, and fetches a log from its other host without the token', async () => {
    const github = await start();
    for (let index = 0; index < 101; index++) github.world.setCheck(commit, { name: `job ${index}`, state: 'passed' });
    github.world.setCheck(commit, { name: 'last', state: 'failed', log: 'one\r\n\u001b[31mtwo\u001b[0m' });
    const forge = await github.as('dibs');
    const checks = await forge.checks(commit);
    expect(checks).toHaveLength(102);
    expect(await forge.logTail(checks.at(-1)!, 100)).toMatch(/^one\s+two$/);
    expect(github.storageCredentials).toEqual([undefined]);

    github.intercept = () => new Reply(410, { message: 'The log has expired' });
    expect(await forge.logTail(checks.at(-1)!, 100)).toBeNull();
  });

  test("a failed job counts beside another workflow's of the same name, and a superseded one does not", async () => {
    const github = await start();
    const run = (id: number, name: string, conclusion: string) => ({
      id,
      name,
      conclusion,
      status: 'completed',
      check_suite: { id },
    });
    const runs = [
      run(1, 'build', 'failure'),
      run(2, 'build', 'success'),
      run(3, 'lint', 'cancelled'),
      run(4, 'lint', 'success'),
      run(5, 'slow', 'timed_out'),
    ];
    github.intercept = (route) => (route.endsWith('check-runs') ? { check_runs: runs } : undefined);
    const checks = await (await github.as('dibs')).checks(commit);
    expect(checks.map(({ name, state }) => `${name} ${state}`)).toEqual([
      'build failed',
      'build passed',
      'lint passed',
      'slow failed',
    ]);
  });

  test('mergeability is unknown while GitHub computes it, and its trial merge is no merge', async () => {
    const { github, forge, number } = await withPull();
    github.world.setMergeability(number, 'unknown');
    expect(await forge.pull(number)).toMatchObject({ mergeability: 'unknown', mergeCommit: null });
  });

  test('a branch with a merge queue gets the pull request queued, which is not merged', async () => {
    const { github, merge } = await withPull();
    github.world.refuseMerges('Changes must be made through the merge queue');
    await expect(merge()).rejects.toMatchObject({ kind: 'not-mergeable', obstacle: 'later' });
    expect(github.requests.at(-1)?.body).toEqual({ sha: commit, merge_action: 'merge_queue' });
  });

  test('tells a branch that is behind from a base that has just moved', async () => {
    const { github, merge } = await withPull();
    github.world.refuseMerges('Base branch was modified. Review and try the merge again.');
    await expect(merge()).rejects.toMatchObject({ obstacle: 'later' });
    github.world.refuseMerges('Required status check "tests" is expected.');
    const behind = { state: 'open', head: { sha: commit }, mergeable_state: 'behind' };
    github.intercept = (route) => (route === `GET ${repo}/pulls/{pull_number}` ? behind : undefined);
    await expect(merge()).rejects.toMatchObject({ obstacle: 'behind' });
  });

  test('leaves out links to other repositories', async () => {
    const github = await start();
    const forge = await github.as('dibs');
    const blocker = await forge.createIssue({ title: 'One', body: '' });
    const { number } = await forge.createIssue({ title: 'Two', body: '' });
    github.world.block(number, blocker.number);
    const elsewhere = [{ number: blocker.number, repository_url: 'https://github.example/api/v3/repos/acme/other' }];
    github.intercept = (route) => (route.endsWith('blocked_by') ? elsewhere : undefined);
    expect((await forge.links(number)).blockedBy).toEqual([]);
  });

  test("names an installation's token, which is no user", async () => {
    const github = await start();
    github.intercept = () => new Reply(403, { message: 'Resource not accessible by integration' });
    expect(await (await github.as('workflow[bot]')).whoAmI()).toBe('workflow[bot]');
  });

  test("renews an App's token once it is refused, and writes once", async () => {
    const github = await start();
    const privateKey = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
      type: 'pkcs1',
      format: 'pem',
    }) as string;
    const app = { appId: '12', privateKey };
    const forge = await openForge({ ...github.connection(), credential: { app } }, { paceWrites: false });
    await forge.repository();
    await forge.repository();
    expect(github.appTokens.size).toBe(1);
    github.appTokens.clear();
    await forge.createIssue({ title: 'Once', body: '' });
    expect(github.world.allIssues()).toMatchObject([{ author: await forge.whoAmI() }]);
    expect(await forge.canWrite('dibs[bot]')).toBe(true);
    expect(await forge.canWrite('other[bot]')).toBe(false);

    await installationToken({ url: github.url, repository: 'acme/shop', app, permissions: { contents: 'read' } });
    expect(github.requests.at(-1)?.body).toEqual({ repositories: ['shop'], permissions: { contents: 'read' } });
  });
});

describe("the check against GitHub's descriptions can fail", () => {
  const send = async (method: string, path: string, body?: object) => {
    const github = await start();
    await fetch(new URL(path, `${github.url}/repos/acme/shop/`), {
      method,
      headers: { authorization: 'Bearer token-of-dibs' },
      body: JSON.stringify(body),
    });
    return github.violations.splice(0);
  };

  test.each([
    ['an unknown route', 'GET', 'tickets', undefined, /no route/],
    ['an unknown parameter', 'GET', 'issues?limit=50', undefined, /query.limit is not in the description/],
    ['a wrong parameter', 'GET', 'issues?since=yesterday', undefined, /query.since must match format/],
    ['a missing field', 'POST', 'issues', { body: 'Text' }, /required property 'title'/],
    ['an unknown field', 'PUT', 'pulls/1/merge', { head_commit_id: commit }, /body.head_commit_id is not in/],
    ['a wrong value', 'PUT', 'pulls/1/merge', { merge_method: 'fast' }, /merge_method must be equal to one of/],
    ['an unknown GraphQL field', 'POST', '/api/graphql', { query: '{ viewer { nickname } }' }, /Cannot query field/],
  ])('for a request with %s', async (_, method, path, body, violation) => {
    expect(await send(method, path, body)).toEqual([expect.stringMatching(violation)]);
  });

  test.each([
    ['a wrong type', { private: 'yes' }, /private must be boolean/],
    ['an unknown field', { has_tickets: true }, /answer.has_tickets is not in/],
    ['an unknown status', new Reply(202, {}), /status 202 is not in/],
  ])('for an answer with %s', async (_, answer, violation) => {
    const github = await start();
    github.intercept = () => answer;
    await (await github.as('dibs')).repository().catch(() => {});
    expect(github.violations.splice(0)).toEqual([expect.stringMatching(violation)]);
  });

  test('for an answer that lacks a field', () => {
    expect(new Operation(`GET ${repo}`).answerFaults(200, { id: 1 })).toEqual([
      expect.stringMatching(/required property/),
    ]);
  });
});
