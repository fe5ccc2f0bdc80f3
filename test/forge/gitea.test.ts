import { beforeAll, describe, expect, test } from '@jest/globals';
import { openForge } from '#forge/open';
import { eventually, forgeSuite, readAll } from '#forge/testing/forge-suite';
import { fill, markMigrated } from './rig/fill.js';
import { gitea, GiteaRepository, GiteaUser } from './rig/gitea.js';
import { failJob } from './rig/gitea-runner.js';

let owner: GiteaUser;
let people: Record<'dibs' | 'member' | 'outsider', GiteaUser>;
let shared: GiteaRepository;

beforeAll(async () => {
  owner = await GiteaUser.create('owner');
  people = {
    dibs: await GiteaUser.create('dibs'),
    member: await GiteaUser.create('member'),
    outsider: await GiteaUser.create('outsider'),
  };
  shared = await GiteaRepository.create(owner, { writers: [people.dibs, people.member] });
  await shared.grant(people.outsider, 'read');
});

const statuses = { pending: 'pending', passed: 'success', failed: 'failure', skipped: 'skipped' } as const;
const events = {
  approved: 'APPROVED',
  changes_requested: 'REQUEST_CHANGES',
  commented: 'COMMENT',
  dismissed: 'COMMENT',
} as const;

forgeSuite('Gitea', ['sub-issues', 'transfers', 'close reasons', 'conflicts as an obstacle', 'logs'], async () => {
  const { dibs, member, outsider } = people;
  const pushes = new Map<string, number>();
  return {
    fullName: shared.fullName,
    logins: { dibs: dibs.login, member: member.login, outsider: outsider.login },
    forges: { dibs: await shared.as(dibs), member: await shared.as(member), outsider: await shared.as(outsider) },
    push(branch) {
      const count = pushes.get(branch) ?? 0;
      pushes.set(branch, count + 1);
      return shared.addFile(branch, `${branch}${count || ''}.txt`, 'Work\n', count ? undefined : 'main');
    },
    setCheck: (commit, { name, state, summary }) => shared.setStatus(commit, name, statuses[state], summary),
    review: async (number, by, { state, ...review }) =>
      (await shared.review(number, people[by], events[state], review)).id,
    dismiss: (number, id) => shared.api('POST', `/pulls/${number}/reviews/${id}/dismissals`, { message: 'Outdated' }),
    protect: (branch) => shared.protect(branch, { checks: ['tests'], approvals: 1 }),
    makeConflict: ({ headBranch }) => shared.addFile('main', `${headBranch}.txt`, 'Other work\n'),
    block: (number, blocker) => shared.block(number, blocker),
    deleteIssue: (number) => shared.api('DELETE', `/issues/${number}`),
  };
});

describe('what is particular to Gitea', () => {
  test('reads 400 issues oldest first while some go, and then an idle round is three requests', async () => {
    const repository = await GiteaRepository.create(owner, { empty: true });
    await fill(repository, 400);
    let requests = 0;
    const counting: typeof fetch = async (url, init) => {
      // One that was read is deleted, and one that was not.
      if (++requests === 5) for (const number of [3, 390]) await repository.api('DELETE', `/issues/${number}`);
      return fetch(url, init);
    };
    const forge = await openForge(repository.connection(), { fetch: counting });
    const { issues, cursor } = await readAll(forge, null);
    expect([...issues.keys()]).toEqual(
      Array.from({ length: 400 }, (_, index) => index + 1).filter((number) => number !== 390),
    );

    requests = 0;
    await forge.repository();
    expect(await forge.changes(cursor)).toMatchObject({ issues: [], comments: [], more: false });
    expect(requests).toBe(3);
    expect((await forge.openIssues(7)).last).toBe(false);
    expect((await forge.openIssues(8)).last).toBe(true);
  });

  test("text that was migrated from another forge is not the migrating member's", async () => {
    const repository = await GiteaRepository.create(owner, { empty: true });
    const before = await repository.as(owner);
    await before.createIssue({ title: 'By a stranger', body: '' });
    await before.createComment(1, 'By a stranger');
    await markMigrated(repository);
    const forge = await repository.as(owner);
    await forge.createIssue({ title: 'Since', body: '' });
    await forge.createComment(1, 'Since');

    const { issues, comments } = await forge.changes(null);
    for (const texts of [issues, comments, await forge.comments(1), [await forge.issue(1), await forge.issue(2)]])
      expect(texts.map(({ author }) => author)).toEqual(['ghost', owner.login]);
  });

  test('reads lists that are longer than a page', async () => {
    const forge = await shared.as(people.dibs);
    const commit = (await shared.api('GET', '/branches/main')).commit.id;
    const { number } = await forge.createIssue({ title: 'Busy', body: '' });
    for (let index = 0; index < 52; index++) {
      await shared.setStatus(commit, `job ${index}`, index === 0 ? 'failure' : 'success');
      await forge.createComment(number, `Comment ${index}`);
    }
    await (await shared.as(people.member)).editIssue(number, { state: 'closed' });
    expect(new Set((await forge.checks(commit)).map(({ name }) => name)).size).toBe(52);
    expect(await forge.comments(number)).toHaveLength(52);
    expect([...(await readAll(forge, null)).comments.values()].filter(({ issue }) => issue === number)).toHaveLength(
      52,
    );
    expect((await forge.actors(number)).closedBy).toBe(people.member.login);
  });

  test("gives the end of the log of a job of Gitea's Actions", async () => {
    const repository = await GiteaRepository.create(owner, { writers: [people.dibs] });
    const workflow = 'on: push\njobs:\n  tests:\n    runs-on: linux\n    steps:\n      - run: npm test\n';
    const commit = await repository.addFile('main', '.gitea/workflows/ci.yml', workflow);
    await failJob(repository, ['Starting', '\u001b[31mFAIL\u001b[0m cart', 'Expected 2']);
    const forge = await repository.as(people.dibs);
    const [check] = await forge.checks(commit);
    expect(check).toMatchObject({ state: 'failed', url: expect.stringContaining(gitea.url) });
    expect(await forge.logTail(check!, 20)).toBe('FAIL cart\nExpected 2');

    await repository.api('PATCH', '', { private: true });
    expect(await (await repository.as(owner)).logTail(check!, 20)).toBe('FAIL cart\nExpected 2');
    expect(await forge.logTail(check!, 20)).toBeNull();
  });

  test('a revoked token is a bad credential, and one with too few scopes is forbidden', async () => {
    const withToken = (token: string) => openForge({ ...shared.connection(), credential: { token } });
    const { token, revoke } = await people.dibs.createToken(['read:repository']);
    const forge = await withToken(token);
    await expect(forge.changes(null)).rejects.toMatchObject({
      kind: 'forbidden',
      message: expect.stringContaining('read:issue'),
    });
    await revoke();
    await expect(forge.repository()).rejects.toMatchObject({ kind: 'bad-credential' });
  });

  test("a repository's end is never taken for an issue's", async () => {
    const repository = await GiteaRepository.create(owner, { empty: true, hidden: true, writers: [people.dibs] });
    const forge = await repository.as(people.dibs);
    const { number } = await forge.createIssue({ title: 'Still here', body: '' });

    await repository.api('PATCH', '', { has_issues: false });
    await expect(forge.issue(number)).rejects.toMatchObject({
      kind: 'forbidden',
      message: expect.stringContaining('switched off'),
    });
    expect(await forge.changes(null)).toMatchObject({ issues: [], more: false });

    await repository.api('PATCH', '', { has_issues: true, name: 'renamed' });
    await expect(forge.repository()).rejects.toMatchObject({
      kind: 'moved',
      movedTo: expect.stringContaining('/renamed'),
    });
    await expect(forge.issue(number)).rejects.toMatchObject({ kind: 'forbidden' });

    await owner.api('DELETE', `/repos/${owner.login}/renamed`);
    await expect(forge.changes(null)).rejects.toMatchObject({ kind: 'gone' });
    await expect(forge.issue(number)).rejects.toMatchObject({ kind: 'forbidden' });
  });

  test("never takes a fork's pull request for its own, and finds one whose branch was deleted", async () => {
    const fork = await shared.api('POST', '/forks', {}, people.outsider);
    await people.outsider.api('POST', `/repos/${fork.full_name}/contents/theirs.txt`, {
      content: 'eA==',
      branch: 'main',
      new_branch: 'same',
    });
    await shared.api(
      'POST',
      '/pulls',
      { head: `${people.outsider.login}:same`, base: 'main', title: 'Theirs' },
      people.outsider,
    );
    const forge = await shared.as(people.dibs);
    expect(await forge.findPull('same')).toBeNull();

    const headCommit = await shared.addFile('same', 'ours.txt', 'Work\n', 'main');
    const { number } = await forge.openPull({ headBranch: 'same', baseBranch: 'main', title: 'Ours', body: '' });
    await forge.markReady(number);
    await eventually(() => forge.merge(number, { headCommit, method: 'squash' }));
    await shared.api('DELETE', '/branches/same');
    expect(await forge.findPull('same')).toMatchObject({ number, state: 'merged', headBranch: 'same', headCommit });
  });

  test("leaves out a review that is not yet submitted, and an account's text outlives it", async () => {
    const forge = await shared.as(people.dibs);
    await shared.addFile('pending', 'pending.txt', 'Work\n', 'main');
    const pull = await forge.openPull({ headBranch: 'pending', baseBranch: 'main', title: 'Pending', body: '' });
    await shared.review(pull.number, people.dibs, 'PENDING', { body: 'Thinking' });
    await shared.api('POST', `/pulls/${pull.number}/requested_reviewers`, { reviewers: [people.member.login] });
    expect(await forge.reviews(pull.number)).toEqual([]);

    const leaver = await GiteaUser.create('leaver');
    const { number } = await (await shared.as(leaver)).createIssue({ title: 'Bye', body: '' });
    await leaver.remove();
    expect((await forge.issue(number)).author).toBe('ghost');
  });

  test('in an organization, a team that only reads has no writers', async () => {
    const { dibs, member, outsider } = people;
    const name = `${owner.login}-org`;
    await owner.api('POST', '/orgs', { username: name });
    await owner.api('POST', `/orgs/${name}/labels`, { name: 'shared', color: '#00aa00' });
    const repository = `${name}/shop`;
    await owner.api('POST', `/orgs/${name}/repos`, { name: 'shop' });
    const team = async (title: string, code: string, user: GiteaUser) => {
      const units_map = { 'repo.code': code, 'repo.issues': 'write', 'repo.pulls': code, 'repo.wiki': 'read' };
      const { id } = await owner.api('POST', `/orgs/${name}/teams`, {
        name: title,
        includes_all_repositories: true,
        units_map,
      });
      await owner.api('PUT', `/teams/${id}/members/${user.login}`);
      return id;
    };
    const grant = (permission: string) =>
      owner.api('PUT', `/repos/${repository}/collaborators/${dibs.login}`, { permission });
    const canWrite = async ({ login }: GiteaUser) =>
      (await openForge({ ...shared.connection(dibs), repository })).canWrite(login);

    await grant('write');
    const developers = await team('developers', 'write', member);
    expect([await canWrite(owner), await canWrite(member), await canWrite(outsider)]).toEqual([true, true, false]);
    await team('support', 'read', outsider);
    await expect(canWrite(outsider)).rejects.toMatchObject({
      kind: 'forbidden',
      message: expect.stringContaining('administrator'),
    });
    await grant('admin');
    await expect(canWrite(member)).rejects.toMatchObject({ kind: 'forbidden' });
    await owner.api('PUT', `/teams/${developers}/members/${dibs.login}`);
    expect([await canWrite(owner), await canWrite(member), await canWrite(outsider)]).toEqual([true, true, false]);

    const forge = await openForge({ ...shared.connection(dibs), repository });
    expect((await forge.createIssue({ title: 'Labeled', body: '', labels: ['shared'] })).labels).toEqual(['shared']);
    expect(await owner.api('GET', `/repos/${repository}/labels`)).toEqual([]);
  });
});
